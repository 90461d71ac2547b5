import { type Address, bytesToBigInt, zeroAddress } from "viem";
import type { Hashes } from "./hashes/hashes.ts";
import { EMPTY_LEAF, SLOT_DEPTH } from "./tree.ts";
import { WORD_BYTES, writeWord } from "./words.ts";

/** The entries in a full batch of a fixed pool. In an any-amount pool each takes two leaves. */
export const BATCH_SIZE = 2 ** SLOT_DEPTH;
export const AMOUNT_BATCH_SIZE = BATCH_SIZE / 2;

const DIGEST_BYTES = 27;

/** Only an any-amount pool's entries have an `amount`. Its change shows 0 for that, and the zero address as depositor. */
export type Entry = { commitment: bigint; depositor: Address; amount?: bigint };

/** No contract vouches for a block number, so one from an indexer must never be shown or decide anything. */
export type Batch = {
  entries: Entry[];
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

/** One bit per entry that is change. */
export function changeBits(entries: readonly Entry[]): number {
  return entries.reduce((bits, entry, position) => (isChange(entry) ? withBit(bits, position) : bits), 0);
}

/** One bit per entry that is in the pool's tree. */
export function leafBits({ accepted, late }: Batch): number {
  return accepted ?? late ?? 0;
}

/** An entry's second word. */
export function tagOf({ depositor, amount = 0n }: Omit<Entry, "commitment">): bigint {
  return (amount << 160n) | BigInt(depositor);
}

/** The 32 leaves of a batch's slot. A refused or missing entry leaves its own empty. */
export function leavesOf({ entries, accepted }: Pick<Batch, "entries" | "accepted">): bigint[] {
  const leaves = Array<bigint>(BATCH_SIZE).fill(EMPTY_LEAF);
  for (const [position, entry] of entries.entries()) {
    if (!hasBit(accepted ?? 0, position)) continue;
    if (entry.amount === undefined) leaves[position] = entry.commitment;
    else leaves.splice(2 * position, 2, entry.commitment, tagOf(entry));
  }
  return leaves;
}

/** The contract's 216-bit hash chain over a batch's entries: `keccak256(abi.encode(digest, commitment, tag))`. */
export function digestOf(keccak: Hashes["keccak"], entries: readonly Entry[]): bigint {
  const input = new Uint8Array(3 * WORD_BYTES);
  for (const entry of entries) {
    writeWord(input, 1, entry.commitment);
    writeWord(input, 2, tagOf(entry));
    input.set(keccak(input).subarray(-DIGEST_BYTES), WORD_BYTES - DIGEST_BYTES);
  }
  return bytesToBigInt(input.subarray(0, WORD_BYTES));
}
