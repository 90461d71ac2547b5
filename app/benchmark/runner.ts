import type { Plan } from "../../bench/plan.ts";
import type { Result } from "../../bench/result.ts";
import type { RunProgress } from "../../bench/run.ts";
import { type Building, build } from "./builder.ts";
import type { KeptRuns } from "./kept/kept-runs.ts";
import { hasSamples } from "./outcome.ts";
import { recoverRun, runInWorker } from "./run-in-worker.ts";
import { loadCatalog, type Site } from "./site.ts";

/** The reason for ending a run whose samples are kept already. */
const PAGE_LEFT = new Error("The page was left.");

export type Activity =
  | { state: "idle" }
  /** A run that was cancelled before its first sample, and so left nothing to keep. */
  | { state: "cancelled"; plan: Plan }
  | { state: "starting"; plan: Plan }
  | { state: "building"; plan: Plan; building: Building }
  | { state: "measuring"; plan: Plan; progress: RunProgress }
  | { state: "failed"; plan: Plan; message: string };

/** One run at a time. However it ends, its samples go to the kept runs. */
export type Runner = {
  run(plan: Plan): Promise<Result>;
  cancel(): void;
  /** Forgets why the last run did not start. */
  dismiss(): void;
  activity(): Activity;
  subscribe(listener: () => void): () => void;
};

export function createRunner(site: Promise<Site>, kept: KeptRuns): Runner {
  const listeners = new Set<() => void>();
  const recovered = recoverRun();
  if (recovered) kept.add(recovered);
  let activity: Activity = { state: "idle" };
  let current: AbortController | undefined;

  function show(next: Activity): void {
    activity = next;
    for (const listener of listeners) listener();
  }

  window.addEventListener("pagehide", () => {
    if (activity.state === "measuring" && hasSamples(activity.progress.result)) {
      kept.add({ ending: "interrupted", result: activity.progress.result });
      current?.abort(PAGE_LEFT);
    }
    // Back may bring this page out of the browser's cache, and a run must not go on after such a gap.
    current?.abort();
  });

  async function run(plan: Plan): Promise<Result> {
    if (current) throw new Error("A run is under way, and a second would disturb it.");
    current = new AbortController();
    const { signal } = current;
    show({ state: "starting", plan });
    try {
      const { builderUrl } = await site;
      const catalog = builderUrl
        ? await build(builderUrl, plan, signal, (building) => show({ state: "building", plan, building }))
        : await loadCatalog();
      show({ state: "starting", plan });
      const outcome = await runInWorker(plan, catalog, signal, (progress) =>
        show({ state: "measuring", plan, progress }),
      );
      const isEmpty = outcome.ending === "cancelled" && !hasSamples(outcome.result);
      if (!isEmpty && signal.reason !== PAGE_LEFT) kept.add(outcome);
      show(isEmpty ? { state: "cancelled", plan } : { state: "idle" });
      return outcome.result;
    } catch (error) {
      show(
        signal.aborted
          ? { state: "cancelled", plan }
          : { state: "failed", plan, message: (error as Error).message },
      );
      throw error;
    } finally {
      current = undefined;
    }
  }

  return {
    run,
    cancel: () => current?.abort(),
    dismiss() {
      if (!current) show({ state: "idle" });
    },
    activity: () => activity,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
