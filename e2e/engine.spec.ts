import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { prependToScript } from "./routes.ts";

let note;

test.beforeAll(async ({ chain }) => {
  note = await chain.deposit();
  await chain.commitAll();
});

/** Waits until the app has written to a store, and then flips the bits of `mask` in the middle byte of each record. */
const flipBits = (page, database, store, mask) =>
  page.evaluate(
    async ([database, store, mask]) => {
      const settled = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const connection = await settled(indexedDB.open(database));
      const records = (mode) => connection.transaction(store, mode).objectStore(store);
      while ((await settled(records("readonly").count())) === 0);
      for (const key of await settled(records("readonly").getAllKeys())) {
        const record = await settled(records("readonly").get(key));
        record[record.length >> 1] ^= mask;
        await settled(records("readwrite").put(record, key));
      }
    },
    [database, store, mask],
  );

test("a later visit takes the key from its cache, and damaged caches are rebuilt unasked", async ({
  app,
  page,
}) => {
  let downloads = 0;
  page.on("request", (request) => {
    if (request.url().endsWith(".zkey")) downloads++;
  });
  async function visit() {
    await page.reload();
    await app.fillWithdrawal(note.text, unusedAddress());
    await expect(page.getByRole("contentinfo")).toContainText("Development keys");
  }

  await app.open("withdraw");
  await expect(page.getByRole("contentinfo")).toContainText("Development keys");
  // This changes nothing, and only waits for the cache.
  await flipBits(page, "slotpool-keys", "files", 0);
  await visit();
  // One key for each kind of pool.
  expect(downloads).toBe(2);

  await flipBits(page, "slotpool-keys", "files", 1);
  await flipBits(page, "slotpool-pools", "replicas", 1);
  await visit();
  expect(downloads).toBe(4);
  await page.route("**/withdrawals", (route) => route.abort());
  await app.withdraw();
  // A wrong sibling would have failed the proof, before anything was sent.
  await app.sees("The relayer does not answer");
  await expect(page.getByText("The standard prover took over")).toBeHidden();
});

test("a fixed pool's first proof needs at most 4 MB of compressed download", async ({ app, context }) => {
  const urls = new Set();
  context.on("response", (response) => urls.add(response.url()));
  // Every visitor goes on to fetch the any-amount pools' key. Here it never arrives.
  await context.route("**/circuits/spend.*", () => {});
  await context.route("**/withdrawals", (route) => route.abort());
  await app.open("withdraw");
  await app.fillWithdrawal(note.text, unusedAddress());
  await app.withdraw();
  await app.sees("The relayer does not answer");

  const files = [...urls].filter((url) => /^http.*\/(assets|circuits)\//.test(url));
  expect(files).toContainEqual(expect.stringContaining(".zkey"));
  let bytes = 0;
  for (const url of files) bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
  console.log(`The page and its first proof take ${bytes} bytes, gzipped.`);
  expect(bytes).toBeLessThanOrEqual(4_000_000);
});

const inProverWorker = (page, code) => prependToScript(page, "**/assets/prover-*.js", code);

async function tryToProve({ app, page }) {
  await page.route("**/withdrawals", (route) => route.abort());
  await app.open("withdraw");
  await app.fillWithdrawal(note.text, unusedAddress());
  await app.withdraw();
}

for (const [cores, threads] of [
  [undefined, 2],
  [1, 1],
  [128, 8],
]) {
  test(`a device that reports ${cores} cores proves on ${threads} threads`, { tag: "@long" }, async ({
    app,
    page,
  }) => {
    await inProverWorker(
      page,
      `Object.defineProperty(navigator, "hardwareConcurrency", { value: ${cores} })`,
    );
    await tryToProve({ app, page });
    await app.sees("The relayer does not answer");
    expect(page.workers().filter((worker) => /thread|^blob/.test(worker.url()))).toHaveLength(threads);
  });
}

test("a device that runs out of memory is told so, and nothing is sent", async ({ app, page }) => {
  await inProverWorker(
    page,
    `addEventListener("message", ({ data }) => {
      if (data.path?.[0] === "prove") WebAssembly.instantiate = () => Promise.reject(new RangeError("Out of memory"));
    })`,
  );
  await tryToProve({ app, page });
  await app.sees("This device has too little free memory");
  await app.sees("Nothing was sent");
});

test("where the kernel cannot start, the stock prover takes over and the page says so", async ({
  app,
  page,
  context,
}) => {
  await context.route("**/kernel*.js", (route) => route.fulfill({ body: "<!doctype html>" }));
  await app.open("withdraw");
  await app.fillWithdrawal(note.text, unusedAddress());
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await expect(page.getByText("The standard prover took over")).toBeVisible();
});
