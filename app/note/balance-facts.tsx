import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import type { AmountPool, NoteView } from "../../sdk/index.ts";
import { sumOf } from "../../sdk/plan.ts";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount } from "../ui/format.ts";
import { isBeingScreened, isInBalance, isWaitingChange } from "./balance.ts";

const isToReclaim = ({ reclaims }: NoteView): boolean => reclaims.length > 0;

const parts = (): [label: string, isPart: (note: NoteView) => boolean][] => [
  [t`Of which change on its way`, isWaitingChange],
  [t`Waiting to be accepted`, isBeingScreened],
  [t`In a payment under way`, ({ state }) => state === "withdrawing"],
  [t`Shut out`, ({ state }) => state === "shut-out"],
  [t`To reclaim`, isToReclaim],
];

/** The balance of one asset's any-amount `notes`, and the money that is no part of it. */
export function BalanceFacts({ pool, notes }: { pool: AmountPool; notes: readonly NoteView[] }): ReactNode {
  /** A deposit that goes back brings its fee along. */
  const totalOf = (some: NoteView[]): string =>
    formatAmount(sumOf(some) + BigInt(some.filter(isToReclaim).length) * pool.commitFee, pool);
  return (
    <Facts>
      <Fact label={t`${pool.symbol} balance`}>
        <strong className="wrap-anywhere font-semibold text-2xl tracking-tight">
          {notes.some(({ state }) => state === "unreadable")
            ? t`Not known`
            : totalOf(notes.filter(isInBalance))}
        </strong>
      </Fact>
      {parts().map(
        ([label, isPart]) =>
          notes.some(isPart) && (
            <Fact key={label} label={label}>
              {totalOf(notes.filter(isPart))}
            </Fact>
          ),
      )}
    </Facts>
  );
}
