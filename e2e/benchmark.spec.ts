import { expect } from "@playwright/test";
import Papa from "papaparse";
import { test as base } from "./benchmark.ts";
import { recordRequests } from "./requests.ts";

const SMALL = { Hashes: ["Poseidon", "Poseidon2"], Depths: ["0"] };

/** A test that routes the builder or deployment.json itself uses `base`. */
const test = base.extend({
  async bench({ bench, page }, use) {
    // The page has the one-button run's circuits built as it opens. These tests do not wait for those.
    await page.route("**/deployment.json", async (route) => {
      const { builderUrl } = await (await route.fetch()).json();
      await page.route(builderUrl, (route) => {
        const isHeadStart = route
          .request()
          .postDataJSON()
          ?.needs.every(({ cell }) => cell.depth === 1);
        return isHeadStart ? route.fulfill({ json: {} }) : route.continue();
      });
      await route.continue();
    });
    await use(bench);
  },
});

async function startLongRun({ app, bench, page }) {
  await page.goto("/benchmark.html");
  await bench.customise({ ...SMALL, "Warm runs": ["30"] });
  await app.button("Start the custom run").click();
  await page.waitForFunction(() => /Warm run ([2-9]|\d\d) of/.test(document.body.textContent), null, {
    timeout: 200_000,
  });
}

test("a custom run is exported, submitted as previewed, shown among other devices, and deleted after a reload", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.goto("/benchmark.html");
  // Too few runs for a busy machine to have them flagged as drifting.
  await bench.customise({ ...SMALL, "Warm runs": ["3"] });
  await expect(page.getByLabel("Expected cost")).toContainText(/Download.*B.*Time.*second.*Memory.*MB/);
  await app.button("Start the custom run").click();

  const result = await bench.result();
  const samples = Array(3).fill(expect.any(Number));
  const row = { system: "groth16", depth: 0, constraints: 240, verified: true, proveMs: samples };
  expect(result).toMatchObject({
    device: { class: "computer", browser: "chromium" },
    flags: { hidden: false },
    rows: [
      { name: "poseidon", ...row },
      { name: "poseidon2", ...row },
    ],
  });
  const { data: lines } = Papa.parse(await bench.exported("CSV"), { header: true });
  expect(lines.map(({ proveSamples }) => proveSamples)).toEqual(
    result.rows.map(({ proveMs }) => proveMs.join(" ")),
  );
  await expect(page.getByRole("figure", { name: "Prove, in the paper" })).toContainText("430 ms");
  await app.sees("too few runs to rank Poseidon and Poseidon2");
  await app.sees("Nobody has submitted");

  const { previewed, sent } = await bench.submit();
  expect(sent).toEqual(previewed);
  await expect(bench.summaryRow("Poseidon2")).toContainText(/faster than 0 of 1 computer.*1 result/);
  const download = await page.getByRole("link", { name: "JSON" }).getAttribute("href");
  expect(await (await fetch(download)).text()).toContain(result.rows[0].circuitSha256);
  await app.isAccessible();

  await page.reload();
  await app.button("Delete").click();
  await app.sees("Nobody has submitted");
});

test("a cancelled run keeps its samples, and says that its tab was hidden", async ({ app, bench, page }) => {
  await startLongRun({ app, bench, page });
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await app.button("Cancel").click();
  await app.sees("The run was cancelled");
  await app.sees("This tab was hidden");
  const { rows } = await bench.result();
  expect(rows.map(({ proveMs, failure }) => proveMs.length > 0 && proveMs.length < 30 && !failure)).toEqual([
    true,
    true,
  ]);
  await expect.poll(() => page.workers()).toEqual([]);
});

test("a crash of the worker, or of the whole tab, fails the cell in hand and keeps every sample", async ({
  app,
  bench,
  page,
}) => {
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...args) {
        super(...args);
        window.crashWorker = () => this.dispatchEvent(new Event("error"));
      }
    };
  });
  async function expectCrash() {
    await app.sees("The run crashed");
    const { rows } = await bench.result();
    expect(rows.filter(({ failure }) => failure)).toHaveLength(1);
    expect(rows.map(({ proveMs }) => proveMs.length > 0)).toEqual([true, true]);
  }

  await startLongRun({ app, bench, page });
  const midRun = await page.evaluate(() => {
    const storage = { ...sessionStorage };
    window.crashWorker();
    return storage;
  });
  await expectCrash();

  // A tab that dies leaves its storage as it was during the run.
  await page.evaluate((storage) => void Object.assign(sessionStorage, storage), midRun);
  await page.reload();
  await expectCrash();
});

test("a cell too large for the device is declined beforehand, and the others run", async ({
  app,
  bench,
  page,
}) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 1 }));
  await page.goto("/benchmark.html");
  await bench.customise({ Hashes: ["Poseidon2"], Depths: ["7"], "Warm runs": ["1"] });
  await app.sees(/Declined: Poseidon2, Groth16, depth 7 would take about .* GB/);
  await expect(app.button("Start the custom run")).toBeDisabled();
  await app.isAccessible();

  await page.getByRole("group", { name: "Depths" }).getByLabel("0").check();
  await app.button("Start the custom run").click();
  expect((await bench.result()).rows).toMatchObject([
    { depth: 0, verified: true },
    { depth: 7, verified: false, failure: expect.stringContaining("Declined") },
  ]);
});

base("a builder's failure is shown, as text", async ({ app, page }) => {
  const { builderUrl } = await (await page.request.get("/deployment.json")).json();
  const failures = { "mimc-d1-O2-groth16": "<b>The disk is full.</b>" };
  await page.route("**/catalog.json", (route) => route.fulfill({ status: 404 }));
  await page.route(builderUrl, (route) => route.fulfill({ json: { waiting: 0, failures } }));
  await page.goto("/benchmark.html");
  await app.sees("MiMC, Groth16, depth 1: <b>The disk is full.</b>");
});

base(
  "under a folder of a static host with no deployment, the page offers only what is built",
  async ({ app, bench, page }) => {
    const { builderUrl } = await (await page.request.get("/deployment.json")).json();
    const cell = { name: "poseidon2", system: "groth16", engine: "stock", opt: 2, depth: 0 };
    const id = "poseidon2-d0-O2-groth16";
    const readCatalog = async () =>
      (await page.request.get("/circuits/bench/catalog.json")).json().catch(() => undefined);
    await page.request.post(builderUrl, { data: { needs: [{ cell, file: "zkey" }] } });
    await expect.poll(async () => (await readCatalog())?.entries[id]?.zkey).toBeDefined();
    const { compiler, entries } = await readCatalog();

    await page.route(/^http/, async (route) => {
      const url = route.request().url();
      if (!url.includes("/some/folder/") || url.endsWith("/deployment.json"))
        return route.fulfill({ status: 404 });
      if (url.endsWith("/catalog.json"))
        return route.fulfill({ json: { compiler, entries: { [id]: entries[id] } } });
      return route.fulfill({ response: await route.fetch({ url: url.replace("/some/folder/", "/") }) });
    });
    await page.goto("/some/folder/benchmark.html");
    await app.sees("slotpool bench build");
    await expect(app.button("Run the benchmark")).toBeDisabled();

    await bench.customise({ Depths: ["0"], "Warm runs": ["1"] });
    await expect(page.getByLabel("Fflonk")).toBeDisabled();
    await app.button("Start the custom run").click();
    expect((await bench.result()).rows).toMatchObject([{ ...cell, verified: true }]);
  },
);

test("the pool's pages load no benchmark code, and the benchmark none of the pool's", async ({
  app,
  bench: _,
  page,
}) => {
  const requests = recordRequests(page);
  const marks = ["Neptune", "eth_requestAccounts", "withdrawKeyHash"];
  /** The marks in the scripts that were asked for since the last call. */
  async function loaded() {
    const urls = requests.splice(0).map((request) => request.url());
    const scripts = await Promise.all(
      urls.filter((url) => url.endsWith(".js")).map(async (url) => (await fetch(url)).text()),
    );
    return marks.filter((mark) => scripts.some((script) => script.includes(mark)));
  }

  await page.goto("/benchmark.html");
  await app.sees("Which hash proves fastest");
  expect(await loaded()).toEqual(["Neptune"]);
  expect(page.workers()).toEqual([]);

  await app.goTo("Pool");
  await app.goTo("Withdraw");
  await expect(app.noteField).toBeVisible();
  await expect(page.getByRole("contentinfo")).toContainText("Development keys");
  expect(await loaded()).toEqual(["eth_requestAccounts", "withdrawKeyHash"]);

  await app.goTo("Benchmark");
  await app.sees("Which hash proves fastest");
});

test("a trap in one subject's wasm fails its cell, and keeps the rest", async ({
  app,
  bench,
  page,
  context,
}) => {
  // A module whose start function is `unreachable`.
  const trap = Buffer.from("0061736d01000000010401600000030201000801000a05010300000b", "hex");
  await context.route("**/stark-*.wasm", (route) => route.fulfill({ body: trap }));
  await page.goto("/benchmark.html#/systems");
  await bench.customise({ "Proof systems": ["STARK", "Bulletproofs"], Rounds: ["15"], "Warm runs": ["1"] });
  await app.button("Start the custom run").click();
  expect((await bench.result()).rows).toMatchObject([
    { system: "stark", verified: false, failure: expect.stringContaining("trapped") },
    { system: "bulletproofs", verified: true, zeroKnowledge: true },
  ]);
});
