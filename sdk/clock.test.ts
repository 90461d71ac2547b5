import { expect, test } from "vitest";
import { offsetFrom } from "./clock.ts";

const date = "Sat, 02 Jan 2027 12:00:00 GMT";
const offsetAt = (fastBy, headers) => {
  const askedAt = Date.parse(date) + fastBy;
  return offsetFrom(new Headers(headers), askedAt, askedAt + 200);
};

test("a clock that is fast or slow is set right to within a second", () => {
  for (const fastBy of [360_000, -360_000, 86_400_000, -86_400_000])
    expect(Math.abs(fastBy + offsetAt(fastBy, { date }))).toBeLessThanOrEqual(1000);
});

test("a clock that is right is left alone, even by a cache's old answer", () => {
  expect(offsetAt(500, { date })).toBe(0);
  expect(offsetAt(3_600_000, { date, age: "3600" })).toBe(0);
  expect(offsetAt(0, { date, age: "3600" })).toBe(0);
  expect(offsetAt(0, {})).toBeUndefined();
});
