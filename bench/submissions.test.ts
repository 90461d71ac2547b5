import { expect, test } from "vitest";
import type { Result } from "./result.ts";
import { shareSlower, submissionSchema, toSubmission } from "./submissions.ts";

test("a submission keeps samples and failures, and drops the day, error texts, unmeasured cells and failed downloads", () => {
  const cell = { name: "mimc", system: "groth16", engine: "stock", opt: 2 } as const;
  const none = { witnessMs: [], proveMs: [], verifyMs: [] };
  const measured = { circuitSha256: "c".repeat(64), witnessMs: [4], verifyMs: [9] };
  const run = {
    format: 1,
    suite: "hashes",
    seed: 5,
    device: { class: "phone", browser: "safari", threads: 4 },
    flags: { hidden: true, drifted: false },
  } as const;
  const result: Result = {
    ...run,
    stages: ["prove"],
    runs: 1,
    day: "2026-01-02",
    compiler: "circom 2.2.3",
    rows: [
      { ...cell, depth: 0, ...measured, verified: true, downloadMs: 31, proveMs: [80.123456] },
      { ...cell, depth: 1, ...none, verified: false, failure: "No answer from http://my-laptop" },
      { ...cell, depth: 2, ...none, verified: false },
      { ...cell, depth: 3, ...none, verified: false, failure: "No connection", failedStage: "download" },
    ],
  };
  const submission = toSubmission(result);
  expect(submission).toStrictEqual({
    ...run,
    compiler: "2.2.3",
    rows: [
      { ...cell, depth: 0, ...measured, failed: false, proveMs: [80.12] },
      { ...cell, depth: 1, ...none, failed: true },
    ],
  });
  expect(submissionSchema.parse(submission)).toEqual(submission);
  expect(toSubmission({ ...result, rows: result.rows.slice(2) })).toBeUndefined();
  expect(toSubmission({ ...result, suite: "circuit" })).toBeUndefined();
});

test("the share of slower results is exact in a small group, and interpolated in a large one", () => {
  const small = { count: 4, quantilesMs: [10, 20, 20, 40] };
  expect([5, 10, 20, 39, 40].map((ms) => shareSlower(small, ms))).toEqual([1, 0.75, 0.25, 0.25, 0]);
  expect(shareSlower({ count: 1000, quantilesMs: [100, 200, 400] }, 300)).toBeCloseTo(0.25);
  expect(shareSlower({ count: 0, quantilesMs: [] }, 300)).toBeUndefined();
});
