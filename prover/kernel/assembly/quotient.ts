// The scalars for a Groth16 key's `h`: A·B - C at the odd roots of unity of twice the domain's order.
import { PackedArray } from "./arrays";
import { butterflies, powersOf, reverse } from "./fft";
import { ELEMENT_BYTES, Fr } from "./field";

/** Matrix, constraint and wire as 32-bit numbers, and then the coefficient. */
const TERM_BYTES = 12 + ELEMENT_BYTES;

/**
 * `wires` holds `pairCount` pairs of plain vectors. A is taken of each pair's first, and B of its second, and the
 * results are added up. `shift` is the root of unity of order 2^(`bits` + 1).
 */
export function quotient(
  out: usize,
  terms: usize,
  wires: usize,
  shift: usize,
  termCount: i32,
  wireCount: i32,
  pairCount: i32,
  bits: i32,
): void {
  const size = 1 << bits;
  const factor = changetype<Fr>(memory.data(offsetof<Fr>()));
  const product = changetype<Fr>(memory.data(offsetof<Fr>()));
  factor.read(shift);
  const twists = powersOf(factor, size);
  factor.square(factor);
  const powers = powersOf(factor, size / 2 + 1);
  factor.setOne();
  for (let bit = 0; bit < bits; bit++) factor.add(factor, factor);
  factor.invert(factor);
  for (let at = 0; at < size; at++) twists.at(at).mul(twists.at(at), factor);

  const a = zeros(size);
  const b = zeros(size);
  const c = zeros(size);
  const sum = zeros(size);
  const scratch = zeros(size);
  for (let pair = 0; pair < pairCount; pair++) {
    const left = wires + usize(2 * pair * wireCount) * ELEMENT_BYTES;
    evaluate(a, b, size, terms, termCount, left, left + usize(wireCount) * ELEMENT_BYTES);
    addProducts(c, a, b, size);
    toOddRoots(a, scratch, powers, twists, bits);
    toOddRoots(b, scratch, powers, twists, bits);
    addProducts(sum, a, b, size);
  }
  toOddRoots(c, scratch, powers, twists, bits);

  // A key's coefficients carry 2^512, which two Montgomery products of 2^261 leave 2^10 short in each factor.
  factor.setZero();
  factor.words0 = 1 << 20;
  for (let at = 0; at < size; at++) {
    product.sub(sum.at(at), c.at(at));
    product.mul(product, factor);
    product.pack(out + at * ELEMENT_BYTES);
  }
}

/** Each constraint's two factors. */
function evaluate(
  a: PackedArray<Fr>,
  b: PackedArray<Fr>,
  size: i32,
  terms: usize,
  termCount: i32,
  left: usize,
  right: usize,
): void {
  const coefficient = changetype<Fr>(memory.data(offsetof<Fr>()));
  const wire = changetype<Fr>(memory.data(offsetof<Fr>()));
  memory.fill(a.start, 0, size * a.size);
  memory.fill(b.start, 0, size * b.size);
  for (let at = 0; at < termCount; at++) {
    const term = terms + usize(at) * TERM_BYTES;
    const isA = load<u32>(term) === 0;
    const total = (isA ? a : b).at(load<u32>(term, 4));
    coefficient.unpack(term + 12);
    wire.unpack((isA ? left : right) + load<u32>(term, 8) * ELEMENT_BYTES);
    wire.mul(wire, coefficient);
    total.add(total, wire);
  }
}

function addProducts(sum: PackedArray<Fr>, a: PackedArray<Fr>, b: PackedArray<Fr>, size: i32): void {
  const product = changetype<Fr>(memory.data(offsetof<Fr>()));
  for (let at = 0; at < size; at++) {
    product.mul(a.at(at), b.at(at));
    sum.at(at).add(sum.at(at), product);
  }
}

/** Moves a polynomial's values from the even roots to the odd. An inverse FFT is a forward one, read backwards. */
function toOddRoots(
  values: PackedArray<Fr>,
  scratch: PackedArray<Fr>,
  powers: PackedArray<Fr>,
  twists: PackedArray<Fr>,
  bits: i32,
): void {
  const size = 1 << bits;
  for (let at = 0; at < size; at++) scratch.at(reverse(at, bits)).copy(values.at(at));
  butterflies(scratch, powers, size);
  for (let at = 0; at < size; at++)
    values.at(reverse(at, bits)).mul(scratch.at((size - at) & (size - 1)), twists.at(at));
  butterflies(values, powers, size);
}

function zeros(size: i32): PackedArray<Fr> {
  const values = PackedArray.allocate<Fr>(size, offsetof<Fr>());
  memory.fill(values.start, 0, size * values.size);
  return values;
}
