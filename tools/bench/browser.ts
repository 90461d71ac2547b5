// Measuring in headless Chromium, on the production build.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Hono } from "hono";
import { type Browser, chromium, type Page } from "playwright-core";
import type { Cell } from "../../bench/cell.ts";
import type { Plan } from "../../bench/plan.ts";
import type { Result, Row } from "../../bench/result.ts";
import { findChromium } from "../chromium.ts";
import { builtSite, serveFolder } from "../local/site.ts";
import { serveOnLoopback } from "../serve.ts";
import { peakBytesOf } from "./peak-memory.ts";
import { STORE } from "./store.ts";

type BrowserPage = {
  page: Page;
  origin: string;
  /** The peak resident size of the process that runs the page and its workers. Only Linux tells it. */
  peakBytes(): Promise<number | undefined>;
};

type BenchWindow = { slotpoolBench(plan: Plan): Promise<Result> };

const PROOFS = 20;

/** Opens a new profile of headless Chromium on the production build, with `routes` served in front of it. */
export async function withChromium<T>(routes: Hono, work: (opened: BrowserPage) => Promise<T>): Promise<T> {
  const executablePath = await findChromium(process.env.SLOTPOOL_CHROMIUM);
  const profile = await mkdtemp(join(tmpdir(), "slotpool-"));
  const context = await chromium.launchPersistentContext(profile, { executablePath });
  const server = await serveOnLoopback(new Hono().route("/", routes).use(builtSite()));

  async function peakBytes(): Promise<number | undefined> {
    if (process.platform !== "linux") return undefined;
    const session = await (context.browser() as Browser).newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const renderers = processInfo.filter(({ type }) => type === "renderer");
    return Math.max(...(await Promise.all(renderers.map(({ id }) => peakBytesOf(id)))));
  }

  try {
    const page = context.pages()[0] ?? (await context.newPage());
    page.setDefaultTimeout(600_000);
    return await work({ page, origin: server.url, peakBytes });
  } finally {
    await context.close();
    await server.close();
    await rm(profile, { recursive: true });
  }
}

/** Runs a plan on the benchmark's own page. */
export function runInBrowser(plan: Plan): Promise<Result> {
  return onBenchmarkPage(({ page }) => run(page, plan));
}

/** The renderer's peak memory after 20 proofs in a fresh browser, and halfway. A difference means a leak. */
export function measureRenderer(
  plan: Plan,
  cell: Cell,
): Promise<Pick<Row, "peakBytes" | "halfwayPeakBytes">> {
  return onBenchmarkPage(async ({ page, peakBytes }) => {
    const running = run(page, { ...plan, cells: [cell], runs: PROOFS - 1 });
    const peaks: (number | undefined)[] = [];
    while (!(await Promise.race([running, setTimeout(500)]))) peaks.push(await peakBytes());
    return { peakBytes: { prove: await peakBytes() }, halfwayPeakBytes: peaks[Math.floor(peaks.length / 2)] };
  });
}

function onBenchmarkPage<T>(work: (opened: BrowserPage) => Promise<T>): Promise<T> {
  return withChromium(serveFolder("/circuits/bench", STORE), async (opened) => {
    await opened.page.goto(`${opened.origin}/benchmark.html`);
    await opened.page.waitForFunction(() => "slotpoolBench" in window);
    return work(opened);
  });
}

async function run(page: Page, { files, ...plan }: Plan): Promise<Result> {
  // A page gets a file from disk only through a field.
  const field = await page.evaluateHandle(() =>
    Object.assign(document.createElement("input"), { type: "file", multiple: true }),
  );
  if (files) await field.setInputFiles([files.wasm.name, files.zkey.name, files.input.name]);
  const outcome = await field.evaluate(({ files }, plan) => {
    const [wasm, zkey, input] = files ?? [];
    return (window as unknown as BenchWindow)
      .slotpoolBench(wasm && zkey && input ? { ...plan, files: { wasm, zkey, input } } : plan)
      .catch(({ message }: Error) => message);
  }, plan);
  // Playwright would put its own words before the page's reason.
  if (typeof outcome === "string") throw new Error(outcome);
  return outcome;
}
