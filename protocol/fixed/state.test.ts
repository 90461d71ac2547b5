import { expect, test } from "vitest";
import { HistoryError } from "../history-error.ts";
import { copyState, emptyState } from "../state.ts";
import { applyEvent, owed } from "./state.ts";

const deposited = (index) => ({
  kind: "Deposited",
  block: 1,
  commitment: BigInt(index),
  depositor: "0x01",
  index,
});
const [recipient, relayer] = ["2", "3"].map((digit) => `0x${digit.repeat(40)}`);
const withdrawn = { kind: "Withdrawn", block: 1, nullifierHash: 7n, recipient, relayer, fee: 0n };

/** Batch 0 has a spent leaf, an unspent one, a reclaimed entry and a refused one. Batch 1 is open. */
function history() {
  const state = emptyState(32);
  for (const event of [
    ...[0, 1, 2, 3].map(deposited),
    { kind: "Sealed", batch: 0, count: 4 },
    { kind: "Committed", batch: 0, accepted: 0b0011, root: 5n },
    { kind: "Reclaimed", index: 2 },
    withdrawn,
    deposited(32),
  ]) {
    applyEvent(state, event);
  }
  return state;
}

test("the pool owes each unspent leaf its amount, and each unsettled deposit its fee too", () => {
  expect(owed(history(), { denomination: 100n, commitFee: 1n })).toBe(100n + 2n * 101n);
});

test("events that are applied to a copy leave the original as it was", () => {
  const state = history();
  const copy = copyState(state);
  for (const event of [
    deposited(33),
    { kind: "Sealed", batch: 1, count: 2 },
    { kind: "Committed", batch: 1, accepted: 0b11, root: 6n },
    { kind: "Reclaimed", index: 3 },
    { ...withdrawn, nullifierHash: 8n },
    { kind: "SequencerReplaced", seat: 1, sequencer: relayer },
  ]) {
    applyEvent(copy, event);
  }
  expect(copy.totals).toEqual({ deposits: 6, leaves: 4, refused: 2, reclaims: 2 });
  expect(copy.replacements).toEqual({ 1: relayer });
  expect(state).toEqual(history());
});

test.each([
  ["a deposit after a gap", deposited(34)],
  ["a deposit into a sealed batch", deposited(4)],
  ["a seal with another count", { kind: "Sealed", batch: 1, count: 2 }],
  ["a second commit", { kind: "Committed", batch: 0, accepted: 0, root: 5n }],
  ["a commit of the open batch", { kind: "Committed", batch: 1, accepted: 1, root: 6n }],
  ["the reclaim of a leaf", { kind: "Reclaimed", index: 1 }],
  ["a second reclaim", { kind: "Reclaimed", index: 2 }],
  ["a reclaim from the open batch", { kind: "Reclaimed", index: 32 }],
  ["a second withdrawal", withdrawn],
])("%s is refused, and changes nothing", (_, event) => {
  const state = history();
  expect(() => applyEvent(state, event)).toThrow(HistoryError);
  expect(state).toEqual(history());
});
