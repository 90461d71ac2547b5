import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { byCircuit, type CircuitName } from "../../protocol/circuits.ts";
import { callOnce } from "../../services/child.ts";
import { folderOf, type KeysFolders, type StoredCircuit, toStored, writeCircuits } from "../keys-folder.ts";
import { BUILD, PUBLIC_CIRCUITS, ROOT } from "../paths.ts";
import { CIRCUIT_INPUTS, type CompiledFiles, compileCircuit, compiledFiles } from "./circom.ts";
import type { KeyJob, KeysChild } from "./keys-child.ts";
import { runStep, toPattern } from "./step.ts";

const WORK = join(BUILD, "circuits");

/** Where the build leaves the development keys. */
export const BUILT_KEYS: KeysFolders = { served: PUBLIC_CIRCUITS, operators: join(BUILD, "keys") };

/** The folder of the manifest that lists a built circuit. */
export function circuitFiles(name: CircuitName): string {
  return folderOf(BUILT_KEYS, name);
}

/** Compiles the circuits and makes their development keys, side by side, skipping what is current. */
export async function buildCircuits(): Promise<Record<CircuitName, StoredCircuit>> {
  const circuits = await byCircuit(buildCircuit);
  // Cheap enough to do every time, which also restores a served file that was lost or damaged.
  await writeCircuits(BUILT_KEYS, circuits);
  return circuits;
}

async function buildCircuit(name: CircuitName): Promise<StoredCircuit> {
  const { r1cs, wasm } = await compileOwn(name);
  const keys = await makeKeys(name, r1cs);
  return toStored({
    r1cs: await readFile(r1cs),
    wasm: await readFile(wasm),
    zkey: await readFile(keys.zkey),
    verificationKey: await readFile(keys.verificationKey),
  });
}

export async function compileOwn(name: CircuitName): Promise<CompiledFiles> {
  const source = join(ROOT, "circuits", `${name}.circom`);
  const files = compiledFiles(source, WORK);
  await runStep({
    name: `${name}-circuit`,
    title: `Compiling the ${name} circuit`,
    inputs: CIRCUIT_INPUTS,
    outputs: Object.values(files),
    run: async () => {
      await compileCircuit(source, { optimisation: 2, outDir: WORK });
    },
  });
  return files;
}

async function makeKeys(name: CircuitName, r1cs: string): Promise<KeyJob> {
  const outputs = {
    zkey: join(WORK, `${name}.zkey`),
    verificationKey: join(WORK, `${name}.verification-key.json`),
  };
  const job = { r1cs, ...outputs };
  await runStep({
    name: `${name}-keys`,
    title: `Making development keys for ${name}`,
    // Only changed constraints make new keys, which are slow to make and fit no pool that is already deployed.
    inputs: [toPattern(r1cs)],
    outputs: Object.values(outputs),
    run: () => callOnce<KeysChild>(join(import.meta.dirname, "keys-child.ts"), job),
  });
  return job;
}
