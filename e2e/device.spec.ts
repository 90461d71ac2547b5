import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { ARRIVED, test } from "./app.ts";
import { connectAnyAmount, unusedAddress } from "./chain.ts";
import { holdRequests, prependToScript } from "./routes.ts";
import { installTranslator } from "./translator.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

test.afterEach(({ page }) => page.unrouteAll({ behavior: "ignoreErrors" }));

const [MINUTE, DAY] = [60_000, 86_400_000];
const CLIENT_SCRIPT = "**/assets/client-*.js";
const PROVER_SCRIPT = "**/assets/prover-*.js";
const FULL = "This browser's storage is full or blocked";

/** Runs a function as the client's worker starts. */
const inClientWorker = (page, script, argument = undefined) =>
  prependToScript(page, CLIENT_SCRIPT, `(${script})(${argument})`);

async function shiftClock(page, ms) {
  const shift = (by) => {
    const { now } = Date;
    Date.now = () => now() + by;
  };
  await page.addInitScript(shift, ms);
  await inClientWorker(page, shift, ms);
}

/** Gives a function that sets the site's quota in bytes, or with none lifts it. */
async function quotaOf(page) {
  const browser = await page.context().newCDPSession(page);
  const { origin } = new URL(process.env.SLOTPOOL_URL);
  return (quotaSize = undefined) => browser.send("Storage.overrideQuotaForOrigin", { origin, quotaSize });
}

/** Makes Chromium notice a new quota. It goes by the room that it last saw, for 30 seconds or until a write exceeds that. */
const noticeQuota = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("too large");
        opening.onupgradeneeded = () => opening.result.createObjectStore("table");
        opening.onsuccess = () => {
          const writing = opening.result.transaction("table", "readwrite");
          writing.objectStore("table").put(new Blob([new Uint8Array(30_000_000)]), 0);
          writing.onabort = resolve;
        };
      }),
  );

async function spendableNote(chain) {
  const { text } = await chain.deposit();
  await chain.commitAll();
  return text;
}

/** Moves the page's timers on until it shows a text. */
const waitLongFor = (page, text) =>
  expect(async () => {
    await page.clock.fastForward(MINUTE);
    await expect(page.getByRole("main")).toContainText(text, { timeout: 500 });
  }).toPass();

test("a browser with no WebAssembly is told so before it is asked for anything", async ({ app, page }) => {
  await page.addInitScript(() => delete window.WebAssembly);
  await app.open("deposit");
  await app.sees(/Slotpool could not start.*WebAssembly switched off/);
});

test("with site data blocked, the app starts and connects a wallet", { tag: "@long" }, async ({
  app,
  page,
}) => {
  await page.addInitScript(() => {
    for (const area of ["localStorage", "sessionStorage"]) {
      Object.defineProperty(window, area, {
        get() {
          throw new DOMException("Access is denied for this document.", "SecurityError");
        },
      });
    }
  });
  await app.open("deposit");
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await expect(app.button(/^Deposit \d/)).toBeVisible();
});

test.describe("storage", { tag: "@long" }, () => {
  test("that is full shows before a phrase is made, lets a withdrawal through, and can be checked again", async ({
    app,
    page,
    chain,
  }) => {
    const note = await spendableNote(chain);
    const setQuota = await quotaOf(page);
    await setQuota(1);
    await app.open("deposit");
    await app.sees(FULL);

    await app.open("withdraw");
    await app.fillWithdrawal(note, unusedAddress());
    await app.withdraw();
    await app.sees("Withdrawal complete");

    await setQuota();
    await app.button("Check again").click();
    await expect(page.getByText(FULL)).toBeHidden();
  });

  test("that is blocked shows before a phrase is made", async ({ app, page }) => {
    await inClientWorker(page, () => {
      const deny = () => {
        throw new DOMException("The user denied permission.", "SecurityError");
      };
      IDBFactory.prototype.open = deny;
      LockManager.prototype.request = async () => deny();
    });
    await app.open("deposit");
    await app.sees(FULL);
  });

  test("that fills up later stops a deposit before the wallet is asked, and says what to do", async ({
    app,
    page,
    chain,
  }) => {
    const wallet = await installWallet(page, chain);
    const setQuota = await quotaOf(page);
    // The key files would not fit, and must leave the room to the journal.
    await setQuota(1_000_000);
    await app.open("deposit");
    await app.prepareDeposit();
    await app.button(WALLET_NAME).click();
    await expect(app.button(/^Deposit \d/)).toBeEnabled();
    await expect(page.getByText(FULL)).toBeHidden();

    await setQuota(1);
    await noticeQuota(page);
    await app.pay();
    await app.sees(FULL);
    await app.sees("Free some space");
    expect(wallet.sent()).toEqual([]);

    await setQuota(1_000_000);
    await app.button("Check again").click();
    await expect(page.getByText(FULL)).toBeHidden();
    await app.pay();
    await app.sees(ARRIVED);
    expect(wallet.sent()).toHaveLength(1);
  });

  test("drops the cached key files to make room for a deposit's record", async ({ app, page }) => {
    const usage = () => page.evaluate(async () => (await navigator.storage.estimate()).usage);
    const setQuota = await quotaOf(page);
    await setQuota(20_000_000);
    await app.open("deposit");
    await app.prepareDeposit();
    await app.button("Demo account").click();
    await expect.poll(usage).toBeGreaterThan(8_000_000);
    await setQuota(3_000_000);
    await noticeQuota(page);
    await app.pay();
    await app.sees(ARRIVED);
    expect(await usage()).toBeLessThan(3_000_000);
  });
});

// Only a public chain must keep making blocks, so here the stack goes by another chain's id.
for (const [name, fastBy, blockAge] of [
  ["a clock that is 6 minutes fast does not make the chain look stuck", 6 * MINUTE, 0],
  ["a clock that is a day slow does not hide an RPC that is stuck", -DAY, 10 * MINUTE],
]) {
  test(name, { tag: "@long" }, async ({ app, page, chain }) => {
    const trueTime = 1000 * Number((await chain.client.getBlock()).timestamp) + blockAge;
    await shiftClock(page, trueTime + fastBy - Date.now());
    await page.route("**/deployment.json", async (route) => {
      const json = { ...(await (await route.fetch()).json()), chainId: 31338, demo: undefined };
      await route.fulfill({ json, headers: { date: new Date(trueTime).toUTCString() } });
    });
    await page.route(new URL(chain.deployment.rpcUrl).href, async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: (await response.text()).replaceAll('"0x7a69"', '"0x7a6a"') });
    });
    await app.open("pool");
    await app.sees("Anonymity set");
    await expect(page.getByText("The RPC's newest block is old")).toBeVisible({ visible: blockAge > 0 });
  });
}

test.describe("a worker that does not answer", { tag: "@long" }, () => {
  test("at the start is called slow, and the page goes on once its script arrives", async ({ app, page }) => {
    const releaseScript = await holdRequests(page, CLIENT_SCRIPT);
    await page.clock.install();
    await app.open("pool");
    await waitLongFor(page, "This page is slow to answer");
    releaseScript();
    await app.sees("Anonymity set");
    await expect(app.button("Reload the page")).toBeHidden();
  });

  test("during a deposit leaves it under way, and a reload finds it", async ({ app, page, chain }) => {
    const wallet = await installWallet(page, chain);
    await page.clock.install();
    await app.open("deposit");
    const backup = await app.prepareDeposit();
    await app.button(WALLET_NAME).click();
    wallet.answers.eth_sendTransaction = async () => {
      const worker = page.workers().find((each) => each.url().includes("/client-"));
      await worker.evaluate(() => {
        MessagePort.prototype.postMessage = () => {};
      });
    };
    await app.pay();
    await waitLongFor(page, "A payment that you began may still arrive");
    await expect(page.getByRole("alert")).toHaveCount(0);

    await Promise.all([page.waitForEvent("load"), app.button("Reload the page").click()]);
    await app.open("notes");
    await app.enterPhrase(backup);
    await expect(app.fact("ETH balance").or(app.noteStates()).first()).toBeVisible();
    expect(wallet.sent()).toHaveLength(1);
  });

  test("with a proof is replaced on request, and the withdrawal goes on", async ({ app, page, chain }) => {
    const note = await spendableNote(chain);
    await page.route(PROVER_SCRIPT, (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
    await page.clock.install();
    await app.open("withdraw");
    await app.fillWithdrawal(note, unusedAddress());
    await app.withdraw();
    await waitLongFor(page, "Proofs are taking long");
    await page.unroute(PROVER_SCRIPT);
    await app.button("Restart the proofs").click();
    await app.sees("Withdrawal complete");
    await expect(app.button("Restart the proofs")).toBeHidden();
  });
});

test("under a browser's translator and a clock that is a day fast, a deposit and a payment show current figures", {
  tag: "@long",
}, async ({ app, page }) => {
  const eth = await connectAnyAmount("ETH");
  const looseTexts = await installTranslator(page);
  await shiftClock(page, DAY);
  await app.open("deposit");
  await app.fillDeposit("2.5", { plan: "Any amount" });
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.button(/^Deposit 2\.5/).click();
  await app.sees(ARRIVED);
  await eth.commitAll();

  const recipient = unusedAddress();
  await app.goTo("Pay");
  for (const amount of ["0.4", "0.73", "0.61"]) {
    await app.fillPayment(recipient, amount);
    await expect(app.fact("Recipient gets").locator("font font")).toHaveText(`${amount} ETH`);
  }
  await app.acceptAndPay();
  await app.sees(/Payments? complete/);
  expect(await eth.balance(recipient)).toBe(parseEther("0.61"));
  expect(looseTexts()).toEqual([]);
});
