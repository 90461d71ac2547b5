import { expect, test } from "vitest";
import { priceNote } from "./relaying.ts";
import { highFeePercent } from "./warnings.ts";

const pool = { token: `0x${"11".repeat(20)}`, denomination: 1000n };

/** Each relayer is given as its plain fee and its fee with gas money. */
function choose(relayers) {
  const answers = Object.entries(relayers).map(([url, [plain, withGasMoney]]) => ({
    url,
    quotes: [
      { speed: "now", fee: plain, refund: 0n },
      { speed: "now", fee: withGasMoney, refund: 1n },
    ],
  }));
  const price = priceNote(
    { sequencers: { quotes: () => answers, isAsking: () => false } },
    pool,
    "relayer",
    true,
  );
  return [price.relayer.url, highFeePercent({ ...price, amount: pool.denomination })];
}

test.each([
  [{ first: [10n, 30n], cheaper: [1n, 5n] }, ["first", undefined]],
  [{ first: [10n, 50n], cheaper: [1n, 5n] }, ["cheaper", undefined]],
  [{ only: [30n, 80n] }, ["only", undefined]],
  [{ only: [30n, 230n] }, ["only", 23]],
])("a relayer cannot hide a fee in the price of gas money (%#)", (relayers, expected) => {
  expect(choose(relayers)).toEqual(expected);
});

test.each([
  [3000n, undefined],
  [3001n, 3.1],
  [3900n, 3.9],
])("a fee of %i in 100,000 is never shown as less than it is", (fee, percent) => {
  expect(highFeePercent({ amount: 100_000n, fee })).toBe(percent);
});
