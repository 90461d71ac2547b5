import type { ReactNode } from "react";
import type { Catalog } from "../../bench/catalog.ts";
import { estimatePlan, fittingCells, reasonToDecline, reasonToDeclineRun } from "../../bench/estimate.ts";
import type { Plan } from "../../bench/plan.ts";
import { plural } from "../../protocol/text.ts";
import { formatDuration } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { missingBuilds } from "./builder.ts";
import { spareBytes } from "./device.ts";
import { formatBytes } from "./figures.ts";

const REASONS_SHOWN = 3;

/** What of a plan this device will run, and why it declines the rest. */
export function splitByDevice(plan: Plan): { fitting: Plan; reasons: string[] } {
  const ofRun = reasonToDeclineRun(plan, spareBytes());
  const reasons = [ofRun, ...plan.cells.map((cell) => reasonToDecline(cell, plan, spareBytes()))];
  return {
    fitting: { ...plan, cells: ofRun ? [] : fittingCells(plan, spareBytes()) },
    reasons: [...new Set(reasons.filter((reason) => reason !== undefined))],
  };
}

type Props = { plan: Plan; catalog: Catalog | undefined; summary: string | undefined };

/** What a plan will cost, and what of it this device declines. */
export function Expectation({ plan, catalog, summary }: Props): ReactNode {
  const { fitting, reasons } = splitByDevice(plan);
  const { downloadBytes, seconds, memoryBytes } = estimatePlan(fitting);
  const toBuild = catalog ? missingBuilds(plan, catalog).length : 0;
  const costs = {
    ...(!plan.files && { Download: formatBytes(downloadBytes) }),
    Time: formatDuration(Math.ceil(seconds)),
    Memory: formatBytes(memoryBytes),
  };
  return (
    <>
      {reasons.length > 0 && (
        <Notice tone="warning" title="Too large for this device">
          {reasons.slice(0, REASONS_SHOWN).map((reason) => (
            <span key={reason} className="block">
              {reason}
            </span>
          ))}
          {reasons.length > REASONS_SHOWN && `And ${reasons.length - REASONS_SHOWN} more like these.`}
        </Notice>
      )}
      {fitting.cells.length > 0 && plan.stages.length > 0 && (
        <div className="flex flex-wrap items-center justify-between gap-x-8 gap-y-3 rounded-xl bg-well p-4 text-sm">
          <p className="grow basis-64">
            {summary ??
              `${plan.suite === "engines" ? plural(fitting.cells.length, "# case", "# cases") : plural(fitting.cells.length, "# circuit", "# circuits")}.`}{" "}
            One cold run and {plural(plan.runs, "# warm run", "# warm runs")} each.{" "}
            <span className="text-muted">
              The costs are rough estimates for two cores.
              {toBuild > 0 &&
                ` The local stack may first have to build ${plural(toBuild, "# circuit", "# circuits")}.`}
            </span>
          </p>
          <dl aria-label="Expected cost" className="flex gap-x-6 sm:gap-x-8">
            {Object.entries(costs).map(([label, cost]) => (
              <div key={label}>
                <dt className="text-muted">{label}</dt>
                <dd className="font-semibold tabular-nums">{cost}</dd>
              </div>
            ))}
          </dl>
        </div>
      )}
    </>
  );
}
