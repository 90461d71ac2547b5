// The statement of the `spend` circuit.
import { type Address, zeroAddress } from "viem";
import { type Batch, leafBits, leavesOf } from "../batch.ts";
import type { Statement } from "../proof.ts";
import type { AmountSnapshot } from "../snapshot.ts";
import { placeOf } from "../state.ts";
import { type Era, emptyEra, leafSiblings, type NodeHash, pathRoot } from "../tree.ts";
import type { Gap } from "./lists.ts";
import type { AmountNote } from "./note.ts";

/** An entry's way up to a root, from the parent of its two leaves. It stays on the device. */
export type EntryPath = { root: bigint; siblings: bigint[] };

/** What a proof says of its note. `exitTo` is the origin, or is absent if the gap shows that the origin is not listed. */
export type SpendClaim = { amount: bigint; change: bigint; gap: Gap; exitTo?: Address; context: bigint };

export function spendStatement(
  spendKey: bigint,
  { index, origin, held, nullifierHash, parent }: AmountNote,
  { root, siblings }: EntryPath,
  { amount, change, gap, exitTo = zeroAddress, context }: SpendClaim,
): Statement {
  const shown = {
    root,
    nullifierHash,
    change,
    listRoot: gap.listRoot,
    amount,
    exitTo: BigInt(exitTo),
    context,
  };
  return {
    signals: {
      ...shown,
      ...gap,
      ...{ spendKey, salt: parent?.nullifierHash ?? BigInt(origin), origin: BigInt(origin), held },
      ...{ isChange: parent ? 1n : 0n, index: BigInt(index), siblings },
    },
    publicSignals: Object.values(shown),
  };
}

/** The path of entry `index`, whose slot has these leaves, in a tree whose other slots are the era's. */
export function entryPath(hash: NodeHash, era: Era, leaves: readonly bigint[], index: number): EntryPath {
  const siblings = leafSiblings(hash, era, leaves, 2 * index);
  const root = pathRoot(hash, leaves[(2 * index) % leaves.length] as bigint, 2 * index, siblings);
  return { root, siblings: siblings.slice(1) };
}

/**
 * An entry's path to the latest root, since an older one would mark its user out. Change that was committed only
 * alone has a path to its batch's own root.
 */
export function latestPath({ state, era }: AmountSnapshot, hash: NodeHash, index: number): EntryPath {
  const batch = state.batches[placeOf(state, index).batch] as Batch;
  const { entries } = batch;
  return isAlone(batch)
    ? entryPath(hash, emptyEra(), leavesOf({ entries, accepted: batch.change }), index)
    : entryPath(hash, era, leavesOf({ entries, accepted: leafBits(batch) }), index);
}

/** Whether a batch's change can be spent under its own root, and under no other. */
export function isAlone({ aloneRoot, late }: Batch): boolean {
  return aloneRoot !== undefined && !late;
}
