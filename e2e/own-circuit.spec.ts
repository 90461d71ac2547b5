import { createHash } from "node:crypto";
import { once } from "node:events";
import { rm, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { test as base, expect } from "@playwright/test";
import { Hono } from "hono";
import { buildOwnCircuit, FACTOR, inputText } from "../bench/own/circuit.fixture.ts";
import { createGroth16Key } from "../prover/development/keys.ts";
import { stopThreads } from "../prover/engines.ts";
import { builtSite } from "../tools/local/site.ts";
import { serveOnLoopback } from "../tools/serve.ts";
import { drive, watchFaults } from "./app.ts";
import { driveBenchmark } from "./benchmark.ts";
import { describe, holding, leavesDevice, recordRequests } from "./requests.ts";
import { jsonOf, scratchFolder, slotpool } from "./stack.ts";

const MARKUP = "<img src=x onerror=alert(1)>.wasm";
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

const test = base.extend({
  /** Real files, and the rows that the right three give. */
  own: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const folder = await scratchFolder();
      const { wasm, zkey, r1cs } = await buildOwnCircuit();
      const contents = {
        [MARKUP]: wasm,
        "own.zkey": zkey,
        "own.r1cs": r1cs,
        "huge.zkey": zkey,
        "cut.zkey": zkey.subarray(0, 900),
        "twin.zkey": (await buildOwnCircuit(1)).zkey,
        "other.zkey": await createGroth16Key((await import("../prover/product.fixture.ts")).product.r1cs),
        "input.json": Buffer.from(`\uFEFF${inputText()}`, "utf16le"),
        "wrong.json": '{"product": 7, "pair": [2, 3], "spin": 0}',
        "endless.json": inputText(1),
      };
      await stopThreads();
      const path = (name) => join(folder, name);
      for (const [name, content] of Object.entries(contents)) await writeFile(path(name), content);
      // The added bytes are a hole, and take no room on the disk.
      await truncate(path("huge.zkey"), 2 ** 40);
      const rows = ["stock", "fast"].map((engine) => ({
        ...{ name: "own", system: "groth16", engine, verified: true, constraints: 3, keyBytes: zkey.length },
        ...{ wasmSha256: sha256(wasm), keySha256: sha256(zkey) },
        ...{ coldMs: expect.any(Number), proveMs: Array(3).fill(expect.any(Number)) },
      }));
      await use({ path, rows });
      await rm(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  async tab({ page, own }, use) {
    const faults = watchFaults(page);
    const app = drive(page);
    const session = await page.context().newCDPSession(page);

    /** Drags files from the disk onto the page, as a file manager does. */
    async function drop(...names) {
      await app.sees("Drop the three files");
      const data = { items: [], files: names.map(own.path), dragOperationsMask: 1 };
      for (const type of ["dragEnter", "dragOver", "drop"])
        await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
      for (const name of names) await app.sees(name);
    }

    await use({ ...app, ...driveBenchmark(page, app), drop, run: app.button("Run the benchmark") });
    expect(faults).toEqual([]);
  },
});

test("on a static host, dropped files prove on both engines, and nothing of them leaves", {
  tag: "@long",
}, async ({ context, own, page, tab }) => {
  const host = await serveOnLoopback(
    new Hono().get("/deployment.json", (c) => c.notFound()).use(builtSite()),
  );
  const requests = recordRequests(context);
  await page.goto(`${host.url}/benchmark.html#/circuit?runs=3`);
  await tab.drop("input.json");
  await expect(tab.run).toBeDisabled();
  await tab.drop("own.zkey", MARKUP);
  await tab.run.click();

  const result = await tab.result();
  expect(result).toMatchObject({ suite: "circuit", rows: own.rows });
  await tab.isAccessible();
  const csv = await tab.exported("CSV");
  expect(csv).toContain(own.rows[0].keySha256);
  const stored = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
  const secrets = [`${FACTOR}`, `${3n * FACTOR}`, "onerror", "own.zkey", "input.json"];
  expect(holding([JSON.stringify(result), csv, stored], secrets)).toEqual([]);
  const sent = requests.filter(leavesDevice).map(describe);
  expect(sent.filter((request) => !/^GET \S+\/[\w.-]+ $/.test(request.replace(/#\S*/, "")))).toEqual([]);
  expect(holding(sent, [...secrets, own.rows[0].keySha256, own.rows[0].wasmSha256])).toEqual([]);
  await host.close();
});

test("wrong files are declined with the reason, an endless witness is cancelled, and no run can be submitted", {
  tag: "@long",
}, async ({ page, tab }) => {
  await page.goto("/benchmark.html#/circuit?runs=1");
  await tab.drop(MARKUP, "own.r1cs", "input.json");
  await tab.sees("own.r1cs is a constraint system");
  for (const [name, reason] of [
    ["cut.zkey", "cut.zkey is cut off"],
    ["huge.zkey", "huge.zkey is too large for this device"],
  ]) {
    await tab.drop(name);
    await tab.sees(reason);
    await expect(tab.run).toBeDisabled();
  }
  for (const [names, reason] of [
    [["other.zkey"], "the program computes 7 wires, and the key is for 4"],
    [["twin.zkey"], "A proof did not verify. The witness program and the key do not belong together"],
    [["own.zkey", "wrong.json"], "wrong.json fails a constraint of the circuit, in template Factors"],
  ]) {
    await tab.drop(...names);
    await tab.run.click();
    await tab.sees(reason);
  }

  await tab.drop("endless.json");
  const [worker] = await Promise.all([page.waitForEvent("worker"), tab.run.click()]);
  // The program is in its loop once its worker answers no more.
  await expect
    .poll(() => Promise.race([worker.evaluate(() => "answers").catch(() => {}), page.waitForTimeout(1000)]))
    .toBeUndefined();
  await tab.button("Cancel").click();
  await tab.sees("The run was cancelled");
  await expect.poll(() => page.workers()).toEqual([]);

  await tab.drop("input.json");
  await tab.run.click();
  await tab.sees("too few runs");
  await expect(tab.button(/share|Submit/)).toHaveCount(0);
});

test("the command takes the files in any order, in Node and in a browser, and names a missing one", {
  tag: "@long",
}, async ({ own }) => {
  const files = [own.path("input.json"), "--wasm", own.path(MARKUP), own.path("own.zkey")];
  for (const where of [[], ["--browser"]]) {
    const args = ["bench", "circuit", ...files, "--runs=3", "--json", ...where];
    expect(await jsonOf(slotpool(args))).toMatchObject({ suite: "circuit", rows: own.rows });
  }
  expect(await slotpool(["bench", "circuit", ...files.slice(0, 3)])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("Give the proving key (.zkey) too."),
  });
});

test("Ctrl-C ends a witness program that never does, and leaves no process", { tag: "@long" }, async ({
  own,
}) => {
  const files = [MARKUP, "own.zkey", "endless.json"].map(own.path);
  const command = slotpool(["bench", "circuit", ...files], {
    detached: true,
    timeout: 60_000,
    killSignal: "SIGKILL",
  });
  await once(command.stderr, "data");
  // The program gives no sign of reaching its loop. A signal that comes sooner must end the command too.
  await setTimeout(1500);
  command.kill("SIGINT");
  expect(await command).toMatchObject({
    signal: "SIGINT",
    stdout: "",
    stderr: expect.stringContaining("Measuring"),
  });
  // Signal 0 only asks whether any process of the command's group is left.
  await expect(() => expect(() => process.kill(-command.pid, 0)).toThrow("ESRCH")).toPass({
    timeout: 60_000,
  });
});
