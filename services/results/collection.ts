// Which results the service takes, and the summary of those that it holds.
import pLimit from "p-limit";
import { cellId, cellSchema, isOf } from "../../bench/cell.ts";
import {
  type DeletionKey,
  flawOfTimes,
  hasOutcome,
  NO_SUCH_RESULT,
  type ResultsSummary,
  type Submission,
  type SubmittedRow,
} from "../../bench/submissions.ts";
import { PATH_SUBJECTS } from "../../bench/suites/path-subjects.ts";
import { httpError } from "../http.ts";
import type { ResultStore } from "./result-store.ts";
import { createTally } from "./tally.ts";

export type Capacity = {
  /** The most results that are stored. */
  maxRows: number;
  /** The most bytes of JSON that are stored, since one result can be a hundred times the usual size. */
  maxBytes: number;
};

export type Collection = {
  /**
   * A repeat under the same key changes nothing. `charge` is called only for a new submission that is otherwise
   * accepted, and may still refuse it.
   */
  submit(
    submission: Submission,
    deletionKey: DeletionKey,
    charge: () => Promise<void>,
  ): Promise<"stored" | "repeated">;
  remove(deletionKey: DeletionKey): Promise<void>;
  summary(): ResultsSummary;
};

/** Decides what is stored, and keeps the summary in step with it. It reads the whole store once. */
export async function loadCollection(
  store: ResultStore,
  { maxRows, maxBytes }: Capacity,
): Promise<Collection> {
  const tally = createTally();
  const serially = pLimit(1);
  let rows = 0;
  let bytes = 0;

  function count(json: string, by: 1 | -1): void {
    rows += by;
    bytes += by * json.length;
    tally[by > 0 ? "add" : "remove"](JSON.parse(json));
  }

  for await (const page of store.pages()) for (const { submission } of page) count(submission, 1);
  // The first summary sorts everything, and no visitor should wait for that.
  tally.summary();

  return {
    async submit(submission, deletionKey, charge) {
      const flaw = flawOf(submission);
      if (flaw) throw httpError(422, `The result is implausible: ${flaw}.`);
      const json = JSON.stringify(submission);
      return serially(async () => {
        const place = await store.lookUp(deletionKey, submission);
        if (place === "same") return "repeated";
        if (place === "taken") throw httpError(409, "Another result has this id.");
        if (await store.has(submission)) throw httpError(409, "This result has been submitted already.");
        if (rows >= maxRows || bytes + json.length > maxBytes)
          throw httpError(507, "The results service is full. Export your result to keep it.");
        await charge();
        await store.add([submission], [deletionKey]);
        count(json, 1);
        return "stored";
      });
    },
    remove: (deletionKey) =>
      serially(async () => {
        const removed = await store.remove(deletionKey);
        if (!removed) throw httpError(404, NO_SUCH_RESULT);
        count(removed.submission, -1);
      }),
    summary: tally.summary,
  };
}

const MAX_THREADS = 1024;

/** Whether the benchmark page can run this cell. No other is taken, because each cell enlarges the summary. */
function isRunnable(row: SubmittedRow, suite: Submission["suite"]): boolean {
  if (!isOf(suite, row) || row.stark) return false;
  if (!isOf("paths", row)) return true;
  return cellSchema.safeParse(row).success && [1, PATH_SUBJECTS[row.name].levels].includes(row.levels);
}

function flawOfRow(row: SubmittedRow, suite: Submission["suite"]): string | undefined {
  if (!isRunnable(row, suite)) return `is not a cell of the ${suite} suite`;
  if (!hasOutcome(row)) return "has neither a time nor a failure";
  if (!row.failed && !row.circuitSha256) return "has times but no circuit hash";
  return flawOfTimes(row, suite);
}

/**
 * Returns why no run can have produced this submission, or `undefined` if one can. Results are self-reported, so
 * this catches mistakes and not a careful lie.
 */
function flawOf({ suite, device, rows }: Submission): string | undefined {
  if (device.threads > MAX_THREADS) return `device.threads is more than ${MAX_THREADS}`;
  const cells = new Set<string>();
  for (const [at, row] of rows.entries()) {
    const cell = cellId(row);
    const flaw = cells.has(cell) ? "repeats an earlier cell" : flawOfRow(row, suite);
    if (flaw) return `rows.${at} ${flaw}`;
    cells.add(cell);
  }
  return undefined;
}
