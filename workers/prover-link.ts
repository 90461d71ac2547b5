// The SDK's `Prover`, over the prover's worker that the page runs.
import { proxy } from "comlink";
import pLimit from "p-limit";
import type { Stage } from "../prover/groth16.ts";
import { unlessAborted } from "../sdk/abort.ts";
import type { Prover } from "../sdk/context.ts";
import type { ProverWorker } from "./prover.ts";

/** A proof cannot be interrupted, so `restart` ends it together with its worker. */
export type PageProver = Pick<ProverWorker, "prove" | "verify"> & {
  restart(): void;
  isReady(): Promise<boolean>;
};

/** `onFallback` hears when the stock prover has had to take over from the kernel. */
export function linkProver(page: PageProver, onFallback: () => void): Prover {
  // One job at a time, so that cancelling it ends no other.
  const inTurn = pLimit(1);

  const prove: Prover["prove"] = async (circuit, statement, watch) => {
    const { signal = new AbortController().signal, onStage } = watch;
    const cancel = (): void => void page.restart();
    // Stages come by a channel of their own, so the last may arrive after the result.
    let report = onStage;
    const relay = proxy((stage: Stage) => report?.(stage));
    signal.addEventListener("abort", cancel);
    try {
      const { proof, engine } = await unlessAborted(signal, () => page.prove(circuit, statement, relay));
      if (engine === "stock") onFallback();
      return proof;
    } finally {
      report = undefined;
      signal.removeEventListener("abort", cancel);
    }
  };

  return {
    prove: (...job) => inTurn(() => prove(...job)),
    verify: (...claim) => inTurn(() => page.verify(...claim)),
    isReady: () => page.isReady(),
  };
}
