import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";

/** The order of BN254's groups. Every signal of a circuit and every node of a tree is below it. */
export const FIELD_PRIME = 21888242871839275222246405745257275088548364400416034343698204186575808495617n;

export function mod(value: bigint): bigint {
  const remainder = value % FIELD_PRIME;
  return remainder < 0n ? remainder + FIELD_PRIME : remainder;
}

/** A random non-zero element. Drawing twice the prime's length makes the bias of the reduction negligible. */
export function randomElement(): bigint {
  return (BigInt(`0x${bytesToHex(randomBytes(64))}`) % (FIELD_PRIME - 1n)) + 1n;
}

/** The inverse in the field, by Fermat's little theorem. */
export function invert(value: bigint): bigint {
  let result = 1n;
  for (const bit of (FIELD_PRIME - 2n).toString(2))
    result = mod(result * result * (bit === "1" ? value : 1n));
  return result;
}
