import { expect } from "@playwright/test";
import { numberToHex, parseEther, toFunctionSelector } from "viem";
import { ARRIVED, drive, test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { holdRequests } from "./routes.ts";
import { DECLINED, installWallet, SWALLOWED, WALLET_NAME } from "./wallet.ts";

const SOME_HASH = numberToHex(1, { size: 32 });
const LOST_REPLY = { error: { code: -32603, message: "The reply was lost" } };

/** Follows the main buttons from the first page, with a phrase that has notes. */
async function reachReview(app, phrase) {
  await app.open("deposit");
  await app.button("Continue").click();
  await app.button("I already have one").click();
  await app.enterPhrase(phrase);
}

async function reachPayment({ app, page, chain }) {
  const wallet = await installWallet(page, chain);
  await app.open("deposit");
  const backup = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await expect(app.button(/^Deposit \d/)).toBeEnabled();
  return { wallet, backup };
}

test("nothing can be paid until the phrase is saved and confirmed, which is asked once, nor while the sequencer would not commit it", async ({
  app,
  page,
}) => {
  await page.route("**/quotes", (route) => route.fulfill({ json: { quotes: [], holdUp: "gas" } }));
  await app.open("deposit");
  await page.getByRole("button", { name: "Connect wallet" }).click();
  await page.getByRole("button", { name: "Demo account", exact: true }).click();
  await app.button("Continue").click();
  await app.isAccessible();
  await app.button("Create a recovery phrase").click();
  const backup = await app.download("Download backup");
  await app.isAccessible();

  await app.button("I have saved it").click();
  await page.getByLabel("Word").first().fill("wrongly");
  await app.button("Confirm").click();
  await app.sees("This is not that word");
  await expect(page.getByText("Review your deposit")).toBeHidden();
  await app.isAccessible();

  await app.goTo("Pool");
  await app.goTo("Deposit");
  expect(await app.download("Download backup")).toBe(backup);
  await app.answerQuiz(backup);
  await app.button("Change the amount").click();
  await app.button("Continue").click();
  await app.sees("Gas costs more than the pool's fee covers");
  await expect(app.button(/^Deposit/)).toBeHidden();
});

test("a wallet that declines, or is not as reviewed, sends nothing and costs no note, and one that errs may have sent", async ({
  app,
  page,
  chain,
}) => {
  const { wallet, backup } = await reachPayment({ app, page, chain });
  // The second click of a double click.
  await app.button(/^Deposit \d/).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await app.button("Change the amount").click();
  await app.button("Continue").click();

  const failures = {
    "on another chain": { eth_chainId: { result: "0x1" } },
    "on another account": { eth_accounts: { result: [unusedAddress()] } },
    "finds no pool at this address": { eth_getCode: { result: "0x" } },
    "too little to cover this": { eth_getBalance: { result: "0x1" } },
  };
  for (const [message, answers] of Object.entries(failures)) {
    wallet.answers = answers;
    await app.pay();
    await app.sees(message);
  }
  expect(wallet.sent()).toEqual([]);

  wallet.answers = { eth_sendTransaction: DECLINED };
  await app.pay();
  await app.sees("You declined the request in your wallet");

  wallet.answers = { eth_sendTransaction: LOST_REPLY };
  await app.pay();
  await app.sees("Your deposit may be under way");
  await app.sees("The reply was lost");
  await expect(app.button(/^Deposit \d/)).toBeHidden();
  await wallet.broadcast();
  await app.sees(ARRIVED);
  expect(await chain.status(await chain.noteOf(backup, 0, wallet.address))).not.toMatchObject({
    state: "unknown",
  });
});

test("a closed tab with the second note pending pays nothing twice, whichever main buttons are followed", async ({
  context,
  chain,
}) => {
  const wallet = await installWallet(context, chain);
  const first = await context.newPage();
  const app = drive(first, chain.pool);
  wallet.answers.eth_sendTransaction = () => (wallet.sent().length === 2 ? SWALLOWED : undefined);
  await app.open("deposit");
  await app.amountField.fill("2");
  const backup = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await expect(app.noteStates()).toContainText([/Queued|Spendable/, "May be under way"]);
  // The page shows that a moment before it asks the wallet.
  await expect.poll(wallet.sent).toHaveLength(2);
  await first.close();

  // Until every pool has been searched, there is no button to pay with.
  const page = await context.newPage();
  const later = drive(page, chain.pool);
  const endSearch = await holdRequests(page, "**/rpc", (request) =>
    request.postData().includes(chain.deployment.pools.at(-1).address),
  );
  await reachReview(later, backup);
  await later.sees("Looking for earlier deposits");
  await expect(later.button(/^Deposit \d/)).toBeHidden();
  endSearch();

  await later.sees("A deposit of 2 ETH is unfinished");
  await expect(later.button(/^Deposit \d/)).toBeHidden();
  await later.isAccessible();
  await later.button("Go on with it").click();
  await later.sees("Your deposit may be under way");
  await expect(later.button(/^Deposit \d/)).toBeHidden();
  await later.button("My wallet has nothing pending").click();
  await expect(later.button(/^Resend 1\.0001/)).toBeDisabled();
  await later.accept("you pay twice");
  await expect(later.button(/^Resend/)).toBeEnabled();

  await wallet.broadcast();
  await later.sees(ARRIVED);

  // Someone who comes back after it has arrived is told so, and pays anew only by choice.
  await page.reload();
  await reachReview(later, backup);
  await later.sees("Your deposit of 2 ETH has arrived");
  await expect(later.button(/^Deposit \d/)).toBeHidden();
  await later.accept("Make a new deposit on top");
  await expect(later.button(/^Deposit 1\.0001/)).toBeEnabled();
  expect(wallet.sent()).toHaveLength(2);
});

test("a tab that is left open shows the note that another tab has paid for", { tag: "@long" }, async ({
  app,
  page,
  context,
  chain,
}) => {
  const wallet = await installWallet(context, chain);
  wallet.answers.eth_sendTransaction = () => (wallet.sent().length === 2 ? DECLINED : undefined);
  await app.open("deposit");
  await app.amountField.fill("2");
  const backup = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees("You declined the request in your wallet");
  await expect(app.noteStates()).toContainText([/Queued|Spendable/, "Not paid"]);
  await app.isAccessible();

  const second = drive(await context.newPage(), chain.pool);
  await reachReview(second, backup);
  await second.button("Go on with it").click();
  await second.button(/^Deposit 1\.0001/).click();
  await second.sees(ARRIVED);
  await app.sees(ARRIVED);
  await expect(page.getByText("Not paid")).toBeHidden();
  expect(await chain.client.getTransactionCount(wallet)).toBe(2);
});

test("a damaged key, or a key of another pool, stops a deposit", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  await page.route("**/rpc", (route) => {
    const { id, params } = route.request().postDataJSON();
    return params?.[0]?.data === toFunctionSelector("withdrawKeyHash()")
      ? route.fulfill({ json: { jsonrpc: "2.0", id, result: SOME_HASH } })
      : route.continue();
  });
  await page.route("**/*.zkey", (route) =>
    route.fulfill({ contentType: "text/html", body: "<!doctype html>" }),
  );
  const { wallet } = await reachPayment({ app, page, chain });
  await app.sees("A key file is damaged");
  await app.pay();
  await app.sees("The deposit has stopped");

  await page.unroute("**/*.zkey");
  await app.button("Download again").click();
  await expect(page.getByRole("contentinfo")).toContainText("Development keys");
  await expect(page.getByText("A key file is damaged")).toBeHidden();

  await app.pay();
  await app.sees("These key files do not belong to the pool");
  expect(wallet.sent()).toEqual([]);
});

test("any amount goes in with one transaction, which survives a reload and can be given up", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const [pool] = chain.deployment.amountPools;
  const wallet = await installWallet(page, chain);
  await app.open("deposit");
  await app.fillDeposit("2", { plan: "Any amount" });
  const backup = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  for (const caution of [
    "public at both ends",
    "shut out after it is accepted",
    "an address that you will keep",
  ])
    await app.sees(caution);
  await app.isAccessible();

  wallet.answers.eth_sendTransaction = SWALLOWED;
  await app.pay();
  await expect.poll(() => wallet.sent().length).toBe(1);
  await page.reload();
  await reachReview(app, backup);
  await app.sees("A deposit of 2 ETH is unfinished");
  await app.button("Go on with it").click();
  await app.sees("Your deposit may be under way");
  await app.button("Give up the rest").click();

  wallet.answers = {};
  await app.fillDeposit("1.2345");
  await app.button("Continue").click();
  await app.pay();
  await app.sees(ARRIVED);
  await chain.skipTime(pool.maxWait);
  await app.sees("Your deposit is ready");
  await expect(app.noteStates()).toContainText([/1\.2345\sETH/]);
  await app.button("Make a payment").click();
  await expect(app.recipientField).toBeVisible();
  expect(wallet.sent().map(({ to, value }) => [to.toLowerCase(), BigInt(value)])).toEqual([
    [pool.address, parseEther("2.0001")],
    [pool.address, parseEther("1.2346")],
  ]);
  expect(await chain.client.getTransactionCount(wallet)).toBe(1);
});

test("a deposit that is stopped or closed at a wallet's prompt can go on, or be given up where it is pointed out", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const wallet = await installWallet(page, chain);
  await app.open("deposit");
  await app.fillDeposit("100", { asset: "TUSD" });
  const backup = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.button("Get TUSD from the faucet").click();
  await app.sees("The faucet has paid");

  // The first prompt is for the approval.
  wallet.answers.eth_sendTransaction = () => new Promise(() => {});
  await app.pay();
  await expect.poll(() => wallet.sent().length).toBe(2);
  await app.button("Stop for now").click();
  await expect(app.button(/^Deposit \d/)).toBeEnabled();

  await page.reload();
  await reachReview(app, backup);
  await app.pay();
  await expect.poll(() => wallet.sent().length).toBe(3);
  await app.button("Stop for now").click();
  await expect(app.button("My wallet has nothing pending")).toBeEnabled();

  await app.goTo("Home");
  await app.open("notes");
  await app.sees("A deposit of 1 ETH is unfinished");
  await app.button("Give it up").click();
  await expect(page.getByText("is unfinished")).toBeHidden();
  await app.open("deposit");
  await expect(app.amountField).toBeVisible();
});
