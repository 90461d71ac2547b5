import Papa from "papaparse";
import { expect, test } from "vitest";
import { historyCsv } from "./csv.ts";
import { filterItems } from "./item.ts";

const token = `0x${"a".repeat(40)}`;
const deployment = { pools: [{ token, symbol: "=CMD()", decimals: 6 }] };
const item = {
  ...{ reference: "P-01", kind: "payment", state: "done", system: "any", contract: token, party: token },
  ...{ token, feeToken: token, amount: 1_000_000n, fee: 1n, balanceChange: -1_000_001n },
};
const rowOf = (some) =>
  Papa.parse(historyCsv(deployment, [{ ...item, ...some }]).trim(), { header: true }).data[0];

test.each([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-5", "'-5"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["\u200b ＝A1", "'\u200b ＝A1"],
  ["rent;=A1", "rent;'=A1"],
  ["007", "'007"],
  ["1/2", "'1/2"],
  ['Rent, "May" - 房租', 'Rent, "May" - 房租'],
])("the label %j stays text in a spreadsheet", (label, cell) => {
  expect(rowOf({ label }).label).toBe(cell);
});

test("a token's symbol stays text, and a signed amount stays an exact number", () => {
  expect(rowOf({})).toMatchObject({
    asset: "'=CMD()",
    fee_asset: "'=CMD()",
    fee: "0.000001",
    balance_change: "-1.000001",
  });
});

test("an item with no date says so, and no period leaves it out", () => {
  const items = [undefined, "2026-01-31", "2026-02-01", "2026-02-28", "2026-03-01"].map((date) => ({
    ...item,
    date,
  }));
  const february = filterItems(items, { from: "2026-02-01", until: "2026-02-28" });
  expect(february.map((each) => rowOf(each).date_utc)).toEqual(["unknown", "2026-02-01", "2026-02-28"]);
});
