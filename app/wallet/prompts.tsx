// How often the connected wallet will ask, for a deposit or a top-up.
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { type Charge, type Prompts as Counts, countPrompts } from "../../sdk/prompts.ts";
import { readTraits } from "../../sdk/wallet-traits.ts";
import { formatCount } from "../ui/format.ts";
import { useWalletQuery } from "./wallet-query.ts";

type Props = {
  charges: readonly Charge[];
  look: "sentence" | "count";
  /** What is sent again never goes in a call group. */
  isRepeat?: boolean;
  /** Shown until a wallet has answered. */
  fallback?: ReactNode;
};

export default function Prompts({ charges, look, isRepeat, fallback }: Props): ReactNode {
  const key = ["prompts", isRepeat, ...charges.map(({ pool, price }) => `${pool.address} ${price}`)];
  const counts = useWalletQuery(key, async ({ rpc, address, chainId }) => {
    const traits = await readTraits(rpc, address, chainId);
    return countPrompts(rpc, address, isRepeat ? { kind: traits.kind } : traits, charges);
  });
  if (!counts) return fallback;
  if (look === "count") return formatCount(counts.count);
  return <p className="text-center text-muted text-sm">{describe(counts)}</p>;
}

function describe({ approvals, deposits, alone, count }: Counts): string {
  if (alone === 1) return t`Your wallet asks once.`;
  if (count < alone) {
    return count === 1
      ? t`Your wallet asks once, for all of it. If it cannot take it all together, it asks ${alone} times.`
      : t`Your wallet asks twice, for all of it. If it cannot take it all together, it asks ${alone} times.`;
  }
  if (approvals === 0) return t`Your wallet asks ${count} times, once for each deposit.`;
  if (deposits === 1) {
    return approvals === 1
      ? t`Your wallet asks twice: for an approval of the exact amount, and then for the deposit.`
      : t`Your wallet asks three times: to clear an older approval, to approve the exact amount, and for the deposit.`;
  }
  return approvals === 1
    ? t`Your wallet asks ${count} times: for an approval of the exact amount, and for ${deposits} deposits.`
    : t`Your wallet asks ${count} times: for ${approvals} approvals of exact amounts, and for ${deposits} deposits.`;
}
