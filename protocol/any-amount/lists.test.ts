import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { poseidon2Node as hash } from "../hashes/poseidon2.ts";
import { copyState } from "../state.ts";
import { EMPTY_LEAF, pathRoot } from "../tree.ts";
import { gapOf, LIST_DEPTH, listedBy, listTree, usableLists } from "./lists.ts";
import { address, stateOf } from "./model.fixture.ts";
import { applyAmountEvent } from "./state.ts";

const HIGHEST = 2n ** 160n - 1n;

const posted = (edit) => ({ kind: "ListPosted", seat: 0, added: [], removed: [], ...edit });

function withPost(state, edit) {
  const copy = copyState(state);
  applyAmountEvent(copy, posted(edit));
  return copy;
}

test("each fork of a history has its own lists, in whatever order they are read", () => {
  const few = fc.array(fc.nat(5).map(address), { maxLength: 3 });
  const step = fc.record({ from: fc.nat(), read: fc.nat(), seat: fc.nat(1), added: few, removed: few });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
      const forks = [{ state: stateOf([]), lists: [[], []] }];
      const answers = [];
      for (const { from, read, seat, added, removed } of steps) {
        const { state, lists } = forks.at(-1 - (from % Math.min(forks.length, 3)));
        const list = [...lists[seat].filter((each) => !removed.includes(each)), ...added];
        forks.push({ state: withPost(state, { seat, added, removed }), lists: lists.with(seat, list) });
        const fork = forks[read % forks.length];
        answers.push([listedBy(fork.state, seat), fork.lists[seat]]);
      }
      for (const { state, lists } of forks) answers.push([listedBy(state, 0), lists[0]]);
      // Checked last, since a later read must not alter an earlier answer.
      for (const [listed, expected] of answers) expect(listed).toEqual(new Set(expected));
    }),
    { seed: 1, numRuns: 50 },
  );
});

test("a list that is posted again unchanged costs no hash", () => {
  const counted = vi.fn(hash);
  const state = stateOf([posted({ added: [address(1)] })]);
  const tree = listTree(counted, listedBy(state, 0));
  counted.mockClear();
  const later = withPost(withPost(state, {}), { seat: 1, added: [address(2)] });
  expect(listTree(counted, listedBy(later, 0))).toBe(tree);
  expect(counted).not.toHaveBeenCalled();
});

test("a new edit is applied without going over the earlier ones again", () => {
  const added = [address(1)];
  const state = stateOf([posted({ added })]);
  listedBy(state, 0);
  const reads = vi.spyOn(added, Symbol.iterator);
  expect([...listedBy(withPost(state, { added: [address(2)] }), 0)]).toEqual([address(1), address(2)]);
  expect(reads).not.toHaveBeenCalled();
});

test("a history of 20,000 edits gives its list", () => {
  const edits = Array.from({ length: 20_000 }, (_, at) =>
    posted({ added: [address(at + 1)], removed: [address(at)] }),
  );
  expect([...listedBy(stateOf(edits), 0)]).toEqual([address(20_000)]);
});

const emptyNodes = [EMPTY_LEAF];
while (emptyNodes.length < LIST_DEPTH) emptyNodes.push(hash(emptyNodes.at(-1), emptyNodes.at(-1)));

function naiveRoot(leaves, depth = LIST_DEPTH) {
  if (leaves.length === 0) return emptyNodes[depth];
  if (depth === 0) return leaves[0];
  const half = 2 ** (depth - 1);
  return hash(naiveRoot(leaves.slice(0, half), depth - 1), naiveRoot(leaves.slice(half), depth - 1));
}

test("a list's tree holds its gaps in order, and an address has a gap unless it is listed", () => {
  const value = fc.oneof(fc.bigInt(0n, 4n), fc.bigInt(0n, HIGHEST), fc.constant(HIGHEST));
  fc.assert(
    fc.property(fc.uniqueArray(value), fc.nat(), (values, choice) => {
      const bounds = [0n, ...values.toSorted((a, b) => (a < b ? -1 : 1)), HIGHEST + 1n];
      const tree = listTree(hash, new Set(values.map(address)));
      expect(tree.root).toBe(naiveRoot(bounds.slice(1).map((high, at) => hash(bounds[at], high))));

      for (const listed of values) expect(gapOf(tree, address(listed))).toBeUndefined();
      const bound = bounds[choice % bounds.length];
      for (const near of [bound - 1n, bound + 1n]) {
        if (near < 1n || near > HIGHEST || values.includes(near)) continue;
        const { listRoot, low, high, gapIndex, gapSiblings } = gapOf(tree, address(near));
        expect(low < near && near < high).toBe(true);
        expect([listRoot, pathRoot(hash, hash(low, high), Number(gapIndex), gapSiblings)]).toEqual([
          tree.root,
          tree.root,
        ]);
      }
    }),
    { seed: 1, numRuns: 25 },
  );
});

test("a list is usable to the last second of its life, and the one posted last for ever", () => {
  const lists = [100, 101, 101].map((postedAt, seat) => ({ seat, postedAt, isLast: seat === 1 }));
  const snapshot = { pool: { listLife: 50 }, lists, clock: { now: 150 } };
  const seatsAt = (now) => usableLists(snapshot, now).map(({ seat }) => seat);
  expect([undefined, 151, 152].map(seatsAt)).toEqual([[0, 1, 2], [1, 2], [1]]);
});
