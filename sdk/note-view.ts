// What an owner is shown of a note. It holds no secret.
import type { Address } from "viem";
import type { Refusal } from "../protocol/api.ts";
import { BATCH_SIZE } from "../protocol/batch.ts";
import { type NoteStatus, noteStatus } from "../protocol/fixed/note-state.ts";
import { entryState, type Snapshot } from "../protocol/snapshot.ts";
import { entryAt, placeOf } from "../protocol/state.ts";
import type { HeldNote } from "./keyring.ts";
import { stateOf, type Tracked } from "./operations.ts";
import { type BatchView, viewBatch } from "./pool-view.ts";
import type { Session } from "./session.ts";

/** Times are the chain's, in seconds since 1970. `ahead` counts the deposits that wait to be screened before it. */
type DepositedState =
  | { state: "queued"; ahead: number; sealed: false; sealableAt: number }
  | { state: "queued"; ahead: number; sealed: true; expiresAt: number }
  /** `refusal` is a sequencer's own word: `null` if none gives a reason, and absent until one has answered. */
  | { state: "refused"; refusal?: Refusal | null }
  | { state: "expired" | "reclaimed" | "spendable" }
  /** It is unspent, and a withdrawal of it has left this device. */
  | { state: "withdrawing"; to: Address; operation: string }
  | { state: "spent"; to: Address; received: bigint; fee: bigint };

export type NoteView = {
  id: string;
  pool: Address;
  /** `null` for the chain's own coin. */
  token: Address | null;
  amount: bigint;
  /** Its deposits that can go back to the addresses that made them. Anyone can deposit a copy of a note. */
  reclaims: { index: number; depositor: Address }[];
} & (
  | { state: "unreadable"; problem: string }
  /** The pool has no deposit for it. */
  | { state: "unknown" }
  | (DepositedState & { index: number; depositor: Address; batch: BatchView })
);

export function statusOf(snapshot: Snapshot, held: HeldNote): NoteStatus {
  return noteStatus(snapshot, held, held.derivation?.depositor);
}

export function viewNote(session: Session, held: HeldNote, tracked: readonly Tracked[]): NoteView {
  const { id, pool } = held;
  const note = { id, pool: pool.address, token: pool.token, amount: pool.denomination, reclaims: [] };
  const poolStatus = session.pools.status(pool);
  if (poolStatus.state !== "current") return { ...note, state: "unreadable", problem: poolStatus.problem };
  const snapshot = session.pools.current(pool);
  const status = statusOf(snapshot, held);
  if (status.state === "unknown") return { ...note, state: "unknown" };

  const { index } = status;
  const { depositor } = entryAt(snapshot.state, index);
  const deposited = {
    ...note,
    index,
    depositor,
    batch: viewBatch(session.deployment, snapshot, placeOf(snapshot.state, index).batch),
    reclaims: status.reclaims.map((reclaim) => ({ index: reclaim.index, depositor: reclaim.depositor })),
  };
  switch (status.state) {
    case "queued":
      return { ...status, ...deposited, ahead: countAhead(snapshot, index) };
    case "refused": {
      const refusals = session.sequencers.refusals(pool);
      const refusal = refusals?.find((each) => each.index === index && each.depositor === depositor);
      return { ...deposited, state: "refused", refusal: refusals && (refusal ?? null) };
    }
    case "spent": {
      const { recipient, fee } = status.payout;
      return { ...deposited, state: "spent", to: recipient, received: pool.denomination - fee, fee };
    }
    case "spendable": {
      const sent = tracked.findLast(
        ({ record, held: other }) =>
          other === held &&
          record.step.kind === "withdrawal" &&
          !record.isDismissed &&
          stateOf(session, record, held).state === "pending",
      )?.record.header;
      if (sent?.to) return { ...deposited, state: "withdrawing", to: sent.to, operation: sent.operation };
      return { ...deposited, state: "spendable" };
    }
    default:
      return { ...deposited, state: status.state };
  }
}

function countAhead(snapshot: Snapshot, index: number): number {
  const { batch, position } = placeOf(snapshot.state, index);
  const { nextBatch, batches } = snapshot.state;
  return batches
    .slice(nextBatch, batch)
    .filter((_, at) => entryState(snapshot, (nextBatch + at) * BATCH_SIZE).state === "queued")
    .reduce((sum, { entries }) => sum + entries.length, position);
}
