import fc from "fast-check";
import { parseEther } from "viem";
import { expect, test } from "vitest";
import { MAX_NOTES, readAmount, splitAmount, writeAmount } from "./amount.ts";

const ETH = { symbol: "ETH", decimals: 18 };
const TUSD = { symbol: "TUSD", decimals: 6 };
const seeded = { seed: 1, numRuns: 500 };
const amounts = fc.oneof(
  fc.bigInt(0n, 10n ** 30n),
  fc.tuple(fc.bigInt(0n, 2_000_000n), fc.bigInt(0n, 18n)).map(([digits, zeros]) => digits * 10n ** zeros),
);

test.each([
  ["1.2", "1.2"],
  ["1,2", "1.2"],
  [" 1 , 2\u200b eth\n", "1.2"],
  [",5", "0.5"],
  ["5.", "5"],
  ["０．１", "0.1"],
  ["１，２３４。５", "1234.5"],
  ["۰٫۱", "0.1"],
  ["١٫٢٣٤", "1.234"],
  ["١٬٢٣٤", "1234"],
  ["१२.५", "12.5"],
  ["𝟘.𝟡", "0.9"],
  ["0,123", "0.123"],
  ["1234,567", "1234.567"],
  ["1 234", "1234"],
  ["1\u202f234,5", "1234.5"],
  ["1’234.5", "1234.5"],
  ["1,234.5", "1234.5"],
  ["1.234,5", "1234.5"],
  ["1.234.567", "1234567"],
  ["0.123 456 7", "0.1234567"],
  ["9007199254740993.000000000000000001", "9007199254740993.000000000000000001"],
])("%j is read as %s", (text, plain) => {
  expect(readAmount(text, ETH)).toEqual({ state: "read", amount: parseEther(plain) });
});

test.each([
  ["1,234", "1.234", "1234"],
  ["1.234", "1.234", "1234"],
  ["１．２３４", "1.234", "1234"],
  ["100.000", "100", "100000"],
])("%j is questioned: %s or %s", (text, ...readings) => {
  expect(readAmount(text, ETH)).toEqual({
    state: "ambiguous",
    readings: readings.map((plain) => parseEther(plain)),
  });
});

test.each([
  ["0.1234567", "too many decimals: TUSD has 6"],
  ["-1", "Leave out the sign"],
  ["+1", "Leave out the sign"],
  ["1e3", "without an exponent"],
  ["0x10", "digits only"],
  ["1²", "digits only"],
  ["1 ETH", "in TUSD"],
  ["1 2", "do not make one number"],
  ["1.2.3", "do not make one number"],
  ["1,23.4", "do not make one number"],
  ["1,234 567.8", "do not make one number"],
  [".", "do not make one number"],
  ["9".repeat(101), "too long"],
])("%j is refused as: %s", (text, message) => {
  expect(readAmount(text, TUSD)).toEqual({ state: "invalid", problem: expect.stringContaining(message) });
});

test("an amount is not taken a thousandfold because its other reading has too many decimals", () => {
  expect(readAmount("1.234", { symbol: "EURS", decimals: 2 }).state).toBe("invalid");
});

test("a written amount is read back exactly, with no question", () => {
  fc.assert(
    fc.property(amounts, fc.nat(18), (amount, decimals) => {
      const unit = { symbol: "X", decimals };
      expect(readAmount(writeAmount(amount, unit), unit)).toEqual({ state: "read", amount });
    }),
    seeded,
  );
});

test("an amount in any of these countries' spellings is read rightly or questioned, never misread", () => {
  const locales = fc.constantFrom("en-US", "de-DE", "fr-FR", "de-CH", "sv-SE", "pt-BR");
  fc.assert(
    fc.property(amounts, locales, (amount, locale) => {
      // Intl formats a decimal string exactly.
      const text = new Intl.NumberFormat(locale, { maximumFractionDigits: 18 }).format(`${amount}E-18`);
      const reading = readAmount(text, ETH);
      expect(reading.readings ?? [reading.amount]).toContain(amount);
    }),
    seeded,
  );
});

test("1.25 is one note of 1 and two of 0.1, and 0.05 remains", () => {
  const [one, tenth, ten] = ["1", "0.1", "10"].map((size) => ({ denomination: parseEther(size) }));
  expect(splitAmount(parseEther("1.25"), [one, tenth, ten])).toEqual({
    parts: [
      { pool: one, count: 1 },
      { pool: tenth, count: 2 },
    ],
    remainder: parseEther("0.05"),
  });
});

test("a split loses nothing, keeps the limit, and leaves over only what it must", () => {
  const denominations = fc.array(fc.bigInt(1n, 1000n), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(fc.bigInt(0n, 40_000n), denominations, (amount, sizes) => {
      const { parts, remainder } = splitAmount(
        amount,
        sizes.map((denomination) => ({ denomination })),
      );
      const notes = parts.flatMap(({ pool, count }) => Array(count).fill(pool.denomination));
      expect(notes.reduce((sum, size) => sum + size, remainder)).toBe(amount);
      expect(remainder).toBeGreaterThanOrEqual(0n);
      expect(notes.length).toBeLessThanOrEqual(MAX_NOTES);
      expect(notes.length === MAX_NOTES || sizes.every((size) => size > remainder)).toBe(true);
    }),
    seeded,
  );
});
