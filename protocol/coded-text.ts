// The text form of a fixed note, a view key, a payment request and an account key. Each is bech32m under its own
// prefix, and holds a version byte, the chain id in 8 bytes, the pool's address and then its own body.
import { bech32m } from "@scure/base";
import { bytesToBigInt, bytesToHex, concatBytes, hexToBytes, numberToBytes } from "viem";
import type { Place } from "./context.ts";

export type Decoded = Place & { body: Uint8Array };

const VERSION = 1;
const HEAD_BYTES = 29;
const CHECKSUM_LENGTH = 6;

export function encodeText(prefix: string, { chainId, pool }: Place, ...body: Uint8Array[]): string {
  const head = [Uint8Array.of(VERSION), numberToBytes(chainId, { size: 8 }), hexToBytes(pool)];
  return bech32m.encode(prefix, bech32m.toWords(concatBytes([...head, ...body])), false);
}

/** Gives the contents of exactly one text, or else what is wrong with it. */
export function decodeText(text: string, bodyBytes: number): Decoded | "mistyped" | "newer" {
  const words = bech32m.decodeUnsafe(text, false)?.words;
  const payload = words && bech32m.fromWordsUnsafe(words);
  if (!payload || payload.length !== HEAD_BYTES + bodyBytes) return "mistyped";
  if (payload[0] !== VERSION) return "newer";
  return {
    chainId: Number(bytesToBigInt(payload.subarray(1, 9))),
    pool: bytesToHex(payload.subarray(9, HEAD_BYTES)),
    body: payload.subarray(HEAD_BYTES),
  };
}

/** The number of characters in a text with this prefix and a body of this size. */
export function textLength(prefix: string, bodyBytes: number): number {
  return prefix.length + 1 + Math.ceil(((HEAD_BYTES + bodyBytes) * 8) / 5) + CHECKSUM_LENGTH;
}

/** Keeps only letters and digits, in lower case. Dropping the rest is safe, because the checksum covers what remains. */
export function lettersAndDigits(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^a-z0-9]/g, "");
}
