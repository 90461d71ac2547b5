// What can be done with the items that are ticked.

import type { ReactNode } from "react";
import { MAX_NOTES } from "../../protocol/amount.ts";
import { plural, t } from "../../protocol/text.ts";
import type { HistoryItem } from "../../sdk/index.ts";
import { onePerAsset } from "../deposit/asset-choice.tsx";
import { useStartPayment } from "../pay/draft.ts";
import { useMakeReceipts } from "../receipt/receipt-button.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatTotal } from "../ui/format.ts";
import { useWithdrawNotes } from "../withdraw/draft.ts";

type Props = { owner: Owner; items: readonly HistoryItem[]; onClear(): void };

export const spentNotesOf = (items: readonly HistoryItem[]): string[] =>
  items.flatMap(({ spent }) => spent ?? []);

export function Chosen({ owner, items, onClear }: Props): ReactNode {
  const { deployment } = useRuntime();
  const [makeReceipts, withdraw, startPayment] = [
    useMakeReceipts(owner),
    useWithdrawNotes(owner),
    useStartPayment(),
  ];
  const spent = spentNotesOf(items);
  const notes = items.flatMap(({ system, token, unspent }) =>
    unspent ? [{ system, token, id: unspent.note, amount: unspent.amount }] : [],
  );
  const fixed = notes.filter(({ system }) => system === "fixed");
  const assets = onePerAsset(deployment.amountPools ?? [])
    .map((pool) => ({
      pool,
      some: notes.filter(({ system, token }) => system === "any" && token === pool.token),
    }))
    .filter(({ some }) => some.length > 0);
  const isTooMany = [fixed, ...assets.map(({ some }) => some)].some(({ length }) => length > MAX_NOTES);

  return (
    <section
      aria-label={t`Chosen`}
      className="sticky bottom-0 flex max-h-[45dvh] flex-col gap-2 overflow-y-auto border-line border-t bg-card p-1 py-3"
    >
      {isTooMany && (
        <p role="alert" className="text-danger text-sm">
          {t`At most ${MAX_NOTES} deposits can be spent at a time.`}
        </p>
      )}
      {assets.map(({ pool, some }) => (
        <Button
          key={pool.address}
          disabled={isTooMany}
          onClick={() =>
            startPayment(
              pool,
              some.map(({ id }) => id),
            )
          }
        >
          {t`Pay out the chosen ${formatTotal(deployment, some)}`}
        </Button>
      ))}
      {fixed.length > 0 && (
        <Button disabled={isTooMany} onClick={() => withdraw(fixed)}>
          {t`Withdraw the chosen ${formatTotal(deployment, fixed)}`}
        </Button>
      )}
      {spent.length > 0 && (
        <Button onClick={() => makeReceipts(spent)}>
          {plural(spent.length, "Make # receipt", "Make # receipts")}
        </Button>
      )}
      <Button look="link" onClick={onClear}>
        {t`Clear the choice`}
      </Button>
    </section>
  );
}
