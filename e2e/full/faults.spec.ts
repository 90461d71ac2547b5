import { expect, test } from "@playwright/test";
import { jsonOf, slotpool } from "../stack.ts";

test("a short fault run settles every deposit and payment once, and leaves both pools solvent", async () => {
  const report = await jsonOf(slotpool(["faults", "--deposits", "100", "--json"]));
  expect(report).toMatchObject({ deposits: 100, payments: 9, exits: 1, surplus: "0", violations: [] });
  const faults = ["kills", "reorgs", "spoiltAnswers", "refunds", "commitsAlone"];
  for (const figure of [...faults, "bundled", "listings", "unlistings", "lateCommits"])
    expect(report[figure], figure).toBeGreaterThan(0);
});

test("a relayer on its default options pays what it quoted, and reports nothing falsely", async () => {
  const report = await jsonOf(slotpool(["faults", "--withdrawals", "24", "--json"]));
  expect(report).toMatchObject({ withdrawals: 24, kills: 1, violations: [] });
  expect(report.paid).toBeGreaterThanOrEqual(18);
});

test("a short fault run on accounts leaves every balance right to the wei, and uses no nonce twice", async () => {
  const report = await jsonOf(slotpool(["faults", "--actions", "96", "--json"]));
  expect(report).toMatchObject({ actions: 96, batches: 5, expired: 16, surplus: "0", violations: [] });
  const faults = ["kills", "reorgs", "undone", "paid", "uncovered", "reclaimed", "cancelled", "settledOwn"];
  for (const figure of [...faults, "falseOpens", "repeatedOpens", "tooLarge", "listed", "frozen", "credited"])
    expect(report[figure], figure).toBeGreaterThan(0);
  expect(report.settlementsSeen).toBeGreaterThan(report.batches);
});
