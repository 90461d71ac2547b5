// The suite that compares proof systems, on knowledge of a MiMC preimage. Each has its own field, and so its own MiMC.
import { digest } from "../../protocol/circuits.ts";
import type { CellOf } from "../cell.ts";
import type { Suite } from "../measure.ts";
import { type Plan, STARK_OPTIONS } from "../plan.ts";
import type { Platform } from "../platform.ts";
import type { Facts } from "../result.ts";
import { loadBulletproofs, loadStark } from "../wasm/preimage.ts";
import { randomPreimage } from "./preimage-circuit.ts";
import { prepareCircuit } from "./prepare-circuit.ts";

/** The properties of these implementations. A STARK can be zero-knowledge, and winterfell's is not. */
const TRAITS: Record<CellOf<"systems">["system"], Facts> = {
  // The usual estimate for BN254, since the number field sieve was improved in 2016.
  groth16: { trustedSetup: true, zeroKnowledge: true, postQuantum: false, securityBits: 100 },
  stark: { trustedSetup: false, zeroKnowledge: false, postQuantum: true },
  bulletproofs: { trustedSetup: false, zeroKnowledge: true, postQuantum: false },
};

export function createSuite(plan: Plan, platform: Platform): Suite<CellOf<"systems">> {
  return {
    proveIncludesWitness: true,
    async prepare(cell, mark, addFacts) {
      const { system: name, rounds, stark = STARK_OPTIONS } = cell;
      addFacts(TRAITS[name]);
      if (name === "groth16")
        return prepareCircuit({ plan, platform, cell, mark, addFacts }, () => randomPreimage(rounds));

      mark("download");
      const wasm = await platform.readModule(name);
      addFacts({ circuitSha256: await digest(wasm), downloadBytes: wasm.length });
      mark("setup");
      const system = await (name === "stark"
        ? loadStark(wasm, rounds, stark)
        : loadBulletproofs(wasm, rounds));
      addFacts({ securityBits: system.securityBits, keyBytes: system.keyBytes });
      return {
        async run(mark) {
          mark("prove");
          const { image, proof } = system.prove();
          mark("verify");
          const holds = system.verify(image, proof);
          addFacts({ proofBytes: proof.length });
          return holds;
        },
      };
    },
  };
}
