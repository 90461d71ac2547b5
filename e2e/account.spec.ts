import { writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { expect } from "@playwright/test";
import { parseUnits } from "viem";
import { test, visitAccount } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { describe, holding, recordRequests } from "./requests.ts";
import { changeDeployment } from "./routes.ts";
import { DECLINED, installWallet, SWALLOWED, WALLET_NAME } from "./wallet.ts";

const inUnits = (amount) => [10, 16].map((radix) => parseUnits(amount, 6).toString(radix));

/** The texts of all transactions and logs from a block on. */
async function chainSince({ client }, first) {
  const texts = [];
  for (let blockNumber = first; blockNumber <= (await client.getBlockNumber()); blockNumber++) {
    const { transactions } = await client.getBlock({ blockNumber, includeTransactions: true });
    texts.push(...transactions.map(({ input, value }) => `${input} ${value}`));
  }
  const logs = await client.getLogs({ fromBlock: first });
  return [...texts, ...logs.map(({ topics, data }) => [...topics, data].join())];
}

/** When the edition of the tests' deny list that a node holds was written, or a little later. */
async function editionAt({ url }) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  const [, age] = metrics.match(`list_age_seconds{.*"${basename(process.env.SLOTPOOL_DENY_LIST)}".*} (\\S+)`);
  return Date.now() - 1000 * Number(age);
}

test("one account pays another 1,234.56, both see it, nobody else does, and the receiver withdraws", async ({
  browser,
}) => {
  const tusd = await connectAnyAmount("TUSD");
  const first = await tusd.client.getBlockNumber();
  const [alice, bob] = await Promise.all([visitAccount(browser, tusd), visitAccount(browser, tusd)]);
  const requests = [alice, bob].map(({ context }) => recordRequests(context));
  const answers = [];
  for (const { context } of [alice, bob]) {
    context.on("response", (response) => {
      // The site's own files are the same for everyone.
      if (!/\/(assets|circuits)\//.test(response.url())) answers.push(response.text().catch(() => ""));
    });
  }
  for (let draws = 0; draws < 2; draws++) await tusd.drawTokens(alice.wallet.address);

  await Promise.all([alice.prepareOpening("TUSD", "2000"), bob.prepareOpening("TUSD")]);
  await Promise.all([alice, bob].map((each) => each.button(/^Open the account/).click()));
  await Promise.all([alice, bob].map((each) => each.finish("Your account is open")));

  await alice.button("Send").click();
  await alice.fillPayment(bob.wallet.address, "1,234.56");
  await alice.recipientField.press("Enter");
  await expect(alice.amountField).toBeFocused();
  await alice.amountField.press("Enter");
  await expect(alice.page.getByRole("region", { name: "Review" })).toBeFocused();
  await expect(alice.fact("Nodes' fee")).toHaveText("0.0001 ETH plus gas");
  await alice.button(/^Send 1234.56/).click();
  await alice.finish("Payment complete");
  await expect(alice.balance).toHaveText("765.44 TUSD");
  await expect(alice.history.first()).toContainText(/−1234.56\sTUSD.*Encrypted amount:0x[0-9a-f]{64}$/);
  await expect(bob.balance).toHaveText("1234.56 TUSD");
  await expect(bob.history.first()).toContainText("+1234.56 TUSD");

  await bob.button("Withdraw").click();
  await bob.button("Max").click();
  await bob.sees("This amount can give a hidden one away");
  await bob.amountField.fill("1000");
  await bob.button(/^Withdraw 1000/).click();
  await bob.finish("Withdrawal complete");
  await expect(bob.balance).toHaveText("234.56 TUSD");
  expect(await tusd.tokenBalance(bob.wallet.address)).toBe(tusd.units("1000"));

  const seen = {
    chain: await chainSince(tusd, first),
    requests: requests.flat().map(describe),
    answers: await Promise.all(answers),
    wallets: [alice, bob].flatMap(({ wallet }) => wallet.requests.map((each) => JSON.stringify(each))),
  };
  for (const texts of Object.values(seen))
    expect(holding(texts, ["1,234.56", "1234.56", ...inUnits("1234.56")])).toEqual([]);
  // The same search does find the deposit, which is public.
  for (const texts of [seen.chain, seen.answers, seen.wallets])
    expect(holding(texts, inUnits("2000"))).not.toEqual([]);
  await Promise.all([alice.leave(), bob.leave()]);
});

test.describe("an open account", { tag: "@long" }, () => {
  test.describe.configure({ mode: "serial" });
  let owner;
  let phrase;
  let payees;

  test.beforeAll(async ({ browser, chain }) => {
    payees = chain.deployment.demo.payees;
    owner = await visitAccount(browser, chain);
    phrase = await owner.prepareOpening("ETH", "5");
    await owner.button(/^Open the account/).click();
    await owner.finish("Your account is open");
  });

  test.afterAll(async () => {
    await writeFile(process.env.SLOTPOOL_DENY_LIST, "");
    await owner.leave();
  });

  test("names each bad input before anything is sent", async () => {
    await owner.button("Send").click();
    for (const [to, amount, message] of [
      [unusedAddress(), "1", "has no ETH account. They must open one"],
      [owner.wallet.address, "1", "The receiver is this account itself"],
      [payees[0], "6", "6 ETH is more than the balance. The account has 5 ETH"],
    ]) {
      await owner.fillPayment(to, amount);
      await expect(owner.page.getByRole("alert")).toContainText(message);
      await expect(owner.button("Send")).toBeDisabled();
    }
    expect(owner.wallet.sent()).toHaveLength(1);
  });

  test("pays a list in one prompt, and once, whatever is declined or clicked twice", async () => {
    await owner.page.getByRole("radio", { name: "A list" }).check();
    await owner.chooseFile("Choose CSV file", payees.map((payee, at) => `${payee},0.${at + 1}`).join("\n"));
    await expect(owner.payments()).toHaveCount(3);
    await owner.isAccessible();
    owner.wallet.answers.eth_sendTransaction = DECLINED;
    await owner.button(/^Send 0.6\sETH in 3 payments/).click();
    await owner.sees(/Nothing was sent.*You declined/);

    delete owner.wallet.answers.eth_sendTransaction;
    await owner.button(/^Send 0.6\sETH in 3 payments/).dblclick();
    await owner.finish("Payment complete");
    await expect(owner.balance).toHaveText("4.4 ETH");
    await expect(owner.history).toHaveCount(4);
    // The opening, the prompt that was declined, and the list.
    expect(owner.wallet.sent()).toHaveLength(3);
    await owner.isAccessible();
  });

  test("shows itself to an accountant who has its key and no wallet", async ({ app, page }) => {
    await owner.button("Export the key for an accountant").click();
    await expect(owner.button("Download the key")).toBeDisabled();
    await owner.accept("whole past and future, for good");
    const key = await owner.download("Download the key");
    await owner.button("Back to the account").click();

    await page.goto("/#/account");
    await app.sees("one machine runs all three");
    await app.sees("development keys");
    await app.button("I have an account key").click();
    await app.chooseFile("Choose key file", key);
    await app.sees(/Balance4.4\sETH.*Read-only view.*−0.3\sETH/);
    await expect(app.button("Send")).toBeHidden();
  });

  test("refuses another phrase, and gives its key back for three signatures", async () => {
    await owner.comeBack(newPhrase());
    await owner.sees("This address opened its account with another phrase");
    await owner.button("Recover the key with my wallet").click();
    await owner.button("Sign three requests").click();
    await expect(owner.balance).toHaveText("4.4 ETH");
    expect(owner.wallet.requests.filter(({ method }) => method === "eth_signTypedData_v4")).toHaveLength(3);
  });

  test("remembers a payment that may be under way, which is dropped once its sender is listed", async ({
    chain,
  }) => {
    await writeFile(process.env.SLOTPOOL_DENY_LIST, `${owner.wallet.address}\n`);
    const listedAt = Date.now();
    async function fill() {
      await owner.button("Send").click();
      await owner.fillPayment(payees[0], "1");
    }
    owner.wallet.answers.eth_sendTransaction = SWALLOWED;
    await fill();
    await owner.button(/^Send 1\sETH/).click();
    await expect.poll(() => owner.wallet.sent()).toHaveLength(4);
    await owner.comeBack(phrase);
    await owner.sees("Sending 1 ETH: this may be under way");
    await fill();
    await owner.sees("With this one, both could arrive");
    await expect(owner.button(/^Send 1\sETH/)).toBeDisabled();

    await expect
      .poll(() => editionAt(chain.deployment.accounts[0].nodes[0]))
      .toBeGreaterThan(listedAt - 1000);
    await owner.wallet.broadcast();
    await owner.button("See how it stands").click();
    await owner.sees(/No money is lost.*Dropped by the nodes/);
    await owner.finish("This was not carried out");
    await expect(owner.balance).toHaveText("4.4 ETH");
  });

  test("gives a dropped top-up back, and shows no filled form if that is declined first", async () => {
    delete owner.wallet.answers.eth_sendTransaction;
    await owner.button(/^Top up$/).click();
    await owner.amountField.fill("2");
    await owner.button(/^Top up 2\sETH/).click();
    await owner.sees("This was not carried out");
    owner.wallet.answers.eth_sendTransaction = DECLINED;
    await owner.button(/^Take back 2\sETH/).click();
    await owner.sees(/Nothing was sent.*You declined/);
    await expect(owner.button(/^Top up 2\sETH/)).toBeHidden();
    await expect(owner.button(/^Take back 2\sETH/)).toBeEnabled();
  });
});

test("the page follows what its site has: accounts to come, none, or no pool", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  await installWallet(page, chain);
  let change = { accounts: undefined, accountsProgress: "Making the accounts' keys" };
  await changeDeployment(page, () => change);
  await page.goto("/");
  await app.goTo("Account");
  await app.sees("Making the accounts' keys");
  change = {};
  await app.button(WALLET_NAME).click();
  await app.button("Open an account in ETH").click();
  await app.button("Create a recovery phrase").click();
  await app.sees("Save your recovery phrase");

  change = { accounts: undefined };
  await page.reload();
  await app.sees("This site has no private accounts");
  await expect(page.getByRole("link", { name: "Account" })).toBeHidden();

  change = { pools: [], amountPools: [] };
  await page.goto("/");
  await app.button("Go to private accounts").click();
  await app.sees("A private account");
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Home", "History", "Account"]);
});
