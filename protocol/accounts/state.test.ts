import { keccak_256 } from "@noble/hashes/sha3.js";
import { numberToHex } from "viem";
import { describe, expect, test } from "vitest";
import { HistoryError } from "../history-error.ts";
import { nonceOf } from "./cipher.ts";
import { accountsFor, mustDrop } from "./settlement.ts";
import { actionState, applyAccountsEvent, copyAccountsState, emptyAccountsState } from "./state.ts";
import { addressOf } from "./task.fixture.ts";

const [ann, bob, cat] = [0, 1, 2].map(addressOf);
const keyNumber = (number) => numberToHex(number, { size: 32 });
const [SALT, TIME] = [77n, 5000];

const open = (owner, amount = 0n, publicKey = keyNumber(9)) => ({
  kind: "OpenQueued",
  owner,
  amount,
  publicKey,
  cipher: 1n,
  tag: 2n,
});
const deposit = (owner) => ({ kind: "DepositQueued", owner, amount: 5n });
const transfer = (owner, receiver) => ({
  kind: "TransferQueued",
  owner,
  receiver,
  sealedAmount: 3n,
  salt: 4n,
});
const withdraw = (owner) => ({ kind: "WithdrawalQueued", owner, amount: 6n });

const queued = (batch, ...events) => events.map((event, at) => ({ ...event, index: 16 * batch + at }));
const sealed = (batch, ...events) => [
  ...queued(batch, ...events),
  { kind: "Sealed", batch, count: events.length },
];
/** The words of its states count up from 100 times the batch. */
const settled = (batch, count, { dropped = 0, paid = (2 ** count - 1) & ~dropped } = {}) => {
  const states = Array.from({ length: 4 * count }, (_, at) => BigInt(100 * batch + at));
  return { kind: "Settled", batch, dropped, paid, batchSalt: SALT, time: TIME, states };
};
const reclaimed = (index) => ({ kind: "Reclaimed", index });
const cancelled = (owner) => ({ kind: "Cancelled", owner });
const settledOwn = (owner, isPaid = true) => ({
  kind: "SettledOwn",
  owner,
  isPaid,
  batchSalt: 88n,
  time: 6000,
  cipher: 8n,
  tag: 9n,
});

function apply(state, ...events) {
  for (const event of events.flat()) applyAccountsEvent(keccak_256, state, { block: 7, ...event });
  return state;
}

/** Batch 0 has opened accounts for Ann and Bob. */
const after = (...events) =>
  apply(emptyAccountsState(), sealed(0, open(ann), open(bob)), settled(0, 2), ...events);

describe("an account", () => {
  test("is open only once an `open` is settled and not dropped, under that one's public key", () => {
    const waiting = after(sealed(1, open(cat)));
    expect(waiting.accounts.has(cat)).toBe(false);
    expect(apply(waiting, settled(1, 1, { dropped: 1 })).accounts.has(cat)).toBe(false);
    const opens = sealed(2, open(cat, 0n, keyNumber(10)), open(cat, 0n, keyNumber(11)));
    expect(apply(waiting, opens, settled(2, 2, { dropped: 0b10 })).accounts.get(cat).publicKey).toBe(
      keyNumber(10),
    );
  });

  test("keeps each of its states, with the nonce of its place and side", () => {
    const batch = sealed(1, transfer(ann, bob), deposit(ann), transfer(bob, ann), withdraw(ann));
    const { latest, withdrawal } = after(
      batch,
      settled(1, 4, { dropped: 0b0010, paid: 0b0101 }),
    ).accounts.get(ann);
    const changes = [];
    for (let change = latest; change; change = change.previous)
      changes.unshift([change.index, change.hidden]);
    expect(changes).toEqual([
      [0, { cipher: 2n, tag: 3n, nonce: nonceOf(SALT, 0, 1) }],
      [16, { cipher: 100n, tag: 101n, nonce: nonceOf(SALT, 0, 0) }],
      [18, { cipher: 110n, tag: 111n, nonce: nonceOf(SALT, 2, 1) }],
      [19, { cipher: 112n, tag: 113n, nonce: nonceOf(SALT, 3, 0) }],
    ]);
    expect(withdrawal).toBeUndefined();
  });

  test("keeps its withdrawal while its earlier actions settle", () => {
    const state = after(sealed(1, deposit(ann)), sealed(2, withdraw(ann)), settled(1, 1));
    expect(state.accounts.get(ann).withdrawal).toBe(32);
  });

  test("that its owner settles gets the nonce of position 0, wherever the withdrawal stood", () => {
    const { latest } = after(sealed(1, deposit(bob), withdraw(ann)), settledOwn(ann)).accounts.get(ann);
    expect(latest).toMatchObject({ index: 17, hidden: { cipher: 8n, tag: 9n, nonce: nonceOf(88n, 0, 0) } });
  });
});

test("events on a copy leave the state as it was", () => {
  const state = after(sealed(1, deposit(bob), withdraw(ann)), queued(2, deposit(bob)));
  const before = structuredClone(state);
  const credit = { kind: "CreditChanged", owner: ann, amount: 1n, fees: 2n };
  const events = [
    reclaimed(16),
    settledOwn(ann),
    sealed(2, deposit(bob), withdraw(bob)).slice(1),
    settled(2, 2),
    credit,
  ];
  expect(apply(copyAccountsState(state), ...events).credits.get(ann)).toEqual({ amount: 1n, fees: 2n });
  expect(state).toEqual(before);
});

describe("what must be dropped", () => {
  test("is an `open` of an open account, and each after a batch's first", () => {
    expect(mustDrop(after(sealed(1, open(cat), open(ann), open(cat), deposit(ann))), 1)).toBe(0b0110);
  });

  test("is a second copy of a transfer, unless the first was not paid", () => {
    const again = sealed(2, transfer(ann, bob), transfer(bob, ann), transfer(bob, ann), {
      ...transfer(ann, bob),
      salt: 5n,
    });
    const first = sealed(1, transfer(ann, bob));
    expect(mustDrop(after(first, settled(1, 1), again), 2)).toBe(0b0101);
    expect(mustDrop(after(first, settled(1, 1, { paid: 0 }), again), 2)).toBe(0b0100);
  });

  const touching = sealed(
    2,
    transfer(ann, bob),
    transfer(bob, ann),
    deposit(ann),
    deposit(bob),
    withdraw(bob),
  );

  test("is each action that touches a frozen account", () => {
    expect(mustDrop(after(sealed(1, withdraw(ann)), touching), 2)).toBe(0b00111);
  });

  test.each([
    ["is settled", settled(1, 1)],
    ["is cancelled", cancelled(ann)],
    ["is settled by its owner", settledOwn(ann)],
  ])("is nothing once the withdrawal %s", (_, event) => {
    expect(mustDrop(after(sealed(1, withdraw(ann)), touching, event), 2)).toBe(0);
  });

  test("is nothing for a withdrawal in the same batch, or in a later one", () => {
    const state = after(sealed(1, withdraw(ann), transfer(ann, bob)), sealed(2, withdraw(bob)));
    expect(mustDrop(state, 1)).toBe(0);
  });
});

test("a task has the accounts of the actions that are kept, and a new one with its own first state", () => {
  const state = after(sealed(1, deposit(ann), deposit(bob), open(cat)));
  const { actions } = state.batches[1];
  expect([...accountsFor(state, actions, 0b010)]).toEqual([
    [ann, { publicKey: keyNumber(9), hidden: state.accounts.get(ann).latest.hidden }],
    [cat, { publicKey: keyNumber(9), hidden: { cipher: 1n, tag: 2n, nonce: 0n } }],
  ]);
  expect(() => accountsFor(emptyAccountsState(), actions, 0)).toThrow(`${ann} has no account.`);
});

describe("an action", () => {
  const [sealedAt, maxWait, commitDeadline] = [1000, 60, 600];
  const expiresAt = sealedAt + commitDeadline;
  const actions = [deposit(bob), transfer(bob, ann), withdraw(ann), open(cat)];
  const batch = sealed(1, ...actions);

  function statesAt(now, ...events) {
    const clock = { now, lastSealedAt: sealedAt, sealedAt: new Map([[1, sealedAt]]) };
    const snapshot = { contract: { maxWait, commitDeadline }, state: after(...events), clock };
    return actions.map((_, at) => actionState(snapshot, 16 + at));
  }

  test("is queued up to the last second of its deadline", () => {
    const unsealed = { state: "queued", sealed: false, sealableAt: sealedAt + maxWait };
    expect(statesAt(expiresAt + 1, queued(1, ...actions))).toEqual(Array(4).fill(unsealed));
    expect(statesAt(expiresAt, batch)).toEqual(Array(4).fill({ state: "queued", sealed: true, expiresAt }));
  });

  test.each([
    ["after that", expiresAt + 1, []],
    ["once a later batch is settled", expiresAt, [...sealed(2, deposit(bob)), settled(2, 1)]],
  ])("has expired %s, and a withdrawal is frozen", (_, now, later) => {
    const expired = { state: "expired", isReclaimable: true };
    expect(statesAt(now, batch, later)).toEqual([expired, expired, { state: "frozen" }, expired]);
    expect(statesAt(now, batch, later, reclaimed(17))).toEqual([
      expired,
      { ...expired, isReclaimable: false },
      { state: "frozen" },
      expired,
    ]);
  });

  test("is settled, uncovered or dropped as its bits say, and only a dropped deposit is reclaimed", () => {
    const [done, uncovered] = ["settled", "uncovered"].map((state) => ({ state, time: TIME }));
    const [owed, dropped] = [true, false].map((isReclaimable) => ({ state: "dropped", isReclaimable }));
    expect(statesAt(9999, batch, settled(1, 4, { paid: 0b1101 }))).toEqual([done, uncovered, done, done]);
    const dropping = settled(1, 4, { dropped: 0b1011, paid: 0 });
    expect(statesAt(9999, batch, dropping)).toEqual([owed, dropped, uncovered, dropped]);
    expect(statesAt(9999, batch, dropping, reclaimed(16))[0]).toEqual(dropped);
  });

  test.each([
    [cancelled(ann), { state: "cancelled" }],
    [settledOwn(ann), { state: "settled", time: 6000 }],
    [settledOwn(ann, false), { state: "uncovered", time: 6000 }],
  ])("that is frozen ends as its owner ends it (%#)", (event, ending) => {
    expect(statesAt(9999, batch, event)[2]).toEqual(ending);
  });
});

const one = sealed(1, deposit(ann));

test.each([
  ["an action that skips a place", [{ ...deposit(ann), index: 17 }]],
  ["an action in a batch that is not open yet", queued(2, deposit(ann))],
  ["an action in a sealed batch", [...one, { ...deposit(ann), index: 17 }]],
  ["a withdrawal with no account", queued(1, withdraw(cat))],
  ["a second unsettled withdrawal", queued(1, withdraw(ann), withdraw(ann))],
  ["the seal of an empty batch", sealed(1)],
  ["a seal with another count", [one[0], { ...one[1], count: 2 }]],
  ["a second seal", [...one, one[1]]],
  ["the settlement of a batch that is not sealed", [one[0], settled(1, 1)]],
  ["a second settlement", [...one, settled(1, 1), settled(1, 1)]],
  [
    "the settlement of a batch that was passed over",
    [...one, ...sealed(2, deposit(ann)), settled(2, 1), settled(1, 1)],
  ],
  ["a settlement with too many states", [...one, settled(1, 2)]],
  ["the settlement of a transfer to no account", [...sealed(1, transfer(ann, cat)), settled(1, 1)]],
  ["a reclaim from a batch that is not sealed", [one[0], reclaimed(16)]],
  ["the reclaim of an empty place", [...one, reclaimed(17)]],
  ["the reclaim of a settled deposit", [...one, settled(1, 1), reclaimed(16)]],
  ["the reclaim of a withdrawal", [...sealed(1, withdraw(ann)), reclaimed(16)]],
  ["a second reclaim", [...one, reclaimed(16), reclaimed(16)]],
  ["the settlement of a batch that was reclaimed from", [...one, reclaimed(16), settled(1, 1)]],
  ["an owner's settlement with no withdrawal", [settledOwn(ann)]],
  ["a cancel with no account", [cancelled(cat)]],
  ["a second cancel", [...sealed(1, withdraw(ann)), cancelled(ann), cancelled(ann)]],
])("%s is impossible", (_, events) => {
  const state = after(events.slice(0, -1));
  expect(() => apply(state, events.at(-1))).toThrow(HistoryError);
});
