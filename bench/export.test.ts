import Papa from "papaparse";
import { expect, test } from "vitest";
import { formatResult } from "../tools/bench/report.ts";
import { resultToCsv } from "./csv.ts";
import { exportResult } from "./export.ts";
import { planOf } from "./plan.ts";

const { cells, ...settings } = planOf("paths", { paths: ["poseidon-2to1", "mimc-2to1"] });
const result = {
  ...settings,
  format: 1,
  day: "2026-01-02",
  device: { class: "computer", browser: "node", threads: 2 },
  compiler: "circom 2.2.3",
  flags: { hidden: false, drifted: false },
  rows: cells
    .filter(({ system }) => system === "groth16")
    .map((cell, at) => ({
      ...cell,
      verified: true,
      witnessMs: [],
      proveMs: [-3, -2, -1, 0, 1, 2, 3].map((step) => [300, 100][at] + step),
      verifyMs: [],
    })),
};

test("every export gives each whole path's time, says if it is computed, and has the paper's figure", () => {
  expect(exportResult(result).rows).toMatchObject([
    { wholePathMs: { median: 300, basis: "measured" }, paper: { hashConstraints: 7290 } },
    { wholePathMs: { median: 3000, interval: [2910, 3090], basis: "computed" } },
  ]);
  expect(Papa.parse(resultToCsv(result), { header: true }).data).toMatchObject([
    { wholePathMs: "300", wholePathBasis: "measured", paperHashConstraints: "7290" },
    { wholePathMs: "3000", wholePathLowMs: "2910", wholePathBasis: "computed" },
  ]);
  expect(formatResult(result)).toMatch(
    /7,290 .* 297–303 \| measured.*\n.*19,440 .* 3,000 \| +2910–3090 \| computed/,
  );
});

test("what a file says of totals, the paper and the answer is worked out again", () => {
  const edited = JSON.parse(JSON.stringify(exportResult(result)));
  edited.conclusions = ["MiMC proves fastest."];
  Object.assign(edited.rows[1], { wholePathMs: { median: 1 }, budgetMs: 1, paper: { proveMs: 1 } });
  expect(exportResult(edited)).toEqual(exportResult(result));
  expect(resultToCsv(edited)).toBe(resultToCsv(result));
});
