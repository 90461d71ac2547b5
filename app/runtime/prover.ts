// The worker that makes proofs. It is apart from the client's, which goes on reading the chain meanwhile.
import { proxy, type Remote } from "comlink";
import { t } from "../../protocol/text.ts";
import type { Stage } from "../../prover/groth16.ts";
import { linkWorker, WorkerError, type WorkerLink } from "../../workers/link.ts";
import type { ProverWorker } from "../../workers/prover.ts";
import type { PageProver } from "../../workers/prover-link.ts";
import type { SlowWatch } from "./slow.ts";

/** The reason with which `replace` ends a worker. A job that fails with it is run again. */
const REPLACED = new WorkerError();

/** Starts its worker when first needed, and a fresh one after a crash or a restart. `replace` moves all jobs to a fresh one. */
export function pageProver(watch: SlowWatch): PageProver & { warmUp(): void; replace(): void } {
  let current: WorkerLink<ProverWorker> | undefined;
  /** The last worker that has finished a job, and so has fetched its code. */
  let warm: typeof current;

  function link(): WorkerLink<ProverWorker> {
    if (!current || current.ended.aborted) {
      const worker = new Worker(new URL("../../workers/prover.ts", import.meta.url), { type: "module" });
      current = linkWorker(
        worker,
        () => t`The part of the page that makes proofs has stopped. If it does so again, reload the page.`,
      );
    }
    return current;
  }

  function run<T>(job: (worker: Remote<ProverWorker>) => Promise<T>): Promise<T> {
    const used = link();
    return watch(used.call(job)).then(
      (result) => {
        warm = used;
        return result;
      },
      (error: unknown) => (error === REPLACED ? run(job) : Promise.reject(error)),
    );
  }

  function warmUp(): void {
    // Whatever fails here fails again in the first real call, which reports it.
    run((worker) => worker.warmUp()).catch(() => {});
  }

  return {
    warmUp,
    isReady: async () => warm?.ended.aborted === false,
    verify: (...claim) => run((worker) => worker.verify(...claim)),
    prove(circuit, statement, onStage) {
      const relay = proxy((stage: Stage) => void onStage?.(stage));
      return run((worker) => worker.prove(circuit, statement, relay));
    },
    restart() {
      current?.end(new WorkerError(t`The proof was cancelled.`));
      warmUp();
    },
    replace: () => current?.end(REPLACED),
  };
}
