import { rm } from "node:fs/promises";
import { getRequestListener } from "@hono/node-server";
import { expect, test } from "@playwright/test";
import { Hono } from "hono";
import { closeServer, listen } from "../../services/http.ts";
import { startChain } from "../../tools/local/chain.ts";
import { openDataFolder } from "../../tools/local/data-folder.ts";
import { createGateway } from "../../tools/local/gateway.ts";
import { builtSite } from "../../tools/local/site.ts";
import { drive } from "../app.ts";
import { connect, connectAnyAmount, newPhrase, unusedAddress } from "../chain.ts";
import { scratchFolder, startStack } from "../stack.ts";
import { installWallet, WALLET_NAME } from "../wallet.ts";

const phrase = newPhrase();
const payer = newPhrase();
let chain;
let amounts;
let url;
const cleanUps = [];

// A stack is killed with notes in it. Only its chain and its static site come back.
test.beforeAll(async () => {
  const folder = await scratchFolder();
  const stack = await startStack({ data: folder, args: ["--no-accounts"], detached: true });
  try {
    url = stack.url;
    chain = await connect(url);
    await chain.deposit({ note: await chain.noteOf(phrase, 0) });
    amounts = await connectAnyAmount("TUSD", url);
    await amounts.depositAmount(payer, "900");
    await Promise.all([chain.commitAll(), amounts.commitAll()]);
    await chain.deposit({ note: await chain.noteOf(phrase, 1) });
  } finally {
    process.kill(-stack.pid, "SIGKILL");
  }

  const data = await openDataFolder(folder);
  const anvil = await startChain(data.paths.chain);
  const dead = new Hono().all("*", (c) => c.text("Bad gateway", 502));
  const services = { api: dead, results: dead, builder: dead };
  const site = { circuits: data.paths.served, site: builtSite() };
  const gateway = createGateway({ stack: await data.readStack(), chain: anvil, ...services, ...site });
  const server = await listen(getRequestListener(gateway.fetch), Number(new URL(url).port));
  cleanUps.push(
    () => closeServer(server),
    anvil.stop,
    data.close,
    () => rm(folder, { recursive: true }),
  );
});

test.afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

test("with the sequencer killed, the page withdraws a spendable note, and seals and reclaims a queued one", async ({
  page,
}) => {
  const { pool, deployment } = chain;
  const app = drive(page, pool);
  const recipient = unusedAddress();
  await page.clock.install();
  await page.goto(`${url}/#/${pool.address}/notes`);
  await app.enterPhrase(phrase);
  await expect(app.noteStates()).toContainText(["Spendable", "Queued"]);

  await app.noteStates().first().click();
  await app.button("Withdraw").click();
  await app.recipientField.fill(recipient);
  await app.button("Use my own wallet instead").click();
  await app.button("Demo account").click();
  await app.accept("The sender has deposited here");
  await app.withdraw();
  await app.sees("Withdrawal complete");
  expect(await chain.balance(recipient)).toBe(pool.denomination);

  await app.goTo("My notes");
  await app.noteStates().last().click();
  await chain.skipTime(3 * pool.maxWait);
  await page.clock.fastForward(2 * pool.maxWait * 1000);
  await app.button("Seal the batch").click();
  await expect(app.fact("Anyone can close")).toBeHidden();
  await chain.skipTime(pool.commitDeadline + 1);
  await app.sees("This deposit has expired");

  const before = await chain.balance(deployment.demo.account);
  await app.button(/^Reclaim/).click();
  await expect(app.noteStates()).toContainText(["Spent", "Reclaimed"]);
  expect((await chain.balance(deployment.demo.account)) - before).toBeGreaterThan(
    (pool.denomination * 99n) / 100n,
  );
});

test("with the sequencer killed, the page seals and commits its own change, and pays from it", async ({
  page,
}) => {
  const { pool, units } = amounts;
  const app = drive(page, pool);
  const recipients = [unusedAddress(), unusedAddress()];
  const wallet = await installWallet(page, amounts);
  await page.clock.install();
  await page.goto(`${url}/#/${pool.address}/pay`);
  await app.enterPhrase(payer);
  await page.getByLabel("A list").check();
  await page.getByLabel("Payments in TUSD").fill(`${recipients[0]},250.25\n${recipients[1]},400`);
  await app.button("Use my own wallet instead").click();
  await app.button(WALLET_NAME).click();
  await app.acceptAndPay();
  await expect(app.payments()).toContainText(["Paid", "Waiting for its change"]);

  await amounts.skipTime(3 * pool.maxWait);
  await page.clock.fastForward(2 * pool.maxWait * 1000);
  await expect(app.button("Seal the batch")).toBeDisabled();
  await app.accept("Sending this ties the account");
  await app.button("Seal the batch").click();
  await app.sees("Your change waits for the operator");
  await amounts.skipTime(pool.commitDeadline + 1);
  await app.sees("Your change is stuck");
  const alone = page.getByLabel("Commit it alone");
  await expect(alone).toBeHidden();

  // This is what a wallet answers when another commit has changed the tree.
  wallet.answers.eth_estimateGas = { error: { code: 3, message: "execution reverted" } };
  await app.accept("Sending this ties the account");
  await app.button("Prove and commit").click();
  await app.sees("Could not commit the change");
  await alone.check();
  await expect(page.getByLabel("hides only among its batch")).not.toBeChecked();
  await expect(app.button("Prove and commit alone")).toBeDisabled();
  await app.isAccessible();

  wallet.answers = {};
  await alone.uncheck();
  await expect(app.button("Prove and commit")).toBeVisible();
  await app.accept("Sending this ties the account");
  await app.button("Prove and commit").click();
  await app.sees("Payments complete");
  expect(await Promise.all(recipients.map(amounts.tokenBalance))).toEqual([units("250.25"), units("400")]);
});
