// Proofs that are made before `send` asks for them, and kept in memory. One is handed out once, and only for the very
// circuit and statement that it proves. So whatever has moved since, be it a root, a list or a fee, gets a new proof.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { stringify } from "viem";
import type { Circuit } from "../protocol/circuits.ts";
import type { Proof, Statement } from "../protocol/proof.ts";
import { unlessAborted } from "./abort.ts";
import type { Context, ProofStage, Prover } from "./context.ts";

/** A statement to prove, with its circuit. */
export type ProofTask = { circuit: Circuit; statement: Statement };

/** Gives what a plan needs proved as things stand, or `undefined` while its keys have not arrived. */
type FindTasks = () => Promise<ProofTask[] | undefined>;

export type Ahead = {
  /** The client's prover, which first looks among the proofs that were made ahead. */
  prover: Prover;
  /** Keeps the tasks proved as they change, in place of any earlier ones. Resolves when they first are, or at the end. */
  follow(findTasks: FindTasks, signal?: AbortSignal): Promise<void>;
  /** Ends `follow`. What is proved, or under way, is kept for `send`. */
  end(): void;
  /** The random number by which a note's next attempt will choose its list. */
  peekDraw(nullifierHash: bigint): number;
  /** The same number, for that attempt itself. The attempt after it gets a new one. */
  takeDraw(nullifierHash: bigint): number;
};

/** A proof that was begun ahead. It has its statement's digest, since the statement holds a note's secrets. */
type EarlyProof = {
  circuit: Circuit;
  digest: string;
  controller: AbortController;
  /** `undefined` if it has failed. It is kept even so, or it would be tried at every poll. */
  proof: Promise<Proof | undefined>;
  stage?: ProofStage;
  onStage?(stage: ProofStage): void;
};

const STAGES: readonly ProofStage[] = ["witness", "prove", "verify"];

const digestOf = (statement: Statement): string => bytesToHex(sha256(utf8ToBytes(stringify(statement))));

export function openAhead({ prover, stopped, subscribe }: Context): Ahead {
  const draws = new Map<bigint, number>();
  let kept: EarlyProof[] = [];
  let running: EarlyProof | undefined;
  let followed: { findTasks: FindTasks; resolve(): void; release(): void } | undefined;
  /** How many proofs a caller is waiting for. Meanwhile none is begun ahead. */
  let awaited = 0;
  let isWorking = false;
  let isDue = false;

  function earlyFor({ circuit, statement }: ProofTask): EarlyProof | undefined {
    const digest = digestOf(statement);
    return kept.find((early) => early.circuit === circuit && early.digest === digest);
  }

  /** Proves what is missing, one proof at a time. Calls that come meanwhile lead to one more pass. */
  async function work(): Promise<void> {
    isDue = true;
    if (isWorking) return;
    isWorking = true;
    while (isDue) {
      isDue = false;
      await proveNext();
    }
    isWorking = false;
  }

  async function proveNext(): Promise<void> {
    const current = followed;
    if (!current) return;
    const [tasks, isReady] = await Promise.all([
      current.findTasks().catch(() => []),
      prover.isReady?.().catch(() => false) ?? true,
    ]);
    if (followed !== current || !tasks) return;
    const next = tasks.find((task) => !earlyFor(task));
    if (!next) return current.resolve();
    if (!isReady || awaited > 0) return;

    running = begin(next);
    kept = [...tasks.flatMap((task) => earlyFor(task) ?? []), running];
    // It runs to its end even if it goes stale, since stopping a proof may cost the prover its worker.
    await running.proof;
    running = undefined;
    isDue = true;
  }

  function begin({ circuit, statement }: ProofTask): EarlyProof {
    const controller = new AbortController();
    function onStage(stage: ProofStage): void {
      early.stage = stage;
      early.onStage?.(stage);
    }
    const proof = Promise.resolve()
      .then(() => prover.prove(circuit, statement, { signal: controller.signal, onStage }))
      .catch(() => undefined);
    const early: EarlyProof = { circuit, digest: digestOf(statement), controller, proof };
    return early;
  }

  /** Stops the proof that is under way, unless a caller has taken it. */
  function dropRunning(): void {
    if (!running || !kept.includes(running)) return;
    kept = kept.filter((early) => early !== running);
    running.controller.abort();
  }

  /** Hands an early proof to a caller, who then hears of its stages, and whose signal stops it. */
  async function take(early: EarlyProof, watch: Parameters<Prover["prove"]>[2]): Promise<Proof | undefined> {
    const { signal = new AbortController().signal, onStage } = watch;
    kept = kept.filter((each) => each !== early);
    if (early !== running) {
      const proof = await early.proof;
      if (proof) for (const stage of STAGES) onStage?.(stage, true);
      return proof;
    }
    if (early.stage)
      for (const stage of STAGES.slice(0, STAGES.indexOf(early.stage) + 1))
        onStage?.(stage, stage !== early.stage);
    early.onStage = onStage;
    return unlessAborted(signal, () => early.proof).finally(() => signal.aborted && early.controller.abort());
  }

  const prove: Prover["prove"] = async (circuit, statement, watch) => {
    watch.signal?.throwIfAborted();
    awaited++;
    try {
      const early = earlyFor({ circuit, statement });
      const proof = early && (await take(early, watch));
      if (proof) return proof;
      dropRunning();
      return await prover.prove(circuit, statement, watch);
    } finally {
      awaited--;
      void work();
    }
  };

  function end(): void {
    followed?.release();
    followed?.resolve();
    followed = undefined;
  }

  function peekDraw(nullifierHash: bigint): number {
    const [draw = 0] = draws.has(nullifierHash)
      ? [draws.get(nullifierHash)]
      : crypto.getRandomValues(new Uint32Array(1));
    draws.set(nullifierHash, draw);
    return draw;
  }

  subscribe(() => {
    if (!stopped.aborted) return void work();
    end();
    dropRunning();
  });

  return {
    prover: { prove, verify: (...claim) => prover.verify(...claim) },
    follow: (findTasks, signal) =>
      new Promise((resolve) => {
        if (signal?.aborted || stopped.aborted) return resolve();
        end();
        signal?.addEventListener("abort", end);
        followed = { findTasks, resolve, release: () => signal?.removeEventListener("abort", end) };
        void work();
      }),
    end,
    peekDraw,
    takeDraw(nullifierHash) {
      const draw = peekDraw(nullifierHash);
      draws.delete(nullifierHash);
      return draw;
    },
  };
}
