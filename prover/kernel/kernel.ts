// The arithmetic kernel: multi-scalar multiplications (MSMs) and FFTs on BN254, in wasm, on threads of its own.
// Bytes are laid out as in a `.zkey` file: an element is 32 bytes, little-endian, and a point is its affine
// coordinates in Montgomery form, or all zeros for infinity. Nothing here is constant-time.

import { pow } from "@noble/curves/abstract/modular.js";
import { concatBytes } from "@noble/hashes/utils.js";
import type { Group } from "snarkjs";
import { FIELD_PRIME, invert, mod } from "../../protocol/field.ts";
import { ELEMENT_BYTES, encodeElements } from "../binary-file.ts";
import { loadBn254 } from "../bn254.ts";
import { type ProvingKey, TERM_BYTES } from "../proving-key.ts";
import { release } from "./job.js";
import { CORES, startThreads, type Threads } from "./threads.ts";

/** Any number of calls may be under way at once. Each has read its input by the time that it returns its promise. */
export type Kernel = {
  /** The sum of each point times its scalar, as one point. The scalars are plain, not in Montgomery form. */
  msm(group: "G1" | "G2", points: Uint8Array, scalars: Uint8Array): Promise<Uint8Array>;
  /** A polynomial's values at the roots of unity. They come out in the form, plain or Montgomery, of the coefficients. */
  fft(coefficients: Uint8Array): Promise<Uint8Array>;
  /** The inverse of `fft`. */
  ifft(values: Uint8Array): Promise<Uint8Array>;
  /**
   * The plain scalars for a Groth16 key's `h`. A prover gives its wires as both halves of one pair. The result is
   * linear in each half and adds up over the pairs, so parties that hold shares of the wires get shares of it.
   */
  quotient(key: Pick<ProvingKey, "terms" | "domainSize">, pairs: [Uint8Array, Uint8Array][]): Uint8Array;
  /** Ends the threads. An MSM that is under way rejects. */
  stop(): Promise<void>;
};

/** An MSM has some 12 windows to share out, and each thread converts all of its points. More would gain little. */
export const KERNEL_THREADS = Math.min(CORES, 8);

/** The bits of each half into which the kernel splits a scalar. */
const HALF_BITS = 128;
const WIDTHS = Array.from({ length: 15 }, (_, at) => at + 2);

/** Starts a kernel, which shares no state with any other. */
export async function startKernel(): Promise<Kernel> {
  const threads = await startThreads(KERNEL_THREADS);
  return {
    msm: (group, points, scalars) => msm(threads, group, points, scalars),
    fft: (coefficients) => fft(threads, coefficients, false),
    ifft: (values) => fft(threads, values, true),
    quotient({ terms, domainSize }, pairs) {
      const [wires, bits] = [concatBytes(...pairs.flat()), Math.log2(domainSize)];
      const wireCount = wires.length / (2 * pairs.length * ELEMENT_BYTES);
      return threads.runHere({
        name: "quotient",
        outputBytes: domainSize * ELEMENT_BYTES,
        inputs: [terms, wires, toMontgomery(rootOfUnity(bits + 1))],
        numbers: [terms.length / TERM_BYTES, wireCount, pairs.length, bits],
      });
    },
    stop: threads.stop,
  };
}

async function msm(
  threads: Threads,
  groupName: "G1" | "G2",
  points: Uint8Array,
  scalars: Uint8Array,
): Promise<Uint8Array> {
  const pointBytes = (groupName === "G1" ? 2 : 4) * ELEMENT_BYTES;
  const length = points.length / pointBytes;
  if (!Number.isInteger(length) || scalars.length !== length * ELEMENT_BYTES)
    throw new RangeError("An MSM takes whole points, and one 32-byte scalar for each.");
  const split = { name: "splitScalars", outputBytes: scalars.length, inputs: [scalars], numbers: [length] };
  // A copy, because a view would take its whole file along to each thread.
  const inputs = [new Uint8Array(points), threads.runHere(split)];

  // A window costs an addition per half and, beyond the first point of each, one more per bucket.
  const windowsAt = (width: number): number => Math.ceil(HALF_BITS / width);
  const cost = (width: number): number => windowsAt(width) * (2 * length + 2 ** (width - 1));
  const width = WIDTHS.reduce((best, each) => (cost(each) < cost(best) ? each : best));

  const edge = (thread: number): number => Math.round((thread * windowsAt(width)) / KERNEL_THREADS);
  const parts = await Promise.all(
    Array.from({ length: KERNEL_THREADS }, (_, thread) => {
      const [first, end] = [edge(thread), edge(thread + 1)];
      const outputBytes = (end - first) * width * pointBytes;
      return threads.run({
        name: `msm${groupName}`,
        outputBytes,
        inputs,
        numbers: [length, width, first, end],
      });
    }),
  );

  release(...inputs);

  // Asked for only now, so that a first proof builds it while the threads work.
  const group: Group<unknown> = (await loadBn254())[groupName];
  // The threads give a point per bit. Horner's rule over them is too short and too serial to batch.
  let sum = group.zero;
  for (const part of parts.reverse()) {
    for (let end = part.length; end > 0; end -= pointBytes) {
      sum = group.add(group.double(sum), part.subarray(end - pointBytes, end));
    }
  }
  return group.toAffine(sum);
}

/** Runs on the caller's thread, where it need not queue behind MSMs that take far longer. */
async function fft(threads: Threads, input: Uint8Array, isInverse: boolean): Promise<Uint8Array> {
  const size = input.length / ELEMENT_BYTES;
  const bits = Math.log2(size);
  if (!Number.isInteger(bits)) throw new RangeError("An FFT's length must be a power of two.");
  const root = rootOfUnity(bits);
  const factors = (isInverse ? [invert(root), invert(BigInt(size))] : [root, 1n]).map(toMontgomery);
  return threads.runHere({
    name: "fft",
    outputBytes: input.length,
    inputs: [input, ...factors],
    numbers: [bits],
  });
}

/** The root of order 2^`bits` that snarkjs uses. 5 is the field's least element that is no square. */
const rootOfUnity = (bits: number): bigint => pow(5n, (FIELD_PRIME - 1n) >> BigInt(bits), FIELD_PRIME);

const toMontgomery = (value: bigint): Uint8Array => encodeElements([mod(value << 256n)]);
