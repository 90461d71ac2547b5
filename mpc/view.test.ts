// Property B5: all that one party receives in a settlement is random, or one of the values that the design opens.
import { afterAll, beforeAll, expect, test } from "vitest";
import { AMOUNT_BOUND, hideBalance } from "../protocol/accounts/cipher.ts";
import { settleInClear, sidesIn } from "../protocol/accounts/settlement.ts";
import {
  addressOf,
  deposit,
  falseOpening,
  keyOf,
  opening,
  shareOf,
  taskOf,
  transfer,
  withdrawal,
} from "../protocol/accounts/task.fixture.ts";
import { mod } from "../protocol/field.ts";
import { poseidon2Permutation } from "../protocol/hashes/poseidon2.ts";
import { decodeElements } from "../prover/binary-file.ts";
import { loadBn254 } from "../prover/bn254.ts";
import { toProof, verify } from "../prover/groth16.ts";
import { startKernel } from "../prover/kernel/kernel.ts";
import { readProvingKey } from "../prover/proving-key.ts";
import { bodiesOf, INDEXES, together } from "./parties.fixture.ts";
import { MESSAGE_KINDS } from "./party.ts";
import { circuit, keySharesOf, program, solveAndCompare } from "./settle.fixture.ts";
import { settleTogether } from "./settle.ts";
import { isPublic } from "./solver.ts";

const BALANCES = [1000n, 2000n, 3000n, 4000n, 5000n];
/** Each transfer's sender, receiver and amount. */
const TRANSFERS = [
  [0, 1, 1001n], // Uncovered, so the guess fails.
  [1, 2, 2500n], // Uncovered, but covered under the guess.
  [0, 2, 700n], // Covered, but uncovered under the guess.
  [3, 4, AMOUNT_BOUND + 123n], // Too large.
  [3, 4, 456n],
  [4, 3, 789n], // Dropped beforehand.
];
const actions = [
  ...TRANSFERS.map((each) => transfer(...each)),
  ...[withdrawal(2, 3650n), deposit(1, 11n), opening(5, 12n), falseOpening(6, 13n, "cipher")],
];
const task = taskOf(BALANCES, actions, { dropped: 1 << 5 });
const { outcome, statement } = settleInClear(task, keyOf);
const BALANCES_AFTER = [300n, 2011n, 3700n, 50n, 3544n, 5456n];

const kernel = await startKernel();
afterAll(() => kernel.stop());

/** `again` is a second run on the same secrets. It stops before the proof, and gives the shares of the wires. */
let whole;
let again;
beforeAll(async () => {
  const prover = { program, kernel, key: readProvingKey(circuit.zkey) };
  whole = await together((party) => settleTogether(party, prover, task, keySharesOf(task, party)));
  again = await solveAndCompare(task);
});

const elementsOf = (view, ...kinds) => kinds.flatMap((kind) => bodiesOf(view, kind).flatMap(decodeElements));
const sum = (parts) => mod(parts.reduce((total, part) => total + part));

/** The three parts that are sent in each round of opening. */
const openingsOf = (views) =>
  bodiesOf(views[0], "open").map((_, round) => views.map((view) => bodiesOf(view, "open")[round]));

/** A round's values, as bits if every part is one, and else as elements. */
function valuesOf(bodies) {
  const lists = bodies.map(decodeElements);
  const areBits = lists.flat().every((part) => part <= 1n);
  const sums = lists[0].map((_, at) => sum(lists.map((list) => list[at])));
  return areBits ? { bits: sums.map((total) => Number(total % 2n)) } : { elements: sums };
}

const pairOf = ({ cipher, tag }) => [cipher, tag];
const checks = [5, 6].flatMap((who) => pairOf(hideBalance(keyOf(addressOf(who)), 0n, 0n)));
const states = outcome.states.flat().flatMap((hidden) => (hidden ? pairOf(hidden) : []));

test("all three get the same settlement, with a proof that verifies", async () => {
  expect(outcome).toMatchObject({ dropped: 0b10_0010_1000, paid: 0b01_1101_0100 });
  const [{ proof }] = whole.results;
  const [alpha, beta, gamma] = statement.publicSignals;
  expect(whole.results).toEqual(INDEXES.map(() => ({ outcome, alpha, beta, proof })));
  expect(await verify(circuit.verificationKey, [alpha, beta, gamma], proof)).toBe(true);
});

test("a party receives one seed, one part of each key, and else only what is reshared or opened", () => {
  for (const [index, view] of whole.views.entries()) {
    const { seed, pass, reshare, open } = MESSAGE_KINDS;
    expect(view.map(([kind]) => kind).filter((kind) => kind !== reshare && kind !== open)).toEqual([
      seed,
      pass,
    ]);
    expect(elementsOf(view, "pass")).toEqual(
      [...task.accounts.keys()].map((owner) => shareOf(owner, (index + 2) % 3)),
    );
  }
});

test("only the listed values are opened, and no bit that was computed under a guess that failed", async () => {
  const openings = openingsOf(whole.views);
  expect(openings.slice(0, -2).map(valuesOf)).toEqual([
    { elements: checks },
    // Whether each transfer that is not dropped beforehand is too large.
    { bits: [0, 0, 0, 1, 0] },
    // Whether actions 0 and 4 are paid, then 1 and 2, and then 6.
    { bits: [0, 1] },
    { bits: [0, 1] },
    { bits: [1] },
    { elements: states },
  ]);

  const curve = await loadBn254();
  const [inG1, inG2] = openings.slice(-2);
  expect([inG1[0].length, inG2[0].length]).toEqual([128, 128]);
  const pointOf = (group, bodies, start, end) =>
    bodies.reduce((total, body) => group.add(total, body.slice(start, end)), group.zero);
  const [a, b, c] = [pointOf(curve.G1, inG1, 0, 64), pointOf(curve.G2, inG2), pointOf(curve.G1, inG1, 64)];
  expect(toProof(curve, { a, b, c })).toEqual(whole.results[0].proof);
});

/** The keys, the hidden balances and amounts, the outputs of their permutations, and the wires that are shared. */
function listSecrets({ wires, witnesses }) {
  const sides = sidesIn({ ...task, dropped: outcome.dropped })
    .flat()
    .filter(Boolean);
  const outputs = [
    ...sides.flatMap(({ owner, oldNonce, newNonce }) =>
      [oldNonce, newNonce].map((nonce) => [keyOf(owner), nonce, 1n]),
    ),
    ...actions.flatMap(({ owner, salt }) => (salt ? [[keyOf(owner), salt, 2n]] : [])),
  ].flatMap(poseidon2Permutation);
  const secrets = new Set([
    ...[...task.accounts.keys()].map(keyOf),
    ...[...BALANCES, ...BALANCES_AFTER, ...TRANSFERS.map(([, , amount]) => amount)],
    ...outputs,
    ...wires.filter((_, wire) => !isPublic(witnesses[0][wire])),
  ]);
  // Tags are public, and so is the mask of an empty account. A secret bit is left to the test after this one.
  const oldTags = [...task.accounts.values()].map(({ hidden }) => hidden.tag);
  for (const known of [0n, 1n, ...checks, ...states, ...oldTags]) secrets.delete(known);
  return secrets;
}

test("no secret is in what a party receives, alone or with its own part of that round or its two of a key", () => {
  const secrets = listSecrets(again);
  expect(secrets.size).toBeGreaterThan(5000);
  const lists = whole.views.map((view) => elementsOf(view, "pass", "reshare", "open"));
  for (const [index, received] of lists.entries()) {
    // What it sent is among what the other two received.
    const forms = lists
      .filter((_, other) => other !== index)
      .flatMap((sent) => received.flatMap((value, at) => [value, mod(value + sent[at]), value ^ sent[at]]));
    const arrived = new Set(received);
    const owners = [...task.accounts.keys()].filter((owner) => arrived.has(shareOf(owner, (index + 1) % 3)));
    expect(owners, "the accounts whose third part arrived").toEqual([]);
    expect(forms.filter((value) => secrets.has(value)).length).toBe(0);
  }
});

test("of each secret wire, a party lacks a part that is not 0, and never receives it", () => {
  const { wires, witnesses } = again;
  const secrets = listSecrets(again);
  const shared = [...wires.keys()].filter((wire) => !isPublic(witnesses[0][wire]));
  const hasParts = (wire) => witnesses.some((witness) => witness[wire][0] > 1n);
  const [values, bits] = [
    shared.filter((wire) => secrets.has(wires[wire])),
    shared.filter((wire) => wires[wire] <= 1n && hasParts(wire)),
  ];
  // Four amounts and five rests, less the one bit of each that the optimiser may drop.
  expect(bits.length).toBeGreaterThanOrEqual(4 * 99 + 5 * 99);
  for (const [index, view] of again.views.entries()) {
    const known = new Set([0n, 1n, ...elementsOf(view, "pass", "reshare", "open")]);
    const isExposed = (wire) => known.has(mod(wires[wire] - sum(witnesses[index][wire])));
    expect([...values, ...bits].filter(isExposed)).toEqual([]);
  }
});

test("nothing that is reshared comes twice, in one run or in two on the same secrets", () => {
  const received = [...whole.views, ...again.views].flatMap((view) => elementsOf(view, "seed", "reshare"));
  expect(received.length).toBeGreaterThan(6 * 5000);
  expect(new Set(received).size).toBe(received.length);
});
