import { beforeAll, describe, expect, test } from "vitest";
import { poseidon2 } from "../../../protocol/hashes/vectors.json";
import { PROOF_SYSTEMS } from "../../../prover/proof-systems.ts";
import { readHeader, readTerms } from "../../../prover/r1cs.ts";
import { type Compiled, compileText, outputsOf } from "../../../tools/build/circom.fixture.ts";
import { sizeOf } from "../../estimate.ts";
import benchVectors from "../../hashes/vectors.json";
import { sourceOf } from "../sources.ts";

const vectors = { ...benchVectors, poseidon2 };

describe.each([
  { name: "mimc", template: "MimcNode", constraints: 1320 },
  { name: "gmimc", template: "GmimcNode", constraints: 678 },
  { name: "neptune", template: "NeptuneNode", constraints: 228 },
  { name: "poseidon", template: "PoseidonNode", constraints: 240 },
  { name: "poseidon2", template: "Poseidon2Node", constraints: 240 },
] as const)("$template", ({ name, template, constraints }) => {
  let circuit: Compiled;

  beforeAll(async () => {
    circuit = await compileText(`include "hashes/${name}.circom"; component main = ${template}();`);
  });

  test.each(vectors[name].compression)("gives reference answer %#", async ({ input, output }) => {
    const [left, right] = input.map(BigInt) as [bigint, bigint];
    expect(await outputsOf(circuit, { left, right }, 1)).toEqual([BigInt(output)]);
  });

  test(`has ${constraints} constraints at --O2`, () => {
    expect(readHeader(circuit.r1cs).constraints).toBe(constraints);
  });

  test.each([1, 2] as const)(
    "has the constraints, terms and gates at --O%i that the estimate expects",
    async (opt) => {
      const cell = { name, depth: 0, opt, system: "plonk", engine: "stock" } as const;
      const { r1cs } = opt === 2 ? circuit : await compileText(sourceOf(cell), opt);
      const { constraints, gates } = await PROOF_SYSTEMS.plonk.measure(r1cs);
      expect(sizeOf(cell)).toEqual({ constraints, terms: [...readTerms(r1cs)].length, gates });
    },
  );
});

describe("Rescue-Prime, and Poseidon at arity 4 and 8", () => {
  let circuit: Compiled;

  beforeAll(async () => {
    circuit = await compileText(`include "hashes/poseidon.circom";
      include "hashes/rescue-prime.circom";
      template Nodes() {
          signal input two[2], four[4], eight[8];
          signal output out[3] <== [RescuePrimeNode()(two[0], two[1]), Poseidon(4)(four), Poseidon(8)(eight)];
      }
      component main = Nodes();`);
  });

  test.each([0, 1, 2, 3])("give reference answer %i", async (at) => {
    const { rescuePrime, poseidonArity4, poseidonArity8 } = vectors;
    const answers = [rescuePrime, poseidonArity4, poseidonArity8].map(({ compression }) => compression[at]);
    const [two, four, eight] = answers.map(({ input }) => input.map(BigInt));
    expect(await outputsOf(circuit, { two, four, eight }, 3)).toEqual(
      answers.map(({ output }) => BigInt(output)),
    );
  });

  test("have 249, 297 and 402 constraints at --O2", () => {
    expect(readHeader(circuit.r1cs).constraints).toBe(249 + 297 + 402);
  });
});
