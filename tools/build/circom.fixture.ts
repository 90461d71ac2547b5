import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { CircuitName } from "../../protocol/circuits.ts";
import type { Signals } from "../../protocol/proof.ts";
import { readWire } from "../../prover/witness.fixture.ts";
import { calculateWitness } from "../../prover/witness.ts";
import { BENCH_CIRCUITS, BUILD } from "../paths.ts";
import { type CompiledFiles, compileCircuit, compiledFiles } from "./circom.ts";

export type Compiled = { r1cs: Uint8Array; wasm: Uint8Array };

/** Compiles circom text, which may include files from circuits/ and bench/circuits/. */
export async function compileText(text: string, optimisation: 1 | 2 = 2): Promise<Compiled> {
  const outDir = await mkdtemp(join(tmpdir(), "slotpool-circuit-"));
  try {
    const source = join(outDir, "main.circom");
    await writeFile(source, text.startsWith("pragma") ? text : `pragma circom 2.2.0;\n${text}`);
    return await read(
      await compileCircuit(source, { optimisation, outDir, includeFolders: [BENCH_CIRCUITS] }),
    );
  } finally {
    await rm(outDir, { recursive: true });
  }
}

/** One of the circuits in circuits/, as `npm run build` left it. */
export function readBuilt(name: CircuitName): Promise<Compiled> {
  return read(compiledFiles(`${name}.circom`, join(BUILD, "circuits")));
}

export async function outputsOf({ wasm }: Compiled, signals: Signals, count: number): Promise<bigint[]> {
  const witness = await calculateWitness(wasm, signals);
  return Array.from({ length: count }, (_, i) => readWire(witness, 1 + i));
}

async function read({ r1cs, wasm }: CompiledFiles): Promise<Compiled> {
  return { r1cs: await readFile(r1cs), wasm: await readFile(wasm) };
}
