// The entry `slotpool-sdk/prover`: snarkjs's `groth16`, on the kernel, for any project's circuits.
import { groth16 as stock } from "snarkjs";
import { FIELD_PRIME } from "../protocol/field.ts";
import { withKernel, withSnarkjsCurve } from "./engines.ts";
import { proveOnKernel } from "./kernel-prover.ts";
import { scalarPrimeOf } from "./proving-key.ts";
import { calculateWitness } from "./witness.ts";

/** A file's bytes, or where it is: a path in Node, and a URL in a browser. */
export type File = string | Uint8Array | { type: "mem"; data?: Uint8Array };

export type Proof = { pi_a: string[]; pi_b: string[][]; pi_c: string[]; protocol: string; curve: string };
export type Proved = { proof: Proof; publicSignals: string[] };

async function read(file: File): Promise<Uint8Array> {
  if (file instanceof Uint8Array) return new Uint8Array(file.buffer, file.byteOffset, file.length);
  if (typeof file !== "string") return file.data as Uint8Array;
  const files = globalThis.process?.getBuiltinModule?.("node:fs/promises");
  if (files) return read(await files.readFile(file));
  const response = await fetch(file);
  if (!response.ok) throw new Error(`${file} could not be fetched (status ${response.status}).`);
  return new Uint8Array(await response.arrayBuffer());
}

/** What the kernel cannot take goes to snarkjs as it comes, which proves it or says what is wrong with it. */
async function prove(zkeyFile: File, witnessFile: File): Promise<Proved> {
  const [zkey, witness] = await Promise.all([read(zkeyFile), read(witnessFile)]);
  async function proveFast(): Promise<unknown> {
    if (scalarPrimeOf(zkey) !== FIELD_PRIME) throw new RangeError("The kernel has only BN254.");
    return withKernel((kernel) => proveOnKernel(kernel, zkey, witness));
  }
  return (await proveFast().catch(() =>
    withSnarkjsCurve("plain", () => stock.prove(zkey, witness)),
  )) as Proved;
}

export const groth16 = {
  prove,
  fullProve: async (input: object, wasm: File, zkey: File): Promise<Proved> =>
    prove(zkey, await calculateWitness(await read(wasm), input as never)),
  verify: (key: object, publicSignals: readonly (string | bigint)[], proof: object): Promise<boolean> =>
    withSnarkjsCurve("plain", () => stock.verify(key, publicSignals, proof)),
  exportSolidityCallData: (proof: object, publicSignals: string[]): Promise<string> =>
    stock.exportSolidityCallData(proof, publicSignals),
};
