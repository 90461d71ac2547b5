import { blake2s } from "@noble/hashes/blake2.js";
import { beforeAll, expect, test } from "vitest";
import { readWire, readWires, satisfies, withWire } from "../../../prover/witness.fixture.ts";
import { calculateWitness } from "../../../prover/witness.ts";
import { type Compiled, compileText, outputsOf } from "../../../tools/build/circom.fixture.ts";

const bitsOf = (bytes: Uint8Array) =>
  [...bytes].flatMap((byte) => Array.from(byte.toString(2).padStart(8, "0"), BigInt));

const COUNTING = Uint8Array.from({ length: 64 }, (_, at) => at);

let node: Compiled;

beforeAll(async () => {
  node = await compileText(`include "hashes/blake2s.circom"; component main = Blake2sNode();`);
});

test.each([
  ["zeros", new Uint8Array(64)],
  ["ones", new Uint8Array(64).fill(255)],
  ["counting bytes", COUNTING],
])("the circuit gives noble's digest of %s", async (_, block) => {
  expect(await outputsOf(node, { children: bitsOf(block) }, 256)).toEqual(bitsOf(blake2s(block)));
});

test("a witness with a flipped bit of the digest, or of the working, fails", async () => {
  const witness = await calculateWitness(node.wasm, { children: bitsOf(COUNTING) });
  expect(await satisfies(node.r1cs, witness)).toBe(true);
  for (const wire of [1, 256, 10_000]) {
    expect(await satisfies(node.r1cs, withWire(witness, wire, readWire(witness, wire) ^ 1n))).toBe(false);
  }
});

test("a sum cannot be written in digits that are not bits", async () => {
  const adder = await compileText(`include "hashes/blake2s.circom"; component main = AddWords(2);`);
  const ones = Array(32).fill(1n);
  const witness = await calculateWitness(adder.wasm, { left: ones, right: ones, number: 2n ** 32n - 1n });
  expect(await satisfies(adder.r1cs, witness)).toBe(true);
  // The sum ends in the bits 101, and 013 would be the same number.
  expect(readWires(witness).slice(1, 4)).toEqual([1n, 0n, 1n]);
  const traded = withWire(withWire(withWire(witness, 1, 3n), 2, 1n), 3, 0n);
  expect(await satisfies(adder.r1cs, traded)).toBe(false);
});
