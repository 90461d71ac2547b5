import type { Circuit } from "../protocol/circuits.ts";
import type { Deployment } from "../protocol/deployment.ts";
import type { Hashes, TreeHashes } from "../protocol/hashes/hashes.ts";
import type { Proof, Statement, VerificationKeyJson } from "../protocol/proof.ts";
import type { FailsafeStore } from "./failsafe-store.ts";

export type ProofStage = "witness" | "prove" | "verify";

/** Makes and checks Groth16 proofs. `prove` must verify its proof against the statement's own public signals. */
export type Prover = {
  prove(
    circuit: Circuit,
    statement: Statement,
    watch: { signal?: AbortSignal; onStage?(stage: ProofStage, isAhead?: boolean): void },
  ): Promise<Proof>;
  verify(key: VerificationKeyJson, publicSignals: readonly bigint[], proof: Proof): Promise<boolean>;
  /** Whether a proof would now fetch no code. While it is false, nothing is proved ahead. */
  isReady?(): Promise<boolean>;
};

/** What all parts of a client share. */
export type Context = {
  deployment: Deployment;
  hashes: TreeHashes;
  prover: Prover;
  store: FailsafeStore;
  /** Adds a key of the store to the list of a phrase's records. It is absent unless a phrase is open. */
  listRecord?(key: string): Promise<void>;
  fetch: typeof fetch;
  /** How often the chain is looked at. */
  pollMs: number;
  /** How long a transaction may take before the client looks for another way. */
  patienceMs: number;
  /** Aborted when the client stops. Many waits at once use `subscribe` instead, since Node warns of a signal with over ten listeners. */
  stopped: AbortSignal;
  /** Tells the client's listeners that something that they show may have changed. */
  changed(): void;
  subscribe(listener: () => void): () => void;
};

/** A context once the code that works with notes has loaded. */
export type HashingContext = Context & { hashes: Hashes };

/** Resolves after `ms`, or sooner if the client stops. It is for schedules, which end quietly. */
export function sleep({ stopped, subscribe }: Context, ms: number): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, stopped.aborted ? 0 : ms);
    const unsubscribe = subscribe(() => stopped.aborted && wake());
    function wake(): void {
      clearTimeout(timer);
      unsubscribe();
      resolve();
    }
  });
}
