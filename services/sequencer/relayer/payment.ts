// How two withdrawals of one note compare, in either kind of pool.
import type { Spend, Submission } from "../../../protocol/api.ts";
import type { Payout } from "../../../protocol/state.ts";

/** A withdrawal from a fixed pool, or a spend from an any-amount pool. */
export type Relayed = Submission["withdrawal"];

type Payment = Pick<Payout, "recipient" | "fee"> & Partial<Pick<Spend, "amount" | "change">>;

export const isSpend = (withdrawal: Relayed): withdrawal is Spend => "amount" in withdrawal;

export const hasChange = (withdrawal: Relayed): boolean => isSpend(withdrawal) && withdrawal.change !== 0n;

/** Whether two pay the same recipient the same amount. A higher fee may come out of a spend's amount, or on top of it. */
export function isSamePayment(a: Payment, b: Payment): boolean {
  if (a.recipient !== b.recipient) return false;
  if (a.amount === undefined || b.amount === undefined) return a.amount === b.amount;
  return a.amount === b.amount || (a.amount - a.fee === b.amount - b.fee && !a.change === !b.change);
}

/** Whether two differ at most in their proof, and in the tree and the list that it is under. */
export function isSameOffer(a: Relayed, b: Relayed): boolean {
  return isSamePayment(a, b) && a.fee === b.fee && a.refund === b.refund;
}

/** What a later submission can change in a waiting job, as the job is stored. */
export function versionOf(withdrawal: Relayed): Record<string, string> {
  const list = isSpend(withdrawal) && {
    listRoot: String(withdrawal.listRoot),
    seat: String(withdrawal.seat),
  };
  return { fee: String(withdrawal.fee), ...list };
}

export function isSameVersion(a: Relayed, b: Relayed): boolean {
  return JSON.stringify(versionOf(a)) === JSON.stringify(versionOf(b));
}
