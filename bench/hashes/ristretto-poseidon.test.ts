import { expect, test } from "vitest";
import { instanceOf, partialRoundsOf, SCALARS } from "./ristretto-poseidon.ts";

const ARITIES = [2, 4, 8];

const transpose = (matrix) => matrix.map((_, column) => matrix.map((row) => row[column]));
const apply = (matrix, vector) =>
  matrix.map((row) => SCALARS.create(row.reduce((sum, entry, at) => sum + entry * vector[at], 0n)));

function areIndependent([first, ...others]) {
  if (!first) return true;
  const pivot = first.findIndex((entry) => entry !== 0n);
  if (pivot < 0) return false;
  const clear = (row) =>
    row.map((entry, at) => SCALARS.create(entry * first[pivot] - first[at] * row[pivot]));
  return areIndependent(others.map(clear));
}

test("the paper's bound and margin give the partial rounds of its Table 4", () => {
  expect(ARITIES.map(partialRoundsOf)).toEqual([57, 60, 63]);
});

// A subspace that a power of the matrix keeps, and that holds or avoids the S-box's element, would outlast any
// number of partial rounds. There is none if that element's orbit spans the state, under the transpose too.
test.each(ARITIES)("at arity %i, no subspace trail has a period of up to four widths", (arity) => {
  const { mds, t } = instanceOf(arity);
  for (const matrix of [mds, transpose(mds)]) {
    const orbit = [Array(t).fill(0n).with(0, 1n)];
    while (orbit.length < 4 * t * t) orbit.push(apply(matrix, orbit.at(-1)));
    for (let period = 1; period <= 4 * t; period++) {
      expect(areIndependent(Array.from({ length: t }, (_, at) => orbit[at * period]))).toBe(true);
    }
  }
});
