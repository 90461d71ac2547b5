// A user's own circuit, proved from its files on the one input that came with them.
import { digest } from "../../protocol/circuits.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { calculateWitness } from "../../prover/witness.ts";
import type { CellOf } from "../cell.ts";
import { reasonToDecline } from "../estimate.ts";
import type { Suite } from "../measure.ts";
import { DeclinedFileError, readBytes } from "../own/files.ts";
import { readInput } from "../own/input.ts";
import { countConstraints, readKeyHeader } from "../own/key.ts";
import { checkProgram } from "../own/program.ts";
import type { Plan } from "../plan.ts";
import type { Platform } from "../platform.ts";
import type { Facts } from "../result.ts";

const MISMATCH = "The witness program and the key do not belong together, or the key is damaged.";

/** Rejects with the reason, before any cell begins, if the files show that they cannot make a proof. */
export async function createSuite(plan: Plan, { spareBytes }: Platform): Promise<Suite<CellOf<"circuit">>> {
  const { files } = plan;
  if (!files) throw new Error("This benchmark needs a witness program, a proving key and an input.");
  const refusal = plan.cells.map((cell) => reasonToDecline(cell, plan, spareBytes)).find(Boolean);
  if (refusal) throw new RangeError(refusal);
  const key = await readKeyHeader(files.zkey);
  const input = await readInput(files.input);
  const wasm = await readBytes(files.wasm);
  await checkProgram(files, wasm, key, input);

  const zkey = await readBytes(files.zkey);
  const system = PROOF_SYSTEMS[key.system];
  const wasmSha256 = await digest(wasm);
  const facts: Facts = {
    ...(key.system === "groth16"
      ? { constraints: countConstraints(files.zkey, zkey, key) }
      : { gates: key.gates }),
    keyBytes: zkey.length,
    proofBytes: system.proofBytes,
    circuitSha256: wasmSha256,
    wasmSha256,
    keySha256: await digest(zkey),
  };
  const verificationKey = await system.verificationKey(zkey).catch((cause: unknown) => {
    throw new DeclinedFileError(files.zkey, "is damaged: its verification key cannot be read.", { cause });
  });

  return {
    proveIncludesWitness: true,
    async prepare({ engine }, _, addFacts) {
      addFacts(facts);
      return {
        async run(mark) {
          mark("witness");
          const witness = await calculateWitness(wasm, input);
          mark("prove");
          const proof = await system.prove(zkey, witness, engine).catch((cause: Error) => {
            // Plonk and Fflonk notice a wrong witness as they prove.
            if (key.system === "groth16" || cause instanceof RangeError) throw cause;
            throw new Error(`No proof could be made (${cause.message}). ${MISMATCH}`, { cause });
          });
          mark("verify");
          if (!(await system.verify(verificationKey, proof)))
            throw new Error(`A proof did not verify. ${MISMATCH}`);
          return true;
        },
      };
    },
  };
}
