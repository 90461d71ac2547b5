// Arithmetic on shared field elements, and on shared words of 256 bits.
import { FIELD_PRIME, mod } from "../protocol/field.ts";
import { decodeElements, ELEMENT_BYTES, encodeElements, readElement } from "../prover/binary-file.ts";
import { type Domain, type Party, reshare, type Share, type Stream } from "./party.ts";

/** `product` gives this party's part of the product of two secrets: three of the nine products of their parts. */
type Ring = Domain<bigint> & { product(a: Share, b: Share): bigint };

function drawWord(stream: Stream): bigint {
  const { buffer, byteOffset } = stream(ELEMENT_BYTES);
  return readElement(new DataView(buffer), byteOffset);
}

export const FIELD: Ring = {
  zero: 0n,
  add: (a, b) => (a + b < FIELD_PRIME ? a + b : a + b - FIELD_PRIME),
  subtract: (a, b) => (a < b ? a - b + FIELD_PRIME : a - b),
  product: ([a0, a1], [b0, b1]) => mod((a0 + a1) * b0 + a0 * b1),
  draw(stream) {
    // Three in four numbers of 254 bits are elements. Drawing again leaves no bias.
    for (;;) {
      const value = drawWord(stream) >> 2n;
      if (value < FIELD_PRIME) return value;
    }
  },
  encode: encodeElements,
  decode(bytes) {
    const values = decodeElements(bytes);
    return values.every((value) => value < FIELD_PRIME) ? values : undefined;
  },
};

/** Words add by XOR, and multiply by AND. */
export const WORDS: Ring = {
  zero: 0n,
  add: (a, b) => a ^ b,
  subtract: (a, b) => a ^ b,
  product: ([a0, a1], [b0, b1]) => ((a0 ^ a1) & b0) ^ (a0 & b1),
  draw: drawWord,
  encode: encodeElements,
  decode: decodeElements,
};

/** Multiplies each pair, all in one round. */
export function multiply(
  party: Party,
  ring: Ring,
  pairs: readonly (readonly [Share, Share])[],
): Promise<Share[]> {
  return reshare(
    party,
    ring,
    pairs.map(([a, b]) => ring.product(a, b)),
  );
}
