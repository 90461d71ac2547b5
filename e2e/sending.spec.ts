// The last step of a payment or a withdrawal: the fee that a click agrees to, and the taps and keys that count as one.
import { expect } from "@playwright/test";
import { parseEther } from "viem";
import { test } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { aboutToExpire, changeQuotes, hurryQuotes } from "./routes.ts";

const phrase = newPhrase();
let notes;
let tusd;

test.describe("on a phone", { tag: "@long" }, () => {
  test.use({
    viewport: { width: 360, height: 640 },
    hasTouch: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });

  test.beforeAll(async ({ chain }) => {
    tusd = await connectAnyAmount("TUSD");
    notes = [await chain.deposit(), await chain.deposit()];
    await tusd.depositAmount(phrase, "613.37");
    await chain.commitAll();
    await tusd.commitAll();
  });

  test("a fee that was shown is the one that is paid, while its quote is honoured", async ({
    app,
    page,
    chain,
  }) => {
    const recipient = unusedAddress();
    let rise = 0n;
    await changeQuotes(page, ({ fee }) => ({ fee: String(BigInt(fee) + rise) }));
    await hurryQuotes(page, chain);
    await app.open("withdraw");
    await app.fillWithdrawal(notes[0].text, recipient);
    await expect(app.button("Prove and withdraw")).toBeEnabled();
    const shown = await app.fact("Recipient gets").innerText();

    rise = parseEther("0.005");
    await app.sees("still honours the fee in these figures");
    await expect(app.fact("Recipient gets")).toHaveText(shown);
    await app.withdraw();
    await app.sees("Withdrawal complete");
    expect(await chain.balance(recipient)).toBe(parseEther(shown.split(/\s/)[0]));
  });

  test("a rise that cannot be held off stops the button until it is accepted", async ({
    app,
    page,
    chain,
  }) => {
    let fee = "1";
    await changeQuotes(page, () => ({ fee: String(tusd.units(fee)), ...aboutToExpire() }));
    await hurryQuotes(page, chain);
    await app.open("pay");
    await app.enterPhrase(phrase);
    await app.fillPayment(unusedAddress(), "200");
    const pay = app.button("Prove and pay");
    await expect(pay).toBeEnabled();

    fee = "2";
    await app.sees("The fee has just risen");
    await expect(pay).toBeDisabled();
    await app.accept("The fee has just risen");
    await expect(pay).toBeEnabled();

    await app.amountField.fill("300");
    await expect(app.fact("Recipient gets")).toHaveText("300 TUSD");
    await expect(page.getByLabel("The fee has just risen")).toBeHidden();
    await expect(pay).toBeEnabled();
  });

  test("the second tap of a double tap cancels nothing, and what a later tap does is in view", async ({
    app,
    page,
  }) => {
    // The proof waits for its key, so that there is time to cancel.
    await page.route("**/*.zkey", () => {});
    await app.open("withdraw");
    await app.fillWithdrawal(notes[1].text, unusedAddress());
    // This looks at what a finger would hit in the moment that the button appears.
    const takesTap = page.evaluate(
      () =>
        new Promise((resolve) => {
          new MutationObserver((_, observer) => {
            const cancel = [...document.querySelectorAll("button")].find(
              (each) => each.textContent === "Cancel",
            );
            if (!cancel) return;
            observer.disconnect();
            cancel.scrollIntoView({ block: "center" });
            const { x, y, width, height } = cancel.getBoundingClientRect();
            resolve(cancel.contains(document.elementFromPoint(x + width / 2, y + height / 2)));
          }).observe(document.body, { childList: true, subtree: true });
        }),
    );
    await app.button("Prove and withdraw").tap();
    expect(await takesTap).toBe(false);

    await app.button("Cancel").tap();
    await expect(page.getByText("Withdrawal cancelled")).toBeInViewport();
  });

  test("a payment with a warning takes three clicks, and an Enter that is held pays nothing", async ({
    app,
    page,
  }) => {
    const recipient = unusedAddress();
    const pay = app.button("Prove and pay");
    await app.open("notes");
    await app.enterPhrase(phrase);
    await app.sees("TUSD balance");
    await page.evaluate(() => location.assign("#/"));
    await page.getByRole("main").getByText("Make a payment", { exact: true }).click();
    await expect(app.recipientField).toBeFocused();
    await page.evaluate((text) => navigator.clipboard.writeText(text), recipient);
    await page.keyboard.press("ControlOrMeta+V");
    await expect(app.amountField).toBeFocused();

    await page.keyboard.type("200");
    await expect(app.fact("Recipient gets")).toHaveText("200 TUSD");
    await expect(pay).toBeEnabled();
    await page.keyboard.down("Enter");
    await expect(pay).toBeFocused();
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");

    await app.recipientField.press("Enter");
    await expect(app.amountField).toBeFocused();
    await app.amountField.fill("605");
    await page.keyboard.press("Enter");
    const warning = page.getByLabel("close to a deposit of yours");
    await expect(warning).toBeFocused();
    await expect(warning).toBeInViewport();
    await warning.click();
    await pay.click();
    await expect(page.getByRole("heading", { name: "Payment complete" })).toBeInViewport();
    expect(await tusd.tokenBalance(recipient)).toBe(tusd.units("605"));
  });
});
