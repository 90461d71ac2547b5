// What the page says of a withdrawal is what the chain shows, however its sending ended.
import { expect } from "@playwright/test";
import { formatEther, parseEther, zeroAddress } from "viem";
import { submissionSchema } from "../protocol/api.ts";
import { test } from "./app.ts";
import { newPhrase, unusedAddress } from "./chain.ts";
import { DECLINED, installWallet, SWALLOWED, WALLET_NAME } from "./wallet.ts";

const phrase = newPhrase();
const spares = [];

test.beforeAll(async ({ chain }) => {
  for (const counter of [0, 1, 2]) await chain.deposit({ note: await chain.noteOf(phrase, counter) });
  while (spares.length < 4) spares.push(await chain.deposit());
  await chain.commitAll();
});

/** Keeps each submission from the relayer, and answers the page with `reply`. */
async function holdSubmissions(page, reply) {
  const held = [];
  await page.route("**/withdrawals", (route) => {
    held.push(submissionSchema.parse(route.request().postDataJSON()));
    return reply(route);
  });
  return held;
}

const received = async (chain, recipient) => `${formatEther(await chain.balance(recipient))} ETH`;

test("three batched notes are still withdrawing after a reload, and a retry counts all three", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const recipient = unusedAddress();
  await page.clock.install();
  const held = await holdSubmissions(page, (route) => route.fulfill({ json: { id: crypto.randomUUID() } }));
  await app.open("notes");
  await app.enterPhrase(phrase);
  await app.button("Withdraw 3 notes together").click();
  await app.recipientField.fill(recipient);
  await page.getByLabel("The relayer, batched").check();
  await app.accept("One recipient links these 3 notes");
  await app.withdraw();
  await expect(app.noteStates()).toContainText(Array(3).fill("With relayer"));

  await page.reload();
  await app.goTo("My notes");
  await app.enterPhrase(phrase);
  await expect(app.noteStates()).toContainText(Array(3).fill("Withdrawing"));
  await expect(app.fact("Spendable")).toHaveText("Nothing");
  await app.button("See this withdrawal").first().click();
  await app.sees("Your withdrawal may be under way");
  await app.isAccessible();
  await page.clock.fastForward("10:00");
  await app.sees("The relayer is late");

  const [{ withdrawal, quote }] = held;
  await chain.send(chain.deployment.demo.account, "withdraw", [withdrawal, quote.relayer]);
  await app.sees("1 of 3 notes arrived so far");
  await page.unroute("**/withdrawals");
  await app.button("Withdraw the rest").click();
  await page.getByLabel("The relayer, now").check();
  await app.accept("One recipient links these 3 notes");
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await expect(app.noteStates()).toContainText(["Paid", "Paid", "Paid"]);
  await expect(app.fact("3 notes")).toHaveText("3 ETH");
  await expect(app.fact("Received")).toHaveText(await received(chain, recipient));
});

test("a lost reply is no failure, and the figures are those of the payment that the chain shows", async ({
  app,
  page,
  chain,
}) => {
  const [note, recipient] = [spares.pop(), unusedAddress()];
  await holdSubmissions(page, (route) => route.abort());
  await app.open("withdraw");
  await app.fillWithdrawal(note.text, recipient);
  await app.withdraw();
  await app.sees("Your withdrawal may be under way");
  await app.sees("may or may not have it");

  // Once it is given up, the note can go elsewhere, but not without a warning.
  await app.button("Give it up").click();
  await app.recipientField.fill(unusedAddress());
  await expect(page.getByLabel("has already left this device")).not.toBeChecked();
  await app.recipientField.fill(recipient);
  await app.withdraw();
  await app.sees("Your withdrawal may be under way");

  const terms = { recipient, relayer: unusedAddress(), fee: parseEther("0.25") };
  const withdrawal = await chain.proveWithdrawal(note, terms);
  await chain.send(chain.deployment.demo.account, "withdraw", [withdrawal, terms.relayer]);
  await app.sees("Withdrawal complete");
  await expect(app.fact("Relayer's fee")).toHaveText("0.25 ETH");
  await expect(app.fact("Received")).toHaveText("0.75 ETH");
});

test("a wallet that declines has sent nothing, and its slow transaction shows when it arrives", async ({
  app,
  page,
  chain,
}) => {
  const wallet = await installWallet(page, chain);
  await app.open("withdraw");
  await app.fillWithdrawal(spares.pop().text, unusedAddress());
  await page.getByLabel("My own wallet").check();
  await app.button(WALLET_NAME).click();
  wallet.answers = { eth_sendTransaction: DECLINED };
  await app.withdraw();
  await app.sees(/Nothing was sent\s*You declined the request in your wallet/);

  wallet.answers = { eth_sendTransaction: SWALLOWED };
  await app.withdraw();
  await expect.poll(wallet.sent).toHaveLength(2);
  await app.button("Stop waiting").click();
  await expect(app.noteStates()).toContainText(["May be under way"]);
  await wallet.broadcast();
  await app.sees("Withdrawal complete");
  await expect(app.fact("Received")).toHaveText("1 ETH");

  // A second withdrawal from that wallet would be linked to this one.
  await page.reload();
  await app.fillWithdrawal(spares.at(-1).text, unusedAddress());
  await page.getByLabel("My own wallet").check();
  await expect(app.button("Prove and withdraw")).toBeDisabled();
  await app.accept("The sender has sent a withdrawal here before");
  await expect(app.button("Prove and withdraw")).toBeEnabled();
});

test("a withdrawal that leaves a note out is not complete, names it, and can be finished", {
  tag: "@long",
}, async ({ app, page, chain, chains }) => {
  const small = chains.find(({ pool }) => pool.denomination === parseEther("0.1"));
  const smallNote = await small.deposit();
  await small.commitAll();
  const recipient = unusedAddress();
  await installWallet(page, chain);
  await page.route(`**/${smallNote.note.pool}/quotes`, (route) => route.fulfill({ json: { quotes: [] } }));
  await app.open("withdraw");
  await app.fillWithdrawal(
    [smallNote.text.slice(0, -1), spares.pop().text, smallNote.text].join("\n"),
    recipient,
  );
  await app.sees("This note has a typing mistake");
  await app.accept("This leaves out 1 of the 2 notes");
  await app.withdraw();
  await app.sees("Withdrawal partly done");
  await expect(app.noteStates()).toContainText(["Paid", /0\.1\sETH.*Left out/]);
  await app.sees("No relayer takes a note of 0.1 ETH");
  await expect(app.fact("Received")).toHaveText(await received(chain, recipient));
  await app.isAccessible();

  await app.button("Withdraw the rest").click();
  await app.button("Use my own wallet instead").click();
  await app.button(WALLET_NAME).click();
  await app.accept("One recipient links these 2 notes");
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await expect(app.fact("Received")).toHaveText(await received(chain, recipient));
  await app.sees("This note has a typing mistake");
});

test("a note that has paid another address is not shown as paid", async ({ app, page, chain }) => {
  const [note, other] = [spares.pop(), unusedAddress()];
  await holdSubmissions(page, (route) => route.fulfill({ json: { id: crypto.randomUUID() } }));
  await app.open("withdraw");
  await app.fillWithdrawal(note.text, unusedAddress());
  await app.withdraw();
  await expect(app.noteStates()).toContainText(["With relayer"]);
  const withdrawal = await chain.proveWithdrawal(note, { recipient: other });
  await chain.send(chain.deployment.demo.account, "withdraw", [withdrawal, zeroAddress]);
  await app.sees("The withdrawal did not go through");
  await app.sees(`The note has paid ${other.toLowerCase()} instead`);
});
