import { expect, test } from "vitest";
import { countDepositors, coverOf, historyOf } from "./anonymity.ts";
import { applyEvent } from "./fixed/state.ts";
import { emptyState } from "./state.ts";

const [PAID, ME, REFUSED, A, B] = [..."123ab"].map((digit) => `0x${digit.repeat(40)}`);

function commit(state, depositors, accepted, block) {
  const batch = state.openBatch;
  for (const [position, depositor] of depositors.entries())
    applyEvent(state, { kind: "Deposited", block, commitment: 1n, depositor, index: 32 * batch + position });
  applyEvent(state, { kind: "Sealed", block, batch, count: depositors.length });
  applyEvent(state, { kind: "Committed", block, batch, accepted, root: 1n });
}

test("refused deposits and one's own give no cover, but tie an address to the pool", () => {
  const state = emptyState(32);
  commit(state, [A, ME, REFUSED, A], 0b1011, 5);
  expect(countDepositors(state)).toBe(2);
  commit(state, [ME, B], 0b11, 9);
  applyEvent(state, {
    kind: "Withdrawn",
    block: 10,
    nullifierHash: 1n,
    recipient: PAID,
    relayer: PAID,
    fee: 0n,
  });

  expect(coverOf(state, 1)).toEqual({ leaves: 5, otherDepositors: 2, laterLeaves: 2 });
  expect(historyOf(state, REFUSED)).toEqual({ hasDeposited: true, wasPaid: false, hasSent: false });
  expect(historyOf(state, PAID)).toEqual({ hasDeposited: false, wasPaid: true, hasSent: true });
  expect(historyOf(state, PAID, [1n])).toEqual({ hasDeposited: false, wasPaid: false, hasSent: false });
});

test("the last leaf of a full batch has only the next batches after it", () => {
  const state = emptyState(32);
  commit(state, [...Array(31).fill(A), ME], 2 ** 32 - 1, 5);
  commit(state, [B, ME], 0b11, 9);
  expect([0, 31, 33].map((leaf) => coverOf(state, leaf).laterLeaves)).toEqual([3, 1, 0]);
});
