// How a deposit into an any-amount pool, or a spend from one, is recognised on the chain.
import type { Address } from "viem";
import { type AmountState, feesOf } from "../../protocol/any-amount/state.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import type { AmountSnapshot } from "../../protocol/snapshot.ts";
import { depositsByCommitment, entryAt } from "../../protocol/state.ts";
import type { StepRecord } from "../journal.ts";
import type { Session } from "../session.ts";

/** What the chain shows of a step, with the id of a deposit's note, or else why the step can no longer happen. */
export type Effect =
  { received: bigint; fee: bigint; note?: string; isEvent(event: PoolEvent): boolean } | { problem: string };

/** The indexes of the owner's deposits of this amount from this address. Nothing else tells them apart. */
export function equalDeposits(
  { keyring }: Session,
  pool: AmountPool,
  state: AmountState,
  { origin, held }: { origin: Address; held: bigint },
): number[] {
  const commitment = keyring.amounts?.commitmentOf(pool, origin);
  const indexes = commitment === undefined ? [] : (depositsByCommitment(state).get(commitment) ?? []);
  return indexes.filter((index) => {
    const { depositor, amount } = entryAt(state, index);
    return depositor === origin && amount === held;
  });
}

export function depositEffect(
  session: Session,
  { pool, state }: AmountSnapshot,
  { step, attempt, ordinal }: StepRecord,
): Effect | undefined {
  if (ordinal === undefined || !attempt?.from) return undefined;
  const deposit = { origin: attempt.from, held: step.amount };
  const index = equalDeposits(session, pool, state, deposit)[ordinal];
  if (index === undefined) return undefined;
  return {
    received: step.amount,
    fee: pool.commitFee,
    note: session.keyring.amounts?.idOf(pool, { ...deposit, index }),
    isEvent: (event) => event.kind === "Deposited" && event.index === index,
  };
}

/** Of a payment or an exit. Its fees may differ from the plan's, but what the recipient gets does not. */
export function spendEffect(
  { pool, state }: AmountSnapshot,
  { step, spends, isOvertaken }: StepRecord,
): Effect | undefined {
  const payout = spends && state.withdrawals.get(spends.nullifierHash);
  if (!payout) return undefined;
  const fee = feesOf(payout, pool);
  const received = payout.amount - fee;
  if (isOvertaken || payout.recipient !== step.to || received !== step.amount - step.fee)
    return { problem: "Its note has paid something else, so this was not paid." };
  const isEvent = (event: PoolEvent): boolean =>
    event.kind === "Withdrawn" && event.nullifierHash === spends.nullifierHash;
  return { received, fee, isEvent };
}

/** Whether a proof for the record's step has left the device, and anyone who saw it could still send it. */
export function isOutstanding({ state }: AmountSnapshot, { spends }: StepRecord): boolean {
  return spends !== undefined && !state.withdrawals.has(spends.nullifierHash);
}

/** Whether the record's step is being paid from this note, and the user has not given it up. */
export function isSpending({ spends, attempt, isDismissed }: StepRecord, nullifierHash: bigint): boolean {
  const isLive = attempt !== undefined && !attempt.isDeclined && attempt.nonceUsedIn === undefined;
  return spends?.nullifierHash === nullifierHash && isLive && !isDismissed;
}
