// What the suites that prove a circom circuit with snarkjs have in common.

import type { Statement } from "../../protocol/proof.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { calculateWitness } from "../../prover/witness.ts";
import { type Cell, type SystemName, snarkOf } from "../cell.ts";
import type { AddFacts, Mark, Trial } from "../measure.ts";
import type { Plan } from "../plan.ts";
import { loadFiles, type Platform } from "../platform.ts";

type Context = { plan: Plan; platform: Platform; cell: Cell; mark: Mark; addFacts: AddFacts };

/** `draw` gives fresh random inputs, and the public signals that TypeScript says they must give. */
export async function prepareCircuit(
  { plan: { stages }, platform, cell, mark, addFacts }: Context,
  draw: () => Promise<Statement> | Statement,
): Promise<Trial> {
  const system = PROOF_SYSTEMS[snarkOf(cell) as SystemName];

  mark("download");
  const setsUp = stages.includes("setup");
  const { files, facts } = await loadFiles(
    platform,
    cell,
    setsUp ? ["wasm", "r1cs", "ptau"] : ["wasm", "zkey"],
  );
  addFacts(facts);
  mark(setsUp ? "setup" : undefined);
  const zkey = setsUp ? await system.setUp(files.r1cs, files.ptau) : files.zkey;
  mark(undefined);
  addFacts({ keyBytes: zkey.length });
  const { wasm } = files;
  const verificationKey = await system.verificationKey(zkey);

  return {
    async run(mark) {
      if (!stages.includes("witness") && !stages.includes("prove")) return undefined;
      const { signals, publicSignals } = await draw();
      mark("witness");
      const witness = await calculateWitness(wasm, signals);
      if (!stages.includes("prove")) return undefined;
      mark("prove");
      const proof = await system.prove(zkey, witness, cell.engine === "fast" ? "fast" : "stock");
      mark("verify");
      const holds = await system.verify(verificationKey, proof);
      mark(undefined);
      addFacts({ proofBytes: system.proofBytes });
      return holds && proof.publicSignals.join() === publicSignals.join();
    },
  };
}
