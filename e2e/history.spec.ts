import { expect } from "@playwright/test";
import Papa from "papaparse";
import { createWalletClient, http, parseEther } from "viem";
import { chainOf } from "../protocol/deployment.ts";
import { createClient, memoryStore } from "../sdk/index.ts";
import { commitEverywhere, test, visitAccount } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { recordRequests } from "./requests.ts";
import { changeDeployment } from "./routes.ts";
import { awaitAccounts, outputOf, slotpool } from "./stack.ts";

const deploymentUrl = () => `${process.env.SLOTPOOL_URL}/deployment.json`;
const rowsOf = (page) => page.getByRole("list", { name: "History" }).getByRole("listitem");
const read = (csv) => Papa.parse(csv.trim(), { header: true }).data;
const totalOf = (rows) => rows.reduce((sum, row) => sum + parseEther(row.balance_change), 0n);
const todayOn = async ({ client }) =>
  new Date(1000 * Number((await client.getBlock()).timestamp)).toISOString().slice(0, 10);

const run = (command, input, ...args) =>
  outputOf(
    slotpool([command, "-", "--deployment", deploymentUrl(), ...args], { input, stripFinalNewline: false }),
  );

async function openHistory({ app, page }, phrase) {
  await page.goto("/#/history");
  await app.enterPhrase(phrase);
}

test("a label stays text, outlasts a reload, and goes into the CSV, and an explorer's link warns first", async ({
  app,
  page,
  context,
}) => {
  const [phrase, amounts, label] = [newPhrase(), await connectAnyAmount("ETH"), '=1+1, "<b>rent</b>"'];
  await amounts.depositAmount(phrase, "1.5");
  const requests = recordRequests(context);
  await openHistory({ app, page }, phrase);
  await rowsOf(page).locator("summary").click();
  await page.getByLabel("Your label").fill(label);
  await page.getByLabel("Your label").press("Enter");
  await expect(rowsOf(page).locator("summary")).toContainText(label);
  await expect(app.button(/explorer/)).toHaveCount(0);
  expect(JSON.stringify(await context.storageState({ indexedDB: true }))).not.toContain("rent</b>");

  await changeDeployment(page, () => ({ explorerUrl: "https://explorer.example" }));
  await page.reload();
  await app.enterPhrase(phrase);
  expect(read(await app.download("Export CSV"))).toMatchObject([
    { kind: "deposit", balance_change: "1.5", label: `'${label}` },
  ]);
  await rowsOf(page).locator("summary").click();
  const link = page.getByRole("link", { name: "Open explorer.example anyway" });
  await expect(link).toHaveCount(0);
  await app.button(/explorer/).click();
  await app.sees("explorer.example will see your IP address");
  await expect(link).toHaveAttribute("href", new RegExp(`/address/${amounts.deployment.demo.account}$`, "i"));
  expect(requests.filter((request) => request.url().includes("explorer.example"))).toEqual([]);
});

test("a history has every kind of item on its day, pays from chosen notes, makes a period's receipts, and is the command's", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const [phrase, amounts, depositor] = [
    newPhrase(),
    await connectAnyAmount("ETH"),
    await chain.fundedAccount(),
  ];
  const denied = chain.deployment.demo.deniedAccount;
  await chain.skipTime(86_400 - Number((await chain.client.getBlock()).timestamp % 86_400n));
  const firstDay = await todayOn(chain);
  await amounts.depositAmount(phrase, "0.7", denied);
  for (const amount of ["1", "2", "3"]) await amounts.depositAmount(phrase, amount, depositor);
  await chain.deposit({ from: depositor, note: await chain.noteOf(phrase, 0, depositor) });
  await commitEverywhere([chain, amounts]);
  await chain.skipTime(86_400);
  const secondDay = await todayOn(chain);

  await openHistory({ app, page }, phrase);
  const rows = rowsOf(page);
  await expect(rows.filter({ hasText: "Refused" })).toContainText("0.7");
  await rows.filter({ hasText: "+2" }).getByRole("checkbox").check();
  await app.isAccessible();
  await app.button(/^Pay out the chosen 2\sETH/).click();
  await app.recipientField.fill(unusedAddress());
  await app.acceptAndPay();
  await app.sees("Payment complete");
  await app.goTo("History");
  await rows.first().getByText("Payment").waitFor();
  await rows.nth(1).getByRole("checkbox").check();
  await app.button(/^Withdraw the chosen/).click();
  await app.recipientField.fill(unusedAddress());
  await app.withdraw();
  await app.sees("Withdrawal complete");

  const client = await createClient({ deployment: deploymentUrl(), store: memoryStore() });
  const owner = await client.open({ phrase });
  const send = (plan) =>
    owner.send(plan, {
      signer: createWalletClient({ account: plan.from, chain: chainOf(chain.deployment), transport: http() }),
      accept: plan.warnings.map(({ code }) => code),
    });
  const exited = (await owner.notes()).find(
    ({ kind, amount }) => kind === "any" && amount === parseEther("1"),
  );
  await send(await owner.planExit({ from: depositor, notes: [exited.id] }));
  await send(await owner.planReclaim({ from: denied }));
  const [notes, viewKey] = [await owner.notes(), await owner.exportViewKey()];
  await client.stop();

  await app.goTo("History");
  await expect(rows).toHaveCount(9);
  const csv = await app.download("Export CSV");
  expect(read(csv).map((row) => [row.date_utc, row.kind, row.state])).toEqual([
    [firstDay, "deposit", "reclaimed"],
    ...Array(4).fill([firstDay, "deposit", "done"]),
    ...["payment", "withdrawal", "exit", "reclaim"].map((kind) => [secondDay, kind, "done"]),
  ]);
  expect(notes.filter(({ state }) => state === "spendable").map(({ amount }) => amount)).toEqual([
    totalOf(read(csv)),
  ]);
  const [whole, viewed, period] = await Promise.all([
    run("history", phrase, "--csv"),
    run("history", viewKey, "--csv"),
    run("history", phrase, "--json", "--until", firstDay, "--token", "eth"),
  ]);
  expect(whole).toBe(csv);
  expect(read(viewed)).toEqual(read(csv).filter(({ system }) => system === "any"));
  expect(JSON.parse(period).totals).toEqual([
    { token: null, amount: String(parseEther("6") + chain.pool.denomination) },
  ]);

  await page.getByText("Filter", { exact: true }).click();
  await page.getByLabel("First day").fill(secondDay);
  await expect(rows).toHaveCount(4);
  await page.getByLabel("Kind").selectOption("Public exit");
  expect(read(await app.download("Export CSV"))).toEqual([read(csv)[7]]);
  await page.getByLabel("Kind").selectOption("All");
  await app.button("Receipts for 2 payments").click();
  await page.getByLabel("Made for").fill("Tax office");
  await app.sees("Together they narrow you down further");
  await app.button("Prove them").click();
  await app.button("Cancel").click();
  await app.button("Prove them").click();
  const file = await app.download("Download receipts");
  expect(JSON.parse(await run("receipt", file, "--json")).receipts).toMatchObject([
    { valid: true, addressee: "Tax office", claim: { kind: "origin" } },
    { valid: true, addressee: "Tax office", claim: { kind: "deposit" } },
  ]);

  await app.open("verify");
  const [first, second] = JSON.parse(file);
  for (const [text, verdict] of [
    [JSON.stringify([first, first]), "Receipt 2 of 2 fails. An earlier one is for the same withdrawal."],
    [
      JSON.stringify([first, { ...second, addressee: "Bank" }]),
      "Receipt 2 of 2 fails. Its proof does not hold",
    ],
    [file.replace("{", '{"addressee":"Bank",'), "has a field twice"],
    [file, "All 2 receipts are valid"],
  ]) {
    await app.chooseFile("Choose receipt file", text);
    await app.sees(verdict);
  }

  await app.goTo("History");
  await app.button("I have a view key").click();
  await page.getByLabel("View key").fill(viewKey);
  await app.button("Open").click();
  expect(await app.download("Export CSV")).toBe(viewed);
  await expect(rows.getByRole("checkbox")).toHaveCount(0);
});

test("an unlocked private account is part of the history, on the page and in the command", {
  tag: "@long",
}, async ({ browser, chain }) => {
  await awaitAccounts(process.env.SLOTPOOL_URL);
  const visitor = await visitAccount(browser, chain);
  const backup = await visitor.prepareOpening("ETH", "2.5");
  await (await connectAnyAmount("ETH")).depositAmount(backup, "1");
  await visitor.button(/^Open the account with/).click();
  await visitor.button("Back to the account").click();
  await visitor.goTo("History");
  await visitor.sees("Private accounts included: ETH");
  await expect(visitor.fact("Total in ETH")).toHaveText(/^3\.5\sETH$/);
  const ofAccounts = (csv) => read(csv).filter(({ system }) => system === "account");
  const rows = ofAccounts(await visitor.download("Export CSV"));
  expect(rows).toMatchObject([
    { kind: "deposit", state: "done", balance_change: "2.5", date_utc: await todayOn(chain) },
  ]);
  expect(ofAccounts(await run("history", backup, "--csv", "--address", rows[0].counterparty))).toEqual(rows);
  await visitor.leave();
});
