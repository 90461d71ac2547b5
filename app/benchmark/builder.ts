import {
  type BuilderStatus,
  type BuildRequest,
  builderStatusSchema,
  buildRequestsOf,
  type Catalog,
  isBuilt,
} from "../../bench/catalog.ts";
import { artifactId } from "../../bench/cell.ts";
import { fittingCells, reasonToDeclineRun } from "../../bench/estimate.ts";
import type { Plan } from "../../bench/plan.ts";
import { describeCell } from "../../bench/titles.ts";
import { type HttpClient, httpClient } from "../../sdk/http.ts";
import { spareBytes } from "./device.ts";
import { loadCatalog } from "./site.ts";

const POLL_MS = 1000;

export type Building = { doing: BuilderStatus["doing"]; done: number; total: number };

/** The builds that a plan needs and the catalog lacks. Cells that this device will decline need none. */
export function missingBuilds(plan: Plan, catalog: Catalog): BuildRequest[] {
  const cells = reasonToDeclineRun(plan, spareBytes()) ? [] : fittingCells(plan, spareBytes());
  return buildRequestsOf({ ...plan, cells }).filter((need) => !isBuilt(catalog, need));
}

type Build = (
  builderUrl: string,
  plan: Plan,
  signal: AbortSignal,
  onProgress: (building: Building) => void,
) => Promise<Catalog>;

/** Aborts `buildAhead` for good at the page's first run, which it would disturb, or whose cancelling it would undo. */
const headStart = new AbortController();

/** Has the local stack build what a run lacks, and gives the catalog once it is all there. */
export const build: Build = (builderUrl, plan, signal, onProgress) =>
  order(builderUrl, plan, signal, (building) => {
    // The run's own order is placed by now, so a build that both orders want goes on.
    headStart.abort();
    onProgress(building);
  }).finally(() => headStart.abort());

/** Like `build`, for a run that the visitor has not started yet. */
export const buildAhead: Build = (builderUrl, plan, signal, onProgress) =>
  order(builderUrl, plan, AbortSignal.any([signal, headStart.signal]), onProgress).catch((error: unknown) =>
    headStart.signal.aborted ? loadCatalog() : Promise.reject(error),
  );

/** Places an order with the builder, and cancels it if `signal` ends or the page is left. */
const order: Build = async (builderUrl, plan, signal, onProgress) => {
  const before = await loadCatalog();
  signal.throwIfAborted();
  const needs = missingBuilds(plan, before);
  if (needs.length === 0) return before;
  const builder = httpClient(builderUrl, () => "The local stack");
  const orderId = crypto.randomUUID();
  // A stack that cannot be reached has stopped, and its builds with it.
  const cancel = (): void =>
    void fetch(`${builderUrl}/${orderId}`, { method: "DELETE", keepalive: true }).catch(() => {});
  window.addEventListener("pagehide", cancel);
  try {
    await builder.request("", { needs, orderId });
    return await follow(builder, plan, needs.length, signal, onProgress);
  } finally {
    window.removeEventListener("pagehide", cancel);
    if (signal.aborted) cancel();
  }
};

async function follow(
  builder: HttpClient,
  plan: Plan,
  total: number,
  signal: AbortSignal,
  onProgress: (building: Building) => void,
): Promise<Catalog> {
  for (;;) {
    // The status is read first, so a build that it shows as ended is in the catalog unless it failed.
    const { waiting, doing, failures } = await builder.json(builderStatusSchema, "");
    const catalog = await loadCatalog();
    signal.throwIfAborted();
    const missing = missingBuilds(plan, catalog);
    if (missing.length === 0) return catalog;
    if (waiting === 0 || missing.every(({ cell }) => artifactId(cell) in failures)) {
      const reasons = missing.map(
        ({ cell }) => `${describeCell(cell)}: ${failures[artifactId(cell)] ?? "The builder stopped first."}`,
      );
      throw new Error(reasons.join(" "));
    }
    onProgress({ doing, done: total - missing.length, total });
    await new Promise((resolve) => {
      setTimeout(resolve, POLL_MS);
      signal.addEventListener("abort", resolve);
    });
  }
}
