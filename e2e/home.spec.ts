import { readFile } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { formatEther } from "viem";
import { test, visitAccount } from "./app.ts";
import { connectAnyAmount, newPhrase, unusedAddress } from "./chain.ts";
import { changeDeployment } from "./routes.ts";

const PHONE = { width: 360, height: 640 };

const link = (page, name) => page.getByRole("link", { name, exact: true });
const waysToPay = (page) => page.getByRole("list", { name: "Ways to pay" }).getByRole("heading");

/** Serves the deployment with some fields changed, and opens Home. */
async function openWith(page, change) {
  await changeDeployment(page, () => change);
  await page.goto("/");
}

async function openPhrase(app, phrase) {
  await app.button("I have a recovery phrase").click();
  await app.enterPhrase(phrase);
  await app.sees("Your money");
}

test("a first visit explains the ways to pay on one screen, and leads to the deposit form", async ({
  app,
  page,
}) => {
  await page.goto("/#/no/such/page");
  await expect(waysToPay(page)).toContainText(["Any amount", "Fixed sizes"]);
  await app.sees("Depositors are screened");
  await app.sees("You run this site");
  await expect(link(page, "Source code")).toBeInViewport({ ratio: 1 });
  await expect(page.locator("body")).not.toContainText(
    /\b(sequencers?|slots?|eras?|seal(ed)?|nullifiers?)\b/i,
  );
  await app.isAccessible();

  await app.button("Make a deposit").click();
  await expect(app.amountField).toBeVisible();
});

test("the guide and the source are the site's own, and no link in the docs leads nowhere", {
  tag: "@long",
}, async ({ app, page, context, request }) => {
  await page.goto("/");
  const [download] = await Promise.all([page.waitForEvent("download"), link(page, "Source code").click()]);
  const archive = gunzipSync(await readFile(await download.path())).toString();
  for (const path of ["contracts/src/Pool.sol", "app/home/welcome.tsx", "LICENSE"])
    expect(archive.includes(`package/${path}\0`), path).toBe(true);
  expect(archive.includes("package/ops/")).toBe(false);

  const [guide] = await Promise.all([context.waitForEvent("page"), link(page, "Guide").click()]);
  await expect(guide).toHaveTitle("User guide · Slotpool");
  await page.goto(guide.url());
  await expect(page.locator("body")).toHaveCSS("font-family", /^Inter/);
  await expect(page.locator("meta[http-equiv]")).toHaveAttribute("content", /default-src 'self'/);
  await app.isAccessible();

  // A set's loop also visits what is added on the way.
  const targets = new Set(["guide.html"]);
  for (const target of targets) {
    const [path, anchor] = target.split("#");
    const response = await request.get(`/${path}`);
    expect(response.ok(), target).toBe(true);
    if (!path.endsWith(".html")) continue;
    const html = await response.text();
    if (anchor) expect(html.includes(`id="${anchor}"`), target).toBe(true);
    for (const [, href] of html.matchAll(/ (?:href|src)="(?!https:)([^"]*)"/g))
      targets.add(href.startsWith("#") ? path + href : href);
  }
  expect([...targets].filter((target) => target.startsWith("images/"))).not.toEqual([]);
});

test("Home offers only what the site has, and names its operator as text or says that it has none", {
  tag: "@long",
}, async ({ app, page }) => {
  const operator = { name: "<b>Acme</b>", url: "https://acme.example/" };
  const sourceUrl = "https://git.example/pools";
  await openWith(page, { operator, sourceUrl, amountPools: [], accounts: [], accountsProgress: undefined });
  await expect(waysToPay(page)).toHaveText(["Fixed sizes"]);
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Home", "Deposit", "History"]);
  await expect(link(page, "Run by <b>Acme</b>")).toHaveAttribute("href", operator.url);
  await expect(link(page, "Source code")).toHaveAttribute("href", sourceUrl);

  await openWith(page, { chainId: 11155111 });
  await app.sees("This site does not say who runs it");

  await openWith(page, { sourceUrl: "ftp://git.example/pools" });
  await app.sees("deployment.json is damaged");
});

test("Home adds up both kinds of note, says what is under way, and never shows an unread pool as empty", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const any = await connectAnyAmount("ETH");
  const { deniedAccount } = chain.deployment.demo;
  const phrase = newPhrase();
  await chain.deposit({ note: await chain.noteOf(phrase, 0) });
  await any.depositAmount(phrase, "0.25");
  await any.depositAmount(phrase, "3", deniedAccount);
  await any.commitAll();
  await chain.commitAll();
  const inEth = (amount) => `${formatEther(amount)} ETH`;
  const refund = inEth(any.units("3") + any.pool.commitFee);

  await page.goto("/");
  await openPhrase(app, phrase);
  await expect(app.fact("ETH balance")).toHaveText(inEth(chain.pool.denomination + any.units("0.25")));
  await expect(app.fact("Of which in fixed sizes")).toHaveText(inEth(chain.pool.denomination));
  await expect(app.fact("To take back")).toHaveText(refund);
  await app.sees(`Screening refused ${refund}`);
  await any.depositAmount(phrase, "2");
  await expect(app.fact("Waiting for screening")).toHaveText("2 ETH");
  await app.sees("Screening is under way for 2 ETH");
  await app.isAccessible();
  await any.commitAll();

  for (const [button, path] of [
    ["Make a payment", "pay"],
    ["Withdraw fixed sizes", "withdraw"],
    ["Take it back", "notes"],
    ["Ask to be paid", "request"],
    ["See your history", "history"],
  ]) {
    await app.button(button).click();
    await expect(page).toHaveURL(new RegExp(`/${path}$`));
    await app.goTo("Home");
  }

  await page.route(/\/(rpc|api)/, (route) => route.abort());
  await expect(app.fact("ETH balance")).toHaveText("Not known");
  await expect(app.fact("TUSD balance")).toHaveText("Not known");
});

test("at 360 px with 200% text no page overflows, and a new screen and a warning come into view", {
  tag: "@long",
}, async ({ app, page }) => {
  const any = await connectAnyAmount("ETH");
  const phrase = newPhrase();
  await any.depositAmount(phrase, "123.456789012345678");
  await any.commitAll();
  const title = page.getByRole("heading", { level: 1 });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);

  await page.setViewportSize(PHONE);
  await page.goto("/");
  await expect(page.getByLabel("Language")).toBeInViewport();
  await page.evaluate(() => document.documentElement.style.setProperty("font-size", "32px"));
  expect(await width()).toBe(PHONE.width);

  await app.button("I have a recovery phrase").click();
  await app.enterPhrase(unusedAddress());
  await expect(page.getByRole("alert")).toBeInViewport();
  await app.enterPhrase(phrase);
  await expect(title).toHaveText("Your money");
  await expect(title).toBeInViewport({ ratio: 1 });
  await expect(app.fact("ETH balance")).toHaveText("123.456789012345678 ETH");
  expect(await width()).toBe(PHONE.width);

  const pages = ["Deposit", "Pay", "History", "My notes", "Withdraw", "Pool", "Request a payment"];
  for (const name of [...pages, "Verify a receipt", "Settings"]) {
    await app.goTo(name);
    await expect(page).toHaveTitle(`${name} · Slotpool`);
    await expect(page.getByRole("status").filter({ hasText: "…" })).toHaveCount(0);
    await expect(title, name).toBeInViewport();
    expect(await width(), name).toBe(PHONE.width);
  }

  await app.goTo("Deposit");
  await app.amountField.fill("1.1");
  await app.button("Continue").click();
  await expect(app.amountField).toBeHidden();
  await expect(app.button("Demo account")).toBeVisible();
  await expect(title).toBeInViewport();
  expect(await width()).toBe(PHONE.width);

  await page.getByRole("contentinfo").scrollIntoViewIfNeeded();
  await page.route(/\/(rpc|api)/, (route) => route.abort());
  await expect(page.getByRole("alert").filter({ hasText: "No connection" })).toBeInViewport();
});

test("Home shows a private account's balance once this tab has unlocked it", { tag: "@long" }, async ({
  browser,
  chain,
}) => {
  const visitor = await visitAccount(browser, chain);
  await visitor.prepareOpening("ETH", "1.5");
  await visitor.button(/^Open the account with/).click();
  await visitor.button("Back to the account").click();
  await visitor.goTo("Home");
  await expect(visitor.fact("Private account of")).toHaveText("1.5 ETH");
  await visitor.leave();
});
