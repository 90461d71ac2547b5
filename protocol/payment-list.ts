// A list of payments as people keep it: typed or pasted lines, or a spreadsheet's export. A row that is misread would
// pay the wrong amount, so whatever is doubtful stops the whole list.
import Papa from "papaparse";
import type { Address } from "viem";
import { describeAmount, MAX_PAYMENTS, readAmount, toPlainDigits, type Unit, writeAmount } from "./amount.ts";
import { allPools, type Deployment } from "./deployment.ts";
import { parseRecipient } from "./recipient.ts";
import { t } from "./text.ts";

/** `row` counts from 1, as a spreadsheet does. */
export type ListedPayment = { to: Address; amount: bigint; row: number };

class PaymentListError extends Error {
  override name = "PaymentListError";
}

export const MAX_PAYMENT_LIST_LENGTH = 200_000;

type Row = { row: number; cells: string[] };

/** Which column holds what, and the row that heads them, if any. */
type Layout = { to: number; amount: number; asset: number; heading?: Row };

/** A comma comes last, since an amount may hold one. */
const DELIMITERS = ["\t", ";", "|", ","];

/** An address may have its chain before or behind it. */
const ADDRESS = /^([\w-]+:)?0x[0-9a-f]{40}(@\w+)?$/i;
const LIKE_AN_ADDRESS = /^([\w-]+:)?0x/i;
const NUMBER = /^\d[\d .,'’]*$/;
/** A cell that may be meant as an amount, such as "$250" or "USD 250". A date is not. */
const LIKE_AN_AMOUNT = /^(?!0[xX]|\d+([-/.])\d\d?\1\d+)(\W*|[A-Z]{3,5} )\d/;
const CURRENCIES = Intl.supportedValuesOf("currency");
const HEADINGS = {
  to: /^(to|recipient|payee|address|wallet|(recipient|payee|wallet).address)$/i,
  amount: /^amount\b|^(value|sum|total)\s*($|\(|in )/i,
  asset: /^(asset|token|currency|symbol)$/i,
};

export function readPaymentList(
  text: string,
  unit: Unit,
  deployment: Pick<Deployment, "chainId" | "pools" | "amountPools" | "accounts">,
): ListedPayment[] {
  if (text.length > MAX_PAYMENT_LIST_LENGTH)
    throw new PaymentListError(t`This is too large to be a list of payments.`);
  if (text.includes("\0")) throw new PaymentListError(t`This is not text. Save the list as CSV.`);
  const rows = splitRows(text);
  const first = rows.findIndex(({ cells }) =>
    cells.some((cell) => LIKE_AN_ADDRESS.test(cell) || isNumber(cell, unit)),
  );
  if (first < 0)
    throw new PaymentListError(t`There is no payment here. Give an address and an amount in each row.`);

  const last = rows.at(-1) as Row;
  const total =
    last.cells.some((cell) => /^(grand )?(total|sum)\b/i.test(cell)) && !/0x/i.test(last.cells.join())
      ? last
      : undefined;
  const body = rows.slice(first, total && -1);
  if (body.length > MAX_PAYMENTS)
    throw new PaymentListError(t`A list has at most ${MAX_PAYMENTS} payments, and this has ${body.length}.`);
  const layout = findLayout(body, rows[first - 1]);
  const symbols = allPools(deployment).map(({ symbol }) => symbol.toLowerCase());
  const isOwn = (word: string): boolean => word.toLowerCase() === unit.symbol.toLowerCase();
  const isForeign = (word = ""): boolean =>
    !isOwn(word) &&
    (symbols.includes(word.toLowerCase()) || CURRENCIES.includes(word) || /\p{Sc}/u.test(word));
  const isOfOtherAsset = ({ cells }: Row): boolean =>
    layout.asset >= 0
      ? !isOwn(cells[layout.asset] || unit.symbol)
      : [-1, 1].some((side) => isForeign(cells[layout.amount + side]));
  if (layout.heading?.cells[layout.amount]?.split(/[\s()[\]_]+/).some(isForeign))
    throw unclear(layout.heading, t`Its amounts are not in ${unit.symbol}.`);

  const payments = body.map((row) => {
    if (isOfOtherAsset(row)) throw unclear(row, t`It is not in ${unit.symbol}. A list pays one asset.`);
    const to = readRecipient(row, layout, deployment);
    if (mayBeCutAmount(row, body, layout))
      throw unclear(
        row,
        t`A comma may have split its amount. Put the amount in quotes, or write it like 1234.5.`,
      );
    return { to, amount: readCell(row, layout.amount, unit), row: row.row };
  });
  const sum = payments.reduce((all, { amount }) => all + amount, 0n);
  if (total?.cells[layout.amount] && readCell(total, layout.amount, unit) !== sum)
    throw unclear(total, t`It is a total, but the rows above it add up to ${describeAmount(sum, unit)}.`);
  return payments;
}

function unclear({ row }: Pick<Row, "row">, problem: string): PaymentListError {
  return new PaymentListError(t`Row ${row}: ${problem}`);
}

function isNumber(cell: string, unit: Unit): boolean {
  return NUMBER.test(cell) || ["read", "ambiguous"].includes(readAmount(cell, unit).state);
}

/** The rows that are neither blank nor comments, with their cells tidied. */
function splitRows(text: string): Row[] {
  const lines = toPlainDigits(text)
    .replace(/\p{Cf}/gu, "")
    .split(/\r\n?|\n/)
    .map((line) => (/^\s*(#\s+\D|\/\/|```|sep=.\s*$)/.test(line) ? "" : line));
  // A spreadsheet keeps an address as text with ="…" or a leading apostrophe.
  const tidy = (cell: string): string => cell.replace(/^[\s="'“”]+|[\s"'“”]+$/g, "");
  const parse = (delimiter: string): Papa.ParseResult<string[]> =>
    Papa.parse(lines.join("\n"), { delimiter, newline: "\n" });
  const score = ({ data }: Papa.ParseResult<string[]>): number =>
    data.filter((cells) => cells.length > 1 && cells.some((cell) => ADDRESS.test(tidy(cell)))).length;
  const best = DELIMITERS.map(parse).reduce((most, each) => (score(each) > score(most) ? each : most));

  const [error] = best.errors;
  if (error && score(best) > 0)
    throw unclear({ row: (error.row ?? 0) + 1 }, t`It has a quotation mark that is not closed.`);
  // With no delimiter, what follows the address is the amount.
  const table =
    score(best) > 0
      ? best.data
      : lines.map((line) => line.split(/((?:(?<![\w-])[\w-]+:)?0x\w*(?:@\w+)?)[\s:,;]*/i));
  const rows = table.map((cells, at) => ({ row: at + 1, cells: cells.map(tidy) }));
  const swallowing = rows.find(({ cells }) => cells.some((cell) => /\n.*0x[0-9a-f]{40}/is.test(cell)));
  if (swallowing) throw unclear(swallowing, t`It has a quotation mark that takes in the rows after it.`);
  return rows.filter(({ cells }) => cells.some(Boolean));
}

function findLayout(body: readonly Row[], above: Row | undefined): Layout {
  if (above?.cells.some((cell) => /\s\d[\d.,]*$/.test(cell)))
    throw unclear(above, t`It is neither a heading nor a payment. Start it with // to make it a comment.`);
  const headed = (pattern: RegExp): number[] =>
    above?.cells.flatMap((cell, at) => (pattern.test(cell) ? [at] : [])) ?? [];

  /** The one column that is headed so or, if none is, the one that has such cells. */
  function columnOf(name: "address" | "amount", pattern: RegExp, fits: (cell: string) => boolean): number {
    const placesIn = ({ cells }: Row): number[] => cells.flatMap((cell, at) => (fits(cell) ? [at] : []));
    const columns = [...new Set(body.flatMap(placesIn))];
    const named = headed(pattern);
    const [column, other] = named.length > 0 ? named : columns;
    const [firstRow = { row: 1, cells: [] }] = body;
    if (column === undefined)
      throw unclear(
        firstRow,
        name === "address"
          ? t`It has no address. Give an address and an amount in each row.`
          : t`It has no amount. Give an address and an amount in each row.`,
      );
    if (other === undefined) return column;
    throw unclear(
      named.length > 0 ? (above as Row) : (body.find((row) => placesIn(row).includes(other)) as Row),
      name === "address"
        ? t`Its address could be in column ${column + 1} or ${other + 1}. Head the one to use "${name}", and put amounts with a comma in quotes.`
        : t`Its amount could be in column ${column + 1} or ${other + 1}. Head the one to use "${name}", and put amounts with a comma in quotes.`,
    );
  }

  return {
    to: columnOf(
      "address",
      HEADINGS.to,
      (cell) => LIKE_AN_ADDRESS.test(cell) && cell.replace(LIKE_AN_ADDRESS, "").length < 58,
    ),
    amount: columnOf("amount", HEADINGS.amount, (cell) => LIKE_AN_AMOUNT.test(cell)),
    asset: headed(HEADINGS.asset)[0] ?? -1,
    heading: above,
  };
}

/** Whether the amount and the next cell may be one number, as `1,234.56` is in a row that nothing quotes. */
function mayBeCutAmount({ cells }: Row, body: readonly Row[], { amount, heading }: Layout): boolean {
  const [whole = "", next = ""] = cells.slice(amount);
  if (!/^[\d.]+$/.test(whole) || !/^\d[\d.٫]*\D*$/.test(next)) return false;
  const isOwnColumn =
    heading?.cells.length === cells.length && body.every((row) => /^\d+$/.test(row.cells[amount + 1] ?? ""));
  return !isOwnColumn && (!whole.includes(".") || /^[1-9]\d{0,2}(\.\d{3})+$/.test(whole));
}

function readRecipient(row: Row, { to }: Layout, deployment: Parameters<typeof parseRecipient>[1]): Address {
  try {
    return parseRecipient(row.cells[to] ?? "", deployment);
  } catch (error) {
    throw unclear(row, (error as Error).message);
  }
}

function readCell(row: Row, column: number, unit: Unit): bigint {
  const reading = readAmount(row.cells[column] ?? "", unit);
  switch (reading.state) {
    case "read":
      if (reading.amount === 0n) throw unclear(row, t`Its amount is 0.`);
      return reading.amount;
    case "ambiguous":
      throw unclear(
        row,
        t`Its amount is ambiguous. Write ${writeAmount(reading.readings[0], unit)} or ${writeAmount(reading.readings[1], unit)}.`,
      );
    default:
      throw unclear(row, reading.state === "blank" ? t`It has no amount.` : reading.problem);
  }
}
