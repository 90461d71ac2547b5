import { isOf } from "../../bench/cell.ts";
import { type ExportedRow, exportResult } from "../../bench/export.ts";
import type { Result } from "../../bench/result.ts";
import { type Summary, summarise } from "../../bench/statistics.ts";
import { settingOf, subjectOf } from "../../bench/titles.ts";
import { type Column, formatTable } from "../table.ts";

const whole = (value: number | undefined, unit = 1): number | undefined => value && Math.round(value / unit);
/** Whole milliseconds, or three digits of a short time. */
const time = (ms: number | undefined): number | undefined =>
  ms && (ms < 100 ? Number(ms.toPrecision(3)) : Math.round(ms));
const median = (samples: number[]): number | undefined => time(summarise(samples)?.median);
const bounds = (summary: Summary | undefined): string | undefined => summary?.interval?.map(time).join("–");
const yesOrNo = (trait: boolean | undefined): string | undefined =>
  trait === undefined ? trait : trait ? "yes" : "no";

const COLUMNS: Column<ExportedRow>[] = [
  ["Subject", subjectOf],
  ["Setting", settingOf],
  ["Constraints", ({ constraints }) => constraints],
  ["Paper's constraints", ({ paper }) => paper?.constraints],
  ["Path's hashes", ({ hashConstraints }) => hashConstraints],
  ["Paper's hashes", ({ paper }) => paper?.hashConstraints],
  ["Path's constraints", ({ pathConstraints }) => pathConstraints],
  ["Gates", ({ gates }) => gates],
  ["Paper's gates", ({ paper }) => paper?.gates],
  ["Power", ({ power }) => power],
  ["Key kB", ({ keyBytes }) => whole(keyBytes, 1000)],
  ["Proof B", ({ proofBytes }) => proofBytes],
  ["Set-up ms", ({ setupMs }) => whole(setupMs)],
  ["Paper's set-up ms", ({ setupMs, paper }) => setupMs && whole(paper?.setupMs)],
  ["Witness ms", ({ witnessMs }) => median(witnessMs)],
  ["Cold ms", ({ coldMs }) => time(coldMs)],
  ["Prove ms", (row) => (isOf("engines", row) ? undefined : median(row.proveMs))],
  ["Time ms", (row) => (isOf("engines", row) ? median(row.proveMs) : undefined)],
  ["95%", ({ proveMs }) => bounds(summarise(proveMs))],
  ["Paper's ms", ({ paper }) => time(paper?.proveMs)],
  ["Whole path ms", ({ wholePathMs }) => time(wholePathMs?.median)],
  ["Whole path 95%", ({ wholePathMs }) => bounds(wholePathMs)],
  ["Whole path is", ({ wholePathMs }) => wholePathMs?.basis],
  ["Verify ms", ({ verifyMs }) => median(verifyMs)],
  ["Verify 95%", (row) => (isOf("systems", row) ? bounds(summarise(row.verifyMs)) : undefined)],
  ["Bits", ({ securityBits }) => securityBits],
  ["Trusted set-up", ({ trustedSetup }) => yesOrNo(trustedSetup)],
  ["Zero-knowledge", ({ zeroKnowledge }) => yesOrNo(zeroKnowledge)],
  ["Post-quantum", ({ postQuantum }) => yesOrNo(postQuantum)],
  ["Gas", ({ gas }) => gas],
  ["Budget ms", ({ budgetMs }) => time(budgetMs)],
  ["Set-up MiB", ({ peakBytes }) => whole(peakBytes?.setup, 2 ** 20)],
  ["Prove MiB", ({ peakBytes }) => whole(peakBytes?.prove, 2 ** 20)],
  ["Halfway MiB", ({ halfwayPeakBytes }) => whole(halfwayPeakBytes, 2 ** 20)],
  ["Deploy gas", ({ verifierGas }) => verifierGas?.deploy],
  ["Call gas", ({ verifierGas }) => verifierGas?.call],
  ["Failure", ({ failure }) => failure],
];

/** A result as a table, followed by its conclusions. */
export function formatResult(result: Result): string {
  const { rows, device, flags, paperConditions, conclusions } = exportResult(result);
  const doubt = flags.drifted ? " The machine's speed changed during the run." : "";
  return [
    formatTable(rows, COLUMNS),
    "",
    `${device.threads} ${device.threads === 1 ? "thread" : "threads"} in ${device.browser}.${doubt}`,
    ...(rows.some(({ paper }) => paper)
      ? [`The paper used another machine and method. ${paperConditions}`]
      : []),
    ...conclusions,
  ].join("\n");
}
