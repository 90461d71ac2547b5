import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import Papa from "papaparse";
import { QUICK_RUN, test } from "./benchmark.ts";
import { slotpool } from "./stack.ts";

const ownResults = (page) => page.getByRole("list", { name: "Your submitted results" }).getByRole("listitem");
const storedCount = async (page) => (await (await page.request.get("/results/summary")).json()).results;

test("neither one run nor an interval around the budget puts an engine within or over it", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  const result = await bench.resultOf("engines?executors=compiled,evm&runs=1");
  await app.sees(/gas, which the article's budget makes [\d.]+ ms. Too few runs to tell: Compiled wasm/);
  await expect(page.getByRole("main")).not.toContainText(/Within that|Over it/);

  // Each median is below its budget, and each interval reaches above it.
  const rows = result.rows.map((row) => {
    const { budgetMs } = result.rows.find(({ name, gas }) => name === row.name && gas);
    return { ...row, proveMs: [0.6, 0.7, 0.8, 0.9, 1, 1.1, 1.2].map((share) => share * budgetMs) };
  });
  await bench.importFiles({ close: { ...result, runs: 7, rows } });
  await app.button("Open close").click();
  await app.sees("Too close to tell: Compiled wasm");
  await expect(page.getByRole("main")).not.toContainText(/Within that|Over it/);
});

test("the Trees exports of the page and the CLI hold the computed whole path and the paper's figure", {
  tag: "@long",
}, async ({ app, bench }) => {
  const [row] = (await bench.resultOf("paths?paths=mimc-2to1&runs=1")).rows;
  const [line] = Papa.parse(await bench.exported("CSV"), { header: true, dynamicTyping: true }).data;
  expect(line).toMatchObject({
    wholePathMs: row.proveMs[0] * 30,
    wholePathBasis: "computed",
    paperHashConstraints: 19_440,
  });

  const { stdout } = await slotpool("bench paths --path mimc-2to1 --runs 1 --json".split(" "));
  for (const { proveMs, wholePathMs, paper } of [row, JSON.parse(stdout).rows[0]]) {
    expect(wholePathMs).toMatchObject({ median: proveMs[0] * 30, basis: "computed" });
    expect(paper).toEqual({ hashConstraints: 19_440 });
  }

  // An import works the figures out again, whatever its file says.
  const printed = JSON.parse(stdout);
  const rows = [{ ...printed.rows[0], wholePathMs: { median: 1, basis: "measured" }, paper: {} }];
  await bench.importFiles({ edited: { ...printed, rows, conclusions: ["MiMC proves fastest."] } });
  await app.button("Open edited").click();
  await expect.poll(() => bench.exported("JSON")).toEqual(printed);
});

test("a submission whose reply is lost is shown as unknown, repeats as itself, and is deleted only on the service's word", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await bench.resultOf(QUICK_RUN);
  const before = await storedCount(page);
  await page.route("**/submissions/*", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await app.button("Preview and share my result").click();
  await app.button("Submit this result").click();
  await app.sees("It is not known whether the result was submitted");
  await expect(page.getByRole("main")).not.toContainText("not submitted");
  await expect(ownResults(page)).toHaveText([/not confirmed/]);
  expect(await storedCount(page)).toBe(before + 1);

  await app.button("Submit this result").click();
  await app.sees("Your result is submitted");
  expect(await storedCount(page)).toBe(before + 1);

  await page.reload();
  await page.route("**/submissions/*", (route) => route.fulfill({ status: 404, body: "Not Found" }), {
    times: 1,
  });
  await ownResults(page).getByRole("button").click();
  await app.sees("The result was not deleted");
  await ownResults(page).getByRole("button").click();
  await app.sees("Your result is deleted");
  expect(await storedCount(page)).toBe(before);
});

test("Enter on Preview publishes nothing, and one's own submissions are told apart", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await bench.resultOf(QUICK_RUN);
  await app.button("Preview and share my result").focus();
  for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await page.keyboard.press("Enter");
  await expect(page.getByLabel("What is sent")).toBeFocused();
  await expect(ownResults(page)).toHaveCount(0);
  await app.button("Submit this result").click();
  await app.sees("Your result is submitted");

  await bench.start("systems?provers=bulletproofs&rounds=15&runs=3");
  await bench.submit();
  await expect(ownResults(page)).toHaveText([
    /^(?!.*run above)Sent on .*STARK.*15 rounds.*1 warm run/,
    /from the run above.*Bulletproofs.*3 warm runs/,
  ]);
  await app.isAccessible();
  for (const left of [1, 0]) {
    await ownResults(page).first().getByRole("button").click();
    await expect(ownResults(page)).toHaveCount(left);
  }
});

test("a failed download is not submitted as a failure of its circuit", { tag: "@long" }, async ({
  app,
  bench,
  page,
  context,
}) => {
  await context.route("**/stark-*.wasm", (route) => route.abort());
  const { rows } = await bench.resultOf("systems?provers=stark,bulletproofs&rounds=15&runs=1");
  expect(rows).toMatchObject([{ failedStage: "download" }, { verified: true }]);
  await app.button("Preview and share my result").click();
  const previewed = JSON.parse(await page.getByLabel("What is sent").inputValue());
  expect(previewed.rows).toMatchObject([{ system: "bulletproofs", failed: false }]);
});

test("a download that is rate-limited says so on the page, and the next one is saved", {
  tag: "@long",
}, async ({ app, page }) => {
  const error = "Too many downloads from your network. Try again in 9 s.";
  await page.route("**/results.csv", (route) => route.fulfill({ status: 429, json: { error } }), {
    times: 1,
  });
  await page.goto("/benchmark.html#/systems");
  const link = page.getByRole("link", { name: "CSV" });
  await link.click();
  await app.sees(`The results were not downloaded${error}`);
  const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
  expect(await readFile(await download.path(), "utf8")).toMatch(/^id,day,/);
});

test("a run whose cells fit only one at a time is declined, by the page and by the CLI", {
  tag: "@long",
}, async ({ app, page }) => {
  await page.addInitScript(() => Object.defineProperty(navigator, "deviceMemory", { value: 8 }));
  await page.goto("/benchmark.html#/hashes?systems=plonk&depths=4,5,6&engines=stock,fast");
  await app.sees(/this run holds 30 circuits at once, which would take about [\d.]+ GB/);
  await expect(app.button("Start the custom run")).toBeDisabled();

  const smallMachine = `import os from "node:os"; import { syncBuiltinESMExports } from "node:module";
    os.totalmem = () => 580e6; syncBuiltinESMExports();`;
  const { stderr, exitCode } = await slotpool("bench hashes --engine stock,fast --runs 1".split(" "), {
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(smallMachine)}` },
  });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("Split it into smaller runs")]);
});

test("Cancel empties the builder's queue, and stops the builds that had begun", { tag: "@long" }, async ({
  app,
  bench,
  page,
}) => {
  const status = async () => (await page.request.get("/builder")).json();
  await bench.start("hashes?depths=5&opt=1");
  await app.sees(/Building .*depth 5/);
  await app.button("Cancel").click();
  await expect.poll(status).toEqual({ waiting: 0, failures: {} });
  await expect(app.button("Start the custom run")).toBeEnabled();
  const { entries } = await (await page.request.get("/circuits/bench/catalog.json")).json();
  expect(Object.keys(entries).filter((id) => id.includes("-d5-O1"))).toEqual([]);
  expect((await status()).waiting).toBe(0);
});
