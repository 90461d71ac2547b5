import {
  type BuilderStatus,
  type BuildRequest,
  builderStatusSchema,
  buildRequestsOf,
  type Catalog,
  isBuilt,
} from "../../bench/catalog.ts";
import { artifactId } from "../../bench/cell.ts";
import { reasonToDecline } from "../../bench/estimate.ts";
import type { Plan } from "../../bench/plan.ts";
import { describeCell } from "../../bench/titles.ts";
import { httpClient } from "../../sdk/http.ts";
import { spareBytes } from "./device.ts";
import { loadCatalog } from "./site.ts";

const POLL_MS = 1000;

export class BuildError extends Error {
  override name = "BuildError";
}

export type Building = { doing: BuilderStatus["doing"]; done: number; total: number };

/** What a plan lacks. A cell that this device will decline needs nothing. */
export function missingBuilds(plan: Plan, catalog: Catalog): BuildRequest[] {
  const cells = plan.cells.filter((cell) => !reasonToDecline(cell, plan, spareBytes()));
  return buildRequestsOf({ ...plan, cells }).filter((need) => !isBuilt(catalog, need));
}

/** Has the local stack build what a plan lacks, and gives the catalog once it is all there. */
export async function build(
  builderUrl: string,
  plan: Plan,
  signal: AbortSignal,
  onProgress: (building: Building) => void,
): Promise<Catalog> {
  const before = await loadCatalog();
  const needs = missingBuilds(plan, before);
  if (needs.length === 0) return before;
  const builder = httpClient(builderUrl, () => "The local stack");
  await builder.request("", { needs });

  for (;;) {
    // In this order, a need that no longer waits is in the catalog unless it failed.
    const { waiting, doing, failures } = await builder.json(builderStatusSchema, "");
    const catalog = await loadCatalog();
    signal.throwIfAborted();
    const missing = missingBuilds(plan, catalog);
    if (missing.length === 0) return catalog;
    if (waiting === 0 || missing.every(({ cell }) => artifactId(cell) in failures)) {
      const reasons = missing.map(
        ({ cell }) => `${describeCell(cell)}: ${failures[artifactId(cell)] ?? "The builder stopped first."}`,
      );
      throw new BuildError(reasons.join(" "));
    }
    onProgress({ doing, done: needs.length - missing.length, total: needs.length });
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}
