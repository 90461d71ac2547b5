// A batch of a pool's queue, its entries, and the hashes over them.
import { type Address, bytesToBigInt, zeroAddress } from "viem";
import type { Hashes } from "./hashes/hashes.ts";
import { EMPTY_LEAF, SLOT_DEPTH } from "./tree.ts";
import { readHex, readWord, viewOf, WORD_BYTES, writeWord } from "./words.ts";

/** The entries in a full batch of a fixed pool. In an any-amount pool each takes two leaves. */
export const BATCH_SIZE = 2 ** SLOT_DEPTH;
export const AMOUNT_BATCH_SIZE = BATCH_SIZE / 2;

export const ENTRY_BYTES = 2 * WORD_BYTES;
const ADDRESS_BYTES = 20;
const ADDRESS_BITS = 160n;
const DIGEST_BYTES = 27;

/** Only an any-amount pool's entries have an `amount`. Its change shows 0 for that, and the zero address as depositor. */
export type Entry = { commitment: bigint; depositor: Address; amount?: bigint };

/**
 * `length` entries, each as the two words that the contract hashes: its commitment and its tag. As objects, a large
 * pool's entries would take about twice the memory.
 */
export type PackedEntries = { bytes: Uint8Array; length: number; hasAmounts: boolean };

/** No contract vouches for a block number, so one from an indexer must never be shown or decide anything. */
export type Batch = {
  entries: PackedEntries;
  /** One bit per entry that is change. */
  change: number;
  /** The block of its first entry. */
  openedIn: number;
  sealedIn?: number;
  /** One bit per entry that became a leaf; `null` until the batch is committed. */
  accepted: number | null;
  /** One bit per change entry, once those were committed after the deadline. */
  late?: number;
  /** The pool's root after its commit. */
  root?: bigint;
  /** The root of a tree with only its change, once the pool knows that. */
  aloneRoot?: bigint;
  /** One bit per entry that went back to its depositor. */
  reclaimed: number;
};

export function hasBit(bits: number, position: number): boolean {
  return ((bits >>> position) & 1) === 1;
}

export function withBit(bits: number, position: number): number {
  return (bits | (1 << position)) >>> 0;
}

export function countBits(bits: number): number {
  return bits.toString(2).replaceAll("0", "").length;
}

export const isChange = ({ depositor }: Entry): boolean => depositor === zeroAddress;

/** One bit per entry that is in the pool's tree. */
export function leafBits({ accepted, late }: Batch): number {
  return accepted ?? late ?? 0;
}

/** An entry's second word. */
export function tagOf({ depositor, amount = 0n }: Omit<Entry, "commitment">): bigint {
  return (amount << ADDRESS_BITS) | BigInt(depositor);
}

/** The result can hold up to `room` entries. */
export function pack(entries: readonly Entry[], room = entries.length): PackedEntries {
  const packed = { bytes: new Uint8Array(room * ENTRY_BYTES), length: 0, hasAmounts: false };
  for (const entry of entries) append(packed, entry);
  return packed;
}

export function append(packed: PackedEntries, entry: Entry): void {
  const view = viewOf(packed.bytes);
  writeWord(view, packed.length * ENTRY_BYTES, entry.commitment);
  writeWord(view, packed.length * ENTRY_BYTES + WORD_BYTES, tagOf(entry));
  packed.hasAmounts = entry.amount !== undefined;
  packed.length++;
}

export function unpack(packed: PackedEntries): Entry[] {
  return Array.from({ length: packed.length }, (_, position) => unpackOne(packed, position));
}

export function unpackOne({ bytes, hasAmounts }: PackedEntries, position: number): Entry {
  const [view, at] = [viewOf(bytes), position * ENTRY_BYTES];
  const commitment = readWord(view, at);
  const depositor = readHex(view, at + ENTRY_BYTES - ADDRESS_BYTES, ADDRESS_BYTES);
  if (!hasAmounts) return { commitment, depositor };
  return { commitment, depositor, amount: readWord(view, at + WORD_BYTES) >> ADDRESS_BITS };
}

/** The 32 leaves of a batch's slot. A refused or missing entry leaves its own empty. */
export function leavesOf({ entries, accepted }: Pick<Batch, "entries" | "accepted">): bigint[] {
  const leaves = Array<bigint>(BATCH_SIZE).fill(EMPTY_LEAF);
  const view = viewOf(entries.bytes);
  for (let position = 0; position < entries.length; position++) {
    if (!hasBit(accepted ?? 0, position)) continue;
    const commitment = readWord(view, position * ENTRY_BYTES);
    if (entries.hasAmounts)
      leaves.splice(2 * position, 2, commitment, readWord(view, position * ENTRY_BYTES + WORD_BYTES));
    else leaves[position] = commitment;
  }
  return leaves;
}

/** The contract's 216-bit hash chain over a batch's entries: `keccak256(abi.encode(digest, commitment, tag))`. */
export function digestOf(keccak: Hashes["keccak"], { bytes, length }: PackedEntries): bigint {
  const input = new Uint8Array(WORD_BYTES + ENTRY_BYTES);
  for (let position = 0; position < length; position++) {
    input.set(bytes.subarray(position * ENTRY_BYTES, (position + 1) * ENTRY_BYTES), WORD_BYTES);
    input.set(keccak(input).subarray(-DIGEST_BYTES), WORD_BYTES - DIGEST_BYTES);
  }
  return bytesToBigInt(input.subarray(0, WORD_BYTES));
}
