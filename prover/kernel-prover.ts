// snarkjs's Groth16 prover (ePrint 2016/260, section 3.2), with its heavy arithmetic on the kernel.
//
// Nearly all of a proof's work is in sums of the key's points, weighted by the wires and by the quotient. snarkjs works them
// out one after another, after a pass over the constraints that cannot be replaced. So the kernel works them out first,
// side by side, and they become the key of a circuit with a single private wire, which is 1. That key has the same proofs,
// and snarkjs draws the blinding and makes the proof from it.
import { concatBytes } from "@noble/hashes/utils.js";
import { type Groth16Proof, groth16 } from "snarkjs";
import { ELEMENT_BYTES, encodeElements, encodeSections, sectionBytes, uint32s } from "./binary-file.ts";
import { withSnarkjsCurve } from "./engines.ts";
import { release } from "./kernel/job.js";
import type { Kernel } from "./kernel/kernel.ts";
import { foldedKey, type ProvingKey, readProvingKey } from "./proving-key.ts";

const [HEADER_SECTION, WIRES_SECTION] = [1, 2];

/** Takes and gives what snarkjs's `groth16.prove` does. A wrong witness gives an invalid proof. */
export async function proveOnKernel(
  kernel: Kernel,
  zkey: Uint8Array,
  witness: Uint8Array,
): Promise<Groth16Proof> {
  const key = readProvingKey(zkey);
  const wires = sectionBytes(witness, WIRES_SECTION);
  if (wires.length !== key.wires * ELEMENT_BYTES)
    throw new RangeError(`The key has ${key.wires} wires, and the witness ${wires.length / ELEMENT_BYTES}.`);
  const firstPrivate = (1 + key.publicSignals) * ELEMENT_BYTES;

  const sums = await sumPoints(kernel, key, wires, firstPrivate);
  const count = key.publicSignals + 2;
  const folded = encodeSections("wtns", [
    [HEADER_SECTION, concatBytes(sectionBytes(witness, HEADER_SECTION).subarray(0, -4), uint32s(count))],
    [WIRES_SECTION, concatBytes(wires.subarray(0, firstPrivate), encodeElements([1n]))],
  ]);
  return withSnarkjsCurve("small", () => groth16.prove(foldedKey(zkey, sums), folded));
}

async function sumPoints(
  kernel: Kernel,
  key: ProvingKey,
  wires: Uint8Array,
  firstPrivate: number,
): Promise<Record<"a" | "b1" | "b2" | "c", Uint8Array>> {
  // The proof needs only the total of `c` and `h`, and one long MSM is cheaper than two. The short ones come last, to even
  // out the threads.
  function sumInG1(): Promise<[Uint8Array, Uint8Array, Uint8Array]> {
    const quotient = kernel.quotient(key, [[wires, wires]]);
    const [points, scalars] = [
      concatBytes(key.c, key.h),
      concatBytes(wires.subarray(firstPrivate), quotient),
    ];
    const total = kernel.msm("G1", points, scalars);
    release(quotient, points, scalars);
    return Promise.all([total, kernel.msm("G1", key.a, wires), kernel.msm("G1", key.b1, wires)]);
  }
  // The threads get the MSM in G2 once this synchronous code has run, and it keeps them busy during the quotient.
  const [b2, [c, a, b1]] = await Promise.all([
    kernel.msm("G2", key.b2, wires),
    Promise.resolve().then(sumInG1),
  ]);
  return { a, b1, b2, c };
}
