import { rm } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { parseEther } from "viem";
import { visitAccount } from "../app.ts";
import { connect } from "../chain.ts";
import { scratchFolder, startStack } from "../stack.ts";

let data;
let stack;

test.beforeAll(async () => {
  test.setTimeout(900_000);
  data = await scratchFolder();
  stack = await startStack({ data });
  await stack.awaitAccounts();
});

test.afterAll(async () => {
  await stack?.stop();
  await rm(data, { recursive: true });
});

test("with the nodes killed, an owner gets everything out from the browser", async ({ browser }) => {
  const chain = await connect(stack.url);
  const contract = chain.deployment.accounts.find(({ token }) => token === null);
  const owner = await visitAccount(browser, chain, stack.url);
  const { address } = owner.wallet;
  const phrase = await owner.prepareOpening("ETH", "6");
  await owner.button(/^Open the account/).click();
  await owner.finish("Your account is open");
  // The nodes' last act is a withdrawal to an address with code, which is credited and not paid.
  await chain.client.setCode({ address, bytecode: "0x00" });
  await owner.button("Withdraw").click();
  await owner.amountField.fill("1");
  await owner.button(/^Withdraw 1/).click();
  await owner.finish("Withdrawal complete");
  const nodes = await stack.nodePids();
  expect(nodes).toHaveLength(3);
  for (const pid of nodes) process.kill(pid, "SIGKILL");

  async function leaveQueued() {
    await expect(owner.page.locator("[aria-current=step]").first()).toContainText("the three nodes");
    await owner.button("Back to the account").click();
  }
  async function askForAll() {
    await owner.button("Withdraw").click();
    await owner.button("Max").click();
    await owner.button(/^Withdraw 5\sETH/).click();
    await leaveQueued();
  }
  async function waitOutDeadline() {
    await owner.button("Start the deadline").click();
    await owner.finish("The deadline has started");
    await owner.sees(/Wait for the deadline: in progressIt ends on .*, in about \d+ minutes/);
    await chain.skipTime(contract.commitDeadline + 1);
    await owner.sees("The account is frozen");
  }

  await owner.button("Top up").click();
  await owner.amountField.fill("2");
  await owner.button(/^Top up 2/).click();
  await leaveQueued();
  await askForAll();
  await waitOutDeadline();
  await owner.isAccessible();
  await owner.button(/^Take back 2\sETH/).click();
  await owner.finish("It is back");
  await owner.button(/^Cancel it/).click();
  await owner.finish("The withdrawal is cancelled");
  await expect(owner.balance).toHaveText("5 ETH");

  await askForAll();
  await waitOutDeadline();
  await owner.comeBack(phrase);
  await owner.button("Settle it alone").click();
  await owner.sees("Download the proving key");
  await owner.finish("Withdrawal complete");
  await owner.button(/^Collect 1/).click();
  await owner.finish("It is in your wallet");
  await expect(owner.balance).toHaveText("0 ETH");

  expect(await chain.balance(contract.address)).toBe(0n);
  // It began with 1000, and has paid gas and the fees of the two actions that the nodes settled.
  expect(await chain.balance(address)).toBeGreaterThan(parseEther("999.99"));
  await owner.leave();
});
