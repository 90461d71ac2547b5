// Finds a pool's entries by their commitment or their depositor. A `Map` of every entry would take several times the
// memory of the entries themselves, so these are hash tables of indexes in typed arrays, built on first use.
import type { Address } from "viem";
import { ENTRY_BYTES } from "./batch.ts";
import { entryAt, type PoolState, perState } from "./state.ts";
import { viewOf, WORD_BYTES } from "./words.ts";

/** Gives the indexes of the entries whose word may be this one, in order. */
type Table = (word: bigint) => number[];

const NONE = -1;

const byCommitment = perState((state) => buildTable(state, WORD_BYTES));
const byDepositor = perState((state) => buildTable(state, ENTRY_BYTES));

/** The indexes of the entries with this commitment, in order. */
export function entriesWith(state: PoolState, commitment: bigint): number[] {
  return byCommitment(state)(commitment).filter((index) => entryAt(state, index).commitment === commitment);
}

/** The indexes of the entries from this address, which is in lower case, in order. */
export function entriesFrom(state: PoolState, depositor: Address): number[] {
  return byDepositor(state)(BigInt(depositor)).filter(
    (index) => entryAt(state, index).depositor === depositor,
  );
}

/** An entry's bucket comes from the four bytes before `end` in it, the last of a hash or of an address. */
function buildTable({ batches, batchSize }: PoolState, end: number): Table {
  const size = Math.max(1, batches.length * batchSize);
  const firstOfBucket = new Int32Array(size).fill(NONE);
  const nextOfEntry = new Int32Array(size);
  for (const [number, { entries }] of [...batches.entries()].reverse()) {
    const view = viewOf(entries.bytes);
    for (let position = entries.length - 1; position >= 0; position--) {
      const bucket = view.getUint32(position * ENTRY_BYTES + end - 4) % size;
      nextOfEntry[number * batchSize + position] = firstOfBucket[bucket] as number;
      firstOfBucket[bucket] = number * batchSize + position;
    }
  }
  return (word) => {
    const indexes: number[] = [];
    let index = firstOfBucket[Number(BigInt.asUintN(32, word)) % size] as number;
    for (; index !== NONE; index = nextOfEntry[index] as number) indexes.push(index);
    return indexes;
  };
}
