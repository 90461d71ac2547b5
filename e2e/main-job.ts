// The main job: from Home, deposit with a new phrase, wait for screening, pay an exact amount, and find it in History.
import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { languageOf } from "../protocol/catalog.ts";
import { PHRASE_WORDS } from "../protocol/phrase.ts";
import { connectAnyAmount, unusedAddress } from "./chain.ts";
import { installWallet, WALLET_NAME } from "./wallet.ts";

const DEPOSIT = "2.63";
export const PAYMENT = "0.42";

/** A proof on a busy machine can take longer than the usual limit. */
const HANG_MS = 180_000;

/** Stands for a value that a test does not know. */
const ANY = "\uffff";

/** A reader gives the text on screen for an English message and its values. */
export const inEnglish = (message, ...values) => message.replace(/\{(\d+)\}/g, (_, at) => values[at]);

export async function readerOf(code) {
  const messages = JSON.parse(
    await readFile(new URL(`../app/language/${code}.json`, import.meta.url), "utf8"),
  );
  const { translate } = languageOf({ locale: code, messages });
  return (message, ...values) => {
    const text = translate(message, values);
    if (!text) throw new Error(`app/language/${code}.json does not translate "${message}".`);
    return text;
  };
}

export const byPointer = {
  press: (target) => target.click(),
  tick: (target) => target.check(),
  // In Firefox, `fill` sets the value in a way that React does not notice.
  type: (target, text) => target.selectText().then(() => target.pressSequentially(text)),
};

export function byKeyboard({ keyboard }) {
  async function tabTo(target) {
    await expect(target).toBeEnabled();
    const isFocused = (element) => element === document.activeElement;
    for (let presses = 0; presses < 60 && !(await target.evaluate(isFocused)); presses++)
      await keyboard.press("Tab");
    await expect(target).toBeFocused();
  }
  return {
    tabTo,
    press: (target) => tabTo(target).then(() => keyboard.press("Enter")),
    tick: (target) => tabTo(target).then(() => keyboard.press("Space")),
    async type(target, text) {
      await tabTo(target);
      await keyboard.press("ControlOrMeta+A");
      await keyboard.type(text);
    },
  };
}

/**
 * Does the job with a wallet of its own, and gives the payment's row in History. `onScreen` is given each screen's name once that has
 * its content. `read` is asked anew at every step, so it may change its language.
 */
export async function doMainJob(
  page,
  { read = inEnglish, hands = byPointer, onScreen = async (_) => {} } = {},
) {
  const { press, tick, type } = hands;
  const chain = await connectAnyAmount("ETH");
  const recipient = unusedAddress();
  const main = page.getByRole("main");
  const button = (name) => main.getByRole("button", { name, exact: true });
  const link = (within, message) => within.getByRole("link", { name: read(message) }).first();
  const field = (...message) => main.getByLabel(read(...message), { exact: true });
  const withAmount = (message) =>
    new RegExp(
      `^${read(message, ANY)
        .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
        .replace(ANY, "\\d.*")}$`,
    );
  async function reach(name, sign) {
    await expect(sign).toBeVisible({ timeout: HANG_MS });
    await onScreen(name);
  }
  const heading = (message) => main.getByRole("heading", { name: read(message), exact: true });

  await installWallet(page, chain);
  await page.goto("/");
  await reach("home", button(read("Make a deposit")));
  await press(button(read("Make a deposit")));

  await type(field("Amount in {0}", "ETH"), DEPOSIT);
  await reach("deposit", button(read("Continue")));
  await press(button(read("Continue")));
  await press(button(read("Create a recovery phrase")));

  await reach("phrase", heading("Save your recovery phrase"));
  const words = (await main.getByRole("list", { name: read("Your words") }).innerText()).match(/\p{L}+/gu);
  expect(words.filter((word) => wordlist.includes(word))).toHaveLength(PHRASE_WORDS);
  await press(button(read("I have saved it")));
  await reach("backup", heading("Check your backup"));
  for (const [at, word] of words.entries())
    if (await field("Word {0}", at + 1).isVisible()) await type(field("Word {0}", at + 1), word);
  await press(button(read("Confirm")));

  await reach("wallets", button(WALLET_NAME));
  await press(button(WALLET_NAME));
  await reach("review", button(withAmount("Deposit {0}")));
  await press(button(withAmount("Deposit {0}")));
  await reach("screening", heading("Your deposit is in the pool"));
  await chain.commitAll();
  await reach("screened", heading("Your deposit is ready"));

  await press(link(page.getByRole("navigation"), "Pay"));
  await type(field("Recipient"), recipient);
  await type(field("Amount in {0}", "ETH"), PAYMENT);
  const pay = button(read("Prove and pay"));
  await reach("pay", pay);
  // Which warnings there are depends on what the pool has seen before.
  const consent = (message) => main.getByRole("checkbox", { name: read(message) });
  const consents = consent("I accept this.").or(consent("I accept this link."));
  await expect(async () => {
    for (const box of await consents.all()) if (!(await box.isChecked())) await tick(box);
    await expect(pay).toBeEnabled({ timeout: 1000 });
  }).toPass({ timeout: 60_000 });
  await press(pay);
  await reach("paid", heading("Payment complete"));
  expect(await chain.balance(recipient)).toBe(chain.units(PAYMENT));

  await press(link(page.getByRole("navigation"), "History"));
  const row = main
    .getByRole("listitem")
    .filter({ hasText: read("To {0}", `${recipient.slice(0, 6)}…${recipient.slice(-4)}`) });
  await reach("history", row);
  await press(row.locator("summary"));
  await reach("details", row.getByText(new RegExp(`^${PAYMENT.replace(".", "[.,]")}\\sETH$`)));
  return row;
}
