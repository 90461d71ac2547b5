// The API of the results service, to which visitors submit benchmark results: its schemas and its client.
import { bytesToHex, randomBytes } from "@noble/hashes/utils.js";
import * as z from "zod/mini";
import { count } from "../protocol/json.ts";
import { ApiError, httpClient } from "../sdk/http.ts";
import { type Cell, cellSchema, type SuiteName } from "./cell.ts";
import { sizeOf } from "./estimate.ts";
import { MAX_RUNS } from "./plan.ts";
import { BROWSERS, DEVICE_CLASSES, RESULT_FORMAT, type Result, type Row } from "./result.ts";
import { median } from "./statistics.ts";

export const MAX_SUBMITTED_ROWS = 256;

/** The suites whose results the service takes. A visitor's own circuit is theirs, and compares with no other. */
const SUBMITTED_SUITES = ["hashes", "withdraw", "paths", "systems", "engines"] as const satisfies SuiteName[];

/** The service's words when it has no result to delete. Any other 404 may come from a proxy, or a wrong address. */
export const NO_SUCH_RESULT = "No result has that id and token. It may be deleted already.";

const VERSION = /\d{1,3}\.\d{1,3}\.\d{1,3}/;

const sha256 = z.string().check(z.regex(/^[0-9a-f]{64}$/, "must be a SHA-256 hash in hexadecimal"));
const milliseconds = z.number().check(z.nonnegative("must not be negative"));
const samples = z.array(milliseconds).check(z.maxLength(MAX_RUNS, `must hold at most ${MAX_RUNS} samples`));

export const measuredSchema = z.object({
  /** Absent when the cell failed before its circuit was known. */
  circuitSha256: z.optional(sha256),
  wasmSha256: z.optional(sha256),
  keySha256: z.optional(sha256),
  /** The reason stays on the device: an error's text can hold a path or a URL. */
  failed: z.boolean(),
  setupMs: z.optional(milliseconds),
  coldMs: z.optional(milliseconds),
  witnessMs: samples,
  proveMs: samples,
  verifyMs: samples,
});

export type SubmittedRow = Cell & z.output<typeof measuredSchema>;

const [firstKind, ...otherKinds] = cellSchema.def.options;
const rowOfKind = ({ shape }: (typeof cellSchema.def.options)[number]) =>
  z.strictObject({ ...shape, ...measuredSchema.shape });

// Telling the kinds of cell apart by name lets a refusal point to the field that is wrong.
const rowSchema = z.discriminatedUnion("name", [
  rowOfKind(firstKind),
  ...otherKinds.map(rowOfKind),
]) as z.ZodMiniType<SubmittedRow>;

/** A submitted result. It has no field for free text, and refuses any field that it does not name. */
export const submissionSchema = z.strictObject({
  format: z.literal(RESULT_FORMAT),
  suite: z.enum(SUBMITTED_SUITES, "must be one of the built-in suites"),
  /** The random number that decided the order of the cells. */
  seed: count,
  /** circom's version. */
  compiler: z.optional(z.string().check(z.regex(new RegExp(`^${VERSION.source}$`), "must be a version"))),
  device: z.strictObject({
    class: z.enum(DEVICE_CLASSES),
    browser: z.enum(BROWSERS),
    threads: z.int().check(z.positive("must be at least 1")),
  }),
  flags: z.strictObject({ hidden: z.boolean(), drifted: z.boolean() }),
  rows: z.array(rowSchema).check(
    z.minLength(1, "must hold a measured or failed cell"),
    z.maxLength(MAX_SUBMITTED_ROWS, `must hold at most ${MAX_SUBMITTED_ROWS} cells`),
    z.refine((rows) => rows.every(({ name }) => name !== "own"), "must not hold a visitor's own circuit"),
  ),
});

/** A submitted result's id, and a secret token with which its sender can delete it. */
export const deletionKeySchema = z.object({ id: z.uuid(), token: z.string().check(z.maxLength(64)) });

/** A submission under a deletion key that its sender made. The id is in the path. */
export const keyedSubmissionSchema = z.strictObject({
  token: z.string().check(z.regex(/^[0-9a-f]{64}$/, "must be 32 random bytes in hexadecimal")),
  submission: submissionSchema,
});

/** The results of one circuit, in one cell, on one class of device. Each counts by its median proving time. */
const groupSchema = z.intersection(
  cellSchema,
  z.object({
    /** Absent when all that is known of the cell is failures that came before its circuit was. */
    circuitSha256: z.optional(sha256),
    deviceClass: z.enum(DEVICE_CLASSES),
    /** The results behind the median: neither failed nor flagged. */
    count,
    /** A failure that names no circuit counts against every circuit of its cell. */
    failures: count,
    /** Results left out because the tab was hidden or the samples drifted. */
    flagged: count,
    /** Absent when `count` is 0. */
    medianMs: z.optional(milliseconds),
    /** Evenly spaced ranks, from the fastest result to the slowest. In a small group, every result. */
    quantilesMs: z.array(milliseconds),
  }),
);

const summarySchema = z.object({
  /** How many results are stored. */
  results: count,
  /** A newer service may know cells that this page does not, and those are skipped. */
  groups: z.pipe(
    z.array(z.unknown()),
    z.transform((groups) => groups.flatMap((group) => groupSchema.safeParse(group).data ?? [])),
  ),
  /** Groups that are only in the downloads, because their cell has circuits with more results. */
  omittedGroups: count,
});

export type Submission = z.output<typeof submissionSchema>;
export type DeletionKey = z.output<typeof deletionKeySchema>;
export type ResultGroup = z.output<typeof groupSchema>;
export type ResultsSummary = z.output<typeof summarySchema>;

export function createDeletionKey(): DeletionKey {
  return { id: crypto.randomUUID(), token: bytesToHex(randomBytes(32)) };
}

/** Rounds a time for submission. Further digits would describe the device's clock, and not the prover. */
const rounded = (ms: number): number => Number(ms.toFixed(ms < 1 ? 4 : 2));

export function hasFailed({ failure, proveMs, verified }: Row): boolean {
  return failure !== undefined || (proveMs.length > 0 && !verified);
}

function toSubmittedRow(row: Row): SubmittedRow {
  const { circuitSha256, wasmSha256, keySha256, setupMs, coldMs } = row;
  return {
    ...cellSchema.parse(row),
    ...(circuitSha256 && { circuitSha256 }),
    ...(wasmSha256 && { wasmSha256 }),
    ...(keySha256 && { keySha256 }),
    failed: hasFailed(row),
    ...(setupMs !== undefined && { setupMs: rounded(setupMs) }),
    ...(coldMs !== undefined && { coldMs: rounded(coldMs) }),
    witnessMs: row.witnessMs.map(rounded),
    proveMs: row.proveMs.map(rounded),
    verifyMs: row.verifyMs.map(rounded),
  };
}

export function hasOutcome({ failed, setupMs, witnessMs, proveMs }: SubmittedRow): boolean {
  return failed || setupMs !== undefined || witnessMs.length > 0 || proveMs.length > 0;
}

/**
 * Returns what is sent of a result, or `undefined` if nothing is. It leaves out the cells that a cancelled run never
 * measured, and those whose download failed, which says nothing about their circuit.
 */
export function toSubmission(result: Result): Submission | undefined {
  const { format, seed, compiler, device, flags } = result;
  const suite = SUBMITTED_SUITES.find((suite) => suite === result.suite);
  if (!suite) return undefined;
  const rows = result.rows
    .filter(({ failedStage }) => failedStage !== "download")
    .map(toSubmittedRow)
    .filter(hasOutcome);
  if (rows.length === 0) return undefined;
  const version = compiler.match(VERSION)?.[0];
  return {
    format,
    suite,
    seed,
    ...(version && { compiler: version }),
    device: { class: device.class, browser: device.browser, threads: device.threads },
    flags: { hidden: flags.hidden, drifted: flags.drifted },
    rows,
  };
}

/** The share of a group's results that are slower than `proveMs`, from 0 to 1, if it has any. */
export function shareSlower(
  { count, quantilesMs }: Pick<ResultGroup, "count" | "quantilesMs">,
  proveMs: number,
): number | undefined {
  if (count === 0) return undefined;
  // A result that was submitted must not come out slower than itself.
  const ms = proveMs + (proveMs < 1 ? 0.0001 : 0.01);
  const next = quantilesMs.findIndex((quantile) => quantile > ms);
  const [below, above] = [quantilesMs[next - 1], quantilesMs[next]];
  if (above === undefined) return 0;
  if (below === undefined) return 1;
  if (quantilesMs.length === count) return (count - next) / count;
  return 1 - (next - 1 + (ms - below) / (above - below)) / (quantilesMs.length - 1);
}

/** Whether an error shows that its request changed nothing. After any other, the outcome is unknown. */
export function isRefusal(error: unknown): error is ApiError {
  const status = (error instanceof ApiError && error.status) || 0;
  return (status >= 400 && status < 500) || status === 507;
}

export type DownloadFormat = "json" | "csv";

export type ResultsApi = {
  /** Repeating it with the same key changes nothing. A caller that may lose the reply keeps the key first. */
  submit(submission: Submission, deletionKey?: DeletionKey): Promise<DeletionKey>;
  /** `absent` is the service's own word that it holds no such result. */
  remove(deletionKey: DeletionKey): Promise<"deleted" | "absent">;
  summary(): Promise<ResultsSummary>;
  /** Every stored result. It may be hundreds of megabytes, so it has no time limit. */
  download(format: DownloadFormat): Promise<Blob>;
  downloadUrl(format: DownloadFormat): string;
};

export function resultsApi(resultsUrl: string): ResultsApi {
  const { request, json } = httpClient(resultsUrl, () => "The results service");
  const downloadUrl = (format: DownloadFormat): string => `${resultsUrl}/results.${format}`;
  return {
    async submit(submission, { id, token } = createDeletionKey()) {
      await json(z.object({ id: z.literal(id) }), `/submissions/${id}`, { token, submission });
      return { id, token };
    },
    async remove({ id, token }) {
      try {
        if ((await request(`/submissions/${id}`, { token }, "DELETE")).status === 204) return "deleted";
      } catch (error) {
        if (isRefusal(error) && error.message === NO_SUCH_RESULT) return "absent";
        throw error;
      }
      throw new ApiError("The results service's answer makes no sense.", {});
    },
    summary: () => json(summarySchema, "/summary"),
    async download(format) {
      const interrupted = (cause: unknown): never => {
        throw new ApiError("The results service does not answer.", { cause });
      };
      const response = await fetch(downloadUrl(format), { credentials: "omit" }).catch(interrupted);
      if (response.ok) return response.blob().catch(interrupted);
      const { status } = response;
      const reason =
        (await response.json().catch(() => null))?.error ??
        `The results service answered with status ${status}.`;
      throw new ApiError(String(reason), { status });
    },
    downloadUrl,
  };
}

const MAX_STAGE_MS = 24 * 3600 * 1000;
/** A proving speed far beyond that of any browser, so that a better device or engine is never refused. */
const MAX_CONSTRAINTS_PER_MS = 2000;

/** Returns why no run can have measured these times, or `undefined` if one can. */
export function flawOfTimes(
  row: Cell & Pick<Row, "setupMs" | "coldMs" | "witnessMs" | "proveMs" | "verifyMs">,
  suite: SuiteName,
): string | undefined {
  const { setupMs = 0, coldMs = 0, witnessMs, proveMs, verifyMs } = row;
  if (verifyMs.length !== (suite === "engines" ? 0 : proveMs.length))
    return "does not have one verification for each proof";
  if (Math.max(setupMs, coldMs, ...witnessMs, ...proveMs, ...verifyMs) > MAX_STAGE_MS)
    return "has a stage that took more than a day";
  if (proveMs.length > 0 && median(proveMs) < sizeOf(row).constraints / MAX_CONSTRAINTS_PER_MS)
    return "proves too fast for a circuit of its size";
  return undefined;
}
