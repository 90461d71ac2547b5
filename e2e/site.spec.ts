import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { changeDeployment } from "./routes.ts";

test("the site works under a folder, and its first page takes at most 250 kB of script", async ({
  app,
  page,
  chain,
}) => {
  // Two workers ask for the kernel, which a browser downloads once.
  const scripts = new Map();
  const strays = [];
  await page.route(
    ({ pathname }) => !/^\/(rpc|api)/.test(pathname),
    async (route) => {
      const url = route.request().url();
      if (!url.includes("/some/folder/")) strays.push(url);
      const response = await route.fetch({ url: url.replace("/some/folder/", "/") });
      // The prover loads when the page is idle, and the first page shows without it.
      if (url.endsWith(".js") && !/\/(prover|thread\.browser)-/.test(url))
        scripts.set(url, gzipSync(await response.body()).length);
      await route.fulfill({ response });
    },
  );
  // The code that works with notes follows once the pools have been read.
  const stalled = [];
  await page.route("**/rpc", (route) => stalled.push(route));
  await page.goto("/some/folder/");
  await expect(app.button("Make a deposit")).toBeVisible();
  await expect.poll(() => stalled.length).toBeGreaterThan(0);
  const bytes = [...scripts.values()].reduce((sum, size) => sum + size);
  await page.unroute("**/rpc");
  await page.goto(`/some/folder/#/${chain.pool.address}/deposit`);
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees("Your deposit is in the pool");

  expect(strays).toEqual([]);
  console.log(`The first page takes ${bytes} bytes of script, gzipped.`);
  expect(bytes).toBeLessThanOrEqual(250_000);
});

test("a link to another pool, and a damaged deployment file, are each explained", async ({ app, page }) => {
  await page.goto(`/#/${unusedAddress()}/withdraw`);
  await app.sees("This link is for another pool");
  await app.button("Open this site's pool").click();
  await expect(app.noteField).toBeVisible();

  await page.route("**/deployment.json", (route) => route.fulfill({ body: "<!doctype html>" }));
  await page.reload();
  await app.sees("deployment.json is damaged");
});

test("demo accounts are offered on the local chain only", async ({ app, page }) => {
  await changeDeployment(page, () => ({ chainId: 11155111 }));
  await app.open("deposit");
  await page.getByRole("button", { name: "Connect wallet" }).click();
  await expect(page.getByRole("dialog")).toContainText("No wallet found");
});

test("the Pool page shows each pool's own costs, and no total while a part is unmeasured", async ({
  app,
  page,
  chain,
}) => {
  const deposit = { gas: 30_000, count: 40 };
  const all = { deposit, batching: { gas: 12_000, count: 32 }, withdrawal: { gas: 101_000, count: 16 } };
  const measured = [chain.pool, chain.deployment.amountPools[0]];
  await page.route("**/costs", (route) =>
    route.fulfill({
      json: measured.some(({ address }) => route.request().url().includes(address)) ? all : { deposit },
    }),
  );
  await app.open("pool");
  await expect(app.fact("One transfer")).toHaveText("143,000 gas");

  await page.getByRole("link", { name: "100 TUSD" }).click();
  await app.sees("The 100 TUSD pool");
  await expect(app.fact("Deposit, mean of 40")).toHaveText("30,000 gas");
  await expect(app.fact("One transfer")).toHaveText("Not known yet");

  await page.getByRole("link", { name: "Any-amount ETH" }).click();
  await expect(app.fact("One transfer"), "with the change's share").toHaveText("155,000 gas");
  await expect(app.fact("Range of a deposit")).toHaveText("0.001 ETH to 1000 ETH");
  await expect(app.fact("Usable")).toHaveText("Yes");
  await app.sees("of 16 places taken");
});

test("the policy is in each page and in a header, and keeps the page and its workers to their own origin", async ({
  page,
  request,
  baseURL,
}) => {
  const headers = await (await request.get("/_headers")).text();
  for (const path of ["/benchmark.html", "/"]) {
    const policy = (await page.goto(path)).headers()["content-security-policy"];
    expect(headers).toContain(policy);
    expect(policy).toContain(await page.locator("meta[http-equiv]").getAttribute("content"));
    expect(policy).not.toMatch(/'unsafe-|\*/);
  }

  // The same server, under a name that makes it another origin.
  const other = `http://localhost:${new URL(baseURL).port}/api/health`;
  const reaches = (url) => fetch(url).then(Boolean, () => false);
  await expect.poll(() => page.workers().some((worker) => worker.url().includes("client"))).toBe(true);
  for (const scope of [page, page.workers().find((worker) => worker.url().includes("client"))]) {
    expect(await scope.evaluate(reaches, `${baseURL}/api/health`)).toBe(true);
    expect(await scope.evaluate(reaches, other)).toBe(false);
  }
});
