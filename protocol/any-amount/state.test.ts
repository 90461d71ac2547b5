import { zeroAddress } from "viem";
import { expect, test } from "vitest";
import { HistoryError } from "../history-error.ts";
import { copyState } from "../state.ts";
import { EMPTY_ROOT } from "../tree.ts";
import { address, MODELS, POOL, stateOf } from "./model.fixture.ts";
import { amountOwed, applyAmountEvent, feesOf } from "./state.ts";

test("the pool owes exactly what came in and has not gone out", () => {
  for (const { events, balance } of MODELS) expect(amountOwed(stateOf(events), POOL)).toBe(balance);
});

test("the totals count deposits and no change, and a root from the empty tree is never the pool's", () => {
  for (const { events, entries, batches, root = EMPTY_ROOT } of MODELS) {
    const deposits = entries.filter(({ parent }) => !parent);
    const count = (wanted) => deposits.filter(({ state }) => state === wanted).length;
    const late = events.filter(({ kind, isAlone }) => kind === "CommittedLate" && !isAlone);
    expect(stateOf(events)).toMatchObject({
      root,
      openBatch: batches.length - 1,
      lateBatches: late.map(({ batch }) => batch),
      totals: { deposits: deposits.length, leaves: count("spendable"), reclaims: count("reclaimed") },
    });
  }
});

test("events that are applied to a copy leave the original as it was", () => {
  for (const { events } of MODELS) {
    const half = events.length >> 1;
    const state = stateOf(events.slice(0, half));
    const copy = copyState(state);
    for (const event of events.slice(half)) applyAmountEvent(copy, event);
    expect(copy).toEqual(stateOf(events));
    expect(state).toEqual(stateOf(events.slice(0, half)));
  }
});

const deposited = (index) => ({
  kind: "Deposited",
  commitment: 1n,
  depositor: address(1),
  amount: 50n,
  index,
});
const withdrawn = (index, nullifierHash = BigInt(index)) => ({
  ...{ kind: "Withdrawn", nullifierHash, amount: 9n, listRoot: 1n },
  ...{ recipient: address(2), relayer: address(3), fee: 2n, change: index ? 5n : 0n, index },
});
const sealed = (batch, count) => ({ kind: "Sealed", batch, count });
const committed = (batch, accepted) => ({ kind: "Committed", batch, accepted, root: 6n });
const late = (batch, accepted, isAlone = false) => ({
  kind: "CommittedLate",
  batch,
  accepted,
  isAlone,
  root: 7n,
});

/**
 * Batches 1 to 3 each hold a deposit and then change. Batch 1 was committed, and batch 2 was committed late.
 * Batch 4 has only a deposit, and batch 5 is open, with change.
 */
const HISTORY = [
  ...[deposited(0), sealed(0, 1), committed(0, 1)],
  ...[1, 2, 3].flatMap((batch) => [deposited(16 * batch), withdrawn(16 * batch + 1), sealed(batch, 2)]),
  ...[committed(1, 0b10), late(2, 0b10), deposited(64), sealed(4, 1), withdrawn(80)],
];

test.each([
  [
    "a deposit from the zero address, which would pass for change",
    { ...deposited(81), depositor: zeroAddress },
  ],
  ["a deposit too large for a tag", { ...deposited(81), amount: 2n ** 93n }],
  ["a deposit after a gap", deposited(82)],
  ["change after a gap", withdrawn(82)],
  ["change in a sealed batch", withdrawn(65)],
  ["a second withdrawal, with change", withdrawn(81, 17n)],
  ["a second withdrawal, without change", withdrawn(0, 17n)],
  ["an index with no change", { ...withdrawn(81), change: 0n }],
  ["a commit that refuses change", committed(3, 0b01)],
  ["a commit of more entries than there are", committed(3, 0b111)],
  ["a commit after a late commit", committed(2, 0b11)],
  ["the reclaim of waiting change", { kind: "Reclaimed", index: 49 }],
  ["a late commit of a committed batch", late(1, 0b10)],
  ["a second late commit", late(2, 0b10)],
  ["a commit alone after a late commit", late(2, 0b10, true)],
  ["a late commit that takes a deposit too", late(3, 0b11)],
  ["a late commit of no change", late(4, 0)],
  ["a late commit of the open batch", late(5, 1)],
  ["a late commit of no batch", late(6, 1)],
])("%s is refused, and changes nothing", (_, event) => {
  const state = stateOf(HISTORY);
  expect(() => applyAmountEvent(state, event)).toThrow(HistoryError);
  expect(state).toEqual(stateOf(HISTORY));
});

test("a withdrawal's fees include the commit fee only if it left change", () => {
  const { withdrawals } = stateOf([...HISTORY, withdrawn(0)]);
  expect(feesOf(withdrawals.get(80n), POOL)).toBe(2n + POOL.commitFee);
  expect(feesOf(withdrawals.get(0n), POOL)).toBe(2n);
});
