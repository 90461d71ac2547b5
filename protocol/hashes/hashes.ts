import { keccak_256 } from "@noble/hashes/sha3.js";
import { slotRoots } from "../tree.ts";
import { commitment, type Halves, nullifierHash } from "./pedersen.ts";
import { poseidon2Node } from "./poseidon2.ts";

/** The hashes that following a pool takes. */
export type TreeHashes = {
  /** The tree's node hash, Poseidon2. Both children must be field elements. */
  node(left: bigint, right: bigint): bigint;
  /** The roots of `count` slots under `node`. It asks for a slot's 32 leaves in its turn, and may hash them on another thread. */
  slotRoots(count: number, leavesAt: (at: number) => bigint[]): Promise<bigint[]>;
  keccak(bytes: Uint8Array): Uint8Array;
};

/** The tree's hashes, and those that finding fixed notes takes. */
export type Hashes = TreeHashes & {
  /** Each note's commitment. Many notes in one call cost less than a call for each. */
  commitments(notes: readonly Halves[]): bigint[];
  nullifierHash(nullifier: bigint): bigint;
};

/** The hashes in plain JavaScript. `loadHashes` in `prover/kernel/hashes.ts` gives the same answers faster. */
export const plainHashes: Hashes = {
  node: poseidon2Node,
  slotRoots: async (count, leavesAt) => slotRoots(poseidon2Node, count, leavesAt),
  keccak: keccak_256,
  commitments: (notes) => notes.map(commitment),
  nullifierHash,
};
