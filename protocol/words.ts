// ABI words, read and written by hand: viem would take seconds over the deposits of a large pool.
import type { Hex } from "viem";

export const WORD_BYTES = 32;

const DIGIT_CODES = Array.from("0123456789abcdef", (digit) => digit.charCodeAt(0));

export function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}

export function readWord(view: DataView, at: number): bigint {
  let word = 0n;
  for (let offset = 0; offset < WORD_BYTES; offset += 8)
    word = (word << 64n) | view.getBigUint64(at + offset);
  return word;
}

export function readUint40(view: DataView, at: number): number {
  return view.getUint8(at) * 2 ** 32 + view.getUint32(at + 1);
}

/** In lower case. The string is made in one piece: one that is joined or sliced keeps its parts in memory. */
export function readHex(view: DataView, at: number, size: number): Hex {
  const codes = Array<number>(2 + 2 * size);
  codes[0] = "0".charCodeAt(0);
  codes[1] = "x".charCodeAt(0);
  for (let offset = 0; offset < size; offset++) {
    const byte = view.getUint8(at + offset);
    codes[2 + 2 * offset] = DIGIT_CODES[byte >> 4] as number;
    codes[3 + 2 * offset] = DIGIT_CODES[byte & 15] as number;
  }
  return String.fromCharCode(...codes) as Hex;
}

/** Writes an unsigned integer, an address or a hash. */
export function writeWord(view: DataView, at: number, value: bigint | number | Hex): void {
  const word = BigInt(value);
  view.setBigUint64(at, word >> 192n);
  view.setBigUint64(at + 8, word >> 128n);
  view.setBigUint64(at + 16, word >> 64n);
  view.setBigUint64(at + 24, word);
}

/** Solidity's `abi.encode` of values that each take one word. */
export function encodeWords(...values: (bigint | number | Hex)[]): Uint8Array {
  const bytes = new Uint8Array(values.length * WORD_BYTES);
  const view = viewOf(bytes);
  for (const [place, value] of values.entries()) writeWord(view, place * WORD_BYTES, value);
  return bytes;
}
