import { buildPoseidonReference } from "circomlibjs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FIELD_PRIME } from "../field.ts";
import { POSEIDON_INPUTS, poseidon } from "./poseidon.ts";

test("Poseidon of up to 16 inputs is circomlibjs's of those and zeros", async () => {
  const reference = await buildPoseidonReference();
  const element = fc.oneof(fc.constantFrom(0n, 1n, FIELD_PRIME - 1n), fc.bigInt(0n, FIELD_PRIME - 1n));
  fc.assert(
    fc.property(fc.array(element, { maxLength: POSEIDON_INPUTS, size: "max" }), (inputs) => {
      const padded = Array.from({ length: POSEIDON_INPUTS }, (_, at) => inputs[at] ?? 0n);
      expect(poseidon(inputs)).toBe(reference.F.toObject(reference(padded)));
    }),
    { seed: 1, numRuns: 12, examples: [[[]], [Array(POSEIDON_INPUTS).fill(FIELD_PRIME - 1n)]] },
  );
});
