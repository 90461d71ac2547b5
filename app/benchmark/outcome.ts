import { cellId } from "../../bench/cell.ts";
import type { Result, Row } from "../../bench/result.ts";
import type { RunProgress } from "../../bench/run.ts";

/** A run is interrupted when its page is left. */
export const ENDINGS = ["finished", "cancelled", "interrupted", "crashed"] as const;

/** However a run ends, its result holds every sample so far. */
export type Outcome = { ending: (typeof ENDINGS)[number]; result: Result };

const sampleCount = ({ witnessMs, proveMs }: Row): number => Math.max(witnessMs.length, proveMs.length);

export function hasSamples({ rows }: Result): boolean {
  return rows.some((row) => sampleCount(row) > 0 || row.setupMs !== undefined);
}

/** The outcome of an imported result. A file does not say how its run ended, so missing samples mark it as partial. */
export function outcomeOf(result: Result): Outcome {
  const isOnlySetUp = result.stages.every((stage) => stage === "setup");
  const isWhole = (row: Row): boolean =>
    row.failure !== undefined || (isOnlySetUp ? row.setupMs !== undefined : sampleCount(row) >= result.runs);
  return { ending: result.rows.every(isWhole) ? "finished" : "interrupted", result };
}

export function crashedAt({ result, cell, stage }: RunProgress): Outcome {
  const failure = `The run crashed at this cell's ${stage} stage, perhaps for lack of memory.`;
  const rows = result.rows.map((row) =>
    cellId(row) === cellId(cell) ? { ...row, verified: false, failure } : row,
  );
  return { ending: "crashed", result: { ...result, rows } };
}
