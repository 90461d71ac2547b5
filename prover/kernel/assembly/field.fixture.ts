// Exposes each field operation to the tests, on (a, b) and on (b, a). Elements go through as raw limbs, so that
// a test can choose them.
import { Fq, Fr, sizeOf } from "./field";
import { Fq2 } from "./fq2";
import { FqPair, FrPair } from "./pair";

export { allocate, reset } from "./exports";

function apply<F>(a: F, b: F, operation: i32): F {
  if (operation === 0) a.add(a, b);
  if (operation === 1) a.sub(a, b);
  if (operation === 2) a.neg(a);
  if (operation === 3) a.mul(a, b);
  if (operation === 4) a.square(a);
  return a;
}

function unpack<F>(bytes: usize): F {
  const element = heap.alloc(sizeOf<F>());
  for (let at = 0; at * sizeOf<Fq>() < sizeOf<F>(); at++)
    changetype<Fq>(element + at * sizeOf<Fq>()).unpack(bytes + 32 * at);
  return changetype<F>(element);
}

/** Gives the end of what it wrote. */
function pack<F>(bytes: usize, element: F): usize {
  const parts = sizeOf<F>() / sizeOf<Fq>();
  for (let at = 0; at < parts; at++)
    changetype<Fq>(changetype<usize>(element) + at * sizeOf<Fq>()).pack(bytes + 32 * at);
  return bytes + 32 * parts;
}

function singly<F>(out: usize, a: usize, b: usize, operation: i32): void {
  const first = apply(unpack<F>(a), unpack<F>(b), operation);
  const second = apply(unpack<F>(b), unpack<F>(a), operation);
  if (operation === 5) {
    first.invert(first);
    second.invert(second);
  }
  pack(pack(out, first), second);
}

function asPairs<F, Pair>(out: usize, a: usize, b: usize, operation: i32): void {
  const first = unpack<F>(a);
  const second = unpack<F>(b);
  const left = changetype<Pair>(heap.alloc(sizeOf<Pair>()));
  const right = changetype<Pair>(heap.alloc(sizeOf<Pair>()));
  left.join(first, second);
  right.join(second, first);
  apply(left, right, operation).split(first, second);
  pack(pack(out, first), second);
}

export function read(out: usize, bytes: usize): void {
  const element = changetype<Fq>(heap.alloc(sizeOf<Fq>()));
  element.read(bytes);
  element.pack(out);
}

export function scalars(out: usize, a: usize, b: usize, operation: i32): void {
  singly<Fr>(out, a, b, operation);
}

export function F1(out: usize, a: usize, b: usize, operation: i32): void {
  singly<Fq>(out, a, b, operation);
}

export function F2(out: usize, a: usize, b: usize, operation: i32): void {
  singly<Fq2<Fq>>(out, a, b, operation);
}

export function pairsOfScalars(out: usize, a: usize, b: usize, operation: i32): void {
  asPairs<Fr, FrPair>(out, a, b, operation);
}

export function pairsF1(out: usize, a: usize, b: usize, operation: i32): void {
  asPairs<Fq, FqPair>(out, a, b, operation);
}

export function pairsF2(out: usize, a: usize, b: usize, operation: i32): void {
  asPairs<Fq2<Fq>, Fq2<FqPair>>(out, a, b, operation);
}
