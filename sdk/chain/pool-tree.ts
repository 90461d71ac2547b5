// Brings a pool's tree up to its state. A backlog of slots can be hashed ahead, while more events are read.
import { type Batch, leafBits, leavesOf } from "../../protocol/batch.ts";
import type { TreeHashes } from "../../protocol/hashes/hashes.ts";
import type { PoolState } from "../../protocol/state.ts";
import { BACKLOG_SLOTS, type Era, hasSlot, setSlots } from "../../protocol/tree.ts";

export type PoolTree = {
  state: PoolState;
  era: Era;
  /** The era holds the slots of all batches before this one. It catches up when the pool is checked. */
  hashedBatches: number;
};

export type TreeGrower = {
  /** Starts on the slots that the era lacks among the `newest` batches, if they are a backlog. It changes nothing. */
  hashAhead(tree: PoolTree, newest?: number): void;
  /** Adds every slot that the era lacks. */
  grow(tree: PoolTree): Promise<void>;
};

export function treeGrower({ node, slotRoots }: TreeHashes): TreeGrower {
  /** Where a batch's root will be. Events replace a committed batch and never alter it, so this holds in any state. */
  const started = new WeakMap<Batch, { roots: Promise<bigint[]>; at: number }>();

  function start(batches: readonly Batch[]): void {
    const roots = slotRoots(batches.length, (at) => {
      const batch = batches[at] as Batch;
      return leavesOf({ entries: batch.entries, accepted: leafBits(batch) });
    });
    // A history that fails an earlier check never asks for them.
    roots.catch(() => {});
    for (const [at, batch] of batches.entries()) started.set(batch, { roots, at });
  }

  return {
    hashAhead(tree, newest = tree.state.nextBatch) {
      const waiting = [...missingSlots(tree, newest).values()].filter((batch) => !started.has(batch));
      if (waiting.length >= BACKLOG_SLOTS) start(waiting);
    },
    async grow(tree) {
      const { state, era } = tree;
      const missing = missingSlots(tree, state.nextBatch);
      for (const number of state.lateBatches)
        if (!hasSlot(era, number)) missing.set(number, state.batches[number] as Batch);
      start([...missing.values()].filter((batch) => !started.has(batch)));
      const slots = new Map<number, bigint>();
      for (const [number, batch] of missing) {
        const { roots, at } = started.get(batch) as { roots: Promise<bigint[]>; at: number };
        slots.set(number, (await roots)[at] as bigint);
      }
      setSlots(node, era, slots);
      tree.hashedBatches = state.nextBatch;
    },
  };
}

/** By number, the `newest` batches that were committed with leaves, and have no slot in the era. */
function missingSlots({ state, hashedBatches }: PoolTree, newest: number): Map<number, Batch> {
  const missing = new Map<number, Batch>();
  for (let number = Math.max(hashedBatches, state.nextBatch - newest); number < state.nextBatch; number++) {
    const batch = state.batches[number] as Batch;
    if (batch.accepted) missing.set(number, batch);
  }
  return missing;
}
