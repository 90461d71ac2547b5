// How a deposit into an any-amount pool, or a spend from one, is recognised on the chain.
import type { Address } from "viem";
import { type AmountState, feesOf } from "../../protocol/any-amount/state.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import { entriesWith } from "../../protocol/lookup.ts";
import type { AmountSnapshot } from "../../protocol/snapshot.ts";
import { entryAt, findEntry, placeOf } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import { SlotpoolError } from "../errors.ts";
import type { StepRecord } from "../journal.ts";
import { poolAt } from "../plan.ts";
import type { Session } from "../session.ts";
import type { HeldAmount } from "./keyring.ts";

/** What the chain shows of a step, with the id of a deposit's note, or else why the step can no longer happen. */
export type Effect =
  | { received: bigint; fee: bigint; amount?: bigint; note?: string; isEvent(event: PoolEvent): boolean }
  | { problem: string };

/** The indexes of the owner's deposits of this amount from this address. Nothing else tells them apart. */
export function equalDeposits(
  { keyring }: Session,
  pool: AmountPool,
  state: AmountState,
  { origin, held }: { origin: Address; held: bigint },
): number[] {
  const commitment = keyring.amounts?.commitmentOf(pool, origin);
  const indexes = commitment === undefined ? [] : entriesWith(state, commitment);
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

/** The effect of a payment or an exit. Its fees, and so its `amount`, may differ from the plan's. What the recipient gets does not. */
export function spendEffect(
  { pool, state }: AmountSnapshot,
  { step, spends, isOvertaken }: StepRecord,
): Effect | undefined {
  const payout = spends && state.withdrawals.get(spends.nullifierHash);
  if (!payout) return undefined;
  const fee = feesOf(payout, pool);
  const received = payout.amount - fee;
  if (isOvertaken || payout.recipient !== step.to || received !== step.amount - step.fee)
    return { problem: t`Its note has paid something else, so this was not paid.` };
  const isEvent = (event: PoolEvent): boolean =>
    event.kind === "Withdrawn" && event.nullifierHash === spends.nullifierHash;
  return { received, fee, amount: payout.amount, isEvent };
}

/** Whether a proof for the record's step has left the device, and anyone who saw it could still send it. */
export function isOutstanding({ state }: AmountSnapshot, { spends }: StepRecord): boolean {
  return spends !== undefined && !state.withdrawals.has(spends.nullifierHash);
}

/** The note for which a proof of this step may still be sent, if there is one. If that cannot be told, it returns why. */
export function pinnedNote(
  { deployment, pools }: Session,
  notes: readonly HeldAmount[],
  record: StepRecord,
): HeldAmount | undefined | SlotpoolError {
  const snapshot = pools.current(poolAt(deployment, record.step.pool) as AmountPool);
  if (!record.spends || !isOutstanding(snapshot, record)) return undefined;
  const note = notes.find(({ id }) => id === record.step.note);
  if (note) return note;

  // A reorg can move a note to another index, and so give it another nullifier. The proof is dead only once the old
  // place is taken or sealed off: until then the same transactions may be mined again, and bring its root back.
  const { state, clock } = snapshot;
  const { index, root, block } = record.spends;
  const isPlaceGone = findEntry(state, index) !== undefined || placeOf(state, index).batch < state.openBatch;
  const isKnown = state.batches.some((batch) => batch.root === root || batch.aloneRoot === root);
  if (isPlaceGone && !isKnown && clock.block > block) return undefined;
  return new SlotpoolError(
    "unreadable",
    t`The chain does not show the note that this payment was proved for, so it cannot be told whether it will be paid.`,
  );
}

/** Whether the record's step is being paid from this note, and the user has not given it up. */
export function isSpending({ spends, attempt, isDismissed }: StepRecord, nullifierHash: bigint): boolean {
  const isLive = attempt !== undefined && !attempt.isDeclined;
  return spends?.nullifierHash === nullifierHash && isLive && !isDismissed;
}
