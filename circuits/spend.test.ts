import { numberToHex } from "viem";
import { afterAll, expect, test, vi } from "vitest";
import { gapOf, listTree, NO_GAP } from "../protocol/any-amount/lists.ts";
import { spendStatement } from "../protocol/any-amount/statements.ts";
import { changeNote, changePath, depositNote, depositPath } from "../protocol/any-amount/vectors.fixture.ts";
import vectors from "../protocol/any-amount/vectors.json";
import { FIELD_PRIME, invert, mod } from "../protocol/field.ts";
import { poseidon2Node as node } from "../protocol/hashes/poseidon2.ts";
import { EMPTY_LEAF, EMPTY_ROOT, pathRoot } from "../protocol/tree.ts";
import { stopThreads } from "../prover/engines.ts";
import { prove, verify } from "../prover/groth16.ts";
import { PROOF_SYSTEMS } from "../prover/proof-systems.ts";
import { readWire, satisfies, withWire } from "../prover/witness.fixture.ts";
import { calculateWitness, WitnessError } from "../prover/witness.ts";
import { readBuilt } from "../tools/build/circom.fixture.ts";
import { circuitFiles } from "../tools/build/circuits.ts";
import { readCircuit } from "../tools/keys-folder.ts";

const { r1cs, wasm } = await readBuilt("spend");
const PUBLIC_SIGNALS = ["root", "nullifierHash", "change", "listRoot", "amount", "exitTo", "context"];
const TAG_UNIT = 2n ** 160n;
const MOST = 2n ** 93n - 1n;

const spendKey = BigInt(vectors.spendKey);
const context = FIELD_PRIME - 1n;
const list = listTree(node, new Set(vectors.list.addresses));
const [firstListed, listed, lastListed] = vectors.list.addresses.map(BigInt);
const gapAt = (address, tree = list) => gapOf(tree, numberToHex(address, { size: 20 }));

const commitmentOf = (note) => node(node(note.spendKey, 0n), note.salt);
const tagOf = (note) => mod(note.held * TAG_UNIT + note.origin);
const hashOf = (note) => node(commitmentOf(note), tagOf(note));
const entryOf = (note) => (note.isChange ? node(hashOf(note), 0n) : hashOf(note));

const own = { spendKey, salt: 7n, origin: listed + 99n, held: 1000n, isChange: 0n, index: 53n };
const siblings = Array.from({ length: 24 }, (_, level) => BigInt(level + 1));
const rootOver = (entry, index = own.index) => pathRoot(node, entry, Number(index % 2n ** 24n), siblings);

/**
 * The signals of a spend from `own`, with these changes. Whatever is not given follows from what is, so a cheat
 * breaks only the rule that it is named for. `left` alters the note that becomes the change.
 */
function spend({ left = {}, ...given } = {}) {
  const note = { ...own, amount: 300n, ...given };
  const nullifierHash = given.nullifierHash ?? node(node(note.spendKey, 0n), TAG_UNIT + note.index);
  return {
    root: rootOver(entryOf(note), note.index),
    nullifierHash,
    change: hashOf({ ...note, salt: nullifierHash, held: note.held - note.amount, ...left }),
    ...("low" in given ? {} : gapAt(note.origin)),
    ...{ exitTo: 0n, context, siblings },
    ...note,
  };
}

/** An exit, with a gap that fits even an origin which is no address. */
const exit = ({ origin = own.origin, ...given }) =>
  spend({ ...NO_GAP, low: mod(origin - 1n), high: mod(origin + 1n), origin, exitTo: origin, ...given });

const honest = spend();
const { root } = honest;

const withdrawal = spendStatement(spendKey, depositNote, depositPath, {
  amount: BigInt(vectors.withdrawal.amount),
  change: BigInt(vectors.withdrawal.change),
  gap: gapOf(list, depositNote.origin),
  context,
});

// The calculator prints each assertion that fails.
vi.spyOn(console, "error").mockImplementation(() => {});
afterAll(() => stopThreads());

// The calculator only ever gives a bit 0 or 1, so no witness below would miss the constraint that says so.
test("the circuit has lost no constraint, and with its public signals fits a domain of 2^14", async () => {
  expect(await PROOF_SYSTEMS.groth16.measure(r1cs)).toMatchObject({ constraints: 14_306, power: 14 });
});

test("the vectors' deposit proves its withdrawal, with these public signals and no others", async () => {
  const { deposit, withdrawal: taken } = vectors;
  const shown = [
    deposit.rootWithOnlyThis,
    taken.nullifierHash,
    taken.change,
    vectors.list.root,
    taken.amount,
  ];
  const publicSignals = [...shown.map(BigInt), 0n, context];
  expect(withdrawal.publicSignals).toEqual(publicSignals);

  const circuit = await readCircuit(circuitFiles("spend"), "spend");
  const { proof } = await prove(circuit, withdrawal);
  expect(await verify(circuit.verificationKey, publicSignals, proof)).toBe(true);
  // 1 has the same square as the honest context.
  for (const at of publicSignals.keys()) {
    expect(await verify(circuit.verificationKey, publicSignals.with(at, 1n), proof)).toBe(false);
  }
});

test("the vectors' change can be spent under the empty list", async () => {
  const gap = gapOf(listTree(node, new Set()), changeNote.origin);
  const claim = { amount: changeNote.held, change: 0n, gap, context };
  const witness = await calculateWitness(
    wasm,
    spendStatement(spendKey, changeNote, changePath, claim).signals,
  );
  const { rootWithBoth, nullifierHash, held } = vectors.changeEntry;
  expect(PUBLIC_SIGNALS.map((_, at) => readWire(witness, 1 + at))).toEqual(
    [rootWithBoth, nullifierHash, 0, vectors.emptyList.root, held, 0, context].map(BigInt),
  );
  expect(await satisfies(r1cs, witness)).toBe(true);
});

test.each([
  ["the deposit that the cheats below start from", honest],
  ["change", spend({ isChange: 1n })],
  ["the first entry", spend({ index: 0n })],
  ["the last entry", spend({ index: 2n ** 24n - 1n })],
  ["all of the largest note, with change of nothing", spend({ held: MOST, amount: MOST })],
  ["none of the largest note", spend({ held: MOST, amount: 0n })],
  ["all of a note, with no change", spend({ amount: own.held, change: 0n })],
  ["the address below a listed one", spend({ origin: listed - 1n })],
  ["the address above a listed one", spend({ origin: listed + 1n })],
  ["the lowest address, in the first gap", spend({ origin: 1n })],
  ["the highest address, in the last gap", spend({ origin: TAG_UNIT - 1n })],
  ["a listed origin's exit", exit({ ...NO_GAP, origin: listed, amount: own.held, change: 0n })],
  ["a listed origin's exit under the list that holds it", exit({ origin: listed, listRoot: list.root })],
  ["the highest address's exit", exit({ ...NO_GAP, origin: TAG_UNIT - 1n })],
])("%s has a witness", async (_, signals) => {
  expect(readWire(await calculateWitness(wasm, signals), 2)).toBe(signals.nullifierHash);
});

const forged = { ...own, held: MOST };
/** The `isChange` that would turn the forged note into the real entry. */
const blend = mod((hashOf(own) - hashOf(forged)) * invert(mod(node(hashOf(forged), 0n) - hashOf(forged))));
/** The same field element as the real tag. */
const wrappedTag = tagOf(own) + FIELD_PRIME;
const listedGaps = [1n, firstListed + 1n, listed + 1n, lastListed + 1n].map((address) => gapAt(address));

test.each([
  ["another key", spend({ root, spendKey: spendKey + 1n })],
  ["the view key in the spend key's place", { ...honest, spendKey: BigInt(vectors.viewKey) }],
  ["another salt", spend({ root, salt: 8n })],
  ["another origin", spend({ root, origin: own.origin + 1n })],
  ["a note that claims to hold more", spend({ root, held: own.held + 1n })],
  ["a root without the note", spend({ root: EMPTY_ROOT })],
  ["a wrong sibling in the slot", spend({ siblings: siblings.with(0, 0n) })],
  ["a wrong sibling in the era", spend({ siblings: siblings.with(23, 0n) })],
  ["a deposit passed off as change", spend({ root, isChange: 1n })],
  ["change passed off as a deposit", spend({ root: spend({ isChange: 1n }).root })],
  [
    "a deposit whose commitment is a richer note, passed off as its change",
    spend({ ...forged, isChange: 1n, root: rootOver(node(hashOf(forged), tagOf(own))) }),
  ],
  ["an isChange that is no bit, and blends a forged note in", spend({ ...forged, root, isChange: blend })],
  ["a tag split to hold one more", exit({ root, held: own.held + 1n, origin: mod(own.origin - TAG_UNIT) })],
  ["a tag split to hold one less", exit({ root, held: own.held - 1n, origin: own.origin + TAG_UNIT })],
  [
    "a tag split after it wraps around the field",
    spend({ root, held: wrappedTag / TAG_UNIT, origin: wrappedTag % TAG_UNIT, amount: MOST }),
  ],

  ["another index", spend({ root, index: own.index ^ 1n })],
  ["another index's nullifier hash", spend({ nullifierHash: spend({ index: 54n }).nullifierHash })],
  ["the index with a 25th bit, for a second nullifier hash", spend({ index: own.index + 2n ** 24n })],

  ["more than is held", spend({ amount: own.held + 1n })],
  ["more than is held, with no change", spend({ amount: own.held + 1n, change: 0n })],
  ["a negative amount", spend({ amount: FIELD_PRIME - 1n })],
  ["change under another origin", spend({ left: { origin: own.origin + 1n } })],
  ["change under another key", spend({ left: { spendKey: spendKey + 1n } })],
  ["change under another salt", spend({ left: { salt: own.salt } })],
  ["change of more than is left", spend({ left: { held: 701n } })],
  ["change of less than is left", spend({ left: { held: 699n } })],
  ["no change with something left", spend({ amount: own.held - 1n, change: 0n })],

  ...listedGaps.map((gap) => [`a listed origin with gap ${gap.gapIndex}`, spend({ origin: listed, ...gap })]),
  ["a listed origin with two gaps as one", spend({ origin: listed, ...listedGaps[1], high: lastListed })],
  [
    "a listed origin with an empty leaf as its gap",
    spend({ origin: listed, ...listedGaps[3], low: EMPTY_LEAF, high: EMPTY_LEAF, gapIndex: 4n }),
  ],
  [
    "a listed origin with a gap under another root",
    spend({ origin: listed, ...gapAt(listed, listTree(node, new Set())), listRoot: list.root }),
  ],
  ["a private withdrawal under no list", spend(NO_GAP)],
  ["the gap's index with a 25th bit", spend({ gapIndex: honest.gapIndex + 2n ** 24n })],
  ["an exit to a stranger", exit({ exitTo: own.origin + 1n })],
  ["an exit to a stranger, with a true gap", spend({ exitTo: own.origin + 1n })],
])("%s has no witness", async (_, signals) => {
  const failure = await calculateWitness(wasm, signals).catch((error) => error);
  expect(failure).toBeInstanceOf(WitnessError);
  // A missing or misnamed signal would be a WitnessError too.
  expect(failure.cause.message).toContain("Assert Failed");
});

test.each(PUBLIC_SIGNALS)("the constraints, and not just the calculator, bind %s", async (name) => {
  const witness = await calculateWitness(wasm, honest);
  expect(await satisfies(r1cs, withWire(witness, 1 + PUBLIC_SIGNALS.indexOf(name), 5n))).toBe(false);
});
