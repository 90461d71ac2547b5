import { setTimeout } from "node:timers/promises";
import type { Page } from "playwright-core";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { build } from "../build/build.ts";
import { withProgress } from "../progress.ts";
import { formatTable } from "../table.ts";
import { withChromium } from "./browser.ts";
import { syntheticChain } from "./synthetic-chain.ts";
import {
  SYNTHETIC_AMOUNT_POOL,
  SYNTHETIC_PHRASE,
  type SyntheticHistory,
  syntheticHistory,
} from "./synthetic-history.ts";

export type Source = "indexer" | "rpc";
type Row = {
  name: "synthetic";
  deposits: number;
  source: Source;
  firstMs: number;
  nextMs: number;
  restoreMs: number;
  /** A restore in an any-amount pool of the same size. */
  amountRestoreMs: number;
  peakBytes?: number;
};

/**
 * Times the Pool page until it shows the checked anonymity set, on a first visit and on the next. Then, in a browser
 * that has stored nothing, it times a visit to My notes until a phrase's note is shown, in each kind of pool.
 */
export async function benchSync(options: {
  deposits: number[];
  source: Source[];
}): Promise<{ document: object; text: string }> {
  await build();
  const hash = await loadHashes();
  const rows: Row[] = [];
  for (const size of options.deposits) {
    const { history, amounts } = await withProgress(`Making up ${size} deposits in each pool`, async () => ({
      history: syntheticHistory(hash, size),
      amounts: syntheticHistory(hash, size, SYNTHETIC_AMOUNT_POOL),
    }));
    for (const source of options.source)
      rows.push({
        ...(await withProgress(`Syncing from the ${source}`, () => timeVisits(history, source))),
        restoreMs: await withProgress("Restoring a phrase", () => timeRestore(history, source)),
        amountRestoreMs: await withProgress("Restoring it in the any-amount pool", () =>
          timeRestore(amounts, source),
        ),
      });
  }
  const table = formatTable(rows, [
    ["Synthetic deposits", ({ deposits }) => deposits],
    ["Source", ({ source }) => source],
    ["First visit ms", ({ firstMs }) => firstMs],
    ["Next visit ms", ({ nextMs }) => nextMs],
    ["Restore ms", ({ restoreMs }) => restoreMs],
    ["Any-amount restore ms", ({ amountRestoreMs }) => amountRestoreMs],
    ["Times a first visit", ({ amountRestoreMs, firstMs }) => (amountRestoreMs / firstMs).toFixed(1)],
    ["Peak MiB", ({ peakBytes }) => peakBytes && Math.round(peakBytes / 2 ** 20)],
  ]);
  return { document: { rows }, text: table };
}

function timeVisits(
  history: SyntheticHistory,
  source: Source,
): Promise<Omit<Row, "restoreMs" | "amountRestoreMs">> {
  const deposits = history.state.state.totals.leaves;
  return withChromium(syntheticChain(history, source === "indexer"), async ({ page, origin, peakBytes }) => {
    async function timeVisit(): Promise<number> {
      await page.goto("about:blank");
      const start = performance.now();
      await page.goto(`${origin}/#/${history.pool.address}/pool`, { waitUntil: "commit" });
      await waitForText(page, deposits.toLocaleString("en"));
      return Math.round(performance.now() - start);
    }
    const firstMs = await timeVisit();
    // The visitor stays long enough for the cache to be written.
    await setTimeout(2000 + firstMs / 4);
    const peak = await peakBytes();
    return { name: "synthetic", deposits, source, firstMs, nextMs: await timeVisit(), peakBytes: peak };
  });
}

function timeRestore(history: SyntheticHistory, source: Source): Promise<number> {
  return withChromium(syntheticChain(history, source === "indexer"), async ({ page, origin }) => {
    const start = performance.now();
    await page.goto(`${origin}/#/${history.pool.address}/notes`, { waitUntil: "commit" });
    await enterPhrase(page);
    const hasNote = (): boolean => document.querySelector("main ol[aria-label] summary") !== null;
    await page.waitForFunction(hasNote, undefined, { polling: 20 });
    return Math.round(performance.now() - start);
  });
}

export async function enterPhrase(page: Page): Promise<void> {
  await page.getByLabel("Recovery phrase").fill(SYNTHETIC_PHRASE);
  await page.getByRole("button", { name: "Open", exact: true }).click();
}

export async function waitForText(page: Page, text: string): Promise<void> {
  await page.waitForFunction((text) => document.querySelector("main")?.textContent.includes(text), text, {
    polling: 20,
  });
}
