// Groth16's prover (ePrint 2016/260, section 3.2) for snarkjs's keys, with its MSMs and FFTs on the kernel.
import type { Groth16Proof, Group, ProofJson } from "snarkjs";
import { mod, randomElement } from "../protocol/field.ts";
import { decodeElements, ELEMENT_BYTES, sectionBytes } from "./binary-file.ts";
import { loadBn254 } from "./bn254.ts";
import type { Kernel } from "./kernel/kernel.ts";
import { readProvingKey } from "./proving-key.ts";

const WIRES_SECTION = 2;

/** Takes and gives what snarkjs's `groth16.prove` does. It checks nothing: a wrong witness gives an invalid proof. */
export async function proveOnKernel(
  kernel: Kernel,
  zkey: Uint8Array,
  witness: Uint8Array,
): Promise<Groth16Proof> {
  const { G1, G2 } = await loadBn254();
  const key = readProvingKey(zkey);
  const wires = sectionBytes(witness, WIRES_SECTION);
  const firstPrivate = (1 + key.publicSignals) * ELEMENT_BYTES;

  // Four MSMs need only the witness, and keep the threads busy while this one works out the quotient.
  // The longest goes first, so that the short ones can even out the threads.
  const [sumB2, sumA, sumC, sumB1, sumH] = await Promise.all([
    kernel.msm("G2", key.b2, wires),
    kernel.msm("G1", key.a, wires),
    kernel.msm("G1", key.c, wires.subarray(firstPrivate)),
    kernel.msm("G1", key.b1, wires),
    // The threads get their first jobs once this synchronous code has run.
    Promise.resolve().then(() => kernel.msm("G1", key.h, kernel.quotient(key, [[wires, wires]]))),
  ]);

  const [r, s] = [randomElement(), randomElement()];
  const a = sum(G1, [key.alpha1, sumA, G1.timesScalar(key.delta1, r)]);
  const b1 = sum(G1, [key.beta1, sumB1, G1.timesScalar(key.delta1, s)]);
  const b2 = sum(G2, [key.beta2, sumB2, G2.timesScalar(key.delta2, s)]);
  const blinding = [G1.timesScalar(a, s), G1.timesScalar(b1, r), G1.timesScalar(key.delta1, mod(-r * s))];
  const c = sum(G1, [sumC, sumH, ...blinding]);

  const proof = {
    pi_a: G1.toObject(a).map(String),
    pi_b: G2.toObject(b2).map((coordinate) => coordinate.map(String)),
    pi_c: G1.toObject(c).map(String),
  } as unknown as ProofJson<string>;
  return { proof, publicSignals: decodeElements(wires.subarray(ELEMENT_BYTES, firstPrivate)).map(String) };
}

function sum(group: Group<unknown>, points: Uint8Array[]): Uint8Array {
  return group.toAffine(points.reduce((total, point) => group.add(total, point), group.zero));
}
