// A form's plan is proved before the click, and no server can tell.
import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { recordRequests } from "./requests.ts";
import { changeQuotes } from "./routes.ts";
import { stillPools } from "./still-pools.ts";

/** Runs in the page. It counts the proofs, times the last click, and unless `isAhead` drops the wish to prove ahead. */
function watchProofs(isAhead) {
  const seen = { begun: 0, made: 0, isWarm: false, clickedAt: 0 };
  const [toWorker, toPort] = [Worker.prototype.postMessage, MessagePort.prototype.postMessage];
  Worker.prototype.postMessage = function (message, ...rest) {
    const [method] = message.path ?? [];
    if (method === "prove") seen.begun++;
    this.addEventListener("message", ({ data }) => {
      if (data.id === message.id && method === "prove") seen.made++;
      if (data.id === message.id && method === "warmUp") seen.isWarm = true;
    });
    toWorker.call(this, message, ...rest);
  };
  MessagePort.prototype.postMessage = function (message, ...rest) {
    if (isAhead || message?.path?.[0] !== "proveAhead") toPort.call(this, message, ...rest);
  };
  addEventListener("click", () => Object.assign(seen, { clickedAt: Date.now() }), true);
  Object.assign(window, { seen });
}

/** For each form: makes a note, and gives how to fill the form in. */
const FORMS = {
  async withdraw(chain) {
    const { text } = await chain.deposit();
    return (app) => app.fillWithdrawal(text, unusedAddress());
  },
  async pay() {
    const phrase = newPhrase();
    await (await connectAnyAmount("ETH")).depositAmount(phrase, "3.37");
    return async (app) => {
      await app.enterPhrase(phrase);
      await app.fillPayment(unusedAddress(), "1");
    };
  },
};

for (const [form, prepare] of Object.entries(FORMS)) {
  test(`proving ahead changes no request, and leaves the click no proof to make: ${form}`, {
    tag: "@long",
  }, async ({ browser, chain, chains }) => {
    const fill = await prepare(chain);
    const requestsOf = await stillPools(browser, chains);

    const visit = (isAhead) =>
      requestsOf(async (app, page) => {
        const seen = () => page.evaluate("seen");
        await page.addInitScript(watchProofs, isAhead);
        // A fee that fell would rightly take another proof.
        await changeQuotes(page, () => ({ fee: String(10n ** 15n) }));
        await app.open(form);
        await expect(page.getByRole("contentinfo")).toContainText("Development keys");
        await expect.poll(seen).toMatchObject({ isWarm: true });

        const requests = recordRequests(page.context());
        await fill(app);
        const button = app.button(/^Prove and/);
        await expect(button).toBeEnabled();
        await expect.poll(seen).toMatchObject({ made: isAhead ? 1 : 0 });
        // A file that is fetched again would not show among the distinct requests.
        const unscheduled = /\/(assets|circuits)\/|\/withdrawals$/;
        expect(requests.map((request) => request.url()).filter((url) => unscheduled.test(url))).toEqual([]);

        const submitted = page.waitForRequest("**/withdrawals").then(() => Date.now());
        await button.click();
        const wait = (await submitted) - (await seen()).clickedAt;
        console.log(
          `${form}, ${isAhead ? "with" : "without"} proving ahead: ${wait} ms from click to request`,
        );
        expect(await seen()).toMatchObject({ begun: 1, made: 1 });
        if (form === "withdraw") await expect(page.getByText("Done ahead")).toHaveCount(isAhead ? 3 : 0);
        await app.sees("The relayer does not answer");
      });
    expect(await visit(true)).toEqual(await visit(false));
  });
}
