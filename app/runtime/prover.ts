// The worker that makes proofs. It is apart from the client's, which goes on reading the chain meanwhile.

import { proxy } from "comlink";
import { t } from "../../protocol/text.ts";
import type { Stage } from "../../prover/groth16.ts";
import { linkWorker, WorkerError, type WorkerLink } from "../../workers/link.ts";
import type { ProverWorker } from "../../workers/prover.ts";
import type { PageProver } from "../../workers/prover-link.ts";

/** Starts its worker when first needed, and a fresh one after a crash or a restart. */
export function pageProver(): PageProver & { warmUp(): void } {
  let current: WorkerLink<ProverWorker> | undefined;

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

  function warmUp(): void {
    // Whatever fails here fails again in the first real call, which reports it.
    link()
      .call((worker) => worker.warmUp())
      .catch(() => {});
  }

  return {
    warmUp,
    verify: (...claim) => link().call((worker) => worker.verify(...claim)),
    prove(circuit, statement, onStage) {
      const relay = proxy((stage: Stage) => void onStage?.(stage));
      return link().call((worker) => worker.prove(circuit, statement, relay));
    },
    restart() {
      current?.end(new WorkerError(t`The proof was cancelled.`));
      warmUp();
    },
  };
}
