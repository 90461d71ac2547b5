import Papa from "papaparse";
import { exportRow } from "./export.ts";
import type { Result } from "./result.ts";
import { summarise } from "./statistics.ts";

/** A cell that a spreadsheet would run as a formula is written as text. */
export function toCsv(
  records: Record<string, unknown>[],
  layout: Pick<Papa.UnparseConfig, "columns" | "header"> = {},
): string {
  // Papa's own pattern misses a cell of several lines.
  return Papa.unparse(records, { ...layout, escapeFormulae: /^[=+\-@\t\r]/ });
}

/** One line per row, with each stage's median, interval and samples, a path's whole time, and the paper's figures. */
export function resultToCsv({ suite, day, device, compiler, flags, rows }: Result): string {
  const timed = (stage: string, samples: number[]): Record<string, unknown> => {
    const { median, interval } = summarise(samples) ?? {};
    return {
      [`${stage}Ms`]: median,
      [`${stage}LowMs`]: interval?.[0],
      [`${stage}HighMs`]: interval?.[1],
      [`${stage}Samples`]: samples.join(" "),
    };
  };
  return toCsv(
    rows.map(exportRow).map((row) => ({
      suite,
      ...Object.fromEntries(COLUMNS.map((column) => [column, row[column]])),
      starkOptions: row.stark && JSON.stringify(row.stark),
      ...timed("witness", row.witnessMs),
      ...timed("prove", row.proveMs),
      ...timed("verify", row.verifyMs),
      day,
      ...device,
      compiler,
      ...flags,
      wholePathMs: row.wholePathMs?.median,
      wholePathLowMs: row.wholePathMs?.interval?.[0],
      wholePathHighMs: row.wholePathMs?.interval?.[1],
      wholePathBasis: row.wholePathMs?.basis,
      budgetMs: row.budgetMs,
      paperConstraints: row.paper?.constraints,
      paperHashConstraints: row.paper?.hashConstraints,
      paperGates: row.paper?.gates,
      paperSetupMs: row.paper?.setupMs,
      paperProveMs: row.paper?.proveMs,
      wasmSha256: row.wasmSha256,
      keySha256: row.keySha256,
    })),
  );
}

const COLUMNS = [
  "name",
  "system",
  "engine",
  "depth",
  "levels",
  "rounds",
  "opt",
  "verified",
  "failure",
  "constraints",
  "hashConstraints",
  "pathConstraints",
  "gates",
  "power",
  "keyBytes",
  "proofBytes",
  "securityBits",
  "trustedSetup",
  "zeroKnowledge",
  "postQuantum",
  "gas",
  "circuitSha256",
  "downloadMs",
  "setupMs",
  "coldMs",
] as const;
