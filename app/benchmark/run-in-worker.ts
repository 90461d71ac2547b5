import { proxy, transfer } from "comlink";
import type { Catalog } from "../../bench/catalog.ts";
import type { Plan } from "../../bench/plan.ts";
import { RESULT_FORMAT, type Result } from "../../bench/result.ts";
import type { RunProgress } from "../../bench/run.ts";
import { loadCircuit, manifestSchema } from "../../protocol/circuits.ts";
import type { BenchWorker, Host } from "../../workers/bench.ts";
import { linkWorker } from "../../workers/link.ts";
import { stored } from "../runtime/stored.ts";
import { spareBytes, thisDevice } from "./device.ts";
import { fetchDocument, fetchFile } from "./files.ts";
import { crashedAt, type Outcome } from "./outcome.ts";
import { BENCH_FOLDER } from "./site.ts";

/**
 * The latest progress of the run under way. Every orderly end clears it, so one that is found at a start shows that the
 * tab crashed, as it often does when a worker runs out of memory.
 */
const checkpoint = stored(
  "sessionStorage",
  `slotpool-bench-run-${RESULT_FORMAT}`,
  (json) => json as RunProgress,
);

/** The run that this tab crashed in, if it did. */
export function recoverRun(): Outcome | undefined {
  const progress = checkpoint.read();
  checkpoint.write(undefined);
  return progress && crashedAt(progress);
}

const files: Omit<Host, "report"> = {
  async read(path) {
    const bytes = await fetchFile(BENCH_FOLDER + path, "default");
    return transfer(bytes, [bytes.buffer]);
  },
  async poolCircuit(name) {
    const entry = (await fetchDocument("circuits/manifest.json", manifestSchema(name)))[name];
    return { entry, circuit: await loadCircuit(entry, (path) => fetchFile(`circuits/${path}`, "default")) };
  },
};

/** Each run gets a fresh worker, so that its cold runs are cold. It rejects only if no cell was begun. */
export async function runInWorker(
  plan: Plan,
  catalog: Catalog,
  signal: AbortSignal,
  onProgress: (progress: RunProgress) => void,
): Promise<Outcome> {
  signal.throwIfAborted();
  const worker = new Worker(new URL("../../workers/bench.ts", import.meta.url), { type: "module" });
  const { call, end, ended } = linkWorker<BenchWorker>(
    worker,
    () => "The part of the page that runs the benchmark has stopped. If it does so again, reload the page.",
  );
  let last: RunProgress | undefined;
  let hidden = document.hidden;
  const flagged = (result: Result): Result => ({ ...result, flags: { ...result.flags, hidden } });

  const whileRunning = { signal: ended };
  signal.addEventListener("abort", () => end(signal.reason), whileRunning);
  document.addEventListener(
    "visibilitychange",
    () => {
      hidden ||= document.hidden;
    },
    whileRunning,
  );
  window.addEventListener("pagehide", () => checkpoint.write(undefined), whileRunning);

  function report(progress: RunProgress): void {
    // Reports come by a channel of their own, so the last may arrive after the result.
    if (ended.aborted) return;
    last = { ...progress, result: flagged(progress.result) };
    checkpoint.write(last);
    onProgress(last);
  }

  try {
    const job = { plan, catalog, device: thisDevice(), spareBytes: spareBytes() };
    const result = await call((bench) => bench.run(job, proxy({ ...files, report })));
    return { ending: "finished", result: flagged(result) };
  } catch (error) {
    if (!last) throw error;
    const result = flagged(last.result);
    return signal.aborted ? { ending: "cancelled", result } : crashedAt({ ...last, result });
  } finally {
    end(new Error("The run is over."));
    checkpoint.write(undefined);
  }
}
