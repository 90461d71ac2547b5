// The wallet's balance of an asset, and the button that fills in the most that it can pay in.
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Unit, writeAmount } from "../../protocol/amount.ts";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { ACTION_WORDS, lessGas, mostToDeposit, type Payer, readBalance } from "../../sdk/funds.ts";
import { Button } from "../ui/button.tsx";
import { formatAmount } from "../ui/format.ts";
import { useWalletQuery } from "./wallet-query.ts";

/** Pools of one kind, or a private account, whose fee is in the coin. */
type Target = { pools: readonly Pool[] } | { actionFee: bigint };

type Props = { asset: Unit & Pick<Pool, "token">; into: Target; onMax(text: string): void };

export default function Balance({ asset, into, onMax }: Props): ReactNode {
  const { token } = asset;
  const held = useWalletQuery(["balance", token], async (payer) => ({
    payer,
    balance: await readBalance(payer, token),
  }));
  const max = useMutation({ mutationFn: (payer: Payer) => readMost(payer, token, into) });
  if (!held) return null;

  const fill = (most: bigint): void => void (most > 0n && onMax(writeAmount(most, asset)));
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-3 text-muted text-sm">
      <p className="wrap-anywhere">{t`In your wallet: ${formatAmount(held.balance, asset)}`}</p>
      <Button look="link" busy={max.isPending} onClick={() => max.mutate(held.payer, { onSuccess: fill })}>
        {t`Max`}
      </Button>
      {(max.isError || max.data === 0n) && (
        <p role="status" className="w-full">
          {max.isError
            ? t`Your wallet did not say what gas costs. Type an amount instead.`
            : t`That is too little for the smallest deposit, with its fee and gas.`}
        </p>
      )}
    </div>
  );
}

async function readMost(payer: Payer, token: Pool["token"], into: Target): Promise<bigint> {
  const balance = await readBalance(payer, token);
  if ("actionFee" in into) {
    if (token) return balance;
    if (balance <= into.actionFee) return 0n;
    return lessGas(payer, balance - into.actionFee, { calls: 1, words: ACTION_WORDS });
  }
  let most = mostToDeposit(into.pools, balance);
  // With gas set aside, one large note may become many small ones, which take more gas.
  for (let calls = 0; !token && calls < most.notes; ) {
    calls = most.notes;
    most = mostToDeposit(into.pools, await lessGas(payer, balance, { calls, words: 0 }));
  }
  return most.amount;
}
