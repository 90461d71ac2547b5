import fc from "fast-check";
import { expect, test } from "vitest";
import { mod } from "../protocol/field.ts";
import { readWires } from "../prover/witness.fixture.ts";
import { calculateWitness } from "../prover/witness.ts";
import { FIELD } from "./arithmetic.ts";
import { compileForParties, small, totalOf } from "./circuit.fixture.ts";
import { bodiesOf, computed, dealt, elements, reveal, sharesAt, together } from "./parties.fixture.ts";
import { readProgram } from "./program.ts";
import { createSolver, isPublic } from "./solver.ts";

const program = readProgram(small.solver);
const secret = dealt(FIELD, elements);
const secrets = fc.sample(secret, { seed: 1, numRuns: 3 });

test("the wires are circom's, whichever inputs are secret and whichever come later", () => {
  const input = fc.record({ secret, isSecret: fc.boolean(), isLate: fc.boolean() });
  return fc.assert(
    fc.asyncProperty(fc.tuple(input, input, input), async (inputs) => {
      const values = inputs.map(({ secret }) => secret.value);
      const total = totalOf(values);
      const wires = await computed(FIELD, async (party) => {
        const solver = createSolver(party, program);
        const given = inputs.map(({ secret, isSecret }) =>
          isSecret ? secret.shares[party.index] : secret.value,
        );
        await solver.solve({ in: given.map((value, at) => (inputs[at].isLate ? undefined : value)) });
        await solver.solve({ in: given, total });
        return solver.witness();
      });
      expect(wires).toEqual(readWires(await calculateWitness(small.wasm, { in: values, total })));
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("public inputs give public wires and no message, and secret ones take a round for each level", async () => {
  const solveWith = (inputsOf) =>
    together(async (party) => {
      const solver = createSolver(party, program);
      await solver.solve({ in: inputsOf(party), total: 0n });
      return solver.witness();
    });
  const clear = await solveWith(() => [1n, 2n, 3n]);
  expect(clear.results.flat().every(isPublic)).toBe(true);
  expect(bodiesOf(clear.views[0], "reshare")).toEqual([]);

  const { views } = await solveWith((party) => sharesAt(party, secrets));
  expect(bodiesOf(views[0], "reshare").map(({ length }) => length / 32)).toEqual([2, 1, 1]);
});

test("a signal can be read once its inputs are set, and no sooner", async () => {
  const [a, b, c] = secrets.map(({ value }) => value);
  const { results } = await together(async (party) => {
    const solver = createSolver(party, program);
    await solver.solve({ in: sharesAt(party, secrets).with(2, undefined) });
    expect(() => solver.read("products")).toThrow("has not been solved");
    await solver.solve({ in: sharesAt(party, secrets) });
    expect(() => solver.witness()).toThrow("has not been solved");
    expect(() => solver.read("nothing")).toThrow("A wire is unknown");
    await expect(solver.solve({ in: [1n] })).rejects.toThrow("The input in has the wrong length.");
    return solver.read("products");
  });
  expect(reveal(results)).toEqual([a * b, (3n * b - 1n) * (c + 2n) - 7n * a].map(mod));
});

test("a circuit with a hint is refused", async () => {
  const { solver } = await compileForParties(`
    signal input total;
    signal inverse <-- 1 / total;
    inverse * total === 1;`);
  expect(() => readProgram(solver)).toThrow("a wire that no constraint gives");
});
