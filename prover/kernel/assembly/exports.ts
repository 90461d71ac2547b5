// The module's exports. A job resets the heap, allocates its output and inputs, and calls one of them.
import { Fq } from "./field";
import { Fq2 } from "./fq2";
import { msm } from "./msm";
import { FqPair } from "./pair";

export { fft } from "./fft";
export { pedersen, setUpPedersen } from "./pedersen";
export { poseidon2, setPoseidon2Constants, slotRoots } from "./poseidon2";
export { quotient } from "./quotient";
export { splitScalars } from "./split";

export function reset(): void {
  heap.reset();
}

export function allocate(size: usize): usize {
  return heap.alloc(size);
}

export function msmG1(
  out: usize,
  bases: usize,
  halves: usize,
  length: i32,
  width: i32,
  first: i32,
  end: i32,
): void {
  msm<Fq, FqPair>(out, bases, halves, length, width, first, end);
}

export function msmG2(
  out: usize,
  bases: usize,
  halves: usize,
  length: i32,
  width: i32,
  first: i32,
  end: i32,
): void {
  msm<Fq2<Fq>, Fq2<FqPair>>(out, bases, halves, length, width, first, end);
}
