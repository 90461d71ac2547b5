import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import Papa from "papaparse";
import { QUICK_RUN, test } from "./benchmark.ts";

/** Release 000390a's export: Poseidon and Poseidon2 at depth 0, with three runs each. */
const RELEASED_TEXT = readFileSync(new URL("released/benchmark.json", import.meta.url), "utf8");
const RELEASED = JSON.parse(RELEASED_TEXT);

const SLOW_RUN = "systems?provers=bulletproofs&rounds=255&runs=30";

/** The released result, with changes to the whole and to each row. */
const changed = (changes, ...rowChanges) => ({
  ...RELEASED,
  rows: RELEASED.rows.map((row, at) => ({ ...row, ...rowChanges[at] })),
  ...changes,
});

/** Seven runs whose median is `ms`. */
const around = (ms) => ({
  proveMs: [-3, -2, -1, 0, 1, 2, 3].map((step) => ms + step),
  verifyMs: Array(7).fill(5),
});

test("a shared link opens the same set-up and starts nothing, and Back returns to it", {
  tag: "@long",
}, async ({ app, bench, page, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("/benchmark.html#/systems");
  await bench.customise({ "Proof systems": ["STARK", "Bulletproofs"], Rounds: ["15"], "Warm runs": ["3"] });
  await app.button("Copy link").click();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toBe(page.url());
  await page.goBack();
  await expect(app.button("Run the benchmark")).toBeVisible();

  await page.goto("about:blank");
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  await page.goto(link);
  const chosen = page.locator("label:has(:checked)");
  await expect(chosen).toHaveText(["STARK", "Bulletproofs", "15", "3"]);
  await page.getByRole("tab", { name: "On chain" }).click();
  await page.goBack();
  await expect(chosen).toHaveText(["STARK", "Bulletproofs", "15", "3"]);

  await page.goto("/benchmark.html#/hashes?hashes=neptune&depths=2&opt=1");
  await expect(chosen).toContainText(["Neptune", "2", "O1"]);
  expect([page.workers(), posts]).toEqual([[], []]);
});

test("a bad link gets its reason and the standard run, and none of its words", { tag: "@long" }, async ({
  app,
  page,
}) => {
  await page.route("**/deployment.json", (route) => route.fulfill({ status: 404 }));
  for (const [link, reason] of [
    ["systems?runs=1000000", "“runs” must be one of 1, 3, 7, 15, 30"],
    ["systems?rounds=15,<b>evil</b>", "“rounds” must be among 15, 63"],
    ["systems?__proto__=evil", "a choice that Proof systems does not have"],
    ["systems?runs=1&runs=3", "gives “runs” twice"],
    ["evil%E0%A4", "a benchmark that this page does not have"],
  ]) {
    await page.goto(`/benchmark.html#/${link}`);
    await app.sees(reason);
    await expect(app.button("Run the benchmark")).toBeVisible();
    await expect(page.getByRole("main")).not.toContainText("evil");
  }
});

test("a finished run outlasts an early Cancel, a visit to Pool, and a reload during the next run, whose samples are kept too", {
  tag: "@long",
}, async ({ app, bench, page, context }) => {
  const finished = await bench.resultOf(QUICK_RUN);

  // The run waits for its wasm, and so has rows but no sample.
  await context.route("**/bulletproofs-*.wasm", () => {});
  await bench.start(SLOW_RUN);
  await app.sees("Getting ready");
  await app.button("Cancel").click();
  await app.sees("cancelled before its first sample");
  expect(await bench.result()).toEqual(finished);
  await context.unrouteAll();

  await app.goTo("Pool");
  await expect(page.getByRole("tablist", { name: "Benchmarks" })).toBeHidden();
  await page.goBack();
  expect(await bench.result()).toEqual(finished);

  await app.button("Start the custom run").click();
  await page.waitForFunction(() => /Warm run ([2-9]|\d\d) of/.test(document.body.textContent));
  await page.reload();
  await app.sees("The run was interrupted");
  const partial = await bench.result();
  expect(partial.rows).toMatchObject([{ system: "bulletproofs", verified: true }]);
  expect(partial.rows[0].proveMs.length).toBeGreaterThan(0);
  await expect(bench.kept).toHaveText([/partial/, /^(?!.*partial)/]);
  await bench.kept.last().getByRole("button", { name: "Open" }).click();
  expect(await bench.result()).toEqual(finished);

  await bench.importFiles({ partial, finished });
  await expect(bench.kept).toContainText([/^finished imported(?!partial)/, /^partial importedpartial/]);
});

test("imported results are compared side by side, and no verdict goes beyond their intervals", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.goto("/benchmark.html#/hashes?custom");
  const phone = { class: "phone", browser: "safari", threads: 6 };
  await bench.importFiles({
    laptop: changed({ runs: 7 }, around(100), around(200)),
    phone: changed({ runs: 7, device: phone }, around(250), around(204)),
  });
  await expect(page.getByRole("list", { name: "Compared runs" }).getByRole("listitem")).toHaveText([
    "Alaptopcomputer · chromium · 2 threads · imported",
    "Bphonephone · safari · 6 threads · imported",
  ]);
  const cells = page.getByRole("region", { name: "Comparison" }).getByRole("cell");
  await expect(cells).toHaveText([
    "100 ms97–103",
    "250 ms247–2532.5× A's timeslower",
    "200 ms197–203",
    "204 ms201–2071.02× A's timeno clear difference",
  ]);

  await bench.importFiles({ other: changed({}, { circuitSha256: "0".repeat(64) }) });
  await app.sees("In 1 row, the circuits' hashes are not the same");
  await expect(cells.nth(2)).toContainText("different circuit");
  await expect(cells.nth(5)).toContainText("too few runs to tell");
  await app.isAccessible();

  await bench.importFiles({ deeper: changed({}, { depth: 3 }, { depth: 3 }) });
  await app.sees("none of its rows match");
  for (const name of [/^phone/, /^other/]) await page.getByRole("checkbox", { name }).uncheck();
  await app.sees("No rows match");
});

test("a hash is called fastest only with a clear lead, and a small lead is not rounded away", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.goto("/benchmark.html#/hashes?custom");
  await bench.importFiles({
    level: changed({ runs: 7 }, around(1000), around(1004)),
    ahead: changed({ runs: 7 }, around(1000), around(1030)),
  });
  await app.button("Open level").click();
  await app.sees("Poseidon shows no clear difference from Poseidon2.");
  await expect(page.getByRole("main")).not.toContainText(/fastest here|times as fast/);
  await app.button("Open ahead").click();
  await app.sees("Poseidon proves fastest here: 1.03 times as fast as Poseidon2.");
});

test("a file is imported however it was saved, its text stays text, and a bad one is refused with the reason", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.goto("/benchmark.html#/engines");
  const failure = "=1+1\n<img src=x>";
  const marked = `\ufeff${RELEASED_TEXT.replaceAll("\n", "\r\n")}`;
  await bench.importFiles({
    notepad: Buffer.from(marked),
    powershell: Buffer.from(marked, "utf16le"),
    "<b>cli": changed({ compiler: "@compiler" }, { peakBytes: { prove: 2e8 } }, { failure }),
    table: Buffer.from("suite,name\nhashes,mimc"),
    huge: Buffer.alloc(4_000_001, " "),
    newer: changed({ format: 2 }),
    negative: changed({}, { proveMs: [-1] }),
    instant: changed({}, { proveMs: [0], verifyMs: [1] }),
    endless: changed({}, { proveMs: [1e308] }),
    mixed: changed({ suite: "withdraw" }),
    twice: changed({}, { name: "poseidon2" }),
  });
  await expect(page.getByRole("alert").locator("span")).toHaveText([
    /table.json: It is not JSON/,
    /huge.json: It is larger than 4\sMB/,
    /newer.json: .* a newer Slotpool/,
    /negative.json: .*rows.0.proveMs.0 must not be negative/,
    /instant.json: .*rows.0 proves too fast/,
    /endless.json: .* a time that no run takes/,
    /mixed.json: .* a row of another benchmark/,
    /twice.json: .* the same cell twice/,
  ]);

  for (const name of ["notepad", "powershell"]) {
    await app.button(`Open ${name}`).click();
    await app.sees(`Imported results${name}`);
    expect(await bench.exported("JSON")).toMatchObject(RELEASED);
  }
  await expect(page.getByRole("heading", { name: "Other devices" })).toBeVisible();
  await expect(app.button("Preview and share my result")).toBeHidden();

  await app.button("Open <b>cli").click();
  await app.sees("Poseidon2: =1+1 <img src=x>");
  await app.sees("200 MB");
  const { data: lines } = Papa.parse(await bench.exported("CSV"), { header: true });
  expect(lines[1]).toMatchObject({ failure: `'${failure}`, compiler: "'@compiler" });
});

test("at the limit only an unnamed run gives way, and only to a new run, and full storage loses nothing on screen", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  async function rename(name, newName) {
    await app.button(`Name ${name}`).click();
    await page.getByLabel("The run's name").fill(newName);
    await page.keyboard.press("Enter");
  }
  await page.goto(`/benchmark.html#/${QUICK_RUN}`);
  await bench.importFiles(Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`run ${at}`, RELEASED])));
  await expect(bench.kept).toHaveCount(30);
  await rename("run 0", "first");
  await rename("run 5", "");
  await bench.importFiles({ spare: RELEASED });
  await app.sees("Kept runs fill the limit");
  await expect(bench.kept).toHaveCount(31);
  await app.button("Start the custom run").click();
  await bench.result();
  await expect(bench.kept.first()).not.toContainText("spare");
  await expect(bench.kept).toHaveCount(31);
  await expect(bench.kept.filter({ hasText: "not stored" })).toHaveText([/^spare/]);

  await app.button("Delete run 1").click();
  await app.button("Delete run 2").click();
  await app.button("Undo").click();
  await page.reload();
  await expect(bench.kept).toHaveCount(30);
  await expect(bench.kept).toContainText([/^spare/, /^run 2 /, /^first/]);

  await app.button("Delete spare").click();
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {}
    }
  });
  await app.button("Start the custom run").click();
  await app.sees("storage is full or blocked");
  expect((await bench.result()).rows).toMatchObject([{ system: "stark", verified: true }]);
});

test("with storage blocked, a run is still shown, and the page says that it is not stored", {
  tag: "@long",
}, async ({ app, bench, page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Denied", "SecurityError");
      },
    }),
  );
  await bench.start(QUICK_RUN);
  await app.sees("storage is full or blocked");
  expect((await bench.result()).rows).toMatchObject([{ system: "stark", verified: true }]);
});

test("a table that is cut says so and keeps its names in view, and a phone shows the crowd's median", {
  tag: "@long",
}, async ({ bench, page }) => {
  const [row] = (await bench.resultOf("systems?provers=bulletproofs&rounds=15&runs=7")).rows;
  // Phones are the last class of device, and here the only one with a median.
  const group = {
    ...row,
    deviceClass: "phone",
    count: 1200,
    failures: 30,
    flagged: 40,
    medianMs: 1234,
    quantilesMs: [1, 2000],
  };
  await page.route("**/summary", (route) =>
    route.fulfill({ json: { results: 1270, groups: [group], omittedGroups: 0 } }),
  );
  await page.reload();

  const table = page.getByRole("region", { name: "MiMC of 15 rounds" });
  const cue = table.locator("..").getByText("Scroll sideways for more columns");
  for (const width of [1280, 360]) {
    await page.setViewportSize({ width, height: 720 });
    await expect(cue).toBeVisible();
    await table.getByRole("cell").last().scrollIntoViewIfNeeded();
    await expect(table.getByRole("rowheader")).toBeInViewport({ ratio: 0.99 });
  }

  await bench.summaryRow("Bulletproofs").getByRole("rowheader").scrollIntoViewIfNeeded();
  await expect(page.getByRole("cell", { name: /^1.23\ss/ })).toBeInViewport({ ratio: 0.99 });
});
