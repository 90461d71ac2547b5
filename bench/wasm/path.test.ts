import { describe, expect, test } from "vitest";
import { randomElement } from "../../protocol/field.ts";
import { uint32s } from "../../prover/binary-file.ts";
import { partialRoundsOf, ristrettoPoseidon, SCALARS } from "../hashes/ristretto-poseidon.ts";
import { drawPath } from "../suites/path-drawing.ts";
import { instantiate, isYes } from "./module.ts";
import { loadPathProver } from "./path.ts";
import { read } from "./read.fixture.ts";

const LEVELS = 2;
const wasm = await read("bulletproofs");
const random = () => SCALARS.create(randomElement());

describe.each([
  [2, 243],
  [4, 300],
  [8, 405],
])("a Bulletproof of a path at arity %i", async (arity, perHash) => {
  const prover = await loadPathProver(wasm, arity, LEVELS);
  const path = drawPath({ arity, levels: LEVELS, hash: ristrettoPoseidon(arity), random });
  const proof = prover.prove(path);

  test("spends on each hash what the paper counts", () => {
    expect(prover.hashConstraints).toBe(LEVELS * perHash);
  });

  test("holds for the root that noble's Poseidon gives, in an instance that did not make it", async () => {
    expect((await loadPathProver(wasm, arity, LEVELS)).verify(path.root, proof)).toBe(true);
  });

  test("holds for no other root, and not once it is changed", () => {
    expect(prover.verify(path.root ^ 1n, proof)).toBe(false);
    expect(prover.verify(path.root, proof.with(40, proof[40] ^ 1))).toBe(false);
  });

  if (arity === 2) {
    test.each(["root", "leaf", "index"] as const)("cannot be made with a wrong %s", (part) => {
      const wrong = { ...path, [part]: path[part] ^ 1n };
      expect(prover.verify(wrong.root, prover.prove(wrong))).toBe(false);
    });

    test("is blinded afresh each time", () => {
      expect(prover.prove(path).slice(0, 33)).not.toEqual(proof.slice(0, 33));
    });
  }
});

test("a position that is not a bit cannot pass off an outsider as a leaf", async () => {
  const { call } = await instantiate(wasm);
  call("load_path", uint32s(2, 1, partialRoundsOf(2)));
  const root = ristrettoPoseidon(2)([30n, 0n]);
  const holds = (...secrets: bigint[]) => {
    const request = [root, ...secrets].map((each) => SCALARS.toBytes(each));
    return isYes(call("verify_path", request[0], call("prove_path", ...request)));
  };
  expect(holds(0n, 1n, 30n)).toBe(true);
  // Twice the swap of 10 and 20 also gives the children 30 and 0.
  expect(holds(10n, 2n, 20n)).toBe(false);
});
