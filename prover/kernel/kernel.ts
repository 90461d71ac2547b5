// The arithmetic kernel: multi-scalar multiplications (MSMs) and FFTs on BN254, in wasm, on threads of its own.
// Bytes are laid out as in a `.zkey` file: an element is 32 bytes, little-endian, and a point is its affine
// coordinates in Montgomery form, or all zeros for infinity. Nothing here is constant-time.
import { concatBytes } from "@noble/hashes/utils.js";
import type { Curve, Group } from "snarkjs";
import { ELEMENT_BYTES } from "../binary-file.ts";
import { loadBn254 } from "../bn254.ts";
import { type ProvingKey, TERM_BYTES } from "../proving-key.ts";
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
  /** Ends the threads, which would keep Node alive. An MSM that is under way rejects. */
  stop(): Promise<void>;
};

/** An MSM has some 24 windows to share out, and each thread converts all of its points. More would gain little. */
export const KERNEL_THREADS = Math.min(CORES, 8);

/** A signed digit can carry into the bit above the scalar's 256. */
const SIGNED_BITS = 257;
const WIDTHS = Array.from({ length: 15 }, (_, at) => at + 2);

/** Starts a kernel, which shares no state with any other. */
export async function startKernel(): Promise<Kernel> {
  const [threads, curve] = await startBoth();
  return {
    msm: (group, points, scalars) => msm(threads, `msm${group}`, curve[group], points, scalars),
    fft: (coefficients) => fft(threads, curve, coefficients, false),
    ifft: (values) => fft(threads, curve, values, true),
    quotient({ terms, domainSize }, pairs) {
      const [wires, bits] = [concatBytes(...pairs.flat()), Math.log2(domainSize)];
      const wireCount = wires.length / (2 * pairs.length * ELEMENT_BYTES);
      return threads.runHere({
        name: "quotient",
        outputBytes: domainSize * ELEMENT_BYTES,
        inputs: [terms, wires, curve.Fr.w[bits + 1] as Uint8Array],
        numbers: [terms.length / TERM_BYTES, wireCount, pairs.length, bits],
      });
    },
    stop: threads.stop,
  };
}

/** The threads start while this one builds the curve. */
async function startBoth(): Promise<[Threads, Curve]> {
  const starting = startThreads(KERNEL_THREADS);
  return Promise.all([starting, loadBn254()]).catch(async (error: unknown) => {
    await (await starting).stop();
    throw error;
  });
}

async function msm(
  threads: Threads,
  name: string,
  group: Group<unknown>,
  points: Uint8Array,
  scalars: Uint8Array,
): Promise<Uint8Array> {
  const pointBytes = 2 * group.F.n8;
  const length = points.length / pointBytes;
  if (!Number.isInteger(length) || scalars.length !== length * ELEMENT_BYTES)
    throw new RangeError("An MSM takes whole points, and one 32-byte scalar for each.");
  // Copies, because a view would take its whole file along to each thread.
  const inputs = [new Uint8Array(points), new Uint8Array(scalars)];

  // A window costs an addition per point and, beyond the first point of each, one more per bucket.
  const windowsAt = (width: number): number => Math.ceil(SIGNED_BITS / width);
  const cost = (width: number): number => windowsAt(width) * (length + 2 ** (width - 1));
  const width = WIDTHS.reduce((best, each) => (cost(each) < cost(best) ? each : best));

  const edge = (thread: number): number => Math.round((thread * windowsAt(width)) / KERNEL_THREADS);
  const parts = await Promise.all(
    Array.from({ length: KERNEL_THREADS }, (_, thread) => {
      const [first, end] = [edge(thread), edge(thread + 1)];
      const outputBytes = (end - first) * width * pointBytes;
      return threads.run({ name, outputBytes, inputs, numbers: [length, width, first, end] });
    }),
  );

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
async function fft(
  threads: Threads,
  { Fr }: Curve,
  input: Uint8Array,
  isInverse: boolean,
): Promise<Uint8Array> {
  const size = input.length / ELEMENT_BYTES;
  const bits = Math.log2(size);
  const root = Fr.w[bits];
  if (!root) throw new RangeError("An FFT's length must be a power of two.");
  const factors = isInverse ? [Fr.inv(root), Fr.inv(Fr.e(size))] : [root, Fr.one];
  return threads.runHere({
    name: "fft",
    outputBytes: input.length,
    inputs: [input, ...factors],
    numbers: [bits],
  });
}
