// The suite that compares trees: a proof of membership among 2^30 leaves, under each hash, arity and proof system.
import { digest } from "../../protocol/circuits.ts";
import { randomElement } from "../../protocol/field.ts";
import type { CellOf } from "../cell.ts";
import { ristrettoPoseidon, SCALARS } from "../hashes/ristretto-poseidon.ts";
import type { AddFacts, Mark, Suite, Trial } from "../measure.ts";
import type { Plan } from "../plan.ts";
import type { Platform } from "../platform.ts";
import { loadPathProver } from "../wasm/path.ts";
import { randomPath } from "./path-circuits.ts";
import { drawPath } from "./path-drawing.ts";
import { PATH_SUBJECTS } from "./path-subjects.ts";
import { prepareCircuit } from "./prepare-circuit.ts";

export function createSuite(plan: Plan, platform: Platform): Suite<CellOf<"paths">> {
  return {
    proveIncludesWitness: true,
    prepare(cell, mark, addFacts) {
      if (cell.system === "bulletproofs") return prepareBulletproof(platform, cell, mark, addFacts);
      const { levels, hashConstraints, levelConstraints, fixedConstraints } = PATH_SUBJECTS[cell.name];
      // These counts are for `--O2`. Plonk's circuit is at `--O1`, and its size is its gates.
      if (cell.system === "groth16")
        addFacts({
          hashConstraints: levels * hashConstraints,
          pathConstraints: levels * levelConstraints + fixedConstraints,
        });
      return prepareCircuit({ plan, platform, cell, mark, addFacts }, () =>
        randomPath(cell.name, cell.levels),
      );
    },
  };
}

/** TypeScript computes each root and Rust constrains it, so a proof verifies only if the two agree. */
async function prepareBulletproof(
  platform: Platform,
  { name, levels }: CellOf<"paths">,
  mark: Mark,
  addFacts: AddFacts,
): Promise<Trial> {
  const { arity } = PATH_SUBJECTS[name];
  const hash = ristrettoPoseidon(arity);
  mark("download");
  const wasm = await platform.readModule("bulletproofs");
  addFacts({ circuitSha256: await digest(wasm), downloadBytes: wasm.length });
  mark("setup");
  const { constraints, hashConstraints, prove, verify } = await loadPathProver(wasm, arity, levels);
  addFacts({ constraints, hashConstraints, pathConstraints: constraints });
  return {
    async run(mark) {
      const path = drawPath({ arity, levels, hash, random: () => SCALARS.create(randomElement()) });
      mark("prove");
      const proof = prove(path);
      mark("verify");
      addFacts({ proofBytes: proof.length });
      return verify(path.root, proof);
    },
  };
}
