// The suite that compares ways to run a MiMC permutation and a Groth16 verification: as wasm, in JavaScript and on
// an EVM. A row's `proveMs` is the time of one operation.

import { digest } from "../../protocol/circuits.ts";
import { mod, randomElement } from "../../protocol/field.ts";
import { exportVerificationKey, prove } from "../../prover/groth16.ts";
import type { CellOf, Executor } from "../cell.ts";
import type { AddFacts, Suite, Trial } from "../measure.ts";
import type { Plan } from "../plan.ts";
import { loadFiles, type Platform } from "../platform.ts";
import { expectedPair, loadPermutation, loadVerification } from "./operations.ts";

/** The permutations in one sample. They are enough that a browser's coarse clock does not matter. */
const REPEATS: Record<Executor, number> = {
  compiled: 400,
  interpreted: 8,
  "interpreted-host": 100,
  javascript: 100,
  evm: 4,
};

export function createSuite(_: Plan, platform: Platform): Suite<CellOf<"engines">> {
  async function preparePermutation(executor: Executor, addFacts: AddFacts): Promise<Trial> {
    const { code, apply } = await loadPermutation(platform.readModule, executor);
    const repeats = REPEATS[executor];
    addFacts({ circuitSha256: await digest(code) });
    return {
      repeats,
      async run(mark) {
        const input: [bigint, bigint] = [randomElement(), randomElement()];
        mark("prove");
        const { pair, gas } = await apply(input, repeats);
        mark(undefined);
        addFacts({ gas });
        return pair.join() === (await expectedPair(input, repeats)).join();
      },
    };
  }

  async function prepareVerification(
    cell: CellOf<"engines">,
    executor: Executor,
    addFacts: AddFacts,
  ): Promise<Trial> {
    if (executor === "javascript" || executor === "interpreted-host")
      throw new RangeError("There is no such verifier.");
    const { files, facts } = await loadFiles(platform, cell, ["wasm", "zkey", "verifier"]);
    addFacts({ circuitSha256: facts.circuitSha256 });
    const circuit = { ...files, verificationKey: await exportVerificationKey(files.zkey) };
    const verify = await loadVerification(
      platform.readModule,
      executor,
      circuit.verificationKey,
      files.verifier,
    );
    return {
      async run(mark) {
        const roots = Array.from({ length: 5 }, randomElement);
        const publicSignals = roots.map((root) => mod(root * root));
        const { proof } = await prove(circuit, { signals: { roots }, publicSignals });
        mark("prove");
        const { holds, gas } = await verify(publicSignals, proof);
        mark(undefined);
        addFacts({ gas });
        return holds;
      },
    };
  }

  return {
    proveIncludesWitness: false,
    prepare(cell, mark, addFacts) {
      // The process's own flags choose a tier.
      const executor = cell.engine === "liftoff" || cell.engine === "turbofan" ? "compiled" : cell.engine;
      mark("download");
      return cell.name === "mimc-permutation"
        ? preparePermutation(executor, addFacts)
        : prepareVerification(cell, executor, addFacts);
    },
  };
}
