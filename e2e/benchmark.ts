import { expect } from "@playwright/test";
import { test as base } from "./app.ts";

/** The link of a run that needs no build, and takes a moment. */
export const QUICK_RUN = "systems?provers=stark&rounds=15&runs=1";

/** The benchmark page, as a visitor drives it. `app` comes from `drive`. */
export function driveBenchmark(page, { button, download, sees }) {
  /** Opens the custom run, and leaves exactly the named options checked in each named group. */
  async function customise(groups) {
    await button("Set up a custom run").click();
    for (const [name, wanted] of Object.entries(groups)) {
      const group = page.getByRole("group", { name });
      for (const title of wanted) await group.getByLabel(title, { exact: true }).check();
      for (const label of await group.locator("label").all()) {
        if (!wanted.includes(await label.innerText())) await label.locator("input").uncheck();
      }
    }
  }

  /** Starts the custom run that a link sets up. `link` is what follows "#/". */
  async function start(link) {
    await page.goto(`/benchmark.html#/${link}`);
    await button("Start the custom run").click();
  }

  /** Each file is given by its name, as bytes or as what to write as JSON. */
  async function importFiles(files) {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Import JSON").click()]);
    await chooser.setFiles(
      Object.entries(files).map(([name, content]) => ({
        name: `${name}.json`,
        mimeType: "application/json",
        buffer: Buffer.isBuffer(content) ? content : Buffer.from(JSON.stringify(content)),
      })),
    );
  }

  async function exported(format) {
    const text = await download(`Export ${format}`);
    return format === "JSON" ? JSON.parse(text) : text;
  }

  /** Waits for the run to end, which may include building its circuits, and gives its export. */
  async function result() {
    await expect(page.getByRole("heading", { name: "Your results" })).toBeVisible({ timeout: 600_000 });
    return exported("JSON");
  }

  /** Gives what the preview showed, and what was then sent. */
  async function submit() {
    await button("Preview and share my result").click();
    const previewed = JSON.parse(await page.getByLabel("What is sent").inputValue());
    const [request] = await Promise.all([
      page.waitForRequest("**/submissions/*"),
      button("Submit this result").click(),
    ]);
    await sees("Your result is submitted");
    return { previewed, sent: request.postDataJSON().submission };
  }

  const summaryRow = (name) =>
    page
      .getByRole("region", { name: "Other devices' medians" })
      .getByRole("row")
      .filter({ has: page.getByText(name, { exact: true }) });

  const kept = page.getByRole("list", { name: "Kept runs" }).getByRole("listitem");
  const resultOf = (link) => start(link).then(result);

  return { customise, start, importFiles, exported, result, resultOf, submit, summaryRow, kept };
}

export const test = base.extend({
  bench: ({ app, page }, use) => use(driveBenchmark(page, app)),
});
