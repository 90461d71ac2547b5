import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { recordRequests } from "./requests.ts";
import { changeDeployment } from "./routes.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

test("the chain can be read through the wallet, and the withdrawal go to another relayer", {
  tag: "@long",
}, async ({ app, page, context, chain, baseURL }) => {
  const note = await chain.deposit();
  await chain.commitAll();
  await changeDeployment(page, () => ({ otherRelayers: [`${baseURL}/second`] }));
  await page.route("**/second/**", async (route) =>
    route.fulfill({
      response: await route.fetch({ url: route.request().url().replace("/second/", "/api/") }),
    }),
  );
  await installWallet(page, chain);
  await app.open("settings");
  await expect(page.getByLabel("Automatic")).toBeChecked();
  await page.getByLabel("/api").check();
  await page.reload();
  await expect(page.getByLabel("/api")).toBeChecked();
  await page.getByLabel("/second").check();
  await app.goTo("Withdraw");
  await app.fillWithdrawal(note.text, unusedAddress());
  await app.sees("Recipient gets");

  await app.goTo("Settings");
  await page.getByLabel("My wallet").check();
  await app.sees("Your settings read the chain through your wallet");
  const requests = recordRequests(context);
  await app.isAccessible();
  await app.button(WALLET_NAME).click();
  await app.goTo("Withdraw");
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await page.reload();
  await app.noteField.fill(note.text);
  await app.sees("This note is already spent");

  const paths = requests.map((request) => new URL(request.url()).pathname);
  expect(paths.filter((path) => /^\/rpc|withdrawals$/.test(path))).toEqual([
    `/second/pools/${chain.pool.address}/withdrawals`,
  ]);
});
