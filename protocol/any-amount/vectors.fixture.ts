// The story that vectors.json tells: a deposit, a withdrawal from it, and the change.
import { type Address, zeroAddress } from "viem";
import { leavesOf, pack } from "../batch.ts";
import { poseidon2Node } from "../hashes/poseidon2.ts";
import { emptyEra, setSlots, slotRoot } from "../tree.ts";
import type { AmountNote } from "./note.ts";
import { type EntryPath, entryPath } from "./statements.ts";
import vectors from "./vectors.json";

const { deposit, withdrawal, changeEntry } = vectors;
const origin = deposit.origin as Address;

export const depositNote: AmountNote = {
  index: deposit.index,
  origin,
  held: BigInt(deposit.amount),
  nullifierHash: BigInt(withdrawal.nullifierHash),
};

export const changeNote: AmountNote = {
  index: changeEntry.index,
  origin,
  held: BigInt(changeEntry.held),
  nullifierHash: BigInt(changeEntry.nullifierHash),
  parent: depositNote,
};

const era = emptyEra();

/** Commits a batch in which only the entry with this index is accepted. */
function commit(index: number, commitment: string, depositor: Address, amount: bigint): EntryPath {
  const entries = Array(16).fill({ commitment: BigInt(commitment), depositor, amount });
  const leaves = leavesOf({ entries: pack(entries), accepted: 1 << (index % 16) });
  setSlots(poseidon2Node, era, new Map([[index >> 4, slotRoot(poseidon2Node, leaves)]]));
  return entryPath(poseidon2Node, era, leaves, index);
}

export const depositPath = commit(deposit.index, deposit.commitment, origin, depositNote.held);
export const changePath = commit(changeEntry.index, withdrawal.change, zeroAddress, 0n);
