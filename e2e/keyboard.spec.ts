import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { unusedAddress } from "./chain.ts";

test.use({ viewport: { width: 360, height: 640 } });

test("a deposit, its withdrawal and a receipt need only a keyboard and 360 px", { tag: "@long" }, async ({
  app,
  page,
  chain,
}) => {
  async function tabTo(target) {
    await expect(target).toBeEnabled();
    const isFocused = (element) => element === document.activeElement;
    for (let presses = 0; presses < 40 && !(await target.evaluate(isFocused)); presses++)
      await page.keyboard.press("Tab");
    await expect(target).toBeFocused();
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  }
  const press = (target) => tabTo(target).then(() => page.keyboard.press("Enter"));
  const type = (label, text) =>
    tabTo(page.getByLabel(label, { exact: true })).then(() => page.keyboard.type(text));

  await app.open("deposit");
  await press(app.button("Continue"));
  await press(app.button("Create a recovery phrase"));
  await app.sees("Save your recovery phrase");
  const words = (await page.getByRole("list", { name: "Your words" }).innerText()).match(/[a-z]+/g);
  await press(app.button("I have saved it"));
  await app.sees("Check your backup");
  for (const label of await page.locator("main label").allInnerTexts())
    await type(label, words[label.slice(5) - 1]);
  await page.keyboard.press("Enter");
  await press(app.button("Demo account"));
  await press(app.button(/^Deposit \d/));
  await app.sees("Your deposit is in the pool");
  await chain.commitAll();

  await press(app.button("Withdraw"));
  await type("Recipient", unusedAddress());
  await press(app.button("Prove and withdraw"));
  await app.sees("Withdrawal complete");
  await press(page.getByRole("link", { name: "My notes" }));
  await press(app.button("Make a receipt"));
  await type("Made for", "An auditor");
  await press(app.button("Prove it"));
  await tabTo(app.button("Download receipt"));
});
