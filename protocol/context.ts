// A proof's context: the signal that says what the proof is for.
import { type Address, encodeAbiParameters, type Hex, keccak256, parseAbiParameters } from "viem";
import { mod } from "./field.ts";

/** What a withdrawal's proof is bound to. Changing any of it makes the proof fail. */
export type Payment = { recipient: Address; relayer: Address; fee: bigint; refund: bigint };

/** One pool on one chain. */
export type Place = { chainId: number; pool: Address };

const CONTEXT = parseAbiParameters("uint256, address, address, address, uint256, uint256");

export function withdrawContext(
  { chainId, pool }: Place,
  { recipient, relayer, fee, refund }: Payment,
): bigint {
  return hashToField(encodeAbiParameters(CONTEXT, [BigInt(chainId), pool, recipient, relayer, fee, refund]));
}

export function hashToField(encoded: Hex): bigint {
  return mod(BigInt(keccak256(encoded)));
}
