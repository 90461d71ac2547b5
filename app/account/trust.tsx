// Whom the owner of a private account relies on, and for what.
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import * as z from "zod/mini";
import { isLocal } from "../../protocol/deployment.ts";
import { fetchDocument } from "../../sdk/files.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Cautions } from "../ui/cautions.tsx";

const TRUST = {
  "Your money needs no honest node.":
    "Three servers, the nodes, settle payments, but only your wallet can spend. If they stop, you take it all out alone, with your phrase.",
  "Your privacy needs the nodes.":
    "They compute on shares of the key that reads your account. Amounts stay hidden only if no two of them collude, and each follows the protocol. Any two could read your whole past and future.",
  "Payments need all three.":
    "While one is away, nothing is settled. They also screen the parties, and can drop a payment or a deposit, but never a withdrawal.",
};

const LOCAL = {
  "Here, one machine runs all three.": "On this local chain, that machine can see everything.",
};

const DEVELOPMENT = {
  "This site uses development keys.":
    "Whoever made them could forge proofs and take the money. Use play money only.",
};

const DIFFERENCES = {
  "A pool hides who pays whom.": "Its amounts are public, and your own device makes each proof.",
  "An account hides how much.": "The parties are public, and the nodes make the proofs.",
  "Money that goes in or out is public in both.": "An account that does little else gives its payments away.",
};

const manifestSchema = z.object({ development: z.boolean() });

export function Trust({ isWide }: { isWide?: boolean }): ReactNode {
  const { deployment } = useRuntime();
  // A site with no pool loads no keys, so the client's status would not say.
  const { data: manifest } = useQuery({
    queryKey: ["manifest"],
    queryFn: () => fetchDocument(fetch, new URL("circuits/manifest.json", location.href), manifestSchema),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const points = { ...TRUST, ...(isLocal(deployment) && LOCAL), ...(manifest?.development && DEVELOPMENT) };
  return (
    <div className={`grid w-full gap-4 ${isWide ? "md:grid-cols-[3fr_2fr]" : "mx-auto max-w-xl"}`}>
      <Cautions title="Whom you trust" points={points} />
      <Cautions title="How this differs from a pool" points={DIFFERENCES} />
    </div>
  );
}
