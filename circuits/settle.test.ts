import { afterAll, expect, test, vi } from "vitest";
import { AMOUNT_BOUND, hideBalance, nonceOf, sealAmount } from "../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../protocol/accounts/events.ts";
import { settleInClear, toBits } from "../protocol/accounts/settlement.ts";
import { openTask, publicSignals, transferTask, vectorKeyOf } from "../protocol/accounts/vectors.fixture.ts";
import { mod } from "../protocol/field.ts";
import { poseidon } from "../protocol/hashes/poseidon.ts";
import { groth16Power, readHeader } from "../prover/r1cs.ts";
import { readWire } from "../prover/witness.fixture.ts";
import { calculateWitness } from "../prover/witness.ts";
import { readBuilt } from "../tools/build/circom.fixture.ts";

const { r1cs, wasm } = await readBuilt("settle");
const [KEYS, NONCES, SALT, BATCH_SALT] = [[11n, 12n], [21n, 22n], 31n, 2n ** 120n - 1n];
const MOST = AMOUNT_BOUND - 1n;

const withdrawal = { has: [1n, 0n] };
const deposit = { has: [0n, 1n] };
const opening = { ...deposit, isOpen: 1n, balances: [0n, 0n] };
const overdraft = { amount: 101n };

/** Bits that add up to any number, because the lowest takes all that the others leave. */
const falseBits = (value, count, top) =>
  toBits(top << BigInt(count - 1), count).with(0, mod(value - (top << BigInt(count - 1))));

/**
 * One action's signals: a transfer of 30 from a balance of 100 to one of 50, with these changes. Whatever is not given
 * follows from what is, so a cheat breaks only the rule that it is named for. The old tags are always those of `KEYS`
 * and `NONCES`. `alter` changes the finished values.
 */
function action(position, given) {
  const { has = [1n, 1n], isOpen = 0n, balances = [100n, 50n], amount = 30n } = given;
  const { keys = KEYS, oldNonces = NONCES, newKeys = keys, alter = (values) => values } = given;
  const { newNonces = [0, 1].map((side) => nonceOf(BATCH_SALT, position, side)) } = given;
  const isTransfer = has[0] * has[1];
  const { value = isTransfer ? sealAmount(keys[0], SALT, amount) : amount } = given;
  const {
    amountBits = toBits(amount, 100),
    restBits = toBits(has[0] * (balances[0] - amount + AMOUNT_BOUND), 101),
  } = given;
  const { paid = restBits[100] + has[1] - isTransfer } = given;
  const {
    flags = [...has, isOpen, paid],
    after = [balances[0] - paid * amount, balances[1] + paid * amount],
  } = given;
  const { packed = mod(flags.reduceRight((sum, flag) => 2n * sum + flag)) } = given;

  const states = [0, 1].flatMap((side) => {
    const { cipher } = hideBalance(keys[side], oldNonces[side], balances[side]);
    const { tag } = hideBalance(KEYS[side], NONCES[side], 0n);
    const next = hideBalance(newKeys[side], newNonces[side], after[side]);
    return [cipher, tag, next.cipher, next.tag].map((each) => has[side] * each);
  });
  const values = alter([...states, value, isTransfer * SALT, packed]);
  return { values, flags, keys, oldNonces, amountBits, restBits };
}

const padding = action(0, { has: [0n, 0n], amount: 0n });

const polynomial = (values, point) => values.reduceRight((sum, value) => mod(sum * point + value));

/** A batch with one action. `shown` changes the values that the contract has, and so `gamma`. */
function batch({ position = 0, shown = (values) => values, betaError = 0n, ...given }) {
  const actions = Array(BATCH_ACTIONS).fill(padding).with(position, action(position, given));
  const signals = Object.fromEntries(
    Object.keys(padding).map((name) => [name, actions.flatMap((each) => each[name])]),
  );
  const values = [...signals.values, BATCH_SALT];
  let beta = 0n;
  for (let at = 0; at < values.length; at += 15) beta = poseidon([beta, ...values.slice(at, at + 15)]);
  beta += betaError;
  return { ...signals, values, alpha: 41n, beta, gamma: polynomial(shown(values), 41n + beta) };
}

const plusOne = (at) => (values) => values.with(at, values.at(at) + 1n);

// The calculator prints each assertion that fails.
const quiet = vi.spyOn(console, "error").mockImplementation(() => {});
afterAll(() => quiet.mockRestore());

// The calculator never gives an assigned signal another value, so no witness below would miss its constraint.
// Without a linear one, the optimiser leaves as many constraints as before, and one more wire.
test("the circuit has lost no constraint, and with its three public signals fits a domain of 2^15", () => {
  const header = readHeader(r1cs);
  expect(header).toMatchObject({ constraints: 30_128, wires: 30_195, publicSignals: 3 });
  expect(groth16Power(header)).toBe(15);
});

test("the vectors' `open` has a witness with their public signals, and their transfer has one too", async () => {
  const witnessOf = (task) => calculateWitness(wasm, settleInClear(task, vectorKeyOf).statement.signals);
  const witness = await witnessOf(openTask);
  expect([1, 2, 3].map((wire) => readWire(witness, wire))).toEqual(publicSignals);
  expect(readWire(await witnessOf(transferTask), 0)).toBe(1n);
});

test.each([
  ["the transfer that the cheats below start from", {}, 1n],
  ["an overdraft by 1, in the last place", { ...overdraft, position: BATCH_ACTIONS - 1 }, 0n],
  ["a withdrawal of all of the largest balance", { ...withdrawal, balances: [MOST, 0n], amount: MOST }, 1n],
  ["the largest transfer from an empty account to another", { balances: [0n, 0n], amount: MOST }, 0n],
  ["a deposit", deposit, 1n],
  ["an `open`", opening, 1n],
])("%s has a witness", async (_, given, paid) => {
  const signals = batch(given);
  expect(signals.flags[4 * (given.position ?? 0) + 3]).toBe(paid);
  expect(readWire(await calculateWitness(wasm, signals), 3)).toBe(signals.gamma);
});

test.each([
  ["an overdraft marked as paid", { ...overdraft, paid: 1n }],
  ["an overdraft marked as paid, in the last place", { ...overdraft, paid: 1n, position: BATCH_ACTIONS - 1 }],
  [
    "an overdrawn withdrawal with the bits of a covered one",
    { ...withdrawal, ...overdraft, restBits: toBits(AMOUNT_BOUND, 101) },
  ],
  [
    "an overdraft whose top bit is 1, beside one that is no bit",
    { ...overdraft, restBits: falseBits(MOST, 101, 1n) },
  ],
  ["a covered transfer marked as unpaid", { paid: 0n }],
  ["a deposit marked as unpaid", { ...deposit, paid: 0n }],

  ["another key than the sender's", { keys: [13n, KEYS[1]] }],
  ["another key than the receiver's", { keys: [KEYS[0], 13n] }],
  ["another old nonce than the sender's", { ...withdrawal, oldNonces: [23n, NONCES[1]] }],
  ["another old nonce than the receiver's", { ...deposit, oldNonces: [NONCES[0], 23n] }],
  ["an opening balance of 1", { ...opening, balances: [0n, 1n] }],

  ["an `open` with a balance, taken for a deposit", { ...deposit, packed: 14n }],
  [
    "a withdrawal that the contract pays and the circuit does not",
    { ...withdrawal, ...overdraft, packed: 9n },
  ],
  [
    "flags that add up to a paid transfer's, and are not bits",
    { balances: [0n, 0n], flags: [1n, 1n, 2n, 0n] },
  ],

  ["another amount than the sealed one", { value: sealAmount(KEYS[0], SALT, 29n) }],
  ["more than was deposited", { ...deposit, value: 29n }],
  ["an amount past 100 bits, cut down to them", { value: sealAmount(KEYS[0], SALT, AMOUNT_BOUND + 30n) }],
  [
    "an amount of 2^100, whose top bit is 2",
    { ...deposit, amount: AMOUNT_BOUND, amountBits: toBits(0n, 100).with(99, 2n) },
  ],
  ["a negative amount, which takes from the receiver", { amount: -1n, amountBits: falseBits(-1n, 100, 0n) }],

  ["a sender who keeps the amount", { after: [100n, 80n] }],
  ["a receiver who gets more", { after: [70n, 81n] }],
  ["an unpaid transfer that reaches the receiver", { ...overdraft, after: [100n, 151n] }],
  ["a sender's new tag that no key reads", { alter: plusOne(3) }],
  ["a receiver's new tag that no key reads", { alter: plusOne(7) }],
  ["a new state under another key", { newKeys: [KEYS[0], 13n] }],
  [
    "a new state under the nonce of another place",
    { newNonces: [0, 1].map((side) => nonceOf(BATCH_SALT, 1, side)) },
  ],
  ["a state for a side that is missing", { ...withdrawal, alter: plusOne(6) }],

  ["a beta that is not the hash of the values", { betaError: 1n }],
  ["a gamma of another first value", { shown: plusOne(0) }],
  ["a gamma of another batch salt", { shown: plusOne(-1) }],
])("%s has no witness", async (_, given) => {
  await expect(calculateWitness(wasm, batch(given))).rejects.toHaveProperty(
    "cause.message",
    expect.stringContaining("Assert Failed"),
  );
});
