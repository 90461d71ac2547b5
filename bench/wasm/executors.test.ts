import { bn254 } from "@noble/curves/bn254.js";
import { buildMimcSponge } from "circomlibjs";
import { afterAll, describe, expect, test } from "vitest";
import { FIELD_PRIME, randomElement } from "../../protocol/field.ts";
import { type Proof, toVerifyingKey } from "../../protocol/proof.ts";
import { createGroth16Key } from "../../prover/development/keys.ts";
import { stopThreads } from "../../prover/engines.ts";
import { exportVerificationKey, prove, verify } from "../../prover/groth16.ts";
import { product, productStatement } from "../../prover/product.fixture.ts";
import { loadMimc, loadVerifier } from "./executors.ts";
import { read } from "./read.fixture.ts";

afterAll(() => stopThreads());

const sponge = await buildMimcSponge();

describe.each(["compiled", "interpreted", "interpreted-host"] as const)("MiMC, %s", async (executor) => {
  const permute = await loadMimc(read, executor);

  test("gives circomlibjs's digest", () => {
    for (const first of [0n, FIELD_PRIME - 1n, randomElement()]) {
      const second = randomElement();
      const [left, right] = permute(first, 0n, 1);
      expect(permute(left + second, right, 1)[0]).toBe(sponge.F.toObject(sponge.multiHash([first, second])));
    }
  });

  test("repeats the permutation within one call", () => {
    // Absorbing a zero only permutes.
    expect(permute(7n, 0n, 3)[0]).toBe(sponge.F.toObject(sponge.multiHash([7n, 0n, 0n])));
    expect(permute(1n, 2n, 0)).toEqual([1n, 2n]);
    expect(() => permute(1n, 2n, -1)).toThrow(RangeError);
  });
});

const zkey = await createGroth16Key(product.r1cs);
const verificationKey = await exportVerificationKey(zkey);
const key = toVerifyingKey(verificationKey);
const { proof } = await prove({ wasm: product.wasm, zkey, verificationKey }, productStatement);
const { a, b, c } = proof;
const { Fp, Fp2 } = bn254.fields;
const q = Fp.ORDER;

/** On the twist, where almost no point is in the subgroup. */
const strayY = Fp2.sqrt(Fp2.add(Fp2.ONE, bn254.G2.Point.CURVE().b));
const stray: Proof["b"] = [
  [0n, 1n],
  [strayY.c1, strayY.c0],
];

const cases: [name: string, valid: boolean, signals: bigint[], change: Partial<Proof>][] = [
  ["a valid proof", true, [15n], {}],
  ["a and b both negated", true, [15n], { a: [a[0], q - a[1]], b: [b[0], [q - b[1][0], q - b[1][1]]] }],
  ["another signal", false, [16n], {}],
  ["the signal plus r", false, [15n + FIELD_PRIME], {}],
  ["a missing signal", false, [], {}],
  ["an extra signal", false, [15n, 0n], {}],
  ["a and c swapped", false, [15n], { a: c, c: a }],
  ["a coordinate plus q", false, [15n], { c: [c[0] + q, c[1]] }],
  ["a coordinate plus 2^256", false, [15n], { c: [c[0] + 2n ** 256n, c[1]] }],
  ["a off the curve", false, [15n], { a: [a[0], 1n] }],
  ["a at infinity", false, [15n], { a: [0n, 0n] }],
  ["b outside the subgroup", false, [15n], { b: stray }],
];

describe.each(["compiled", "interpreted"] as const)("the verifier, %s", async (executor) => {
  const check = await loadVerifier(read, executor, key);

  test.each(cases)("agrees with snarkjs on %s", async (_, valid, signals, change) => {
    expect(await verify(verificationKey, signals, { ...proof, ...change })).toBe(valid);
    expect(check(signals, { ...proof, ...change })).toBe(valid);
  });

  // A proof with such a point fails its pairing anyway, so only a key shows that the point itself is checked.
  test("refuses a key with a point off the curve or outside the subgroup", async () => {
    await expect(loadVerifier(read, executor, { ...key, alpha: [1n, 1n] })).rejects.toThrow(RangeError);
    await expect(loadVerifier(read, executor, { ...key, delta: stray })).rejects.toThrow(RangeError);
  });
});

test("zeros are the point at infinity, as on the EVM", async () => {
  const check = await loadVerifier(read, "compiled", { ...key, inputs: [...key.inputs, [0n, 0n]] });
  expect(check([15n, 99n], proof)).toBe(true);
});
