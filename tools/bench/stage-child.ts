// Does one stage and nothing else, so that the process's peak memory is that stage's.
import type { MemoryStage } from "../../bench/result.ts";
import type { Signals } from "../../protocol/proof.ts";
import type { Engine } from "../../prover/engines.ts";
import { type AnyProof, PROOF_SYSTEMS, type SystemName } from "../../prover/proof-systems.ts";
import { calculateWitness } from "../../prover/witness.ts";
import { serveParent } from "../../services/child.ts";
import { ownPeakBytes } from "./peak-memory.ts";

/** What the stages read and make. Each stage is sent only what it reads. */
export type Materials = Record<"r1cs" | "ptau" | "wasm" | "zkey" | "witness", Uint8Array> & {
  signals: Signals;
  verificationKey: object;
  proof: AnyProof;
};

type StageRequest = {
  system: SystemName;
  engine: Engine;
  stage: MemoryStage;
  materials: Partial<Materials>;
};

async function runStage(request: StageRequest): Promise<{ made: Partial<Materials>; peakBytes: number }> {
  const system = PROOF_SYSTEMS[request.system];
  const { r1cs, ptau, wasm, zkey, signals, witness, verificationKey, proof } = request.materials as Materials;
  const made = await {
    setup: async () => ({ zkey: await system.setUp(r1cs, ptau) }),
    witness: async () => ({ witness: await calculateWitness(wasm, signals) }),
    prove: async () => ({ proof: await system.prove(zkey, witness, request.engine) }),
    verify: () => system.verify(verificationKey, proof).then(() => ({})),
  }[request.stage]();
  return { made, peakBytes: await ownPeakBytes() };
}

export type StageChild = typeof runStage;

await serveParent(runStage);
