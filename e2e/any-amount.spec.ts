// Payments from the any-amount pools, in the browser. full/no-sequencer.spec.ts has those without a sequencer, and
// privacy.spec.ts their requests.
import { writeFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { formatUnits, zeroAddress } from "viem";
import { ARRIVED, drive, test } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

const [payer, listed, bad] = [1, 2, 3].map(newPhrase);
let tusd;

test.beforeAll(async () => {
  tusd = await connectAnyAmount("TUSD");
});

const shown = (amount) => `${formatUnits(amount, tusd.pool.decimals)} TUSD`;
const rowsOf = (page, name) => page.getByRole("list", { name }).locator("summary");

/** What has left the pool's notes for these recipients, fees included. */
const takenFor = (recipients) =>
  tusd.read(({ state }) =>
    [...state.withdrawals.values()]
      .filter(({ recipient }) => recipients.some((each) => each.toLowerCase() === recipient))
      .reduce((sum, { amount }) => sum + amount, 0n),
  );

test("one deposit pays three invoices to the cent, across a reload, and the phrase and a view key show the rest", async ({
  app,
  page,
  browser,
}) => {
  const recipients = [unusedAddress(), unusedAddress(), unusedAddress()];
  await app.open("deposit");
  await app.fillDeposit("2450", { asset: "TUSD" });
  const backup = await app.prepareDeposit();
  await app.button("Demo account").click();
  await app.pay();
  await app.sees(ARRIVED);
  await tusd.commitAll();

  await app.goTo("Pay");
  await page.getByLabel("A list").check();
  const rows = ["1,234.56", "87.10", "640.75"].map((amount, at) => `INV-${at},${recipients[at]},"${amount}"`);
  await app.chooseFile("Choose CSV file", `\ufeffInvoice,Recipient,Amount\r\n${rows.join("\r\n")}\r\n`);
  await expect(app.fact("Recipients get")).toHaveText("1962.41 TUSD");
  await app.acceptAndPay();
  await expect(app.payments()).toContainText(["Paid", "TUSD", "Waiting for its change"]);
  await app.sees("Keep this tab open");

  await page.reload();
  const committed = tusd.commitAll();
  await app.enterPhrase(backup);
  await app.sees("A list of 3 payments, 1962.41 TUSD in all, is unfinished");
  await app.button("See where it stands").click();
  await app.button("Go on with it").click();
  await app.acceptAndPay();
  await committed;
  await expect(app.payments().nth(1)).toContainText("Paid");
  await tusd.commitAll();
  await app.sees("Payments complete");
  expect(await Promise.all(recipients.map(tusd.tokenBalance))).toEqual(
    ["1234.56", "87.10", "640.75"].map(tusd.units),
  );

  const second = await (await browser.newContext()).newPage();
  const restored = drive(second, tusd.pool);
  const rest = shown(tusd.units("2450") - (await takenFor(recipients)));
  async function showsTheRest() {
    await expect(restored.fact("TUSD balance")).toHaveText(rest);
    await expect(rowsOf(second, "TUSD history")).toContainText([
      /640\.75.*Paid/,
      /87\.1.*Paid/,
      /1234\.56.*Paid/,
    ]);
  }
  await restored.open("notes");
  await restored.enterPhrase(backup);
  await showsTheRest();

  await restored.button("Export a view key").click();
  await restored.accept("It cannot be taken back");
  const viewKey = await restored.download("Download view key");
  await restored.button("Lock").click();
  await restored.enterPhrase(viewKey);
  await restored.sees("This is a view key, which can spend nothing");
  await restored.button("I have a view key").click();
  await restored.chooseFile("Choose view key file", viewKey);
  await showsTheRest();
  // Folded notes count too.
  await expect(second.locator("main button:not([title])")).toHaveText(["Close this view key"]);
  await second.context().close();
});

test.describe("with deposits that were made for it", { tag: "@long" }, () => {
  let origin;

  test.beforeAll(async () => {
    origin = await tusd.fundedAccount();
    await tusd.depositAmount(payer, "777.77");
    await tusd.depositAmount(listed, "900", origin);
    await tusd.depositAmount(bad, "50", tusd.deployment.demo.deniedAccount);
    await tusd.commitAll();
  });

  test("each bad input is named at its field, and nothing can be sent", async ({ app, page }) => {
    await app.open("pay");
    await app.enterPhrase(payer);
    for (const [amount, message] of [
      ["777.78", "777.78 TUSD is above the balance of 777.77 TUSD"],
      ["777.77", "With its fees, 777.77 TUSD is above the balance"],
      ["0.01", "The amount is below the fees"],
      ["0", "The amount must be above 0"],
      ["12 apples", "with digits only"],
    ]) {
      await app.fillPayment(unusedAddress(), amount);
      await expect(app.amountField).toHaveAccessibleDescription(new RegExp(message));
      await expect(app.button("Prove and pay")).toBeDisabled();
    }
    await app.fillPayment(zeroAddress, "100");
    await expect(app.fact("Recipient gets")).toHaveText("100 TUSD");
    await expect(app.recipientField).toHaveAccessibleDescription(/Nobody owns this address/);
    await expect(app.button("Prove and pay")).toBeDisabled();

    await page.getByLabel("A list").check();
    const list = page.getByLabel("Payments in TUSD");
    for (const [amount, message] of [
      ["1.234", "Row 2: Its amount is ambiguous"],
      ["700", "800 TUSD is above the balance"],
    ]) {
      await list.fill(`${unusedAddress()}\t100\n${unusedAddress()}\t${amount}`);
      await expect(list).toHaveAccessibleDescription(new RegExp(message));
      await expect(app.button("Prove and pay")).toBeDisabled();
    }
    await list.fill(`${unusedAddress()}\t100\n${unusedAddress()}\t200.5`);
    await app.sees("Fees, at most");
    await app.isAccessible();
  });

  test("a telling amount stops and proposes a round one, and a list that is stopped can be given up", async ({
    app,
    page,
  }) => {
    const [recipient, paid, unpaid] = [unusedAddress(), unusedAddress(), unusedAddress()];
    await app.open("pay");
    await app.enterPhrase(payer);
    await app.recipientField.fill(recipient);
    await app.button("Max").click();
    await expect(app.fact("You pay")).toHaveText("777.77 TUSD");
    await expect(page.getByLabel("comes close to a deposit of yours")).not.toBeChecked();
    await expect(app.button("Prove and pay")).toBeDisabled();
    await app.isAccessible();
    await app.button(/^Change the amount to 700\sTUSD/).click();
    await expect(app.amountField).toHaveValue("700");
    await expect(app.button("Prove and pay")).toBeEnabled();

    await app.amountField.fill("300");
    await page.getByLabel("The relayer, batched").check();
    await page.getByLabel("of gas money").check();
    await app.sees("Price of the gas money");
    await app.acceptAndPay();
    await app.sees("Payment complete");
    expect(await tusd.tokenBalance(recipient)).toBe(tusd.units("300"));
    expect(await tusd.balance(recipient)).toBeGreaterThan(0n);
    await app.isAccessible();

    // The relayer's answer is lost, so the first payment may be under way, and the second is never sent.
    const held = [];
    await page.route("**/withdrawals", async (route) => {
      held.push(route.request().postDataJSON());
      await route.abort();
    });
    await tusd.commitAll();
    await app.button("Make another payment").click();
    await page.getByLabel("A list").check();
    await page.getByLabel("Payments in TUSD").fill(`${paid} 100\n${unpaid} 120`);
    await app.acceptAndPay();
    await app.sees("Your list is unfinished");
    await expect(app.payments()).toContainText(["May be under way", "Not sent"]);
    await page.request.post(`${tusd.deployment.apiUrl}/pools/${tusd.pool.address}/withdrawals`, {
      data: held[0],
    });
    await expect(app.payments()).toContainText(["Paid", "Not sent"]);
    await app.isAccessible();

    await app.button("Give it up").click();
    const rest = tusd.units("777.77") - (await takenFor([recipient, paid]));
    await expect(app.fact("TUSD balance")).toHaveText(shown(rest));
    await expect(app.button("See where it stands")).toBeHidden();
    expect(await tusd.tokenBalance(unpaid)).toBe(0n);
  });

  test("a depositor who is listed after the commit cannot pay from the change, and exits", async ({
    app,
    page,
  }) => {
    const recipient = unusedAddress();
    await installWallet(page, tusd, origin);
    await app.open("pay");
    await app.enterPhrase(listed);
    await app.fillPayment(recipient, "250");
    await app.acceptAndPay();
    await app.sees("Payment complete");
    await tusd.commitAll();
    await app.goTo("My notes");
    await expect(rowsOf(page, "TUSD notes")).toContainText([/Change.*Spendable/]);
    await expect(app.button(WALLET_NAME)).toBeHidden();
    await app.isAccessible();

    await writeFile(process.env.SLOTPOOL_DENY_LIST, `${origin}\n`);
    await app.sees(/is on the screening list of seat 0 .* is on a deny list: deny.txt/);
    const change = tusd.units("900") - (await takenFor([recipient]));
    await expect(app.fact("Shut out")).toHaveText(shown(change));
    await expect(app.fact("TUSD balance")).toHaveText("0 TUSD");

    await app.goTo("Pay");
    await app.button("Make another payment").click();
    await app.fillPayment(unusedAddress(), "100");
    await app.sees("A note is shut out");
    await expect(app.button("Prove and pay")).toBeDisabled();

    const before = await tusd.tokenBalance(origin);
    await app.button("See it in My notes").click();
    await app.button(WALLET_NAME).click();
    await expect(app.button(/^Exit/)).toBeDisabled();
    await app.isAccessible();
    await app.accept("An exit is public");
    await app.button(/^Exit/).click();
    await expect(rowsOf(page, "TUSD history")).toContainText(["Exited", "Paid"]);
    expect(await tusd.tokenBalance(origin)).toBe(before + change);
  });

  test("a refused deposit goes back with its fee", async ({ app, page }) => {
    const { deniedAccount } = tusd.deployment.demo;
    const before = await tusd.tokenBalance(deniedAccount);
    await app.open("notes");
    await app.enterPhrase(bad);
    await app.sees("This deposit was refused");
    await app.button("Deny-listed demo account").click();
    await app.button(/^Reclaim/).click();
    await expect(rowsOf(page, "TUSD history")).toContainText(["Reclaimed"]);
    expect(await tusd.tokenBalance(deniedAccount)).toBe(before + tusd.units("50") + tusd.pool.commitFee);
  });
});
