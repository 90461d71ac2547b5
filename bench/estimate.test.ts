import { expect, test } from "vitest";
import { SUITES, WITHDRAW_CIRCUITS } from "./cell.ts";
import { estimatePlan, fittingCells, reasonToDecline, reasonToDeclineRun } from "./estimate.ts";
import { planOf, STAGE_CHOICES } from "./plan.ts";
import { runPlan } from "./run.ts";

test("a run whose cells each fit, but not together, is declined before it begins", async () => {
  const plan = planOf("hashes", { systems: ["plonk"], depths: [4, 5, 6], engines: ["stock", "fast"] });
  expect(fittingCells(plan, 4e9)).toEqual(plan.cells);
  await expect(runPlan(plan, { spareBytes: 4e9 }, {})).rejects.toThrow(
    /holds 30 circuits at once.*spare 4.0 GB/,
  );
});

test("a cell that is declined alone does not count against the rest", () => {
  const plan = planOf("hashes", { hashes: ["mimc"], systems: ["fflonk"], depths: [0, 7] });
  expect(fittingCells(plan, 1e9)).toMatchObject([{ depth: 0 }]);
  expect(reasonToDeclineRun(plan, 1e9)).toBeUndefined();
});

test("the keys that a run's set-up makes count as held", () => {
  const memory = (stages) => estimatePlan(planOf("hashes", { systems: ["plonk"], stages })).memoryBytes;
  expect(memory(STAGE_CHOICES)).toBeGreaterThan(memory(["prove"]));
});

test("a device of 4 GiB takes every standard run", () => {
  expect(SUITES.flatMap((suite) => reasonToDeclineRun(planOf(suite), 2 ** 31) ?? [])).toEqual([]);
});

test("a device of 2 GiB takes the withdraw circuits one at a time, and not together", () => {
  expect(reasonToDeclineRun(planOf("withdraw"), 2 ** 30)).toContain("Split it");
  for (const circuit of WITHDRAW_CIRCUITS)
    expect(estimatePlan(planOf("withdraw", { circuits: [circuit] })).memoryBytes).toBeLessThan(2 ** 30);
});

test("a small device takes the standard run of hashes, and declines the largest cell", () => {
  const plan = planOf("hashes");
  expect(plan.cells.flatMap((cell) => reasonToDecline(cell, plan, 1e9) ?? [])).toEqual([]);
  const [largest] = planOf("hashes", { systems: ["fflonk"], depths: [7] }).cells;
  expect(reasonToDecline(largest, plan, 1e9)).toMatch(/MiMC, Fflonk, depth 7 would take about [\d.]+ GB/);
});
