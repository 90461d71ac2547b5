// A result as the page exports it and the CLI prints it. It is held to a submission's rules, and has more fields.
import * as z from "zod/mini";
import { cellId, cellSchema, isOf, SUITES } from "../../../bench/cell.ts";
import { MAX_RUNS, STAGE_CHOICES } from "../../../bench/plan.ts";
import { type Facts, RESULT_FORMAT, type Result, type Row, STAGES } from "../../../bench/result.ts";
import {
  flawOfTimes,
  MAX_SUBMITTED_ROWS,
  measuredSchema,
  submissionSchema,
} from "../../../bench/submissions.ts";
import { count, describeIssue } from "../../../protocol/json.ts";
import { readText } from "../../ui/file-picker.tsx";
import { formatBytes } from "../figures.ts";

/** The limit on a file's size. Even the largest run, indented and in UTF-16, is within it. */
const MAX_FILE_BYTES = 4_000_000;

/** Thirty years. A larger time could overflow in a chart or a ratio. */
const MAX_MS = 1e12;

const text = (length: number) => z.string().check(z.overwrite((text) => text.slice(0, length)));
const amount = z.optional(count);
const trait = z.optional(z.boolean());
const { failed: _, ...measured } = measuredSchema.shape;

const FACTS = {
  constraints: amount,
  gates: amount,
  power: amount,
  keyBytes: amount,
  proofBytes: amount,
  downloadBytes: amount,
  hashConstraints: amount,
  pathConstraints: amount,
  securityBits: amount,
  trustedSetup: trait,
  zeroKnowledge: trait,
  postQuantum: trait,
  gas: amount,
} satisfies Record<Exclude<keyof Facts, keyof typeof measured>, unknown>;

const rowSchema = z.intersection(
  cellSchema,
  z.object({
    ...measured,
    ...FACTS,
    verified: z.boolean(),
    downloadMs: measured.setupMs,
    peakBytes: z.optional(z.object({ setup: amount, witness: amount, prove: amount, verify: amount })),
    halfwayPeakBytes: amount,
    verifierGas: z.optional(z.object({ deploy: count, call: count })),
    failure: z.optional(text(1000)),
    failedStage: z.optional(z.enum(STAGES)),
  }),
);

const timesOf = (row: Row): number[] => [
  row.setupMs ?? 0,
  row.coldMs ?? 0,
  row.downloadMs ?? 0,
  ...row.witnessMs,
  ...row.proveMs,
  ...row.verifyMs,
];

const { format, seed, device, flags } = submissionSchema.shape;

/** It drops the fields that it does not name, such as those that an export computes from the others. */
export const resultSchema: z.ZodMiniType<Result> = z
  .object({
    format,
    suite: z.enum(SUITES),
    stages: z.array(z.enum(STAGE_CHOICES)).check(z.maxLength(STAGE_CHOICES.length)),
    runs: count.check(z.lte(MAX_RUNS, `must be at most ${MAX_RUNS}`)),
    seed,
    day: z.iso.date("must be a day, as YYYY-MM-DD"),
    device,
    compiler: text(100),
    flags,
    rows: z
      .array(rowSchema)
      .check(
        z.minLength(1, "must hold a cell"),
        z.maxLength(MAX_SUBMITTED_ROWS, `must hold at most ${MAX_SUBMITTED_ROWS} cells`),
      ),
  })
  .check(
    z.refine(({ rows }) => rows.flatMap(timesOf).every((ms) => ms <= MAX_MS), "has a time that no run takes"),
    z.refine(({ suite, rows }) => rows.every((row) => isOf(suite, row)), "has a row of another benchmark"),
    z.refine(({ rows }) => new Set(rows.map(cellId)).size === rows.length, "has the same cell twice"),
  );

/** Rejects with a sentence that names the cause. */
export async function readResultFile(file: File): Promise<Result> {
  if (file.size > MAX_FILE_BYTES)
    throw new Error(`It is larger than ${formatBytes(MAX_FILE_BYTES)}, which no result is.`);
  const content = await readText(file, MAX_FILE_BYTES).catch((cause: unknown) => {
    throw new Error("It could not be read. Choose it again.", { cause });
  });
  let json: unknown;
  try {
    json = JSON.parse(content);
  } catch (cause) {
    throw new Error("It is not JSON. Use a file from “Export JSON”, or from “slotpool bench” with --json.", {
      cause,
    });
  }
  if (z.object({ format: z.int().check(z.gt(RESULT_FORMAT)) }).safeParse(json).success)
    throw new Error("It is in the format of a newer Slotpool than this site's.");
  const { data, error } = resultSchema.safeParse(json);
  if (error) throw new Error(`It is not a benchmark's result: ${describeIssue(error)}.`);
  for (const [at, row] of data.rows.entries()) {
    const flaw = flawOfTimes(row, data.suite);
    if (flaw) throw new Error(`It is not a benchmark's result: rows.${at} ${flaw}.`);
  }
  return data;
}
