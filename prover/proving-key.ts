import { concatBytes } from "@noble/hashes/utils.js";
import {
  ELEMENT_BYTES,
  encodeSections,
  readElement,
  readSection,
  sectionBytes,
  uint32s,
} from "./binary-file.ts";

/** A Groth16 proving key. Its bytes are views of the `.zkey` file, and its points lie end to end. */
export type ProvingKey = {
  wires: number;
  /** Wire 0 is the constant 1, and this many public signals follow it. */
  publicSignals: number;
  domainSize: number;
  /** The terms of the matrices A and B: matrix, constraint and wire as 32-bit numbers, then the coefficient. */
  terms: Uint8Array;
} & Record<"alpha1" | "beta1" | "beta2" | "delta1" | "delta2" | "a" | "b1" | "b2" | "c" | "h", Uint8Array>;

export const TERM_BYTES = 12 + ELEMENT_BYTES;
export const G1_BYTES = 2 * ELEMENT_BYTES;
export const G2_BYTES = 4 * ELEMENT_BYTES;
/** The header opens with the curve's two primes, each after its length. */
export const PRIMES_BYTES = 2 * (4 + ELEMENT_BYTES);

/** The order of a Groth16 key's groups, if its curve is of BN254's size. */
export function scalarPrimeOf(zkey: Uint8Array): bigint | undefined {
  const header = readSection(zkey, 2);
  const isGroth16 = readSection(zkey, 1).getUint32(0, true) === 1;
  return isGroth16 && header.getUint32(0, true) === ELEMENT_BYTES
    ? readElement(header, 8 + ELEMENT_BYTES)
    : undefined;
}

export function readProvingKey(zkey: Uint8Array): ProvingKey {
  const count = (index: number): number => readSection(zkey, 2).getUint32(PRIMES_BYTES + 4 * index, true);
  let rest = sectionBytes(zkey, 2).subarray(PRIMES_BYTES + 12);

  function take(length: number): Uint8Array {
    const point = rest.subarray(0, length);
    rest = rest.subarray(length);
    return point;
  }

  const [alpha1, beta1, beta2] = [take(G1_BYTES), take(G1_BYTES), take(G2_BYTES)];
  const [_gamma2, delta1, delta2] = [take(G2_BYTES), take(G1_BYTES), take(G2_BYTES)];
  return {
    wires: count(0),
    publicSignals: count(1),
    domainSize: count(2),
    alpha1,
    beta1,
    beta2,
    delta1,
    delta2,
    terms: sectionBytes(zkey, 4).subarray(4),
    a: sectionBytes(zkey, 5),
    b1: sectionBytes(zkey, 6),
    b2: sectionBytes(zkey, 7),
    c: sectionBytes(zkey, 8),
    h: sectionBytes(zkey, 9),
  };
}

/** The file of a key with the same public signals and set-up, no constraints, and one private wire that has these points. */
export function foldedKey(zkey: Uint8Array, points: Pick<ProvingKey, "a" | "b1" | "b2" | "c">): Uint8Array {
  const { publicSignals } = readProvingKey(zkey);
  const header = new Uint8Array(sectionBytes(zkey, 2));
  header.set(uint32s(publicSignals + 2, publicSignals, 1), PRIMES_BYTES);
  const last = (point: Uint8Array): Uint8Array =>
    concatBytes(new Uint8Array((1 + publicSignals) * point.length), point);
  return encodeSections("zkey", [
    [1, sectionBytes(zkey, 1)],
    [2, header],
    [4, uint32s(0)],
    [5, last(points.a)],
    [6, last(points.b1)],
    [7, last(points.b2)],
    [8, points.c],
    [9, new Uint8Array(G1_BYTES)],
  ]);
}
