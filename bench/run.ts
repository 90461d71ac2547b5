import { threadCount } from "../prover/engines.ts";
import type { SuiteName } from "./cell.ts";
import { reasonToDecline, reasonToDeclineRun } from "./estimate.ts";
import { measure, type Progress, type Suite } from "./measure.ts";
import type { Plan } from "./plan.ts";
import type { Platform } from "./platform.ts";
import { type Device, RESULT_FORMAT, type Result, type Row } from "./result.ts";
import { hasDrifted } from "./statistics.ts";

type SuiteModule = { createSuite(plan: Plan, platform: Platform): Promise<Suite> | Suite };

/** The suites, each loaded only when it runs. */
const SUITES: Record<SuiteName, () => Promise<SuiteModule>> = {
  hashes: () => import("./suites/hashes.ts"),
  withdraw: () => import("./suites/withdraw.ts"),
  paths: () => import("./suites/paths.ts"),
  systems: () => import("./suites/systems.ts"),
  engines: () => import("./suites/engines.ts"),
  circuit: () => import("./suites/own-circuit.ts"),
};

/** `result` holds every sample so far, so a cancelled or crashed run keeps them. */
export type RunProgress = Omit<Progress, "rows"> & { result: Result };

/** Runs a plan, in a worker or in Node. Only a page can tell that it was hidden, so it sets that flag itself. */
export async function runPlan(
  plan: Plan,
  platform: Platform,
  device: Omit<Device, "threads">,
  onProgress?: (progress: RunProgress) => void,
): Promise<Result> {
  const refusal = reasonToDeclineRun(plan, platform.spareBytes);
  if (refusal) throw new RangeError(refusal);
  const { cells, files, ...settings } = plan;
  const threads = Math.max(
    1,
    ...cells.map(({ engine }) => (engine === "stock" || engine === "fast" ? threadCount(engine) : 1)),
  );
  const resultOf = (rows: Row[]): Result => ({
    format: RESULT_FORMAT,
    ...settings,
    day: new Date().toISOString().slice(0, 10),
    device: { ...device, threads },
    compiler: files ? "unknown compiler" : platform.catalog.compiler,
    flags: { hidden: false, drifted: hasDrifted(rows) },
    rows,
  });

  const suite = await (await SUITES[plan.suite]()).createSuite(plan, platform);
  const guarded: Suite = {
    ...suite,
    async prepare(cell, mark, addFacts) {
      const reason = reasonToDecline(cell, plan, platform.spareBytes);
      if (reason) throw new RangeError(reason);
      return suite.prepare(cell, mark, addFacts);
    },
  };
  const rows = await measure(plan, guarded, {
    now: platform.now,
    onProgress: ({ rows, ...progress }) => onProgress?.({ ...progress, result: resultOf(rows) }),
  });
  return resultOf(rows);
}
