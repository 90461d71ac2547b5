import { PackedArray } from "./arrays";
import { ELEMENT_BYTES, Fr } from "./field";

/**
 * Evaluates the polynomial with 2^`bits` coefficients at the powers of `root`, and multiplies by `scale`.
 * The transform is linear, so the values go through in whatever Montgomery form they came.
 */
export function fft(out: usize, input: usize, root: usize, scale: usize, bits: i32): void {
  const size = 1 << bits;
  const values = PackedArray.allocate<Fr>(size, offsetof<Fr>());
  for (let at = 0; at < size; at++) values.at(reverse(at, bits)).unpack(input + at * ELEMENT_BYTES);

  const factor = changetype<Fr>(memory.data(offsetof<Fr>()));
  factor.read(root);
  butterflies(values, powersOf(factor, size / 2 + 1), size);

  factor.read(scale);
  for (let at = 0; at < size; at++) {
    values.at(at).mul(values.at(at), factor);
    values.at(at).pack(out + at * ELEMENT_BYTES);
  }
}

/** Transforms values in place, from the order of `reverse`. `powers` are the first half of the root's. */
export function butterflies(values: PackedArray<Fr>, powers: PackedArray<Fr>, size: i32): void {
  const twisted = changetype<Fr>(memory.data(offsetof<Fr>()));
  for (let half = 1, step = size / 2; half < size; half *= 2, step /= 2) {
    for (let start = 0; start < size; start += 2 * half) {
      for (let at = 0; at < half; at++) {
        const even = values.at(start + at);
        const odd = values.at(start + at + half);
        if (at === 0) twisted.copy(odd);
        else twisted.mul(odd, powers.at(at * step));
        odd.sub(even, twisted);
        even.add(even, twisted);
      }
    }
  }
}

export function powersOf(base: Fr, count: i32): PackedArray<Fr> {
  const powers = PackedArray.allocate<Fr>(count, offsetof<Fr>());
  powers.at(0).setOne();
  for (let at = 1; at < count; at++) powers.at(at).mul(powers.at(at - 1), base);
  return powers;
}

export function reverse(index: i32, bits: i32): i32 {
  let reversed = 0;
  for (let bit = 0; bit < bits; bit++) reversed = (reversed << 1) | ((index >> bit) & 1);
  return reversed;
}
