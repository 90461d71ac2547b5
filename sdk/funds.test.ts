import { expect, test } from "vitest";
import { mostToDeposit } from "./funds.ts";

test("the most to deposit leaves room for each note's fee, and keeps to 32 notes", () => {
  const sizes = [10n, 100n].map((denomination) => ({ denomination, commitFee: 1n }));
  expect(mostToDeposit(sizes, 10n)).toEqual({ amount: 0n, notes: 0 });
  expect(mostToDeposit(sizes, 100n)).toEqual({ amount: 90n, notes: 9 });
  expect(mostToDeposit(sizes, 112n)).toEqual({ amount: 110n, notes: 2 });
  expect(mostToDeposit(sizes, 10_000n)).toEqual({ amount: 3200n, notes: 32 });
});

test("the most to deposit is within an any-amount pool's range", () => {
  const pools = [{ minDeposit: 10n, maxDeposit: 100n, commitFee: 1n }];
  expect([10n, 11n, 57n, 500n].map((held) => mostToDeposit(pools, held).amount)).toEqual([
    0n,
    10n,
    56n,
    100n,
  ]);
});
