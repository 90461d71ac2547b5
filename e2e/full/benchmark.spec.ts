import { rm } from "node:fs/promises";
import { test as base, expect } from "@playwright/test";
import { HASHES } from "../../bench/cell.ts";
import { TITLES } from "../../bench/titles.ts";
import { drive } from "../app.ts";
import { driveBenchmark } from "../benchmark.ts";
import { scratchFolder, startStack } from "../stack.ts";

const test = base.extend({
  stack: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const data = await scratchFolder();
      const args = ["--no-accounts"];
      let running = await startStack({ data, args });
      const { url } = running;
      async function restart() {
        await running.stop();
        running = await startStack({ data, args, port: new URL(url).port });
      }
      await use({ url, restart });
      await running.stop();
      await rm(data, { recursive: true });
    },
    { scope: "worker", timeout: 900_000 },
  ],
  app: ({ page }, use) => use(drive(page)),
  bench: ({ page, app }, use) => use(driveBenchmark(page, app)),
});

test("the one-button run downloads at most 30 MB, and its submitted result outlives a restart", async ({
  app,
  bench,
  page,
  stack,
}) => {
  const sizes = [];
  page.context().on("requestfinished", (request) => {
    if (request.url().startsWith("http")) sizes.push(request.sizes());
  });
  await page.goto(`${stack.url}/benchmark.html`);
  await app.button("Run the benchmark").click();

  const { rows } = await bench.result();
  const proveMs = Array(7).fill(expect.any(Number));
  expect(rows).toMatchObject(
    HASHES.map((name) => ({ name, system: "groth16", depth: 1, verified: true, proveMs })),
  );
  expect(rows.map(({ constraints }) => constraints)).toEqual([3960, 2034, 684, 720, 720]);
  await app.sees(/Under Groth16 at depth 1.*(proves fastest here|no clear difference)/);

  const bytes = (await Promise.all(sizes)).reduce((sum, { responseBodySize }) => sum + responseBodySize, 0);
  expect(bytes).toBeGreaterThan(rows.reduce((sum, { downloadBytes }) => sum + downloadBytes, 0));
  expect(bytes).toBeLessThanOrEqual(30e6);

  await bench.submit();
  await stack.restart();
  await page.reload();
  // On a busy machine the run may drift, and is then counted apart.
  for (const name of HASHES) await expect(bench.summaryRow(TITLES[name])).toContainText(/1 (result|flagged)/);
});

test("the browser makes Plonk and Fflonk keys, and proofs that verify", async ({
  app,
  bench,
  page,
  stack,
}) => {
  await page.goto(`${stack.url}/benchmark.html`);
  await bench.customise({
    Hashes: ["Poseidon2"],
    "Proof systems": ["Plonk", "Fflonk"],
    Depths: ["0"],
    Stages: ["Set-up", "Witness", "Prove and verify"],
    "Warm runs": ["1"],
  });
  await app.button("Start the custom run").click();
  const proved = { verified: true, setupMs: expect.any(Number), proveMs: [expect.any(Number)] };
  expect((await bench.result()).rows).toMatchObject([
    { system: "plonk", ...proved },
    { system: "fflonk", ...proved },
  ]);
});

test("the withdraw tab proves our circuits and the Tornado shape", async ({ app, bench, page, stack }) => {
  await page.goto(`${stack.url}/benchmark.html`);
  await page.getByRole("tab", { name: "Withdraw" }).click();
  await bench.customise({ Engines: ["fast"], "Warm runs": ["1"] });
  await app.button("Start the custom run").click();
  const proved = { verified: true, proveMs: [expect.any(Number)] };
  expect((await bench.result()).rows).toMatchObject([
    { name: "slotpool", ...proved },
    { name: "spend", ...proved },
    { name: "tornado", ...proved },
  ]);
  await app.sees("too few runs to rank");
});
