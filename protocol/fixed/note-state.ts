// What has become of a fixed pool's note.
import type { Address } from "viem";
import { leavesOf } from "../batch.ts";
import { entriesWith } from "../lookup.ts";
import { type EntryState, entryState, type Reclaim, type Snapshot } from "../snapshot.ts";
import { entryAt, type Payout, placeOf } from "../state.ts";
import { eraRoot, leafSiblings, type NodeHash } from "../tree.ts";
import type { Path } from "./statements.ts";

/** The two hashes by which the pool knows a note. Together they link its deposit to its withdrawal. */
export type NoteHashes = { commitment: bigint; nullifierHash: bigint };

type NoteState = EntryState | { state: "unknown" } | { state: "spent"; index: number; payout: Payout };

/** `reclaims` lists every deposit of the note that can go back, whatever the note's state. */
export type NoteStatus = NoteState & { reclaims: Reclaim[] };

/**
 * Anyone can deposit a copy of a commitment. The note follows whichever deposit was accepted, or else the latest.
 * Where its `depositor` is known, a copy from another address counts only if it was accepted.
 */
export function noteStatus(
  snapshot: Snapshot,
  { commitment, nullifierHash }: NoteHashes,
  depositor?: Address,
): NoteStatus {
  const all = entriesWith(snapshot.state, commitment).map((index) => entryState(snapshot, index));
  const own = all.filter(({ index }) => entryAt(snapshot.state, index).depositor === depositor);
  const deposits = own.length > 0 ? own : all;
  const reclaims = deposits.flatMap((deposit) => ("reclaim" in deposit ? [deposit.reclaim] : []));
  const leaf = [...deposits, ...all].find(({ state }) => state === "spendable");
  const payout = snapshot.state.withdrawals.get(nullifierHash);
  if (leaf && payout) return { state: "spent", index: leaf.index, payout, reclaims };
  return { ...(leaf ?? deposits.at(-1) ?? { state: "unknown" }), reclaims };
}

/** The path of a leaf to the latest root: an older root would mark its user out. */
export function pathOf({ state, era }: Snapshot, hash: NodeHash, leafIndex: number): Path {
  const batch = state.batches[placeOf(state, leafIndex).batch];
  if (!batch) throw new RangeError("The pool has no such leaf.");
  return { root: eraRoot(era), leafIndex, siblings: leafSiblings(hash, era, leavesOf(batch), leafIndex) };
}
