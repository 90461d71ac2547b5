import fc from "fast-check";
import { expect, test } from "vitest";
import { poseidon2Node as hash } from "../hashes/poseidon2.ts";
import {
  acceptedDeposits,
  candidatesFor,
  coverAmong,
  judgeLists,
  pointsTo,
  roundBelow,
} from "./anonymity.ts";
import { listTree } from "./lists.ts";
import { address, firstBatch, MODELS, stateOf } from "./model.fixture.ts";
import { applyAmountEvent, emptyAmountState } from "./state.ts";

const ME = address(1);
const posted = (seat, ...listed) => ({ kind: "ListPosted", seat, added: listed.map(address), removed: [] });

test("the crowd holds each accepted deposit once and no change, however often it is read as the pool grows", () => {
  for (const { events, entries } of MODELS) {
    const state = emptyAmountState();
    for (const event of events) {
      applyAmountEvent(state, event);
      acceptedDeposits(state);
    }
    expect(acceptedDeposits(state)).toEqual(
      entries
        .filter(({ parent, state }) => !parent && state === "spendable")
        .map(({ index, origin, held }) => ({ index, depositor: origin, amount: held })),
    );
  }
});

test("a withdrawal hides among the deposits that are as large and on none of its lists", () => {
  const deposits = [
    [2, 100n],
    [1, 100n],
    [3, 99n],
    [4, 500n],
    [5, 500n],
    [2, 101n],
    [1, 200n],
  ];
  const state = stateOf([...firstBatch(deposits), posted(0, 4), posted(1, 5)]);
  const indexesUnder = (...lists) => candidatesFor(state, 100n, lists).map(({ index }) => index);
  expect(indexesUnder({ seat: 0 })).toEqual([0, 1, 4, 5, 6]);
  expect(indexesUnder({ seat: 0 }, { seat: 1 })).toEqual([0, 1, 5, 6]);
  expect(coverAmong(candidatesFor(state, 100n, [{ seat: 0 }]), { index: 1, depositor: ME })).toEqual({
    leaves: 5,
    otherDepositors: 2,
    laterLeaves: 2,
  });
});

/** Addresses 1 to 4 have deposited 100 each, and 5 to 9 have deposited 10. Seat 0 lists `listed`. */
function faultOf(listed, { amount = 100n, rootOf = listed } = {}) {
  const deposits = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((depositor) => [depositor, depositor < 5 ? 100n : 10n]);
  const { root } = listTree(hash, new Set(rootOf.map(address)));
  const list = { seat: 0, root, postedAt: 100, isLast: true };
  const snapshot = {
    pool: { listLife: 50 },
    state: stateOf([...firstBatch(deposits), posted(0, ...listed)]),
    lists: [list, { seat: 1, root, postedAt: 100, isLast: false }],
  };
  const judged = judgeLists(snapshot, hash, { origin: ME, amount, now: 151 });
  expect(judged.map((each) => each.list)).toEqual([list]);
  return judged[0].fault;
}

test.each([
  ["is empty", [], {}, undefined],
  ["shuts out half of the crowd", [2, 3], {}, undefined],
  ["shuts out many deposits, all too small to be of the crowd", [5, 6, 7, 8, 9], {}, undefined],
  ["shuts out over half of the crowd", [2, 3, 4], {}, "too-wide"],
  ["shuts out the same three, of a smaller amount's crowd", [2, 3, 4], { amount: 10n }, undefined],
  ["holds the origin", [1], {}, "lists-origin"],
  ["hides an address in its root", [2], { rootOf: [2, 3] }, "wrong-root"],
  ["holds the origin, under another root", [1], { rootOf: [] }, "wrong-root"],
  ["is far longer than the pool", Array.from({ length: 1010 }, (_, at) => at + 20), {}, "wrong-root"],
  ["names nobody, under another root", [], { rootOf: [2] }, "wrong-root"],
])("a usable list that %s is judged so", (_, listed, options, fault) => {
  expect(faultOf(listed, options)).toBe(fault);
});

test("a list that hides its width behind padding, or that follows another for the same note, is too wide", () => {
  const deposits = Array.from({ length: 16 }, (_, at) => [at + 1, 100n]);
  const [narrow, wide, other] = [[], [2, 3, 4, 5, 6, 7], [8, 9, 10]];
  const listOf = (listed, seat) => ({
    seat,
    root: listTree(hash, new Set(listed.map(address))).root,
    postedAt: 0,
  });
  const faults = (events, lists, named) =>
    judgeLists(
      {
        pool: { listLife: 1 },
        state: stateOf([...firstBatch(deposits), ...events]),
        lists: lists.map(listOf),
      },
      hash,
      { origin: ME, amount: 100n, now: 0, named },
    ).map(({ fault }) => fault);

  expect(faults([posted(0, ...wide)], [wide])).toEqual([undefined]);
  expect(faults([posted(0, ...wide)], [wide, narrow])).toEqual(["too-wide", undefined]);
  const swapped = [posted(0, ...wide), { ...posted(0, ...other), removed: wide.map(address) }];
  expect(faults(swapped, [other])).toEqual([undefined]);
  expect(faults(swapped, [other], [{ seat: 0, edits: 1 }])).toEqual(["too-wide"]);
});

test.each([
  ["all of a rare deposit", 1000n, [], true],
  ["2% less than a rare deposit", 980n, [], true],
  ["still less", 979n, [], false],
  ["a deposit that four others share", 1000n, [1000n, 1000n, 1000n, 1000n], true],
  ["a deposit that five others come close to", 990n, [990n, 1000n, 1000n, 1000n, 1020n], false],
  ["a deposit whose fifth neighbour is too small to pay it", 990n, [989n, 1000n, 1000n, 1000n, 1020n], true],
  ["a deposit whose fifth neighbour is far larger", 990n, [990n, 1000n, 1000n, 1000n, 1021n], true],
])(
  "withdrawing %s (%d of 1,000) is judged by other people's deposits alone",
  (_, total, others, isTelling) => {
    const own = [1, 1, 1, 2, 2].map((depositor) => [depositor, 1000n]);
    const state = stateOf(firstBatch([...own, ...others.map((amount, at) => [3 + at, amount])]));
    expect(pointsTo(state, total, 1000n, new Set([ME, address(2)]))).toBe(isTelling);
  },
);

test("the round amount below another is the nearest with one significant digit", () => {
  expect([1n, 2n, 10n, 11n, 100n, 101n, 123_456n].map(roundBelow)).toEqual([
    0n,
    1n,
    9n,
    10n,
    90n,
    100n,
    100_000n,
  ]);
  fc.assert(
    fc.property(fc.bigInt(2n, 2n ** 93n), (amount) => {
      const round = roundBelow(amount);
      expect(String(round)).toMatch(/^[1-9]0*$/);
      expect(round < amount && amount <= round + 10n ** BigInt(String(round).length - 1)).toBe(true);
    }),
    { seed: 1 },
  );
});
