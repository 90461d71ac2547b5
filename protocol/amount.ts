// Amounts as people write them, and their split into fixed notes.
import { formatUnits } from "viem";
import { currentLocale, t } from "./text.ts";

export type Unit = { symbol: string; decimals: number };

/** Amounts are in the asset's smallest units. An ambiguous one has its smaller reading first. */
export type AmountReading =
  | { state: "blank" }
  | { state: "read"; amount: bigint }
  | { state: "ambiguous"; readings: [bigint, bigint] }
  | { state: "invalid"; problem: string };

type Split<Pool> = { parts: { pool: Pool; count: number }[]; remainder: bigint };

/** The most notes that one amount is split into. Each takes a wallet prompt on its way in, and a proof on its way out. */
export const MAX_NOTES = 32;

/** The most payments in one list. */
export const MAX_PAYMENTS = 200;

const MAX_LENGTH = 100;

/** A whole part: plain digits, or groups of three with one kind of separator and no leading zero. */
const WHOLE = /^(\d*|[1-9]\d{0,2}([ .,'’])\d{3}(\2\d{3})*)$/;
const FRACTION = /^(\d*|(\d{3} )+\d{1,3})$/;

type Digits = { whole: string; fraction: string };

/** Reads a number with either decimal mark, since a visitor's habit cannot be told from their browser's language. */
export function readAmount(text: string, { symbol, decimals }: Unit): AmountReading {
  if (text.length > MAX_LENGTH) return invalid(t`This is too long to be an amount.`);
  const typed = tidy(text, symbol);
  if (typed === "") return { state: "blank" };
  if (/^[-+−–]/.test(typed)) return invalid(t`Leave out the sign: an amount is a plain number, such as 1.5.`);
  if (/^[\d.,]+e[-+]?\d+$/i.test(typed)) return invalid(t`Write the amount in full, without an exponent.`);
  if (/[^\d .,'’]/.test(typed))
    return invalid(t`Write the amount in ${symbol} with digits only, such as 1.5.`);

  // The Arabic signs have one meaning each.
  const marks = /[٫٬]/.test(text) ? ["."] : [".", ","];
  const spellings = marks.flatMap((mark) => digitsOf(typed, mark) ?? []);
  if (spellings.some(({ fraction }) => fraction.length > decimals)) {
    return invalid(t`This has too many decimals: ${symbol} has ${decimals}.`);
  }
  const [first, second] = new Set(
    spellings.map(({ whole, fraction }) => BigInt(whole + fraction.padEnd(decimals, "0"))),
  );
  if (first === undefined) {
    return invalid(t`The spaces, commas or points here do not make one number. Write it like 1234.5.`);
  }
  if (second === undefined) return { state: "read", amount: first };
  return { state: "ambiguous", readings: first < second ? [first, second] : [second, first] };
}

/** Reads the value of an option as the app reads an amount, and refuses where the app would ask. */
export function parseAmount(option: string, text: string, unit: Unit): bigint {
  const reading = readAmount(text, unit);
  switch (reading.state) {
    case "read":
      return reading.amount;
    case "ambiguous":
      throw new Error(
        `${option} ${text} is ambiguous. Write ${reading.readings.map((each) => writeAmount(each, unit)).join(" or ")}.`,
      );
    default:
      throw new Error(`${option}: ${reading.state === "blank" ? "Give an amount." : reading.problem}`);
  }
}

/** Writes an amount so that it has one reading only: 1.234 becomes "1.2340". */
export function writeAmount(amount: bigint, { decimals }: Pick<Unit, "decimals">): string {
  return formatUnits(amount, decimals).replace(/^[1-9]\d{0,2}\.\d{3}$/, (text) => `${text}0`);
}

/** An exact amount with its symbol, for a person. It has the local decimal mark and no groups, which could be taken for one. */
export function describeAmount(amount: bigint, { decimals, symbol }: Unit): string {
  const mark = (0.5).toLocaleString(currentLocale() ?? "en").charAt(1);
  return `${formatUnits(amount, decimals).replace(".", mark)} ${symbol}`;
}

/** Fills the largest denominations first, with at most `MAX_NOTES` notes. What does not fit is the remainder. */
export function splitAmount<Pool extends { denomination: bigint }>(
  amount: bigint,
  pools: readonly Pool[],
): Split<Pool> {
  const parts: Split<Pool>["parts"] = [];
  let remainder = amount;
  let room = BigInt(MAX_NOTES);
  for (const pool of pools.toSorted((a, b) => Number(b.denomination - a.denomination))) {
    const fits = remainder / pool.denomination;
    const count = fits < room ? fits : room;
    if (count > 0n) parts.push({ pool, count: Number(count) });
    remainder -= count * pool.denomination;
    room -= count;
  }
  return { parts, remainder };
}

/** Writes every script's decimal digits, and their points, in ASCII. Unicode normalisation would also turn "1²" into 12. */
export function toPlainDigits(text: string): string {
  const isDigit = (code: number): boolean => /\p{Nd}/u.test(String.fromCodePoint(code));
  return text.replace(/[．。](?=\p{Nd})/gu, ".").replace(/(?!\d)\p{Nd}/gu, (digit) => {
    // Unicode keeps each script's digits together, from 0 to 9.
    const code = digit.codePointAt(0) as number;
    let first = code;
    while (isDigit(first - 1)) first--;
    return String((code - first) % 10);
  });
}

function tidy(text: string, symbol: string): string {
  const spaced = toPlainDigits(text)
    .replace(/٫/g, ".")
    .replace(/[٬，]/g, ",")
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .replace(/ ?([.,]) ?/g, "$1")
    .trim();
  const hasUnit = spaced.toLowerCase().endsWith(symbol.toLowerCase());
  return hasUnit ? spaced.slice(0, spaced.length - symbol.length).trim() : spaced;
}

/** The number that `typed` spells if `mark` is its decimal mark. */
function digitsOf(typed: string, mark: string): Digits | undefined {
  const [whole = "", fraction = "", ...more] = typed.split(mark);
  if (more.length > 0 || whole + fraction === "" || !WHOLE.test(whole) || !FRACTION.test(fraction)) return;
  return { whole: whole.replace(/\D/g, ""), fraction: fraction.replace(/\D/g, "").replace(/0+$/, "") };
}

function invalid(problem: string): AmountReading {
  return { state: "invalid", problem };
}
