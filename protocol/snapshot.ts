// A pool at one block, and what has become of each of its entries by then.
import type { Address } from "viem";
import type { AmountState } from "./any-amount/state.ts";
import { type Batch, type Entry, hasBit, isChange, leafBits, unpack } from "./batch.ts";
import { type AmountPool, type FixedPool, isAmountPool, type Pool } from "./deployment.ts";
import { type PoolState, placeOf } from "./state.ts";
import type { Era } from "./tree.ts";

/** What the contract adds to its events. Times are the chain's, in seconds since 1970. */
export type Clock = {
  block: number;
  now: number;
  /** The time of the last seal, or else of the deployment. */
  lastSealedAt: number;
  /** By batch number. */
  sealedAt: number[];
};

/** A pool at one block, checked against the contract. It never changes. */
export type Snapshot<P extends Pool = Pool, State extends PoolState = PoolState> = {
  pool: P;
  state: State;
  era: Era;
  clock: Clock;
  /** What the pool holds beyond its debts. It is negative if the pool is short, and absent if its token does not say. */
  surplus: bigint | undefined;
};

/** A seat's list, as the contract has it. The seat that posted last has one that stays usable. */
export type PostedList = {
  seat: number;
  sequencer: Address;
  root: bigint;
  postedAt: number;
  isLast: boolean;
};

export type FixedSnapshot = Snapshot<FixedPool>;
export type AmountSnapshot = Snapshot<AmountPool, AmountState> & { lists: PostedList[] };

export type SnapshotOf<P extends Pool> = P extends AmountPool ? AmountSnapshot : FixedSnapshot;

export function isAmountSnapshot(snapshot: Snapshot): snapshot is AmountSnapshot {
  return isAmountPool(snapshot.pool);
}

/** The arguments of `reclaim`, and the address that it pays. */
export type Reclaim = {
  index: number;
  batch: number;
  entries: Entry[];
  position: number;
  depositor: Address;
};

/** Times are the chain's, in seconds since 1970. */
export type EntryState =
  | { state: "queued"; index: number; sealed: false; sealableAt: number }
  | { state: "queued"; index: number; sealed: true; expiresAt: number }
  | { state: "refused"; index: number; reclaim: Reclaim }
  | { state: "expired"; index: number; reclaim: Reclaim }
  /** Change whose batch has passed its deadline. Anyone can commit it. */
  | { state: "overdue"; index: number }
  | { state: "reclaimed"; index: number }
  | { state: "spendable"; index: number };

export function entryState({ pool, state, clock }: Snapshot, index: number): EntryState {
  const { batch, position } = placeOf(state, index);
  const found = state.batches[batch] as Batch;
  const { accepted, reclaimed } = found;
  if (hasBit(leafBits(found), position)) return { state: "spendable", index };
  if (hasBit(reclaimed, position)) return { state: "reclaimed", index };
  if (batch === state.openBatch) {
    return { state: "queued", index, sealed: false, sealableAt: clock.lastSealedAt + pool.maxWait };
  }
  const entries = unpack(found.entries);
  const entry = entries[position] as Entry;
  const reclaim = { index, batch, entries, position, depositor: entry.depositor };
  if (accepted !== null) return { state: "refused", index, reclaim };
  const expiresAt = (clock.sealedAt[batch] as number) + pool.commitDeadline;
  if (clock.now <= expiresAt) return { state: "queued", index, sealed: true, expiresAt };
  return isChange(entry) ? { state: "overdue", index } : { state: "expired", index, reclaim };
}
