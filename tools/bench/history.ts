import { readFile } from "node:fs/promises";
import Papa from "papaparse";
import { formatEther, parseEther } from "viem";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { build } from "../build/build.ts";
import { withProgress } from "../progress.ts";
import { formatTable } from "../table.ts";
import { withChromium } from "./browser.ts";
import { enterPhrase, type Source, waitForText } from "./sync.ts";
import { syntheticChain } from "./synthetic-chain.ts";
import { type SyntheticPayments, syntheticPayments } from "./synthetic-payments.ts";

type Measure = { showMs: number; csvRows: number; csvTotal: string };

/**
 * Times a first visit from the end of its sync until History shows every item of a phrase with its date. That includes
 * loading the page's code, entering the phrase and finding its notes. It throws unless the CSV is right.
 */
export async function benchHistory(options: {
  payments: number;
  source: Source[];
}): Promise<{ document: object; text: string }> {
  await build();
  const { payments } = options;
  const year = await withProgress(`Making up a year of ${payments} payments`, async () =>
    syntheticPayments(await loadHashes(), payments),
  );
  const facts = {
    name: "synthetic",
    payments,
    deposits: year.state.state.totals.deposits,
    balance: String(year.balance),
  };
  const rows: (typeof facts & Measure & { source: Source })[] = [];
  for (const source of options.source)
    rows.push({
      ...facts,
      source,
      ...(await withProgress(`Showing it from the ${source}`, () => measure(year, source))),
    });
  const table = formatTable(rows, [
    ["Synthetic payments", (row) => row.payments],
    ["Deposits in the pool", ({ deposits }) => deposits],
    ["Source", ({ source }) => source],
    ["From the sync to History ms", ({ showMs }) => showMs],
    ["CSV rows", ({ csvRows }) => csvRows],
    ["CSV total", ({ csvTotal }) => formatEther(BigInt(csvTotal))],
    ["Unspent notes", ({ balance }) => formatEther(BigInt(balance))],
  ]);
  return { document: { rows }, text: table };
}

function measure(year: SyntheticPayments, source: Source): Promise<Measure> {
  return withChromium(syntheticChain(year, source === "indexer"), async ({ page, origin }) => {
    await page.goto(`${origin}/#/${year.pool.address}/pool`, { waitUntil: "commit" });
    await waitForText(page, year.state.state.totals.leaves.toLocaleString("en"));

    const start = performance.now();
    await page.goto(`${origin}/#/history`, { waitUntil: "commit" });
    await enterPhrase(page);
    await page.waitForFunction(showsDated, `of ${year.times.length.toLocaleString("en")},`, { polling: 20 });
    const showMs = Math.round(performance.now() - start);

    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("button", { name: "Export CSV" }).click(),
    ]);
    return { showMs, ...checkCsv(year, await readFile(await download.path(), "utf8")) };
  });
}

function checkCsv({ times, balance }: SyntheticPayments, csv: string): Omit<Measure, "showMs"> {
  const { data } = Papa.parse<Record<"date_utc" | "balance_change", string>>(csv.trim(), { header: true });
  const total = data.reduce((sum, row) => sum + parseEther(row.balance_change), 0n);
  if (total !== balance)
    throw new Error(
      `The CSV adds up to ${formatEther(total)}, and the unspent notes hold ${formatEther(balance)}.`,
    );
  const dates = times.map((time) => new Date(1000 * time).toISOString().slice(0, 10));
  if (data.map((row) => row.date_utc).join() !== dates.join())
    throw new Error("The CSV's dates are not the chain's.");
  return { csvRows: data.length, csvTotal: String(total) };
}

/** Whether History shows this count, and a date for every item. It runs in the page. */
function showsDated(count: string): boolean {
  const text = document.querySelector("main")?.textContent ?? "";
  return text.includes(count) && !text.includes("no known date");
}
