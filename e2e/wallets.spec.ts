// Each kind of wallet that a visitor may bring, as a stand-in that sends real transactions.
import { devices, expect } from "@playwright/test";
import { formatEther, parseEther } from "viem";
import {
  actAsEip5792Wallet,
  actAsSafe,
  actAsSponsored,
  DECLINED_ON_DEVICE,
} from "../tools/wallets.fixture.ts";
import { ARRIVED, commitEverywhere, drive, test, visitAccount } from "./app.ts";
import { DECLINED, installWallet, WALLET_NAME } from "./wallet.ts";

test.afterAll(({ chains }) => commitEverywhere(chains));

const asked = ({ requests }) =>
  requests
    .map(({ method }) => method)
    .filter((method) => /^(eth_sendTransaction|wallet_sendCalls)$/.test(method));

async function openList(page) {
  await page.goto("/");
  await page.getByRole("button", { name: "Connect wallet" }).click();
  return page.getByRole("dialog");
}

/** Opens the deposit form with a connected wallet, which `actAs` makes one of its kind. */
async function connectAs({ app, page, chain }, actAs = async () => ({ answers: {} })) {
  const wallet = await installWallet(page, chain);
  const standIn = await actAs(chain.client, wallet.address);
  Object.assign(wallet.answers, standIn.answers);
  await (await openList(page)).getByRole("button", { name: WALLET_NAME }).click();
  await app.open("deposit");
  return { ...standIn, ...wallet };
}

test("a wallet that only sets window.ethereum, and late, can be connected", async ({ page, chain }) => {
  const { address } = await installWallet(page, chain, undefined, ["late"]);
  const list = await openList(page);
  await expect(list.getByRole("button", { name: /account|wallet/i })).toHaveCount(2);
  await page.evaluate(() => window.injectWallet());
  await list.getByRole("button", { name: "Browser wallet" }).click();
  await expect(page.getByRole("banner")).toContainText(address.slice(0, 6));
});

for (const shown of ["global", "wrapper"]) {
  test(`a wallet that announces itself and sets a ${shown} too is listed once`, { tag: "@long" }, async ({
    page,
    chain,
  }) => {
    await installWallet(page, chain, undefined, ["announced", shown]);
    await expect((await openList(page)).getByRole("button", { name: /wallet/i })).toHaveText([WALLET_NAME]);
  });
}

test("the page says how often a wallet will ask, and the funds check counts gas first", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const wallet = await connectAs({ app, page, chain });
  await chain.drawTokens(wallet.address);
  await app.fillDeposit("300", { asset: "TUSD", plan: "Fixed sizes" });
  await app.sees("In your wallet: 1000 TUSD");
  await expect(app.fact("Wallet prompts")).toHaveText(["2", "4"]);
  await app.prepareDeposit();
  await app.sees("Your wallet asks 4 times: for an approval of the exact amount, and for 3 deposits.");

  await chain.client.setBalance({ address: wallet.address, value: 0n });
  await app.pay();
  await app.sees(
    /This account holds 0 ETH, too little to cover this and its gas\. It needs about 0\.\d+ ETH/,
  );
  expect(asked(wallet)).toEqual([]);
  await chain.client.setBalance({ address: wallet.address, value: parseEther("1") });
  await app.pay();
  await app.sees(ARRIVED);
  expect(asked(wallet)).toHaveLength(4);
});

test("a wallet with EIP-5792 asks once for an approval and three notes, also after a decline", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const wallet = await connectAs({ app, page, chain }, actAsEip5792Wallet);
  await chain.drawTokens(wallet.address);
  await app.fillDeposit("300", { asset: "TUSD", plan: "Fixed sizes" });
  await expect(app.fact("Wallet prompts")).toHaveText(["1", "1"]);
  await app.prepareDeposit();
  await app.sees("Your wallet asks once, for all of it.");

  const sendCalls = wallet.answers.wallet_sendCalls;
  wallet.answers.wallet_sendCalls = DECLINED;
  await app.pay();
  await app.sees("You declined the request");
  wallet.answers.wallet_sendCalls = sendCalls;
  await app.pay();
  await app.sees(ARRIVED);
  expect(asked(wallet)).toEqual(["wallet_sendCalls", "wallet_sendCalls"]);
  expect(wallet.callGroups.map(({ calls }) => calls.length)).toEqual([4]);
});

test("a Safe with no coin deposits a token, and the page waits for its owners", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  const safe = await connectAs({ app, page, chain }, async (client, address) => {
    await chain.drawTokens(address);
    await client.setBalance({ address, value: 0n });
    return actAsSafe(client, address);
  });
  await app.fillDeposit("200", { asset: "TUSD", plan: "Fixed sizes" });
  await app.prepareDeposit();
  await app.pay();
  await app.sees("Your deposit is on its way");
  await expect.poll(safe.waiting).toHaveLength(1);
  await app.button("Stop for now").click();
  await app.sees("Your deposit may be under way");
  await safe.execute();
  await app.sees(ARRIVED);
  expect(asked(safe)).toEqual(["wallet_sendCalls"]);
});

test("Max is a Safe's whole balance less the fee, and the site is never asked for it", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const toSite = [];
  page.on("request", (request) => toSite.push(`${request.url()} ${request.postData()}`.toLowerCase()));
  const safe = await connectAs({ app, page, chain }, actAsSafe);
  const value = parseEther("0.73");
  await chain.client.setBalance({ address: safe.address, value });
  await app.fillDeposit("0.5", { plan: "Any amount" });
  await app.button("Max").click();
  const { commitFee } = chain.deployment.amountPools.find(({ token }) => !token);
  await expect(app.amountField).toHaveValue(formatEther(value - commitFee));
  await app.prepareDeposit();
  await app.pay();
  await expect.poll(() => safe.waiting().length).toBe(1);
  await safe.execute();
  await app.sees(ARRIVED);
  expect(await chain.balance(safe.address)).toBe(0n);
  expect(toSite.filter((text) => text.includes(safe.address.slice(2).toLowerCase()))).toEqual([]);
});

test("Max leaves an ordinary account its gas, and a hardware wallet's refusal proves nothing", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const wallet = await connectAs({ app, page, chain });
  await chain.client.setBalance({ address: wallet.address, value: parseEther("0.73") });
  await app.fillDeposit("0.5", { plan: "Any amount" });
  await app.button("Max").click();
  await expect(app.amountField).toHaveValue(/^0\.72\d{1,4}$/);
  await app.isAccessible();
  await app.prepareDeposit();
  wallet.answers.eth_sendTransaction = DECLINED_ON_DEVICE;
  await app.pay();
  await app.sees("Your deposit may be under way");
  await wallet.broadcast();
  await app.sees(ARRIVED);
});

test("a sponsored account with no coin deposits a token", { tag: "@long" }, async ({ app, page, chain }) => {
  const { address } = await connectAs({ app, page, chain }, actAsSponsored);
  await chain.drawTokens(address);
  await chain.client.setBalance({ address, value: 0n });
  await app.fillDeposit("25", { asset: "TUSD" });
  await app.prepareDeposit();
  await app.pay();
  await app.sees(ARRIVED);
});

test("an account is opened with an approval and a deposit in one prompt", { tag: "@long" }, async ({
  browser,
  chain,
}) => {
  const owner = await visitAccount(browser, chain);
  const { answers, callGroups } = await actAsEip5792Wallet(chain.client, owner.wallet.address);
  Object.assign(owner.wallet.answers, answers);
  await chain.drawTokens(owner.wallet.address);
  await owner.prepareOpening("TUSD");
  await owner.button("Max").click();
  await expect(owner.amountField).toHaveValue("1000");
  await owner.sees("Your wallet asks once, for all of it.");
  await owner.button(/^Open the account with/).click();
  await owner.finish("Your account is open");
  await expect(owner.balance.first()).toContainText("1000 TUSD");
  expect([asked(owner.wallet), callGroups[0].calls.length]).toEqual([["wallet_sendCalls"], 2]);
  await owner.leave();
});

test("a phone with no wallet gets links that carry only the site, before a phrase is made", {
  tag: "@long",
}, async ({ browser, chain, baseURL }) => {
  const context = await browser.newContext({ baseURL, userAgent: devices["Pixel 7"].userAgent });
  const page = await context.newPage();
  const app = drive(page, chain.pool);
  const site = encodeURIComponent(`${baseURL}/`);
  const links = [
    `https://link.metamask.io/dapp/${new URL(baseURL).host}/`,
    `https://go.cb-w.com/dapp?cb_url=${site}`,
    `https://link.trustwallet.com/open_url?coin_id=60&url=${site}`,
  ];
  const linksIn = (place) =>
    place.getByRole("link", { name: /^Open in/ }).evaluateAll((all) => all.map(({ href }) => href));

  await app.open("deposit");
  await app.button("Continue").click();
  await expect(app.button("Create a recovery phrase")).toBeVisible();
  await expect.poll(() => linksIn(page.getByRole("main"))).toEqual(links);
  await app.isAccessible();

  await page.goto(`/?from=mail#/pay/secret-request?amount=1`);
  await page.getByRole("button", { name: "Connect wallet" }).click();
  await expect(page.getByRole("dialog")).toContainText("Copy this page's link");
  expect(await linksIn(page.getByRole("dialog"))).toEqual(links);

  await page.evaluate(() => Object.assign(window, { ethereum: { request() {} } }));
  await expect.poll(() => linksIn(page.getByRole("dialog"))).toEqual([]);
  await context.close();
});
