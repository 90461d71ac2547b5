import { beforeAll, describe, expect, test } from "vitest";
import type { Signals } from "../../protocol/proof.ts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { readHeader, readTerms } from "../../prover/r1cs.ts";
import { WitnessError } from "../../prover/witness.ts";
import { type Compiled, compileText, outputsOf } from "../../tools/build/circom.fixture.ts";
import { pathSource, randomPath } from "./path-circuits.ts";
import { PATH_SUBJECTS, PATHS, PLONK_LEVEL_GATES } from "./path-subjects.ts";

const LEVELS = 2;

test("Poseidon's hashes on a whole path are the paper's, less an S-box for each level", () => {
  const subjects = (["poseidon-2to1", "poseidon-4to1", "poseidon-8to1"] as const).map(
    (name) => PATH_SUBJECTS[name],
  );
  expect(subjects.map(({ levels, hashConstraints }) => levels * hashConstraints)).toEqual([7200, 4455, 4020]);
});

test.each(Object.entries(PLONK_LEVEL_GATES))(
  "a level of %s has about %i gates under Plonk",
  async (name, expected) => {
    const { gates } = await PROOF_SYSTEMS.plonk.measure(
      (await compileText(pathSource(name, LEVELS), 1)).r1cs,
    );
    expect(gates / (LEVELS * expected)).toBeCloseTo(1, 1);
  },
);

describe.each(PATHS)("a %s path", (name) => {
  const { arity, hashConstraints, levelConstraints, fixedConstraints, levelTerms } = PATH_SUBJECTS[name];
  let circuit: Compiled;
  let path: { leaf: bigint[]; index: bigint; siblings: bigint[] };
  let root: bigint[];

  const rootWith = (changes: Signals): Promise<bigint[]> =>
    outputsOf(circuit, { ...path, ...changes }, root.length);

  beforeAll(async () => {
    circuit = await compileText(pathSource(name, LEVELS));
    const { signals, publicSignals } = await randomPath(name, LEVELS);
    path = signals as typeof path;
    root = publicSignals;
  });

  test("has the size that the page announces, and only its root is public", () => {
    expect(readHeader(circuit.r1cs)).toMatchObject({
      constraints: LEVELS * levelConstraints + fixedConstraints,
      publicSignals: root.length,
    });
    expect([...readTerms(circuit.r1cs)].length / (LEVELS * levelTerms)).toBeCloseTo(1, 1);
  });

  test("spends on its hash all of a level but the switches and the checks of bits", () => {
    const switches = path.siblings.length / LEVELS;
    const bits = Math.log2(arity) + (path.leaf.length > 1 ? switches : 0);
    expect(hashConstraints).toBe(levelConstraints - switches - bits);
  });

  test("gives the root that TypeScript computes, at every position among siblings", async () => {
    const positions = new Set<bigint>();
    while (positions.size < arity) {
      const { signals, publicSignals } = await randomPath(name, LEVELS);
      const position = (signals.index as bigint) % BigInt(arity);
      if (positions.has(position)) continue;
      positions.add(position);
      expect(await rootWith(signals)).toEqual(publicSignals);
    }
  });

  test("gives another root for a wrong sibling", async () => {
    expect(await rootWith({ siblings: path.siblings.with(0, path.siblings[0] ^ 1n) })).not.toEqual(root);
  });

  test("gives another root for a wrong position", async () => {
    expect(await rootWith({ index: path.index ^ 1n })).not.toEqual(root);
  });

  test("refuses an index beyond the tree", async () => {
    await expect(rootWith({ index: path.index + BigInt(arity ** LEVELS) })).rejects.toThrow(WitnessError);
  });

  // A leaf of bits must be checked, and no other tree has constraints outside its levels.
  if (fixedConstraints > 0) {
    test.each(["leaf", "siblings"] as const)("refuses a 2 among the bits of its %s", async (input) => {
      await expect(rootWith({ [input]: path[input].with(0, 2n) })).rejects.toThrow(WitnessError);
    });
  }
});
