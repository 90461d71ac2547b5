// A history as a CSV file for a spreadsheet. It is the same from the page and from the command, in every language.
import Papa from "papaparse";
import { type Address, checksumAddress, formatUnits } from "viem";
import type { Deployment } from "../../protocol/deployment.ts";
import { unitOf } from "../plan.ts";
import type { HistoryItem } from "./item.ts";

/** Where a spreadsheet could see a formula begin. Some part cells at a semicolon or a tab, even between quotes. */
const FORMULA = /(^|[;\t\r\n])(?=[\s\p{Cf}"]*[=+\-@＝＋－＠])/gu;
/** What it would read as a number, a date or a truth value. */
const VALUE = /^([\d\s.,:/%$€£()e+-]+|true|false)$/i;

/** An apostrophe makes a spreadsheet take what follows for text. */
function asText(text: string): string {
  const escaped = text.replace(FORMULA, "$1'");
  return VALUE.test(escaped) ? `'${escaped}` : escaped;
}

/** Amounts are exact, in whole units with a point. */
export function historyCsv(deployment: Deployment, items: readonly HistoryItem[]): string {
  const symbolOf = (token: Address | null): string => asText(unitOf(deployment, token).symbol);
  const figure = (amount: bigint | undefined, token: Address | null): string =>
    amount === undefined ? "" : formatUnits(amount, unitOf(deployment, token).decimals);
  const columns: Record<string, (item: HistoryItem) => string> = {
    reference: ({ reference }) => reference,
    date_utc: ({ date = "unknown" }) => date,
    kind: ({ kind }) => kind,
    state: ({ state }) => state,
    asset: ({ token }) => symbolOf(token),
    amount: ({ amount, token }) => figure(amount, token),
    fee: ({ fee, feeToken }) => figure(fee, feeToken),
    fee_asset: ({ feeToken }) => symbolOf(feeToken),
    balance_change: ({ balanceChange, token }) => figure(balanceChange, token),
    counterparty: ({ party }) => checksumAddress(party),
    label: ({ label = "" }) => asText(label),
    system: ({ system }) => system,
    contract: ({ contract }) => checksumAddress(contract),
    token: ({ token }) => (token ? checksumAddress(token) : ""),
  };
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
  const text = `${Papa.unparse([Object.keys(columns), ...rows])}\r\n`;
  // Without a byte order mark, Excel does not read a file as UTF-8.
  return /\P{ASCII}/u.test(text) ? `\ufeff${text}` : text;
}
