// A result as it is exported: its samples, and beside them all that its answer rests on. What is added here is
// worked out anew each time, and never read back from a file.
import { isOf } from "./cell.ts";
import { conclusions } from "./conclusions.ts";
import { BUDGET_MS_PER_GAS, PAPER, type PaperFigures, paperFigures } from "./paper.ts";
import type { Result, Row } from "./result.ts";
import { type Summary, summarise } from "./statistics.ts";
import { scaleOf } from "./titles.ts";

/** The milliseconds to prove a whole path. They are `computed` if only one level was proved. */
type WholePath = Summary & { basis: "measured" | "computed" };

export type ExportedRow = Row & {
  wholePathMs?: WholePath;
  /** In `engines`: the time that the row's gas would buy. */
  budgetMs?: number;
  paper?: PaperFigures;
};

type ExportedResult = Omit<Result, "rows"> & {
  rows: ExportedRow[];
  /** How the paper's figures were taken. */
  paperConditions?: string;
  conclusions: string[];
};

export function wholePathOf(row: Row): WholePath | undefined {
  const scale = scaleOf(row);
  const summary = isOf("paths", row) ? summarise(row.proveMs.map((ms) => ms * scale)) : undefined;
  return summary && { ...summary, basis: scale > 1 ? "computed" : "measured" };
}

export function exportRow(row: Row): ExportedRow {
  const paper = paperFigures(row);
  return {
    ...row,
    wholePathMs: wholePathOf(row),
    budgetMs: row.gas && row.gas * BUDGET_MS_PER_GAS,
    paper: Object.values(paper).some(Boolean) ? paper : undefined,
  };
}

/** What the page saves as JSON, and `slotpool bench --json` prints. */
export function exportResult(result: Result): ExportedResult {
  const conditions: Partial<Record<Result["suite"], string>> = PAPER.conditions;
  return {
    ...result,
    rows: result.rows.map(exportRow),
    paperConditions: conditions[result.suite],
    conclusions: conclusions(result),
  };
}
