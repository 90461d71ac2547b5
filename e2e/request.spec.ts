import { expect } from "@playwright/test";
import { encode } from "uqr";
import { parseEther } from "viem";
import { encodeRequest, encodeViewKey } from "../protocol/sharing.ts";
import { drive, test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { describe, holding, recordRequests, spellings } from "./requests.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

/** A request in the coin's any-amount pool, for a payee whom no test needs. */
function requestFor({ deployment: { chainId, amountPools } }, payer, changes = {}) {
  const commitment = BigInt(unusedAddress());
  return encodeRequest({ chainId, pool: amountPools[0].address, payer, commitment, ...changes });
}

/** The modules of a QR code as it is drawn, row by row, with `true` for a dark one. */
const modulesOf = (image) =>
  image.evaluate((svg) => {
    const places = Array.from({ length: svg.viewBox.baseVal.width }, (_, at) => at + 0.5);
    const path = svg.querySelector("path");
    return places.map((y) => places.map((x) => path.isPointInFill(new DOMPoint(x, y))));
  });

/** All that a site has stored, but for the proving keys and the pools' public logs, which every visitor has. */
const ownStorageOf = (page) =>
  page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const stored = { local: { ...localStorage }, session: { ...sessionStorage }, cookies: document.cookie };
    for (const { name } of await indexedDB.databases()) {
      if (["slotpool-keys", "slotpool-pools"].includes(name)) continue;
      const database = await result(indexedDB.open(name));
      for (const table of database.objectStoreNames) {
        const values = await result(database.transaction(table).objectStore(table).getAll());
        stored[`${name} ${table}`] = values.map(String);
      }
    }
    return stored;
  });

test("a request for another payer, pool or chain, or a damaged one, says so and sends nothing", async ({
  app,
  page,
  chain,
}) => {
  const wallet = await installWallet(page, chain);
  const good = requestFor(chain, wallet.address);
  const payer = unusedAddress();
  await page.goto(`/#/pay/${requestFor(chain, payer)}?amount=1`);
  await app.button(WALLET_NAME).click();
  await app.sees(`This request is for another payer. Only ${payer.toLowerCase()} can pay it`);
  await expect(app.button(/^Pay \d/)).toBeHidden();

  for (const [link, message] of [
    [requestFor(chain, wallet.address, { pool: chain.pool.address }), "is for another pool"],
    [requestFor(chain, wallet.address, { chainId: 1 }), "is for another chain (1)"],
    [good.slice(0, -1), "is cut off or mistyped"],
    [`${good}?amount=1,5`, "The amount in this link is damaged"],
    [`${good}?amount=1000.5`, "range, which is 0.001 ETH to 1000 ETH"],
  ]) {
    await page.goto(`/#/pay/${link}`);
    await app.sees(message);
    await expect(app.button(/^Pay \d/)).toBeHidden();
  }
  // A link's point is never a mark of thousands.
  await page.goto(`/#/pay/${good}?amount=1.234`);
  await expect(app.button(/^Pay 1\.2341\sETH/)).toBeEnabled();
  expect(wallet.sent()).toEqual([]);

  await app.goTo("Request a payment");
  await app.button("I already have one").click();
  await app.enterPhrase(good);
  await app.sees("This is a payment request, not a phrase");
  await app.enterPhrase(encodeViewKey({ chainId: 1, pool: chain.pool.address, viewKey: 1n }));
  await app.sees("This is a view key, which can spend nothing");
});

test("a requested payment arrives once, and its payer never sees where it goes", { tag: "@long" }, async ({
  app,
  page,
  browser,
  context,
  chain,
}) => {
  const recipient = unusedAddress();
  const payerContext = await browser.newContext();
  const payerRequests = recordRequests(payerContext);
  const payerPage = await payerContext.newPage();
  const payer = drive(payerPage, chain.pool);
  const wallet = await installWallet(payerPage, chain);

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.open("deposit");
  await app.button("Or ask someone to pay you").click();
  await app.createPhrase();
  await page.getByLabel("Payer's address").fill(wallet.address.slice(0, -1));
  await app.amountField.fill("0,75");
  await app.button("Make the request").click();
  await app.sees("This is not an address");
  await app.isAccessible();
  await page.getByLabel("Payer's address").fill(wallet.address);
  await app.button("Make the request").click();
  await app.sees("A payment is not final until you have withdrawn it");
  await app.sees("A payer can choose a telling amount");
  await app.isAccessible();
  await app.button("Copy the link").click();
  await expect(app.button("Copied")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  expect(link).toMatch(new RegExp(`^${process.env.SLOTPOOL_URL}/#/pay/slotpay1\\w+\\?amount=0\\.75$`));
  expect(await modulesOf(page.getByRole("img", { name: "QR code" }))).toEqual(
    encode(link, { ecc: "M", border: 4 }).data,
  );

  await payerPage.goto(link);
  await payer.button(WALLET_NAME).click();
  await expect(payer.button(/^Pay 0\.7501\sETH/)).toBeEnabled();
  await payer.isAccessible();
  await payer.button(/^Pay \d/).click();
  await payer.sees(/Your payment (is queued|was delivered)/);
  await chain.skipTime(chain.pool.maxWait);
  await payer.sees("Your payment was delivered");
  await payer.isAccessible();

  /** What the payer finds on opening the link again. */
  async function revisit() {
    await payerPage.goto(link);
    await payer.sees("You have already paid 0.75 ETH to this payee");
    await expect(payer.button(/^Pay \d/)).toBeHidden();
    return { page: await payerPage.getByRole("main").textContent(), storage: await ownStorageOf(payerPage) };
  }
  await payerPage.reload();
  const before = await revisit();
  expect(before.storage["slotpool-ledgers ledgers"].length, "the probe and a journal").toBe(2);

  await app.button("See all my notes").click();
  await expect(app.fact("ETH balance")).toHaveText("0.75 ETH");
  await app.button("Pay in ETH").click();
  await app.fillPayment(recipient, "0.4");
  await app.acceptAndPay();
  await app.sees("Payment complete");
  expect(await chain.balance(recipient)).toBe(parseEther("0.4"));

  // The payer's client has read the block of the withdrawal, so what it shows is not merely out of date.
  const head = Number(await chain.client.getBlockNumber());
  await payerPage.goto(`/#/${chain.deployment.amountPools[0].address}/pool`);
  await expect(payerPage.getByRole("img", { name: "1 place holds change" }).first()).toBeVisible();
  await expect
    .poll(async () => Number((await payer.fact("Checked at block").innerText()).replaceAll(",", "")))
    .toBeGreaterThanOrEqual(head);
  expect(await revisit()).toEqual(before);

  const sent = [...payerRequests.map(describe), JSON.stringify(wallet.requests)];
  expect(holding(sent, [...spellings(BigInt(recipient), 20), "slotpay1"])).toEqual([]);
  expect(wallet.sent()).toHaveLength(1);
  await payerContext.close();
});

test("a payer who is refused takes the payment back from the same link", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  const { deniedAccount } = chain.deployment.demo;
  await page.goto(`/#/pay/${requestFor(chain, deniedAccount)}`);
  await app.amountField.fill("2.5");
  await app.button("Deny-listed demo account").click();
  await app.button(/^Pay \d/).click();
  await app.sees(/Your payment is queued|Take your payment back/);
  await chain.skipTime(chain.pool.maxWait);
  await app.sees("Take your payment back");

  await page.reload();
  await app.sees("is on a deny list");
  await app.button("Deny-listed demo account").click();
  const before = await chain.balance(deniedAccount);
  await app.button(/^Reclaim 2\.5001\sETH/).click();
  await app.sees("This deposit was reclaimed");
  expect(await chain.balance(deniedAccount)).toBeGreaterThan(before + parseEther("2.499"));
});
