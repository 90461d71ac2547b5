import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";

/** The benchmark page, as a visitor drives it. `app` comes from `drive`. */
export function driveBenchmark(page, { button, sees }) {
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

  async function exported(format) {
    const [download] = await Promise.all([page.waitForEvent("download"), button(`Export ${format}`).click()]);
    const text = await readFile(await download.path(), "utf8");
    return format === "JSON" ? JSON.parse(text) : text;
  }

  /** The wait may include building the circuits. */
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

  return { customise, exported, result, submit, summaryRow };
}
