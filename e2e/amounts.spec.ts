import { expect } from "@playwright/test";
import { decodeFunctionData, erc20Abi, formatEther, formatUnits, parseEther, parseUnits } from "viem";
import { poolAbi } from "../protocol/abi.ts";
import { commitEverywhere, test } from "./app.ts";
import { unusedAddress } from "./chain.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

const callOf = ({ data }) => decodeFunctionData({ abi: [...erc20Abi, ...poolAbi], data });

test("an ambiguous amount is questioned, and the plans of both kinds of pool stand side by side", async ({
  app,
  page,
}) => {
  const plan = (name) => page.getByRole("radio", { name, exact: true });
  await app.open("deposit");
  await expect(plan("Fixed sizes"), "since the denominations add up to 1").toBeChecked();
  await app.amountField.fill("1,234");
  await app.sees("Which amount do you mean?");
  await expect(app.button("Continue")).toBeDisabled();
  await app.isAccessible();
  await app.button("1234 ETH").click();
  await app.sees("That pool's range is 0.001 ETH to 1000 ETH");
  await app.sees("914 ETH stays in your wallet");
  await app.sees("at most 32 notes");

  await app.amountField.fill("1,234");
  await app.button("1.2340 ETH").click();
  await expect(plan("Any amount")).toBeChecked();
  await expect(app.fact("Total, plus gas")).toHaveText("1.2341 ETH");
  await expect(app.fact("Wallet prompts")).toHaveText(["1", "3"]);
  await expect(app.fact("Fee to deposit")).toHaveText(["0.0001 ETH", "0.0003 ETH"]);
  await expect(app.fact("Left in your wallet")).toHaveText(["Nothing", "0.034 ETH"]);
  await expect(app.fact("Fee to withdraw")).toHaveText([/About 0\.0\d+\sETH/, /About 0\.0\d+\sETH/]);
  await expect(app.fact("Crowd")).toHaveText([/\d deposits/, /\d deposits/]);
  await plan("Any amount").press("ArrowRight");
  await expect(app.fact("Total, plus gas")).toHaveText("1.2003 ETH");
  await app.sees("0.034 ETH stays in your wallet");

  await app.amountField.fill("0,05");
  await expect(app.fact("Total, plus gas"), "too little for a fixed note").toHaveText("0.0501 ETH");
  for (const [typed, message] of [
    ["1e3", "without an exponent"],
    ["0,0005", "outside the any-amount pool's range"],
  ]) {
    await app.amountField.fill(typed);
    await app.sees(message);
    await expect(app.button("Continue")).toBeDisabled();
  }
});

test("1.2 ETH goes in as three notes and comes out through batched relaying", { tag: "@long" }, async ({
  app,
  page,
  chain,
  chains,
}) => {
  const recipient = unusedAddress();
  const submissions = [];
  page.on("request", (request) => {
    if (request.url().endsWith("/withdrawals")) submissions.push(request.postDataJSON());
  });
  await app.open("deposit");
  await app.amountField.fill("1,2");
  await expect(app.fact("1 note of")).toHaveText("1 ETH");
  await expect(app.fact("2 notes of")).toHaveText("0.2 ETH");
  await expect(app.fact("Screening fee")).toHaveText("0.0003 ETH");
  await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees("Your deposit is in the pool");
  await commitEverywhere(chains);
  await app.sees("Your deposit is ready");

  await app.goTo("My notes");
  await expect(app.fact("Spendable")).toHaveText("1.2 ETH");
  await app.button("Withdraw 3 notes together").click();
  await expect(app.noteStates()).toContainText([/1\sETH/, /0\.1\sETH/, /0\.1\sETH/]);
  await app.recipientField.fill(recipient);
  const net = async () => parseEther(await app.figure("Recipient gets"));
  const netNow = await net();
  await page.getByLabel("The relayer, batched").check();
  await expect.poll(net).toBeGreaterThan(netNow);
  await app.accept("One recipient links these 3 notes");
  await app.isAccessible();

  await app.withdraw();
  const promised = await net();
  await app.sees(/The relayer sends it by \d/);
  await app.sees("Withdrawal complete");
  // A quote that has fallen since is taken in place of the planned one.
  const received = await chain.balance(recipient);
  expect(received).toBeGreaterThanOrEqual(promised);
  await expect(app.fact("Received")).toHaveText(`${formatEther(received)} ETH`);
  expect(submissions.map(({ quote }) => quote.speed)).toEqual(["batched", "batched", "batched"]);

  const payouts = await chain.client.getContractEvents({
    abi: poolAbi,
    eventName: "Withdrawn",
    fromBlock: 0n,
  });
  const ours = payouts.filter(({ args }) => args.recipient === recipient);
  expect(submissions.reduce((sum, { quote }) => sum + BigInt(quote.fee), received)).toBe(parseEther("1.2"));
  expect(new Set(ours.map(({ transactionHash }) => transactionHash)).size, "one for each pool").toBe(2);
});

test("a token goes in on an exact allowance, and comes out at an unused address with gas money", {
  tag: "@long",
}, async ({ app, page, chains }) => {
  const chain = chains.find(({ pool }) => pool.token);
  const { pool, client } = chain;
  const token = { address: pool.token, abi: erc20Abi };
  const price = 2n * (pool.denomination + pool.commitFee);
  const recipient = unusedAddress();
  const wallet = await installWallet(page, chain);
  await chain.send(wallet.address, "approve", [pool.address, 1n], token);

  await app.open("deposit");
  await page.getByRole("radio", { name: "TUSD" }).check();
  await app.amountField.fill("200");
  await app.prepareDeposit();
  await app.button(WALLET_NAME).click();
  await app.pay();
  await app.sees("This account holds 0 TUSD, too little");
  await app.button("Get TUSD from the faucet").click();
  await app.sees("this account to 1000 TUSD");

  wallet.answers.eth_estimateGas = ([{ to }]) => (to === pool.address ? { result: "0x186a0" } : undefined);
  await app.pay();
  await app.sees("Your deposit is in the pool");
  const [_faucet, reset, approval, ...deposits] = wallet.sent();
  expect([reset, approval].map((sent) => callOf(sent).args[1])).toEqual([0n, price]);
  // A seal takes about 47,500 gas as a transaction of its own, and each limit has room for one.
  expect(deposits.map(({ gas }) => Math.round(Number(gas) / 1000))).toEqual([148, 148]);
  const args = [wallet.address, pool.address];
  expect(await client.readContract({ ...token, functionName: "allowance", args })).toBe(0n);
  expect(await chain.tokenBalance(wallet.address)).toBe(1_000_000_000n - price);

  await chain.commitAll();
  await app.sees("Your deposit is ready");
  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await expect(page.getByLabel("of gas money")).toBeChecked();
  await app.accept("One recipient links these 2 notes");
  await app.withdraw();
  const promised = await app.figure("Recipient gets");
  await app.sees("Withdrawal complete");
  const [tokens, coins] = [await chain.tokenBalance(recipient), await chain.balance(recipient)];
  expect(coins).toBe(parseEther("0.001"));
  expect(tokens).toBeGreaterThanOrEqual(parseUnits(promised, 6));
  await expect(app.fact("Received")).toHaveText(`${formatUnits(tokens, 6)} TUSD`);
  await expect(app.fact("Gas money")).toHaveText("0.001 ETH");
});
