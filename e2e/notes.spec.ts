// Fixed notes on the My notes page, and as files.
import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { test } from "./app.ts";
import { newPhrase, unusedAddress } from "./chain.ts";

test("a second note file adds to the first, and a repeated or a bad one changes nothing", async ({
  app,
  chain,
}) => {
  const [first, second] = [await chain.newNote(), await chain.newNote()];
  await app.open("withdraw");
  for (const [file, message] of [
    [first.text, "Note 1"],
    [`${first.text}\n${second.text}`, "Note 2"],
    [second.text, "This file adds no note"],
    ["my shopping list", "There is no note here"],
  ]) {
    await app.chooseFile("Choose note file", file);
    await app.sees(message);
  }
  await expect(app.noteField).toHaveValue(`${first.text}\n\n${second.text}`);
  await expect(app.noteStates()).toHaveCount(2);
});

test("many notes are folded into groups, go out as they are ticked, and export as what they are", {
  tag: "@long",
}, async ({ app, page, chain }) => {
  const phrase = newPhrase();
  for (let at = 0; at < 9; at++) await chain.deposit({ note: await chain.noteOf(phrase, at) });
  await chain.commitAll();
  const rows = page.locator("main summary:visible");
  const unfold = (text) => rows.filter({ hasText: text }).click();
  async function exportNote() {
    const [file] = await Promise.all([page.waitForEvent("download"), app.button("Export this note").click()]);
    return { name: file.suggestedFilename(), text: await readFile(await file.path(), "utf8") };
  }

  await app.open("notes");
  await app.enterPhrase(phrase);
  await expect(rows).toHaveText([/9 × 1\sETH.*Spendable/]);
  await unfold("9 ×");
  for (const name of ["Note 2", "Note 5"]) await page.getByRole("checkbox", { name }).check();
  await app.isAccessible();
  await app.button("Withdraw 2 ticked notes").click();
  await app.recipientField.fill(unusedAddress());
  await app.accept("One recipient links these 2 notes");
  await app.withdraw();
  await app.sees("Withdrawal complete");

  await app.goTo("My notes");
  await expect(rows).toHaveText([/7 × 1\sETH.*Spendable/, "2 past notes"]);
  await unfold("2 past notes");
  await unfold("2 ×");
  await expect(rows.filter({ hasText: /^Note/ })).toHaveText([/Note 2.*Spent/, /Note 5.*Spent/]);
  await unfold("Note 2");
  const spent = await exportNote();
  await app.sees("The file holds no money");
  expect(spent.text).toContain("holds no money");
  expect(spent.text).not.toContain("can withdraw");
  await unfold("2 past notes");

  await unfold("7 ×");
  await unfold("Note 1");
  const [live, again] = [await exportNote(), await exportNote()];
  await expect(page.getByText("you will see where it is paid")).toBeInViewport();
  expect(live.text).toContain("will see where it is paid");
  // Two files of one note have different names, so a name does not come from its note.
  const names = [spent, live, again].map(({ name }) => name);
  expect(new Set(names).size).toBe(3);
  for (const name of names) expect(name).toMatch(/^slotpool-note-\w+\.txt$/);

  await app.button("Withdraw").click();
  await expect(app.noteStates()).toHaveText([/Spendable/]);
  await expect(app.recipientField).toBeEmpty();
  await app.button("Withdraw other notes").click();
  await app.chooseFile("Choose note file", live.text);
  await app.sees("If someone gave you a note");
});
