// What the events of either kind of pool add up to. Each kind applies its own events with the functions here.
import { type Address, bytesToHex, type Hex, keccak256, stringToHex } from "viem";
import {
  append,
  type Batch,
  countBits,
  type Entry,
  hasBit,
  isChange,
  leafBits,
  pack,
  unpack,
  unpackOne,
  withBit,
} from "./batch.ts";
import type { Event, QueueEvent } from "./events.ts";
import type { Hashes } from "./hashes/hashes.ts";
import { HistoryError } from "./history-error.ts";
import type { ChainEvent } from "./pages.ts";
import { EMPTY_ROOT, ERA_DEPTH } from "./tree.ts";
import { encodeWords } from "./words.ts";

/** A paid withdrawal. Only the batches before `nextBatch` had been committed in order by then. */
export type Payout = { recipient: Address; relayer: Address; fee: bigint; block: number; nextBatch: number };

/** All that a pool's events say. */
export type PoolState<P extends Payout = Payout> = {
  /** How many entries fill a batch. */
  batchSize: number;
  /** Every batch with an entry, by number. */
  batches: Batch[];
  /** The batch that takes entries. All before it are sealed. */
  openBatch: number;
  /** One past the last committed batch. An uncommitted batch before it has expired. */
  nextBatch: number;
  /** The expired batches whose change has been added to the tree. */
  lateBatches: readonly number[];
  root: bigint;
  /** By nullifier hash. */
  withdrawals: Map<bigint, P>;
  /** The present key of each seat whose key has been replaced. */
  replacements: Readonly<Record<number, Address>>;
  /** Of deposits. Change is not counted. */
  totals: { deposits: number; leaves: number; refused: number; reclaims: number };
};

export function emptyState<P extends Payout>(batchSize: number): PoolState<P> {
  return {
    batchSize,
    batches: [],
    openBatch: 0,
    nextBatch: 0,
    lateBatches: [],
    root: EMPTY_ROOT,
    withdrawals: new Map(),
    replacements: {},
    totals: { deposits: 0, leaves: 0, refused: 0, reclaims: 0 },
  };
}

/** A copy that events can be applied to. It shares the sealed batches, which events replace and never alter. */
export function copyState<State extends PoolState>(state: State): State {
  const batches = [...state.batches];
  const open = batches[state.openBatch];
  if (open) batches[state.openBatch] = { ...open, entries: pack(unpack(open.entries), state.batchSize) };
  return { ...state, batches, withdrawals: new Map(state.withdrawals), totals: { ...state.totals } };
}

/** Keeps what `compute` gives for a state, until that state gains an entry, a withdrawal or a commit. */
export function perState<State extends PoolState, T>(compute: (state: State) => T): (state: State) => T {
  const kept = new WeakMap<State, { growth: number; value: T }>();
  return (state) => {
    const growth = state.totals.deposits + state.withdrawals.size + state.nextBatch;
    const known = kept.get(state);
    if (known?.growth === growth) return known.value;
    const value = compute(state);
    kept.set(state, { growth, value });
    return value;
  };
}

/** Where the entry with this index stands. */
export function placeOf(
  { batchSize }: Pick<PoolState, "batchSize">,
  index: number,
): { batch: number; position: number } {
  return { batch: Math.floor(index / batchSize), position: index % batchSize };
}

export function findEntry(state: PoolState, index: number): Entry | undefined {
  const { batch, position } = placeOf(state, index);
  const entries = state.batches[batch]?.entries;
  return entries && position < entries.length ? unpackOne(entries, position) : undefined;
}

/** An entry that the state is known to have. */
export function entryAt(state: PoolState, index: number): Entry {
  return findEntry(state, index) as Entry;
}

/** Whether the entry with this index is in the pool's tree. */
export function isLeaf(state: PoolState, index: number): boolean {
  const { batch, position } = placeOf(state, index);
  return hasBit(leafBits(state.batches[batch] as Batch), position);
}

/** Whether the pool has used its last batch, and so takes no deposit and no change. */
export function isFull({ openBatch }: PoolState): boolean {
  return openBatch >= 2 ** ERA_DEPTH;
}

/** The error for an event that the contract could not emit now. Such an event changes nothing. */
export function impossible({ kind, block }: ChainEvent): HistoryError {
  return new HistoryError(`The ${kind} event in block ${block} does not follow from those before it.`);
}

/** Adds the entry that an event has queued. */
export function addEntry(state: PoolState, event: ChainEvent & { index: number }, entry: Entry): void {
  const { batch: number, position } = placeOf(state, event.index);
  const batch = state.batches[number] ?? {
    entries: pack([], state.batchSize),
    change: 0,
    openedIn: event.block,
    accepted: null,
    reclaimed: 0,
  };
  if (number !== state.openBatch || position !== batch.entries.length) throw impossible(event);
  append(batch.entries, entry);
  state.batches[number] = batch;
  if (isChange(entry)) batch.change = withBit(batch.change, position);
  else state.totals.deposits++;
}

export function payoutOf(
  state: PoolState,
  event: Event<"Withdrawn", Omit<Payout, "nextBatch"> & { nullifierHash: bigint }>,
): Payout {
  const { nullifierHash, recipient, relayer, fee, block } = event;
  if (state.withdrawals.has(nullifierHash)) throw impossible(event);
  return { recipient, relayer, fee, block, nextBatch: state.nextBatch };
}

export function applyQueueEvent(state: PoolState, event: QueueEvent): void {
  switch (event.kind) {
    case "Sealed": {
      const batch = state.batches[event.batch];
      if (event.batch !== state.openBatch || event.count !== batch?.entries.length) throw impossible(event);
      batch.sealedIn = event.block;
      // A quiet pool seals small batches, which should not keep the room for a full one.
      if (event.count < state.batchSize) batch.entries = pack(unpack(batch.entries));
      state.openBatch++;
      return;
    }
    case "Committed": {
      const { accepted, root } = event;
      const batch = state.batches[event.batch];
      if (!batch || event.batch < state.nextBatch || event.batch >= state.openBatch) throw impossible(event);
      const { change } = batch;
      const isWhole = accepted < 2 ** batch.entries.length && (change & ~accepted) === 0;
      if (!isWhole || settledBits(batch) !== 0) throw impossible(event);
      state.batches[event.batch] = { ...batch, accepted, root };
      state.nextBatch = event.batch + 1;
      state.root = root;
      state.totals.leaves += countBits(accepted) - countBits(change);
      state.totals.refused += batch.entries.length - countBits(accepted);
      return;
    }
    case "Reclaimed": {
      const { batch: number, position } = placeOf(state, event.index);
      const batch = state.batches[number];
      if (!batch || position >= batch.entries.length || number >= state.openBatch) throw impossible(event);
      if (hasBit(batch.change | settledBits(batch), position)) throw impossible(event);
      state.batches[number] = { ...batch, reclaimed: withBit(batch.reclaimed, position) };
      state.totals.reclaims++;
      return;
    }
    case "SequencerReplaced":
      state.replacements = { ...state.replacements, [event.seat]: event.sequencer };
  }
}

/** One bit per entry that is either in the tree or reclaimed. */
export function settledBits(batch: Batch): number {
  return (leafBits(batch) | batch.reclaimed) >>> 0;
}

/** The contract's `historyHash()` before any event. */
export const EMPTY_HISTORY_HASH = keccak256(stringToHex("slotpool.history"));

/** What an event adds to the history hash, or `undefined` if other storage vouches for it. */
export type HistoryWords = (bigint | number | Hex)[] | undefined;

export function queueHistoryWords(event: QueueEvent): HistoryWords {
  if (event.kind === "Committed") return [event.batch, event.accepted, event.root];
  return event.kind === "SequencerReplaced" ? [event.seat, event.sequencer] : undefined;
}

/** The contract's `historyHash()` after an event with these words. */
export function nextHistoryHash(keccak: Hashes["keccak"], previous: Hex, words: HistoryWords): Hex {
  return words ? bytesToHex(keccak(encodeWords(previous, ...words))) : previous;
}
