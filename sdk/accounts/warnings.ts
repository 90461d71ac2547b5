// What the owner of an account must know before an order is sent.
import type { Address } from "viem";
import { describeAmount } from "../../protocol/amount.ts";
import { t } from "../../protocol/text.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import { noRecordWarning, type Warning, type WarningCode } from "../plan.ts";
import { type OrderRecord, viewOperation } from "./operations.ts";
import type { Order } from "./planning.ts";
import { type AccountSession, type HistoryEntry, viewAccount } from "./view.ts";

type Payment = { to?: Address; amount?: bigint };

const isEqual = (a: Payment, b: Payment): boolean => a.to === b.to && a.amount === b.amount;
const warn = (code: WarningCode, message: string): Warning => ({ code, kind: "money", message });

export function orderWarnings(
  session: AccountSession,
  reading: AccountsReading,
  records: readonly OrderRecord[],
  order: Order,
): Warning[] {
  const { kind, amount, payments, nextIndex } = order;
  const { history, available } = viewAccount(session, reading);
  const standing = history.filter(({ state }) => state === "queued" || state === "settled");
  /** Whether it was queued after this plan was made: by another tab or device, or by this plan if its record is lost. */
  const isNew = ({ index }: HistoryEntry): boolean => index >= nextIndex;
  const describe = (figure: bigint): string => describeAmount(figure, session.contract);

  if (kind !== "transfer") {
    return [
      standing.some((entry) => isNew(entry) && entry.kind === kind && entry.amount === amount) &&
        warn(
          "paid-already",
          kind === "withdrawal"
            ? t`An equal withdrawal of ${describe(amount)} has arrived since this one was planned.`
            : t`An equal deposit of ${describe(amount)} has arrived since this one was planned.`,
        ),
      kind === "withdrawal" &&
        amount > available &&
        warn(
          "uncovered",
          t`The account has only ${describe(available)} after its queued transfers. This is paid only if they are not.`,
        ),
    ].filter((warning) => warning !== false);
  }

  const others = records.filter((record) => record.order.operation !== order.operation);
  // Giving an order up does not call its transaction back.
  const pending = others.flatMap((record) =>
    viewOperation(session, reading, record).state === "pending" ? record.order.payments : [],
  );
  const sent = standing.flatMap((entry) => (entry.kind === "sent" ? [{ ...entry, to: entry.party }] : []));
  const underWay = [...pending, ...sent.filter(({ state }) => state === "queued")];
  const arrived = [...untoldPayments(session, reading, others), ...sent.filter(isNew)];
  const repeats = payments.flatMap((payment) => {
    const figure = describe(payment.amount);
    if (underWay.some((each) => isEqual(each, payment)))
      return [
        warn(
          "may-pay-twice",
          t`An earlier payment of ${figure} to ${payment.to} may be under way. With this one, both could arrive.`,
        ),
      ];
    return arrived.some((each) => isEqual(each, payment))
      ? [warn("paid-already", t`An earlier payment of ${figure} to ${payment.to} has arrived.`)]
      : [];
  });
  return session.store.isLasting() ? repeats : [...repeats, noRecordWarning()];
}

/** Notes in the records that the user has now been warned of the payments that this order repeats. */
export function markTold(
  session: AccountSession,
  reading: AccountsReading,
  records: readonly OrderRecord[],
  order: Order,
): void {
  for (const untold of untoldPayments(session, reading, records))
    if (order.payments.some((payment) => isEqual(untold, payment)))
      untold.record.told = [...(untold.record.told ?? []), untold.position];
}

/** The payments that have arrived, of transfers that the user may well send again: those that were cut short, or failed in part. */
function untoldPayments(
  session: AccountSession,
  reading: AccountsReading,
  records: readonly OrderRecord[],
): (Payment & { record: OrderRecord; position: number })[] {
  const states = new Map(viewAccount(session, reading).history.map(({ index, state }) => [index, state]));
  return records.flatMap((record) => {
    const operation = viewOperation(session, reading, record);
    const outcomes = operation.state === "done" ? operation.indices.map((index) => states.get(index)) : [];
    if (record.isReported && outcomes.every((state) => state === "settled" || state === "queued")) return [];
    return record.order.payments
      .map((payment, position) => ({ ...payment, record, position }))
      .filter(({ position }) => outcomes[position] === "settled" && !record.told?.includes(position));
  });
}
