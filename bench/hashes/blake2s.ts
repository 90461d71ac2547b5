import { blake2s } from "@noble/hashes/blake2.js";
import { bytesToBigInt, numberToBytes } from "viem";

/** Unkeyed BLAKE2s-256 of two big-endian 256-bit children. */
export function blake2sNode(left: bigint, right: bigint): bigint {
  return bytesToBigInt(blake2s(numberToBytes((left << 256n) | right, { size: 64 })));
}
