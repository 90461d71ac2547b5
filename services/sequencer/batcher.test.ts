import { expect, test } from "vitest";
import { dueBatch, waitingBatches } from "./batcher.ts";

/** Batches 4 and 5 were sealed at times 100 and 200. */
const at = (now) => ({
  pool: { turnLength: 10, commitDeadline: 150 },
  state: { nextBatch: 4, openBatch: 6 },
  clock: {
    now,
    sealedAt: [0, 0, 0, 0, 100, 200],
  },
});
const dueOfThree = (now) => [0, 1, 2].map((seat) => dueBatch(at(now), seat, 3));

test("each of three sequencers waits for its turn", () => {
  expect(dueOfThree(100)).toEqual([undefined, 4, undefined]);
  expect(dueOfThree(110)).toEqual([undefined, 4, 4]);
  expect(dueOfThree(120)).toEqual([4, 4, 4]);
});

test("a batch is passed over only once it has expired", () => {
  expect(dueOfThree(250)).toEqual([4, 4, 4]);
  expect(dueOfThree(251)).toEqual([5, 5, 5]);
  expect(dueOfThree(351)).toEqual([undefined, undefined, undefined]);
});

test("a batch that has expired no longer counts as waiting, so it raises no alert", () => {
  expect([250, 251, 351].map((now) => waitingBatches(at(now)))).toEqual([[4, 5], [5], []]);
});

test("a hold delays the first turn, and no later one", () => {
  const held = (now) => [0, 1, 2].map((seat) => dueBatch(at(now), seat, 3, 7));
  expect(held(106)).toEqual([undefined, undefined, undefined]);
  expect(held(107)).toEqual([undefined, 4, undefined]);
  expect(held(110)).toEqual([undefined, 4, 4]);
});
