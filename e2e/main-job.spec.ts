// The main job in each language, by keyboard on a small screen with large text, and in Firefox.
import { fileURLToPath } from "node:url";
import { expect, firefox } from "@playwright/test";
import which from "which";
import { test, watchFaults } from "./app.ts";
import { byKeyboard, doMainJob, inEnglish, PAYMENT, readerOf } from "./main-job.ts";

const LANGUAGES = [
  { code: "es", locale: "es-ES", lang: "es", mark: ",", date: /^\d+ [a-z]+ \d{4}$/ },
  { code: "zh", locale: "zh-CN", lang: "zh-Hans", mark: ".", date: /^\d{4}年\d+月\d+日$/ },
  { code: "ru", locale: "ru-RU", lang: "ru", mark: ",", date: /^\d+ [а-я]+\.? \d{4}\sг\.$/ },
];

const LABEL = "Machine translation. If in doubt, read the English.";

/** The texts with three Latin words in a row, which no name has. The phrase is marked as not to be translated. */
function englishOn(page) {
  return page.evaluate(() => {
    const texts = [...document.querySelectorAll("body *:not(script, noscript)")]
      .filter((element) => element.translate)
      .flatMap((element) => [
        ...[...element.childNodes].map((node) => (node instanceof Text ? node.data : "")),
        ...["aria-label", "placeholder", "title"].map((name) => element.getAttribute(name) ?? ""),
      ]);
    return [document.title, ...texts].filter((text) => /[a-z]+,? [a-z]+,? [a-z]+/.test(text));
  });
}

/** Gives a set that fills with the languages whose catalog the browser asks for. */
function watchCatalogs(context) {
  const codes = new Set();
  context.on("request", (request) => {
    const [, code] = /\/assets\/(es|zh|ru)-[\w-]+\.js$/.exec(request.url()) ?? [];
    if (code) codes.add(code);
  });
  return codes;
}

for (const { code, locale, lang, mark, date } of LANGUAGES) {
  test.describe(() => {
    test.use({ locale });

    test(`a browser that is set to ${locale} does the main job in its language`, { tag: "@long" }, async ({
      app,
      page,
      context,
    }) => {
      const catalogs = watchCatalogs(context);
      const own = await readerOf(code);
      let read = own;

      async function choose(next, reader) {
        await page.getByLabel(read("Language"), { exact: true }).selectOption(next);
        read = reader;
        await expect(page.getByLabel(read("Language"), { exact: true })).toBeVisible();
      }
      /** The job goes on to pay, which takes the phrase that was open before. */
      async function switchAndBack() {
        await choose("en", inEnglish);
        await app.sees("Your deposit is ready");
        await choose(code, own);
      }

      const row = await doMainJob(page, {
        read: (...message) => read(...message),
        async onScreen(name) {
          if (code === "es" && name === "screened") await switchAndBack();
          await expect(page.locator("html")).toHaveAttribute("lang", lang);
          await expect(page.getByText(read(LABEL))).toBeVisible();
          // Spanish has Latin words too.
          if (code !== "es") expect.soft(await englishOn(page), `English on ${name}`).toEqual([]);
        },
      });

      await expect(row).toContainText(`${PAYMENT.replace(".", mark)} ETH`);
      await expect(row.locator("time")).toHaveText(date);
      expect([...catalogs]).toEqual([code]);
    });
  });
}

test.describe(() => {
  const WIDTH = 360;
  test.use({ viewport: { width: WIDTH, height: 640 } });

  test("the main job and a receipt need only a keyboard, at 360 px with 200% text", { tag: "@long" }, async ({
    app,
    page,
  }) => {
    // The browser's own setting, so that media queries in rem follow it too.
    const session = await page.context().newCDPSession(page);
    await session.send("Page.setFontSizes", { fontSizes: { standard: 32, fixed: 26 } });
    const hands = byKeyboard(page);
    async function onScreen(name) {
      await expect(page.locator("html")).toHaveCSS("font-size", "32px");
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      expect.soft(width, `The width of ${name}`).toBeLessThanOrEqual(WIDTH);
    }
    const row = await doMainJob(page, { hands, onScreen });

    await hands.tick(row.getByRole("checkbox"));
    await onScreen("the choice");
    await hands.press(app.button("Make 1 receipt"));
    await hands.type(page.getByLabel("Made for", { exact: true }), "An auditor");
    await onScreen("the receipt's form");
    await hands.press(app.button("Prove it"));
    await hands.tabTo(app.button("Download receipt"));
    await onScreen("the receipt");
  });
});

test("the main job works in Firefox", { tag: "@long" }, async ({ baseURL }) => {
  const names = process.env.SLOTPOOL_FIREFOX ? [process.env.SLOTPOOL_FIREFOX] : ["firefox-esr", "firefox"];
  const path = names.map((name) => which.sync(name, { nothrow: true })).find(Boolean);
  if (!path)
    throw new Error("No Firefox was found. Install firefox-esr, or name its program in SLOTPOOL_FIREFOX.");
  // This channel drives a stock Firefox, over WebDriver BiDi.
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: fileURLToPath(new URL("firefox.js", import.meta.url)),
    env: { ...process.env, SLOTPOOL_FIREFOX: path },
  });
  try {
    const page = await browser.newPage({ baseURL });
    const faults = watchFaults(page);
    expect(await page.evaluate(() => navigator.userAgent)).toContain("Firefox/");
    await doMainJob(page);
    expect(faults).toEqual([]);
  } finally {
    await browser.close();
  }
});
