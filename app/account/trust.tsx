// Whom the owner of a private account relies on, and for what.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import * as z from "zod/mini";
import { isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { fetchDocument } from "../../sdk/files.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Cautions } from "../ui/cautions.tsx";

const trustPoints = (): Record<string, string> => ({
  [t`Your money needs no honest node.`]: t`Three servers, the nodes, settle payments, but only your wallet can spend. If they stop, you take it all out alone, with your phrase.`,
  [t`Your privacy needs the nodes.`]: t`They compute on shares of the key that reads your account. Amounts stay hidden only if no two of them collude, and each follows the protocol. Any two could read your whole past and future.`,
  [t`Payments need all three.`]: t`While one is away, nothing is settled. They also screen the parties, and can drop a payment or a deposit, but never a withdrawal.`,
});

const localPoints = (): Record<string, string> => ({
  [t`Here, one machine runs all three.`]: t`On this local chain, that machine can see everything.`,
});

const developmentPoints = (): Record<string, string> => ({
  [t`This site uses development keys.`]: t`Whoever made them could forge proofs and take the money. Use play money only.`,
});

const differences = (): Record<string, string> => ({
  [t`A pool hides who pays whom.`]: t`Its amounts are public, and your own device makes each proof.`,
  [t`An account hides how much.`]: t`The parties are public, and the nodes make the proofs.`,
  [t`Money that goes in or out is public in both.`]: t`An account that does little else gives its payments away.`,
});

const manifestSchema = z.object({ development: z.boolean() });

export function Trust({ isWide }: { isWide?: boolean }): ReactNode {
  const { deployment } = useRuntime();
  // A site with no pool loads no keys, so the client's status would not say.
  const { data: manifest } = useQuery({
    queryKey: ["manifest"],
    queryFn: () => fetchDocument(fetch, new URL("circuits/manifest.json", location.href), manifestSchema),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const points = {
    ...trustPoints(),
    ...(isLocal(deployment) && localPoints()),
    ...(manifest?.development && developmentPoints()),
  };
  return (
    <div className={`grid w-full gap-4 ${isWide ? "md:grid-cols-[3fr_2fr]" : "mx-auto max-w-xl"}`}>
      <Cautions title={t`Whom you trust`} points={points} />
      <Cautions title={t`How this differs from a pool`} points={differences()} />
    </div>
  );
}
