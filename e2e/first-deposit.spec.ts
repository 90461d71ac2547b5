import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { ARRIVED, test } from "./app.ts";
import { connectAnyAmount, unusedAddress } from "./chain.ts";
import { changeQuotes } from "./routes.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

const JARGON = /\b(sequencer|slot|era|seal|sealed|nullifier)s?\b/i;

test("from Home, a newcomer deposits in 8 clicks, pays an exact amount in 4 more, and meets no jargon", async ({
  app,
  page,
}) => {
  const chain = await connectAnyAmount("ETH");
  const recipient = unusedAddress();
  await installWallet(page, chain);
  // It counts the pointer's presses, and keeps every text that a screen has shown, however briefly.
  await page.addInitScript(() => {
    Object.assign(window, { presses: 0, screens: new Set() });
    addEventListener("pointerdown", () => window.presses++, true);
    // biome-ignore lint/performance/useDomNodeTextContent: folded details may use any word
    new MutationObserver(() => window.screens.add(document.querySelector("main")?.innerText ?? "")).observe(
      document,
      { subtree: true, childList: true, characterData: true },
    );
  });
  const takeClicks = () =>
    page.evaluate(() => {
      const { presses } = window;
      window.presses = 0;
      return presses;
    });
  async function typeInto(field, text) {
    await expect(field).toBeFocused();
    await page.keyboard.type(text);
  }

  await page.goto("/");
  await app.button("Make a deposit").click();
  await typeInto(app.amountField, "2\n");
  await app.button("Create a recovery phrase").click();
  const words = (await app.download("Download backup")).match(/(?<=^\d+\. )[a-z]+/gm);
  await app.button("I have saved it").click();
  await app.sees("Check your backup");
  for (const label of await page.locator("main label").allInnerTexts())
    await typeInto(page.getByLabel(label, { exact: true }), words[label.slice("Word ".length) - 1]);
  await app.button("Confirm").click();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees(ARRIVED);
  expect(await takeClicks()).toBeLessThanOrEqual(8);

  await chain.commitAll();
  await app.button("Make a payment").click();
  await typeInto(app.recipientField, `${recipient}\n`);
  await typeInto(app.amountField, "0.7531");
  await app.acceptAndPay();
  await expect.poll(() => chain.balance(recipient)).toBe(parseEther("0.7531"));
  await app.sees("Paid");
  expect(await takeClicks()).toBeLessThanOrEqual(4);

  const screens = await page.evaluate(() => [...window.screens]);
  expect(screens.join()).toContain("Before you deposit");
  expect(screens.flatMap((text) => text.split("\n")).filter((line) => JARGON.test(line))).toEqual([]);
});

test("the review gives the wait, the refund, the crowd and the cost to withdraw, for both kinds of pool", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  await app.open("deposit");
  await app.prepareDeposit();
  for (const text of [
    "Your address and the amount are public",
    `It usually waits about ${chain.pool.maxWait} seconds`,
    `not accepted within about ${Math.round((chain.pool.maxWait + chain.pool.commitDeadline) / 60)} minutes`,
    "take all 1.0001 ETH back, fee included. That is public, and costs gas",
    /Withdrawing it all costs about 0\.0\d+\sETH/,
    /The crowd is small: \d+ deposits/,
  ])
    await app.sees(text);

  await app.button("Change the amount").click();
  await app.fillDeposit("999.5", { plan: "Any amount" });
  await page.keyboard.press("Enter");
  await app.sees("take all 999.5001 ETH back");
  await app.sees(/Each payment from it costs about 0\.0\d+\sETH/);
  await app.sees("There is no crowd to hide in yet");
  await app.isAccessible();
});

test("notes that the fee to withdraw would use up are deposited only by choice", { tag: "@long" }, async ({
  app,
  page,
}) => {
  const plan = (name) => page.getByRole("radio", { name, exact: true });
  await changeQuotes(page, () => ({ fee: String(parseEther("0.1")) }));
  await app.open("deposit");
  await app.amountField.fill("1.2");
  await expect(plan("Any amount")).toBeChecked();
  await plan("Fixed sizes").check();
  await app.sees("Such notes make up 0.2 ETH of this amount");
  await expect(app.fact("Total, plus gas")).toHaveText("1.0001 ETH");
  await expect(app.fact("Left in your wallet")).toHaveText(["Nothing", "0.2 ETH"]);

  await app.button("Deposit them anyway").click();
  await expect(app.fact("Total, plus gas")).toHaveText("1.2003 ETH");
  await app.prepareDeposit();
  await app.sees("Some notes cost more to withdraw than they hold");
  await page.unrouteAll({ behavior: "ignoreErrors" });
});
