import { expect, test } from "vitest";
import { hasDrifted, summarise } from "./statistics.ts";

const upTo = (count) => Array.from({ length: count }, (_, at) => count - at);

// The ranks are those of the sign test's tables.
test.each([
  [5, 3, undefined],
  [6, 3.5, [1, 6]],
  [9, 5, [2, 8]],
  [20, 10.5, [6, 15]],
  [100, 50.5, [40, 61]],
])("of 1 to %i, the median is %d within %j", (count, median, interval) => {
  expect(summarise(upTo(count))).toEqual({ median, interval, count });
});

test("a slowdown of all cells is drift, and one noisy cell is not", () => {
  const [steady, slowing] = [{ proveMs: [10, 11, 10, 10] }, { proveMs: [10, 10, 14, 15] }];
  expect(hasDrifted([slowing, slowing, steady])).toBe(true);
  expect(hasDrifted([slowing, steady, steady])).toBe(false);
  expect(hasDrifted([])).toBe(false);
});
