import { expect } from "@playwright/test";
import { zeroAddress } from "viem";
import { evidenceOf } from "../protocol/fixed/receipt.ts";
import { poseidon2Node } from "../protocol/hashes/poseidon2.ts";
import { parseReceipt } from "../protocol/receipt.ts";
import { commitEverywhere, test } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { slotpool } from "./stack.ts";

const ADDRESSEE = "<b>Tax office</b>, 2026";

let depositor;
let recipient;
let spent;
let otherSpent;
let leaves;

test.beforeAll(async ({ chain }) => {
  [depositor, recipient] = [await chain.fundedAccount(), unusedAddress()];
  [spent, otherSpent] = [await chain.deposit({ from: depositor }), await chain.deposit()];
  await chain.commitAll();
  leaves = await chain.read(({ state }) => state.totals.leaves);
  for (const note of [spent, otherSpent])
    await chain.send(depositor, "withdraw", [await chain.proveWithdrawal(note, { recipient }), zeroAddress]);
  // A later deposit cannot be the source, and must not count.
  await chain.deposit();
  await chain.commitAll();
});

async function beginReceipt({ app, page }) {
  await app.open("withdraw");
  await app.noteField.fill(spent.text);
  await app.button("Make a receipt").click();
  await page.getByLabel("Made for").fill(ADDRESSEE);
}

async function finishReceipt({ app }) {
  await app.button("Prove it").click();
  await app.sees(/Your receipt is ready.*Withdrawal.* to 0x.*It came from.*Made for<b>Tax office/);
  const text = await app.download("Download receipt");
  await app.goTo("Verify a receipt");
  await app.sees("It is checked on this device");
  return text;
}

const checkInTerminal = (input) =>
  slotpool(["receipt", "-", "--json", "--deployment", `${process.env.SLOTPOOL_URL}/deployment.json`], {
    input,
  });

async function refusesEach({ app, page }, text, changes) {
  for (const change of changes) {
    await page.reload();
    await app.chooseFile("Choose receipt file", JSON.stringify({ ...JSON.parse(text), ...change }));
    await app.sees("Its proof does not hold");
  }
}

test("a receipt for one deposit verifies and prints, and not for another withdrawal, deposit or addressee", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  await beginReceipt({ app, page });
  await app.sees(`This narrows you down to 1 of ${leaves} deposits`);
  const text = await finishReceipt({ app });
  await app.isAccessible();
  await app.chooseFile("Choose receipt file", text);
  const { index } = await chain.status(spent);
  await app.sees(`The withdrawal to ${recipient} came from deposit ${index}, made by ${depositor}.`);
  await expect(app.fact("Made for")).toHaveText(ADDRESSEE);
  await page.emulateMedia({ media: "print" });
  await expect(page.locator("nav:visible, button:visible")).toHaveCount(0);
  await page.emulateMedia({ media: "screen" });

  for (const half of [spent.note.secret, spent.note.nullifier]) expect(text).not.toContain(String(half));
  await refusesEach({ app, page }, text, [
    { nullifierHash: String(otherSpent.nullifierHash) },
    { claim: { kind: "deposit", index: index + 1 } },
    { addressee: "Someone else" },
  ]);
  await app.chooseFile("Choose receipt file", text.slice(0, 200));
  await app.sees("it is cut off");

  expect(JSON.parse((await checkInTerminal(text)).stdout)).toMatchObject({
    valid: true,
    depositor: depositor.toLowerCase(),
  });
  expect(await checkInTerminal(text.replace("Tax", "Fax"))).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("slotpool: Its proof does not hold"),
  });
});

test("a receipt against a list verifies for that list alone, and cannot be made by someone on it", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const listed = chain.deployment.demo.depositors;
  await beginReceipt({ app, page });
  await page.getByLabel("None of the addresses").check();
  await page.getByLabel("The list").fill(depositor);
  await app.sees("its depositor is on the list");

  await app.chooseFile(
    "Choose list file",
    `name;address\n${listed.map((address) => `Demo;${address}`).join("\n")}`,
  );
  await app.sees(`This narrows you down to ${leaves - 40} of ${leaves} deposits`);
  await app.isAccessible();
  const text = await finishReceipt({ app });
  await app.chooseFile("Choose receipt file", text);
  await app.sees(`came from none of the addresses on the receipt's list of ${listed.length}`);
  await app.isAccessible();

  const withList = (addresses) => ({ claim: { kind: "not-listed", addresses: addresses.sort() } });
  const more = [depositor, unusedAddress()].map((address) => withList([...listed, address.toLowerCase()]));
  await refusesEach({ app, page }, text, [...more, withList(listed.slice(1))]);
});

test("an any-amount payment has a receipt of its origin and one against a list, each for that claim alone", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const listed = chain.deployment.demo.depositors.slice(0, 3);
  const phrase = newPhrase();
  const amounts = await connectAnyAmount("ETH");
  await amounts.depositAmount(phrase, "1", depositor);
  await amounts.commitAll();
  await app.open("pay");
  await app.enterPhrase(phrase);
  await app.fillPayment(recipient, "0.3");
  await app.acceptAndPay();
  await app.sees("Payment complete");

  async function begin() {
    await app.goTo("My notes");
    await page.getByRole("list", { name: "ETH history" }).locator("summary").click();
    await app.button("Make a receipt").click();
    await page.getByLabel("Made for").fill(ADDRESSEE);
  }
  await begin();
  await expect(page.getByLabel("The address that deposited it")).toBeChecked();
  await app.sees("This narrows you down to 1 of");
  const ofOrigin = await finishReceipt({ app });
  await app.chooseFile("Choose receipt file", ofOrigin);
  await app.sees(`The withdrawal to ${recipient} came from a deposit made by ${depositor}.`);
  await expect(app.fact("Paid")).toContainText("0.3 ETH, in block");

  await begin();
  await page.getByLabel("None of the addresses").check();
  await page.getByLabel("The list").fill(depositor);
  await app.sees("its depositor is on the list");
  await page.getByLabel("The list").fill(listed.join("\n"));
  const againstList = await finishReceipt({ app });
  await app.chooseFile("Choose receipt file", againstList);
  await app.sees("came from none of the addresses on the receipt's list of 3");

  const withDepositor = { kind: "not-listed", addresses: [...listed, depositor.toLowerCase()].sort() };
  await refusesEach({ app, page }, againstList, [{ claim: withDepositor }]);
  await refusesEach({ app, page }, ofOrigin, [
    { claim: { kind: "origin", address: listed[0] } },
    { claim: withDepositor },
  ]);
});

test("the pool rejects a receipt's proof, even where its root is the pool's and its note is unspent", {
  tag: "@long",
}, async ({ app, page, chain, chains }) => {
  const note = await chain.deposit();
  await commitEverywhere(chains);
  const withdrawal = await chain.proveWithdrawal(note, { recipient });
  const id = await chain.client.snapshot();
  await chain.send(depositor, "withdraw", [withdrawal, zeroAddress]);

  await app.open("withdraw");
  await app.noteField.fill(note.text);
  await app.button("Make a receipt").click();
  await page.getByLabel("Made for").fill(ADDRESSEE);
  await page.getByLabel("None of the addresses").check();
  await page.getByLabel("The list").fill("# No one");
  const receipt = parseReceipt(await finishReceipt({ app }));
  expect(await chain.read(({ state }) => evidenceOf(state, poseidon2Node, receipt).root)).toBe(
    withdrawal.root,
  );

  await chain.client.revert({ id });
  await chain.client.mine({ blocks: 3 });
  const args = [{ ...withdrawal, proof: receipt.proof }, zeroAddress];
  await expect(
    chain.client.simulateContract({ ...chain.contract, functionName: "withdraw", args }),
  ).rejects.toThrow("InvalidProof");
});
