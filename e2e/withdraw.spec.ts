import { expect } from "@playwright/test";
import { numberToHex, zeroAddress } from "viem";
import { encodeNote } from "../protocol/fixed/note.ts";
import { test } from "./app.ts";
import { newPhrase, unusedAddress } from "./chain.ts";
import { aboutToExpire, changeDeployment, changeQuotes, holdRequests, hurryQuotes } from "./routes.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

const SPENDABLE = "This note holds";

/** `kept` is never spent, and a test that spends a note takes a spare. */
let kept;
let spares;

test.beforeAll(async ({ chain }) => {
  [kept, ...spares] = [
    await chain.deposit(),
    await chain.deposit(),
    await chain.deposit(),
    await chain.deposit(),
  ];
  await chain.commitAll();
});

test("each kind of unusable note gets its own message", async ({ app, chain }) => {
  const { text, note } = kept;
  const messages = [
    ["my shopping list", "There is no note here"],
    [text.slice(0, 80) + (text[80] === "q" ? "p" : "q") + text.slice(81), "This note has a typing mistake"],
    [encodeNote({ ...note, chainId: 1 }), "This note is for another chain"],
    [encodeNote({ ...note, pool: unusedAddress() }), "This note is for another pool"],
    [(await chain.newNote()).text, "The pool has no deposit for this note"],
  ];
  await app.open("withdraw");
  for (const [typed, message] of messages) {
    await app.noteField.fill(typed);
    await app.sees(message);
    await expect(app.button("Prove and withdraw")).toBeHidden();
  }
});

test("a note is the same note when it is untidy, or in a chosen or dropped file", async ({ app, page }) => {
  const backup = `My backup\n\n${kept.text}\n\nKeep it safe.`;
  const choose = (text) => app.chooseFile("Choose note file", text);

  await app.open("withdraw");
  await app.noteField.fill(`  ${kept.text.toUpperCase().replace(/.{20}/g, "$& \u200b\n")}`);
  await app.sees(SPENDABLE);

  await choose("x".repeat(5_000_000));
  await app.sees("This is too large to be a note's backup");
  await choose(backup);
  await app.sees(SPENDABLE);

  await app.noteField.clear();
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "note.txt"));
    return transfer;
  }, backup);
  await app.noteField.dispatchEvent("drop", { dataTransfer });
  await expect(app.noteField).toHaveValue(kept.text);
});

test("a recipient where the money would be lost is refused", async ({ app, chain }) => {
  const messages = [
    ["alice.eth", "This is not an address"],
    ["0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAeD", "This address has a typing mistake"],
    [zeroAddress, "Nobody owns this address"],
    [chain.pool.address, "This is the address of a pool"],
  ];
  await app.open("withdraw");
  for (const [recipient, message] of messages) {
    await app.fillWithdrawal(kept.text, recipient);
    await app.sees(message);
    await expect(app.button("Prove and withdraw")).toBeDisabled();
  }
  await app.button("Use a fresh demo address").click();
  await expect(app.button("Prove and withdraw")).toBeEnabled();
});

test("a lost connection is said so, and gives no verdict on a note", async ({ app, page }) => {
  await app.open("withdraw");
  await app.noteField.fill(kept.text);
  await app.sees(SPENDABLE);

  await page.route("**/rpc", (route) => route.abort());
  await app.sees("No connection to the pools");
  await expect(app.noteStates()).toContainText(["Cannot be read"]);

  await page.unroute("**/rpc");
  await app.sees(SPENDABLE);
});

test("a fee that would take everything is refused", async ({ app, page, chain }) => {
  await changeQuotes(page, () => ({ fee: String(chain.pool.denomination) }));
  await app.open("withdraw");
  await app.fillWithdrawal(kept.text, unusedAddress());
  await app.sees("would leave the recipient nothing");
  await expect(app.button("Prove and withdraw")).toBeHidden();
});

test("every link needs its own consent, which lapses when the recipient changes", async ({
  app,
  page,
  chain,
}) => {
  const { account } = chain.deployment.demo;
  const sender = await installWallet(page, chain);
  await chain.deposit({ from: sender.address });
  const withdraw = app.button("Prove and withdraw");
  await app.open("withdraw");
  await app.fillWithdrawal(kept.text, account);
  await app.sees("An observer could guess the deposit");
  await page.getByLabel("My own wallet").check();
  await app.button(WALLET_NAME).click();
  await app.accept("The sender has deposited here");
  await expect(withdraw).toBeDisabled();
  await app.accept("The recipient has deposited here");
  await expect(withdraw).toBeEnabled();
  await app.isAccessible();

  await app.recipientField.fill(sender.address);
  await expect(page.getByLabel("The recipient has deposited here")).not.toBeChecked();
  await expect(page.getByLabel("The sender has deposited here")).not.toBeChecked();
  await expect(withdraw).toBeDisabled();
});

test("consent to a high fee lapses when the fee rises", async ({ app, page, chain }) => {
  const asking = (percent) =>
    changeQuotes(page, () => ({
      fee: String((chain.pool.denomination * percent) / 100n),
      ...aboutToExpire(),
    }));
  await asking(50n);
  await hurryQuotes(page, chain);
  await app.open("withdraw");
  await app.fillWithdrawal(kept.text, unusedAddress());
  await expect(app.button("Prove and withdraw")).toBeDisabled();
  await app.accept("The fee is 50% of the note");
  await expect(app.button("Prove and withdraw")).toBeEnabled();

  await asking(60n);
  await expect(page.getByLabel("The fee is 60% of the note")).not.toBeChecked();
  await expect(app.button("Prove and withdraw")).toBeDisabled();
});

test("one pool that cannot be read is named, and hides no other pool's notes", { tag: "@long" }, async ({
  app,
  page,
  chain,
  chains,
}) => {
  const broken = chains.find(({ pool }) => pool.token);
  const phrase = newPhrase();
  for (const each of [chain, broken]) await each.deposit({ note: await each.noteOf(phrase, 0) });
  await chain.commitAll();
  await page.route("**/rpc", (route) =>
    route.request().postData().includes(broken.pool.address) ? route.abort() : route.continue(),
  );
  await app.open("notes");
  await app.enterPhrase(phrase);
  await app.sees("The 100 TUSD pool cannot be read");
  await expect(app.fact("Spendable")).toHaveText("1 ETH");

  await app.button("Withdraw").click();
  await app.recipientField.fill(unusedAddress());
  await expect(page.getByLabel("cannot be ruled out")).not.toBeChecked();
  await expect(app.button("Prove and withdraw")).toBeDisabled();
});

test("a pool that is short says so, and still shows its notes", async ({ app, page, chain }) => {
  await page.route("**/rpc", async (route) => {
    const { method, params } = route.request().postDataJSON();
    if (method !== "eth_getBalance" || params[0] !== chain.pool.address) return route.continue();
    const answer = await (await route.fetch()).json();
    await route.fulfill({ json: { ...answer, result: numberToHex(BigInt(answer.result) - 1n) } });
  });
  await app.open("withdraw");
  await app.noteField.fill(kept.text);
  await app.sees("The 1 ETH pool is short");
  await app.sees(SPENDABLE);
});

test("a sequencer that hangs blanks nothing, and a dead relayer is moved on from", async ({
  app,
  page,
  baseURL,
}) => {
  await changeDeployment(page, ({ apiUrl }) => ({
    apiUrl: `${baseURL}/hanging`,
    otherRelayers: [`${baseURL}/dying`, apiUrl],
  }));
  await page.route("**/hanging/**", () => {});
  await page.route("**/dying/**", async (route) =>
    route.request().url().endsWith("/quotes")
      ? route.fulfill({
          response: await route.fetch({ url: route.request().url().replace("/dying/", "/api/") }),
        })
      : route.abort(),
  );
  await app.open("pool");
  await expect(app.fact("Read from")).toHaveText("The sequencer");
  await app.goTo("Withdraw");
  await app.fillWithdrawal(spares.pop().text, unusedAddress());
  await app.withdraw();
  await app.sees("Withdrawal complete");
});

test("the page answers while it proves, and a cancelled proof sends nothing", async ({ app, page }) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const count = (ending) => requests.filter((url) => url.endsWith(ending)).length;
  // The key arrives only after the click, so that no proof is made ahead.
  const releaseKey = await holdRequests(page, "**/*.zkey");
  await app.open("withdraw");
  await app.fillWithdrawal(spares.pop().text, unusedAddress());
  const prover = () => page.workers().find((worker) => worker.url().includes("prover"));
  await expect.poll(prover).toBeDefined();
  const proverEnded = prover().waitForEvent("close");

  // Clicking from a frame that shows this stage needs a main thread that runs while the proof is made.
  const cancelled = page.waitForFunction(() => {
    if (!document.querySelector("[aria-current=step]")?.textContent.startsWith("Prove")) return false;
    [...document.querySelectorAll("button")].find(({ textContent }) => textContent === "Cancel").click();
    return true;
  });
  await app.withdraw();
  await app.sees("Proving your withdrawal");
  releaseKey();
  await Promise.all([cancelled, proverEnded]);
  await app.sees("Withdrawal cancelled");

  await app.withdraw();
  await app.goTo("Pool");
  await app.sees("Anonymity set");
  await app.goTo("Withdraw");
  await app.sees("Withdrawal complete");
  // Every visitor fetches one proving key for each kind of pool, and the cancellation adds no download.
  expect([count("/withdrawals"), count(".zkey")]).toEqual([1, 2]);
});

test("a prover that fails to start gives an error, and a new one is tried", async ({ app, page }) => {
  await page.route("**/prover-*.js", (route) => route.fulfill({ status: 404 }));
  await app.open("withdraw");
  await app.fillWithdrawal(spares.pop().text, unusedAddress());
  await app.withdraw();
  await app.sees("The part of the page that makes proofs has stopped");

  await page.unroute("**/prover-*.js");
  await app.withdraw();
  await app.sees("Withdrawal complete");
});
