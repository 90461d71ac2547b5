import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { newPhrase } from "./chain.ts";

const price = ({ pool }) => pool.denomination + pool.commitFee;

test("a denied depositor is refused, cannot withdraw, and gets everything back", async ({ app, chain }) => {
  const { deniedAccount } = chain.deployment.demo;
  await app.open("deposit");
  const backup = await app.prepareDeposit();
  await app.button("Deny-listed demo account").click();
  await app.pay();
  await app.sees("Your deposit is in the pool");
  await chain.commitAll();
  await app.sees(/is on a deny list: demo-deny-list.txt of \d{4}-\d\d-\d\d \(SHA-256 \w{12}/);
  await expect(app.button(/^Reclaim/)).toBeVisible();
  await app.isAccessible();

  await app.goTo("Withdraw");
  await app.noteField.fill((await chain.noteOf(backup, 0, deniedAccount)).text);
  await app.sees("This deposit was refused");
  await expect(app.recipientField).toBeHidden();

  await expect(app.button(/^Reclaim/)).toBeEnabled();

  const before = await chain.balance(deniedAccount);
  await app.button("Change wallet").click();
  await app.button("Demo account").click();
  await expect(app.button(/^Reclaim/)).toBeDisabled();
  await app.accept("Another address made this deposit");
  await app.button(/^Reclaim/).click();
  await app.sees("This deposit was reclaimed");
  expect(await chain.balance(deniedAccount)).toBe(before + price(chain));
});

test("a stranger's copy of a note cannot bait its owner into a reclaim", async ({ app, page, chain }) => {
  const { account, deniedAccount } = chain.deployment.demo;
  const phrase = newPhrase();
  const note = await chain.deposit({ from: account, note: await chain.noteOf(phrase, 0, account) });
  await chain.deposit({ from: deniedAccount, note });
  await chain.commitAll();

  await app.open("withdraw");
  await app.noteField.fill(note.text);
  await app.sees("This note was deposited more than once");
  await app.button("Demo account").click();
  await expect(page.getByLabel("Another address made this deposit")).not.toBeChecked();
  await expect(app.button(/^Reclaim/)).toBeDisabled();
  await app.isAccessible();

  // A phrase tells which address paid for its note, so the copy is not even shown.
  await app.goTo("My notes");
  await app.enterPhrase(phrase);
  await app.sees("This note holds");
  await expect(app.button(/^Reclaim/)).toBeHidden();
});
