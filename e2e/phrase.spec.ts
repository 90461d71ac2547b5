import { expect } from "@playwright/test";
import { readNotes } from "../protocol/fixed/note.ts";
import { parsePhrase } from "../protocol/phrase.ts";
import { ARRIVED, commitEverywhere, test } from "./app.ts";
import { newPhrase, unusedAddress } from "./chain.ts";
import { installWallet, SWALLOWED, WALLET_NAME } from "./wallet.ts";

/** A phrase whose first note is in the pool. */
async function usedPhrase(chain) {
  const phrase = newPhrase();
  await chain.deposit({ note: await chain.noteOf(phrase, 0) });
  return phrase;
}

test("after all storage is wiped, the phrase alone finds every note, and withdraws one", async ({
  app,
  page,
  chain,
  chains,
}) => {
  await app.open("deposit");
  await app.amountField.fill("1.2");
  const backup = await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees(ARRIVED);
  await commitEverywhere(chains);

  const { origin } = new URL(page.url());
  await page.goto("about:blank");
  const browser = await page.context().newCDPSession(page);
  await browser.send("Storage.clearDataForOrigin", { origin, storageTypes: "all" });
  await app.open("notes");
  await app.sees("Never enter your wallet's phrase here");
  const { words } = parsePhrase(backup);
  const typed = (some) => some.map((word, at) => `${at + 1}) ${word.toUpperCase()}`).join("\n");
  await app.enterPhrase(typed(words.with(6, `${words[6]}q`)));
  await app.sees("Word 7 is not in the list");
  await app.isAccessible();
  await app.enterPhrase(typed(words));
  await expect(app.noteStates()).toContainText([
    /1\sETH.*Spendable/,
    /0\.1\sETH.*Spendable/,
    /0\.1\sETH.*Spendable/,
  ]);

  await app.noteStates().first().click();
  await app.isAccessible();
  expect(readNotes(await app.download("Export this note")).notes[0]).toEqual(
    (await chain.noteOf(backup, 0)).note,
  );
  const recipient = unusedAddress();
  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await app.withdraw();
  await app.sees("Withdrawal complete");
  expect(await chain.balance(recipient)).toBeGreaterThan(0n);

  await app.goTo("My notes");
  await expect(app.fact("Spendable")).toHaveText("0.2 ETH");
  await expect(app.fact("Withdrawn")).toHaveText("1 ETH");
});

test("a typed phrase with no notes may be a wrong one, and takes no money until it is confirmed", async ({
  app,
}) => {
  const phrase = newPhrase();
  await app.open("deposit");
  await app.button("Continue").click();
  await app.button("I already have one").click();
  await app.enterPhrase(phrase);
  await app.sees("This phrase has no notes here");
  await app.answerQuiz(phrase, 12);
  await app.sees("Review your deposit");
  await app.goTo("My notes");
  await app.sees("This phrase has no notes yet");
  await app.isAccessible();
});

test("a phrase is remembered only when asked, and opens only to its passphrase", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  const phrase = await usedPhrase(chain);
  await app.open("notes");
  await app.enterPhrase(phrase);
  await app.button("Lock").click();
  await app.enterPhrase(phrase);
  await page.getByLabel("Remember on this device").check();
  for (const [first, second, answer] of [
    ["short", "short", "at least 10 characters"],
    ["caf\u00e9 au lait", "cafe au lait", "differ"],
    ["caf\u00e9 au lait", "caf\u00e9 au lait", "This browser remembers this phrase"],
  ]) {
    await page.getByLabel("New passphrase").fill(first);
    await page.getByLabel("The same again").fill(second);
    await app.button("Encrypt and remember").click();
    await app.sees(answer);
  }

  await page.reload();
  await page.getByLabel("Passphrase").fill("something else");
  await app.button("Unlock").click();
  await app.sees("That is not the passphrase");
  await app.isAccessible();
  await page.getByLabel("Passphrase").fill("cafe\u0301 au lait");
  await app.button("Unlock").click();
  await expect(app.noteStates()).toHaveCount(1);

  await app.button("Forget it").dblclick();
  await app.button("Keep it").click();
  await app.button("Lock").click();
  await app.button("Enter a recovery phrase instead").click();
  await app.enterPhrase(await usedPhrase(chain));
  await app.sees("The open phrase may not be saved here");
  await app.button("Forget that one").click();
  await app.sees("the phrase that was remembered earlier");

  await page.reload();
  await app.button("Forget the remembered phrase").click();
  await app.button(/^I have the backup/).click();
  await app.sees("Enter your recovery phrase");
  await page.reload();
  await app.sees("Enter your recovery phrase");
});

test("Forget deletes its own phrase's records, open or locked, and by default none while one is unfinished", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const wallet = await installWallet(page, chain);
  const records = () =>
    page.evaluate(async () => {
      const result = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const database = await result(indexedDB.open("slotpool-ledgers"));
      const keys = await result(database.transaction("ledgers").objectStore("ledgers").getAllKeys());
      database.close();
      return keys.filter((key) => key !== "probe");
    });
  const deleteBox = page.getByLabel("Delete its records too");
  async function remember() {
    await page.getByLabel("Remember on this device").check();
    await page.getByLabel("New passphrase").fill("a long passphrase");
    await page.getByLabel("The same again").fill("a long passphrase");
    await app.button("Encrypt and remember").click();
    await app.sees("This browser remembers this phrase");
  }
  async function forget() {
    await app.button(/^I have the backup/).click();
    await app.sees("Enter your recovery phrase");
  }

  await app.open("deposit");
  const other = await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees(ARRIVED);
  const others = await records();
  expect(others).not.toEqual([]);

  await page.reload();
  const backup = await app.prepareDeposit();
  wallet.answers.eth_sendTransaction = SWALLOWED;
  await app.pay();
  await app.sees("Your deposit is on its way");
  await app.open("notes");
  await remember();
  await app.button("Forget it").click();
  await app.sees("A payment or a deposit of this phrase is unfinished");
  await expect(deleteBox).not.toBeChecked();
  await app.isAccessible();
  await forget();

  await app.enterPhrase(backup);
  await app.sees("A deposit of 1 ETH is unfinished");
  await remember();
  await page.reload();
  await app.button("Forget the remembered phrase").click();
  await app.sees("cannot tell whether a payment of it is unfinished");
  await expect(deleteBox).not.toBeChecked();
  await deleteBox.check();
  await forget();
  expect(await records()).toEqual(others);

  await app.enterPhrase(other);
  await remember();
  await app.button("Forget it").click();
  await expect(deleteBox).toBeChecked();
  await forget();
  expect(await records()).toEqual([]);
});
