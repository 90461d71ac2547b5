import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

test("a visitor with no wallet deposits, and the relayer pays an unused address once", async ({
  app,
  page,
  chain,
}) => {
  const recipient = unusedAddress();
  await app.open("deposit");
  const backup = await app.prepareDeposit();
  await app.isAccessible();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees("This deposit is still queued");

  await app.goTo("Pool");
  await app.sees("This pool uses development keys");
  await chain.commitAll();
  const leaves = await chain.read(({ state }) => state.totals.leaves);
  await app.sees(new RegExp(`\\d+ are demo data\\s*${leaves} accepted deposits`));
  await app.isAccessible();

  await app.goTo("Deposit");
  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await app.isAccessible();
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await app.isAccessible();
  const fee = parseEther(await app.figure("Relayer's fee"));
  expect(fee).toBeGreaterThan(0n);
  expect(await chain.balance(recipient)).toBe(chain.pool.denomination - fee);

  await page.reload();
  await app.noteField.fill((await chain.noteOf(backup, 0)).text);
  await app.sees("This note is already spent");
  await expect(app.button("Prove and withdraw")).toBeHidden();
});

test("the visitor's own wallet deposits and withdraws, and the app's RPC sees neither", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const recipient = unusedAddress();
  const wallet = await installWallet(page, chain);
  const estimates = [];
  wallet.answers.eth_estimateGas = async (params) => {
    const result = await chain.client.request({ method: "eth_estimateGas", params });
    if (params[0].to === chain.pool.address) estimates.push(result);
    return { result };
  };
  const methods = new Set();
  page.on(
    "request",
    (request) => request.url().endsWith("/rpc") && methods.add(request.postDataJSON().method),
  );

  await app.open("deposit");
  await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees("Your deposit is in the pool");
  await chain.commitAll();

  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await page.getByLabel("My own wallet").check();
  await app.accept("The sender has deposited here");
  await app.withdraw();
  await app.sees("Withdrawal complete");

  expect(await chain.balance(recipient)).toBe(chain.pool.denomination);
  // The deposit may turn out to pay for a seal, and the withdrawal's proof is in no estimate.
  expect(estimates).toHaveLength(1);
  expect(Number(wallet.sent()[0].gas)).toBeGreaterThan(Number(estimates[0]) + 22_100);
  expect([...methods].filter((method) => /transaction|estimate/i.test(method))).toEqual([]);
});
