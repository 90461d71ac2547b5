// The notes of an any-amount pool. They have no secret of their own: a key and the chain's logs give them all.
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { type Address, bytesToBigInt, concatBytes, hexToBytes, numberToBytes, stringToBytes } from "viem";
import { tagOf } from "../batch.ts";
import type { Place } from "../context.ts";
import { mod } from "../field.ts";
import type { NodeHash } from "../tree.ts";
import type { AmountState } from "./state.ts";

/** A note in its entry. It says which entry is whose, so it stays on the device. */
export type AmountNote = {
  index: number;
  /** The address that made its deposit. Change keeps the origin of its parent. */
  origin: Address;
  held: bigint;
  nullifierHash: bigint;
  /** The note that it is the change of. */
  parent?: AmountNote;
};

/** Derives the spend key. Whoever has it can spend every note that its phrase has in this pool. */
export function deriveSpendKey(seed: Uint8Array, { chainId, pool }: Place): bigint {
  const info = concatBytes([numberToBytes(chainId, { size: 8 }), hexToBytes(pool)]);
  return mod(bytesToBigInt(hkdf(sha256, seed, stringToBytes("slotpool.spend"), info, 48)));
}

/** The view key shows the whole history of the spend key's notes, and can spend nothing. */
export function viewKeyOf(hash: NodeHash, spendKey: bigint): bigint {
  return hash(spendKey, 0n);
}

/** The commitment of every deposit that `origin` makes for this key. */
export function depositCommitment(hash: NodeHash, viewKey: bigint, origin: Address): bigint {
  return hash(viewKey, BigInt(origin));
}

export function nullifierHashOf(hash: NodeHash, viewKey: bigint, index: number): bigint {
  return hash(viewKey, 2n ** 160n + BigInt(index));
}

/** The `change` of a withdrawal that takes `amount` from a note. */
export function changeOf(hash: NodeHash, viewKey: bigint, note: AmountNote, amount: bigint): bigint {
  const tag = tagOf({ depositor: note.origin, amount: note.held - amount });
  return hash(hash(viewKey, note.nullifierHash), tag);
}

/** A deposit's note, then its change if it was spent, then the change of that, and so on. */
export function followDeposit(
  hash: NodeHash,
  viewKey: bigint,
  { withdrawals }: AmountState,
  deposit: Omit<AmountNote, "nullifierHash" | "parent">,
): AmountNote[] {
  const notes: AmountNote[] = [{ ...deposit, nullifierHash: nullifierHashOf(hash, viewKey, deposit.index) }];
  // The loop also visits the notes that it adds.
  for (const parent of notes) {
    const payout = withdrawals.get(parent.nullifierHash);
    if (!payout?.change) break;
    const { index, amount } = payout;
    const nullifierHash = nullifierHashOf(hash, viewKey, index);
    notes.push({ index, origin: parent.origin, held: parent.held - amount, nullifierHash, parent });
  }
  return notes;
}

/** The deposit that a note comes from, which may be the note itself. */
export function depositOf(note: AmountNote): AmountNote {
  let deposit = note;
  while (deposit.parent) deposit = deposit.parent;
  return deposit;
}
