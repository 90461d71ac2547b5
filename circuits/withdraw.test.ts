import { afterAll, expect, test, vi } from "vitest";
import { FIELD_PRIME } from "../protocol/field.ts";
import { hashNote } from "../protocol/hashes/pedersen.ts";
import { poseidon2Node } from "../protocol/hashes/poseidon2.ts";
import type { Signals } from "../protocol/proof.ts";
import {
  EMPTY_LEAF,
  EMPTY_ROOT,
  emptyEra,
  eraRoot,
  leafSiblings,
  setSlots,
  slotRoot,
} from "../protocol/tree.ts";
import { stopThreads } from "../prover/engines.ts";
import { prove, verify } from "../prover/groth16.ts";
import { PROOF_SYSTEMS } from "../prover/proof-systems.ts";
import { satisfies, withWire } from "../prover/witness.fixture.ts";
import { calculateWitness, WitnessError } from "../prover/witness.ts";
import { readBuilt } from "../tools/build/circom.fixture.ts";
import { circuitFiles } from "../tools/build/circuits.ts";
import { readCircuit } from "../tools/keys-folder.ts";

const { r1cs, wasm } = await readBuilt("withdraw");
const note = { nullifier: 2n ** 248n - 1n, secret: 0x5ec2e7n };
const { commitment, nullifierHash } = hashNote(note);
const otherNote = hashNote({ ...note, nullifier: 1n });

function signalsAt(leafIndex: number) {
  const leaves = Array<bigint>(32)
    .fill(EMPTY_LEAF)
    .with(7, otherNote.commitment)
    .with(leafIndex % 32, commitment);
  const era = emptyEra();
  setSlots(poseidon2Node, era, new Map([[2, 99n]]).set(leafIndex >> 5, slotRoot(poseidon2Node, leaves)));
  return {
    root: eraRoot(era),
    nullifierHash,
    context: FIELD_PRIME - 1n,
    ...note,
    leafIndex: BigInt(leafIndex),
    siblings: leafSiblings(poseidon2Node, era, leaves, leafIndex),
  };
}

const honest = signalsAt(3 * 32 + 21);

// The calculator prints each assertion that fails.
vi.spyOn(console, "error").mockImplementation(() => {});
afterAll(() => stopThreads());

// The calculator only ever gives a bit 0 or 1, so no witness below would miss the constraint that says so.
test("the circuit has lost no constraint, and fits a domain of 2^13, beyond which proving time jumps", async () => {
  expect(await PROOF_SYSTEMS.groth16.measure(r1cs)).toMatchObject({ constraints: 7862, power: 13 });
});

test("a note proves its withdrawal, under its own context and no other", async () => {
  const circuit = await readCircuit(circuitFiles("withdraw"), "withdraw");
  const publicSignals = [honest.root, nullifierHash, honest.context];
  const { proof } = await prove(circuit, { signals: honest, publicSignals });

  expect(await verify(circuit.verificationKey, publicSignals, proof)).toBe(true);
  // 1 has the same square as the honest context.
  for (const context of [0n, 1n]) {
    expect(await verify(circuit.verificationKey, publicSignals.with(2, context), proof)).toBe(false);
  }
});

test.each([0, 2 ** 25 - 1])("the leaf at the tree's edge, %d, can be withdrawn", async (leafIndex) => {
  expect(await satisfies(r1cs, await calculateWitness(wasm, signalsAt(leafIndex)))).toBe(true);
});

test.each<[string, Signals]>([
  ["a wrong secret", { secret: note.secret + 1n }],
  ["the secret with a 249th bit", { secret: note.secret + 2n ** 248n }],
  ["the nullifier with a 249th bit", { nullifier: note.nullifier + 2n ** 248n }],
  ["another note's nullifier hash", { nullifierHash: otherNote.nullifierHash }],
  ["a fresh nullifier for the same leaf", { nullifier: 1n, nullifierHash: otherNote.nullifierHash }],
  ["a wrong sibling in the slot", { siblings: honest.siblings.with(0, 1n) }],
  ["a wrong sibling in the era", { siblings: honest.siblings.with(24, 1n) }],
  ["a wrong index", { leafIndex: honest.leafIndex ^ 1n }],
  ["the index with a 26th bit", { leafIndex: honest.leafIndex + 2n ** 25n }],
  ["an index at the field's edge", { leafIndex: FIELD_PRIME - 1n }],
  ["a root without the note", { root: EMPTY_ROOT }],
])("%s has no witness", async (_, change) => {
  await expect(calculateWitness(wasm, { ...honest, ...change })).rejects.toThrow(WitnessError);
});

test.each([
  ["root", 1],
  ["nullifierHash", 2],
  ["context", 3],
])("the constraints, and not just the calculator, bind %s", async (_, wire) => {
  const witness = await calculateWitness(wasm, honest);
  expect(await satisfies(r1cs, withWire(witness, wire, 5n))).toBe(false);
});
