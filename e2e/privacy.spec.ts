import { expect } from "@playwright/test";
import { bytesToBigInt, zeroAddress } from "viem";
import { encodeNote } from "../protocol/fixed/note.ts";
import { parsePhrase } from "../protocol/phrase.ts";
import { commitEverywhere, test } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { describe, holding, recordRequests, spellings } from "./requests.ts";
import { stillPools } from "./still-pools.ts";

const PASSPHRASE = "correct horse battery";

test("a withdrawal's requests are the same whichever note, pool, recipient and warnings it has", async ({
  browser,
  chain,
  chains,
}) => {
  const depositor = await chain.fundedAccount();
  const older = await chain.deposit({ from: depositor });
  await chain.commitAll();
  const [newer, token] = [await chain.deposit(), await chains.find(({ pool }) => pool.token).deposit()];
  const requestsOf = await stillPools(browser, chains);

  const withdrawing = ({ text }, recipient) =>
    requestsOf(async (app) => {
      await app.open("withdraw");
      await app.fillWithdrawal(text, recipient);
      if (recipient === depositor) await app.accept("The recipient has deposited here");
      await app.withdraw();
      await app.sees("The relayer does not answer");
    });
  const first = await withdrawing(older, depositor);
  expect(await withdrawing(newer, unusedAddress())).toEqual(first);
  expect(await withdrawing(token, depositor)).toEqual(first);
});

test("a payment's requests are the same whichever balance, amount, recipient and kind of pool it has", {
  tag: "@long",
}, async ({ browser, chain, chains }) => {
  const [coin, token] = [await connectAnyAmount("ETH"), await connectAnyAmount("TUSD")];
  const [first, second, third] = [1, 2, 3].map(newPhrase);
  const depositor = await chain.fundedAccount();
  const keys = [await coin.depositAmount(first, "1.37", depositor), await token.depositAmount(second, "900")];
  await chain.deposit({ note: await chain.noteOf(third, 0) });
  const requestsOf = await stillPools(browser, chains);

  const paying = (phrase, prepare) =>
    requestsOf(async (app, page) => {
      await app.open("notes");
      await app.enterPhrase(phrase);
      await prepare(app, page);
      await app.sees("The relayer does not answer");
    });
  const telling = await paying(first, async (app) => {
    await app.button("Pay in ETH").click();
    await app.fillPayment(depositor, "1.36");
    await app.accept("comes close to a deposit of yours");
    await app.acceptAndPay();
  });
  const list = await paying(second, async (app, page) => {
    await app.button("Pay in TUSD").click();
    await page.getByLabel("A list").check();
    await page.getByLabel("Payments in TUSD").fill(`${unusedAddress()} 250\n${unusedAddress()} 120.5`);
    await app.acceptAndPay();
  });
  const fixed = await paying(third, async (app) => {
    await app.button("Withdraw").click();
    await app.recipientField.fill(unusedAddress());
    await app.withdraw();
  });
  expect(list).toEqual(telling);
  expect(fixed).toEqual(telling);
  expect(
    holding(
      telling,
      keys.flatMap(Object.values).flatMap((key) => spellings(key, 32)),
    ),
  ).toEqual([]);
});

test("the requests of a restore, a receipt and its check are the same for any phrase and claim", {
  tag: "@long",
}, async ({ browser, chain, chains }) => {
  const owners = [chain, chains.find(({ pool }) => pool.token)].map((pool, at) => ({
    pool,
    counter: at,
    phrase: newPhrase(),
  }));
  for (const { pool, phrase, counter } of owners)
    await pool.deposit({ note: await pool.noteOf(phrase, counter) });
  await commitEverywhere(chains);
  for (const { pool, phrase, counter } of owners) {
    const withdrawal = await pool.proveWithdrawal(await pool.noteOf(phrase, counter), {
      recipient: unusedAddress(),
    });
    await pool.send(chain.deployment.demo.account, "withdraw", [withdrawal, zeroAddress]);
  }
  const requestsOf = await stillPools(browser, chains);

  const accounting = ({ phrase }, list) =>
    requestsOf(async (app, page) => {
      await app.open("notes");
      await app.enterPhrase(phrase);
      await app.button("Make a receipt").click();
      if (list) {
        await page.getByLabel("None of the addresses").check();
        await page.getByLabel("The list").fill(list);
      }
      await page.getByLabel("Made for").fill(unusedAddress());
      await app.button("Prove it").click();
      const receipt = await app.download("Download receipt");
      await app.goTo("Verify a receipt");
      await app.chooseFile("Choose receipt file", receipt);
      await app.sees("This receipt is valid");
    });
  expect(await accounting(owners[1], unusedAddress())).toEqual(await accounting(owners[0]));
});

test("the costs are asked of every pool alike", async ({ app, page, chains }) => {
  const requests = recordRequests(page);
  await app.open("pool");
  await app.sees("One transfer");
  const asked = requests.map((request) => request.url()).filter((url) => url.endsWith("/costs"));
  expect(new Set(asked).size).toBe(chains.length);
});

test("no secret leaves the page or is stored, and nothing goes to a third party", async ({
  app,
  page,
  context,
  chain,
  baseURL,
}) => {
  const requests = recordRequests(context);
  const traces = [];
  context.on("console", (message) => traces.push(message.text()));
  page.on("framenavigated", (frame) => traces.push(frame.url()));
  page.on("download", (download) => traces.push(download.suggestedFilename()));

  await app.open("deposit");
  const backup = await app.prepareDeposit();
  const { note, commitment, nullifierHash } = await chain.noteOf(backup, 0);
  await app.button("Demo account").click();
  await app.pay();
  await app.sees("Your deposit is in the pool");
  await chain.commitAll();
  const recipient = unusedAddress();
  await app.goTo("Withdraw");
  await app.noteField.fill(encodeNote(note).slice(0, -1));
  await app.sees("typing mistake");
  await app.fillWithdrawal(encodeNote(note), recipient);
  await app.withdraw();
  await app.sees("Withdrawal complete");
  await app.goTo("My notes");
  await app.download("Export this note");
  await page.getByLabel("Remember on this device").check();
  for (const label of ["New passphrase", "The same again"]) await page.getByLabel(label).fill(PASSPHRASE);
  await app.button("Encrypt and remember").click();
  await app.sees("This browser remembers this phrase");

  traces.push(
    JSON.stringify(await context.storageState({ indexedDB: true })),
    await page.evaluate(async () =>
      JSON.stringify([sessionStorage, history.state, document.title, await caches.keys()]),
    ),
  );
  const sent = requests.map((request) => `${describe(request)} ${JSON.stringify(request.headers())}`);
  const secretPartOfText = encodeNote(note).slice(60, 150).match(/.{30}/g);
  const secrets = [...secretPartOfText, ...spellings(note.secret, 31), ...spellings(note.nullifier, 31)];
  const { words, seed } = parsePhrase(backup);
  for (const joint of [" ", '","']) secrets.push(words.slice(0, 3).join(joint));
  secrets.push(PASSPHRASE, ...spellings(bytesToBigInt(seed), 64));
  expect(holding([...sent, ...traces], secrets)).toEqual([]);

  const showing = (needles) => holding([...sent, ...traces], needles);
  expect(showing(spellings(commitment, 32))).toEqual([
    expect.stringContaining("eth_estimateGas"),
    expect.stringContaining("eth_sendTransaction"),
  ]);
  expect(showing(spellings(nullifierHash, 32))).toEqual([expect.stringContaining("/withdrawals")]);
  expect(showing([recipient.slice(2)])).toEqual([expect.stringContaining("/withdrawals")]);
  expect(new Set(requests.map((request) => new URL(request.url()).origin))).toEqual(
    new Set([new URL(baseURL).origin]),
  );
});
