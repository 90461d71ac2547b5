import { readFile } from "node:fs/promises";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { allPools } from "../protocol/deployment.ts";
import { parsePhrase } from "../protocol/phrase.ts";
import { connect } from "./chain.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

/** The title of a deposit that has arrived, whether or not screening has accepted it yet. */
export const ARRIVED = /Your deposit is (in the pool|ready)/;

/** The app in one tab, as a visitor drives it. */
export function drive(page, pool) {
  const main = page.getByRole("main");
  const button = (name) => main.getByRole("button", { name, exact: typeof name === "string" });
  const noteField = page.getByLabel("Your note");
  const recipientField = page.getByLabel("Recipient", { exact: true });
  const amountField = page.getByLabel("Amount in");
  const fact = (label) => main.locator("dl > div", { hasText: label }).getByRole("definition");
  const sees = (text) => expect(main).toContainText(text);

  const open = (name) => page.goto(`/#/${pool.address}/${name}`);
  const goTo = (name) => page.getByRole("link", { name, exact: true }).click();

  async function download(name) {
    const [file] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
    return readFile(await file.path(), "utf8");
  }

  async function answerQuiz(backup, asked = 3) {
    const { words } = parsePhrase(backup);
    await button("I have saved it").click();
    await expect(main.locator("label")).toHaveCount(asked);
    for (const label of await main.locator("label").allInnerTexts())
      await page.getByLabel(label, { exact: true }).fill(words[label.slice("Word ".length) - 1]);
    await button("Confirm").click();
  }

  /** Creates a phrase and confirms it, and gives the backup file's text. */
  async function createPhrase() {
    await button("Create a recovery phrase").click();
    const backup = await download("Download backup");
    await answerQuiz(backup);
    return backup;
  }

  /** Goes from the amount in the form to its review, with a new phrase, and gives the backup file's text. */
  async function prepareDeposit() {
    await button("Continue").click();
    return createPhrase();
  }

  /** Fills in the deposit form. `plan` is "Any amount" or "Fixed sizes", and by default the page's own choice. */
  async function fillDeposit(amount, { asset = undefined, plan = undefined } = {}) {
    if (asset) await main.getByRole("radio", { name: asset, exact: true }).check();
    await amountField.fill(amount);
    if (plan) await main.getByRole("radio", { name: plan, exact: true }).check();
  }

  async function enterPhrase(text) {
    await page.getByLabel("Recovery phrase").fill(text);
    await button("Open").click();
  }

  async function chooseFile(buttonName, text) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(buttonName).click()]);
    await chooser.setFiles({ name: "note.txt", mimeType: "text/plain", buffer: Buffer.from(text) });
  }

  async function fillWithdrawal(note, recipient) {
    await noteField.fill(note);
    await recipientField.fill(recipient);
  }

  /** Ticks the consent to a warning. */
  const accept = (warning) => main.getByRole("checkbox", { name: warning }).check();

  async function fillPayment(recipient, amount) {
    await recipientField.fill(recipient);
    await amountField.fill(amount);
  }

  /** Accepts whatever the plan warns of, such as a fee that is high at today's gas price, and pays. */
  const acceptAndPay = () =>
    expect(async () => {
      for (const box of await main.getByRole("checkbox", { name: "I accept" }).all())
        await box.check({ timeout: 1000 });
      // A click can time out after it has gone through, so only the wait for the button is short.
      await expect(button(/^Prove and pay/)).toBeEnabled({ timeout: 1000 });
      await button(/^Prove and pay/).click({ timeout: 15_000 });
    }).toPass({ timeout: 60_000 });

  /** Checks the screen with axe, narrow and dark, and then wide and light. */
  async function isAccessible() {
    for (const [width, colorScheme] of [
      [360, "dark"],
      [1280, "light"],
    ]) {
      await page.setViewportSize({ width, height: 720 });
      await page.emulateMedia({ colorScheme });
      expect((await new AxeBuilder({ page }).setLegacyMode().analyze()).violations).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    }
  }

  return {
    isAccessible,
    button,
    noteField,
    recipientField,
    sees,
    open,
    goTo,
    download,
    answerQuiz,
    createPhrase,
    fillDeposit,
    prepareDeposit,
    enterPhrase,
    chooseFile,
    amountField,
    noteStates: () => main.getByRole("list", { name: "Notes" }).locator("summary"),
    fillWithdrawal,
    fillPayment,
    acceptAndPay,
    payments: () => main.getByRole("table", { name: "Payments" }).locator("tbody tr"),
    accept,
    pay: () => button(/^Deposit \d/).click(),
    withdraw: () => button("Prove and withdraw").click(),
    fact,
    /** The number that a fact shows, without its unit. */
    figure: async (label) => (await fact(label).innerText()).split(/\s/)[0],
  };
}

/** Gives a list that fills with what the page throws, and with its breaches of the content security policy. */
export function watchFaults(page) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  return faults;
}

/** The Account page in a browser of its own, as someone with a new wallet drives it. */
export async function visitAccount(browser, chain, baseURL = process.env.SLOTPOOL_URL) {
  const context = await browser.newContext({ baseURL });
  const page = await context.newPage();
  const faults = watchFaults(page);
  // Anvil sends for any address, but a signature takes its key.
  const account = privateKeyToAccount(generatePrivateKey());
  await chain.client.setBalance({ address: account.address, value: parseEther("1000") });
  await chain.client.impersonateAccount({ address: account.address });
  const wallet = await installWallet(page, chain, account.address);
  wallet.answers.eth_signTypedData_v4 = async ([, json]) => ({
    result: await account.signTypedData(JSON.parse(json)),
  });
  const app = drive(page);

  /** Goes as far as the button that opens the account, with a new phrase, and gives its backup. */
  async function prepareOpening(asset, amount = "") {
    await page.goto("/#/account");
    await app.button(WALLET_NAME).click();
    await page.getByRole("radio", { name: asset, exact: true }).check();
    await app.button(`Open an account in ${asset}`).click();
    const backup = await app.createPhrase();
    await app.amountField.fill(amount);
    await expect(app.button(amount ? /^Open the account with/ : /^Open the account/)).toBeEnabled();
    return backup;
  }

  /** Loads the page anew, and enters a phrase for the wallet's account. */
  async function comeBack(phrase) {
    await page.reload();
    await app.button(/^Unlock my/).click();
    await app.enterPhrase(phrase);
  }

  /** Waits for an operation's last screen, and leaves it. */
  async function finish(title) {
    await expect(page.getByRole("heading", { name: title, level: 1 })).toBeVisible();
    await app.button("Back to the account").click();
  }

  return {
    ...app,
    ...{ page, context, wallet, prepareOpening, comeBack, finish },
    balance: page.locator("main header dd"),
    history: page.getByRole("list", { name: "History" }).getByRole("listitem"),
    async leave() {
      await context.close();
      expect(faults).toEqual([]);
    },
  };
}

/** Leaves no deposit queued in any pool, so that the chain stands still. */
export async function commitEverywhere(chains) {
  for (const chain of chains) await chain.commitAll();
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  chain: [async ({}, use) => use(await connect()), { scope: "worker" }],

  /** One `chain` for each pool, the fixed ones first. */
  chains: [
    async ({ chain }, use) =>
      use(await Promise.all(allPools(chain.deployment).map((pool) => connect(undefined, () => pool)))),
    { scope: "worker" },
  ],

  /** Also fails a test in which the page throws, or breaks its content security policy. */
  async app({ page, chain }, use) {
    const faults = watchFaults(page);
    await use(drive(page, chain.pool));
    expect(faults).toEqual([]);
  },
});
