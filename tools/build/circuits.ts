import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { encodeProgram } from "../../mpc/program.ts";
import { byCircuit, CIRCUIT_NAMES, type CircuitName } from "../../protocol/circuits.ts";
import { callOnce } from "../../services/child.ts";
import { folderOf, type KeysFolders, type StoredCircuit, toStored, writeCircuits } from "../keys-folder.ts";
import { BUILD, PUBLIC_CIRCUITS, ROOT } from "../paths.ts";
import { CIRCUIT_INPUTS, type CompiledFiles, compileCircuit, compiledFiles } from "./circom.ts";
import type { KeyJob, KeysChild } from "./keys-child.ts";
import { runStep, toPattern } from "./step.ts";

const WORK = join(BUILD, "circuits");

/** Where the build leaves the development keys. */
export const BUILT_KEYS: KeysFolders = { served: PUBLIC_CIRCUITS, operators: join(BUILD, "keys") };

/** The circuits that pools need. `settle` takes as long to build as all of them, so only accounts wait for it. */
export const POOL_CIRCUITS = CIRCUIT_NAMES.filter((name) => name !== "settle");

/** The folder of the manifest that lists a built circuit. */
export function circuitFiles(name: CircuitName): string {
  return folderOf(BUILT_KEYS, name);
}

/** Compiles the circuits and makes their development keys, side by side, skipping what is current. */
export async function buildCircuits<Name extends CircuitName = CircuitName>(
  names = CIRCUIT_NAMES as readonly Name[],
  folders = BUILT_KEYS,
): Promise<Record<Name, StoredCircuit>> {
  const circuits = await byCircuit(buildCircuit, names);
  // Writing is cheap enough to do every time, and it restores a served file that was lost or damaged.
  await writeCircuits(folders, circuits);
  return circuits;
}

async function buildCircuit(name: CircuitName): Promise<StoredCircuit> {
  const { r1cs, wasm } = await compileOwn(name);
  const [keys, solver] = await Promise.all([makeKeys(name, r1cs), buildSolver(name, r1cs)]);
  return toStored({
    r1cs: await readFile(r1cs),
    wasm: await readFile(wasm),
    zkey: await readFile(keys.zkey),
    verificationKey: await readFile(keys.verificationKey),
    solver,
  });
}

/** Compiles one of the circuits in `circuits/`, unless it is current. */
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

/** The witness solver's program, if nodes prove this circuit together. `optimised` is the path of its R1CS. */
export async function buildSolver(name: CircuitName, optimised: string): Promise<Uint8Array | undefined> {
  if (name !== "settle") return undefined;
  const path = join(WORK, `${name}.solver`);
  await runStep({
    name: `${name}-solver`,
    title: `Compiling the ${name} circuit for the nodes`,
    inputs: [...CIRCUIT_INPUTS, "mpc/program.ts"],
    outputs: [path],
    async run() {
      const options = { optimisation: 1, outDir: join(WORK, "plain"), symbols: true } as const;
      const { r1cs } = await compileCircuit(join(ROOT, "circuits", `${name}.circom`), options);
      const symbols = await readFile(r1cs.replace(/r1cs$/, "sym"), "utf8");
      await writeFile(path, encodeProgram(await readFile(r1cs), symbols, await readFile(optimised)));
    },
  });
  return readFile(path);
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
