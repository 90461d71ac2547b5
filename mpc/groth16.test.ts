import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { decodeElements } from "../prover/binary-file.ts";
import { createGroth16Key } from "../prover/development/keys.ts";
import { stopThreads } from "../prover/engines.ts";
import { exportVerificationKey, verify } from "../prover/groth16.ts";
import { startKernel } from "../prover/kernel/kernel.ts";
import { readProvingKey } from "../prover/proving-key.ts";
import { FIELD } from "./arithmetic.ts";
import { small, totalOf } from "./circuit.fixture.ts";
import { proveTogether } from "./groth16.ts";
import { bodiesOf, dealt, elements, INDEXES, together } from "./parties.fixture.ts";
import { MESSAGE_KINDS, PeerError } from "./party.ts";
import { readProgram } from "./program.ts";
import { createSolver } from "./solver.ts";

const zkey = await createGroth16Key(small.r1cs);
const verificationKey = await exportVerificationKey(zkey);
const [program, kernel] = [readProgram(small.solver), await startKernel()];
afterAll(() => Promise.all([kernel.stop(), stopThreads()]));

const input = fc.record({ secret: dealt(FIELD, elements), isSecret: fc.boolean() });
const totalFor = (inputs) => totalOf(inputs.map(({ secret }) => secret.value));
const secretInputs = fc.sample(input, { seed: 1, numRuns: 3 }).map((each) => ({ ...each, isSecret: true }));

function prove(inputs, { total = totalFor(inputs), alter } = {}) {
  return together(async (party) => {
    const solver = createSolver(party, program);
    const given = inputs.map(({ secret, isSecret }) =>
      isSecret ? secret.shares[party.index] : secret.value,
    );
    await solver.solve({ in: given, total });
    return proveTogether(party, kernel, readProvingKey(zkey), solver.witness());
  }, alter);
}

test("all three get one proof, which verifies, whichever wires are secret", () =>
  fc.assert(
    fc.asyncProperty(fc.tuple(input, input, input), async (inputs) => {
      const { results } = await prove(inputs);
      expect(results).toEqual(INDEXES.map(() => results[0]));
      expect(await verify(verificationKey, [totalFor(inputs)], results[0])).toBe(true);
    }),
    { seed: 1, numRuns: 5, examples: [[secretInputs]] },
  ));

test("a false statement gives a proof that does not verify", async () => {
  const total = totalFor(secretInputs) ^ 1n;
  const { results } = await prove(secretInputs, { total });
  expect(await verify(verificationKey, [total], results[0])).toBe(false);
});

test("two proofs from the same shares have no number in common, and nor have the messages that made them", async () => {
  const runs = [await prove(secretInputs), await prove(secretInputs)];
  expect(new Set(runs.flatMap(({ results }) => Object.values(results[0]).flat(2))).size).toBe(16);
  const received = runs.flatMap(({ views }) =>
    views.flatMap((view) => bodiesOf(view, "reshare").flatMap(decodeElements)),
  );
  expect(new Set(received).size).toBe(received.length);
});

test("a proof is blinded even if every wire is public", async () => {
  const inputs = secretInputs.map((each) => ({ ...each, isSecret: false }));
  const runs = [await prove(inputs), await prove(inputs)];
  expect(new Set(runs.flatMap(({ results }) => Object.values(results[0]).flat(2))).size).toBe(16);
});

// Both openings have 128 bytes: two points of G1, and then one of G2.
test.each([
  ["G1", 0],
  ["G2", 1],
])("a point of %s that is off the curve is refused", async (_, target) => {
  let openings = 0;
  function alter(index, message) {
    const isTarget = index === 1 && message[0] === MESSAGE_KINDS.open && openings++ === target;
    return isTarget ? message.with(-32, message.at(-32) ^ 1) : message;
  }
  await expect(prove(secretInputs, { alter })).rejects.toThrow(
    new PeerError("A peer sent a value that is out of range."),
  );
});
