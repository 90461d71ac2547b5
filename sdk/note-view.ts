// What an owner is shown of a note. It holds no secret.
import type { Address } from "viem";
import type { Listing, Refusal } from "../protocol/api.ts";
import { type NoteStatus, noteStatus } from "../protocol/fixed/note-state.ts";
import { type EntryState, entryState, type Snapshot } from "../protocol/snapshot.ts";
import { entryAt, placeOf } from "../protocol/state.ts";
import type { HeldNote } from "./keyring.ts";
import { stateOf, type Tracked } from "./operations.ts";
import type { PoolKind } from "./plan.ts";
import { type BatchView, viewBatch } from "./pool-view.ts";
import type { Session } from "./session.ts";

/** Times are the chain's, in seconds since 1970. `ahead` counts the entries that wait to be committed before it. */
type DepositedState =
  | { state: "queued"; ahead: number; sealed: false; sealableAt: number }
  | { state: "queued"; ahead: number; sealed: true; expiresAt: number }
  /** `refusal` is a sequencer's own word: `null` if none gives a reason, and absent until one has answered. */
  | { state: "refused"; refusal?: Refusal | null }
  | { state: "expired" | "reclaimed" }
  /** Change that no sequencer has committed by its deadline. `planCommit` does so. */
  | { state: "overdue" }
  /** With `isAlone`, it is change that has been committed only alone. */
  | { state: "spendable"; isAlone?: true }
  /** Its origin is on the list of all these seats, so it can only exit. `listing` is a sequencer's word, as `refusal` is. */
  | { state: "shut-out"; seats: { seat: number; sequencer: Address }[]; listing?: Listing | null }
  /** It paid a request, and was accepted. The payer cannot see what becomes of it. */
  | { state: "delivered" }
  /** It is unspent, and a withdrawal of it has left this device. */
  | { state: "withdrawing"; to: Address; operation: string }
  /** The note of an any-amount pool also has what it left as `change`, and whether this was an exit. */
  | { state: "spent"; to: Address; received: bigint; fee: bigint; change?: bigint; isExit?: boolean };

/** For change, `depositor` is its origin. */
type EntryView = DepositedState & { index: number; depositor: Address; batch: BatchView };

export type NoteView = {
  id: string;
  kind: PoolKind;
  pool: Address;
  /** `null` for the chain's own coin. */
  token: Address | null;
  amount: bigint;
  isChange: boolean;
  /** Its deposits that can go back to the addresses that made them. Anyone can deposit a copy of a note. */
  reclaims: { index: number; depositor: Address }[];
} & (
  | { state: "unreadable"; problem: string }
  /** The pool has no deposit for it. */
  | { state: "unknown" }
  | EntryView
);

/** Where a fixed note stands in its pool. */
export function statusOf(snapshot: Snapshot, held: HeldNote): NoteStatus {
  return noteStatus(snapshot, held, held.derivation?.depositor);
}

export function viewNote(session: Session, held: HeldNote, tracked: readonly Tracked[]): NoteView {
  const { id, pool } = held;
  const note = {
    id,
    kind: "fixed",
    pool: pool.address,
    token: pool.token,
    amount: pool.denomination,
    isChange: false,
  } as const;
  const poolStatus = session.pools.status(pool);
  if (poolStatus.state !== "current")
    return { ...note, reclaims: [], state: "unreadable", problem: poolStatus.problem };
  const snapshot = session.pools.current(pool);
  const status = statusOf(snapshot, held);
  if (status.state === "unknown") return { ...note, reclaims: [], state: "unknown" };

  const { index } = status;
  const view = {
    ...note,
    ...viewEntry(session, snapshot, entryState(snapshot, index), entryAt(snapshot.state, index).depositor),
    reclaims: status.reclaims.map((reclaim) => ({ index: reclaim.index, depositor: reclaim.depositor })),
  };
  if (status.state === "spent") {
    const { recipient, fee } = status.payout;
    return { ...view, state: "spent", to: recipient, received: pool.denomination - fee, fee };
  }
  const sent = tracked.findLast(
    ({ record, held: other }) =>
      other === held &&
      record.step.kind === "withdrawal" &&
      !record.isDismissed &&
      stateOf(session, record, held).state === "pending",
  )?.record.header;
  return status.state === "spendable" && sent?.to
    ? { ...view, state: "withdrawing", to: sent.to, operation: sent.operation }
    : view;
}

/** What anyone can see of an entry. */
export function viewEntry(
  session: Session,
  snapshot: Snapshot,
  now: EntryState,
  depositor: Address,
): EntryView {
  const { index } = now;
  const entry = {
    index,
    depositor,
    batch: viewBatch(session.deployment, snapshot, placeOf(snapshot.state, index).batch),
  };
  if (now.state === "queued") return { ...now, ...entry, ahead: countAhead(snapshot, index) };
  if (now.state !== "refused") return { ...entry, state: now.state };
  const refusals = session.sequencers.refusals(snapshot.pool);
  const refusal = refusals?.find((each) => each.index === index && each.depositor === depositor);
  return { ...entry, state: "refused", refusal: refusals && (refusal ?? null) };
}

function countAhead(snapshot: Snapshot, index: number): number {
  const { batch, position } = placeOf(snapshot.state, index);
  const { nextBatch, batches, batchSize } = snapshot.state;
  return batches
    .slice(nextBatch, batch)
    .filter((_, at) => entryState(snapshot, (nextBatch + at) * batchSize).state === "queued")
    .reduce((sum, { entries }) => sum + entries.length, position);
}
