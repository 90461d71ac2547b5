// Proofs that are made before `send` asks for them, and kept in memory. One is handed out once, and only for the very
// circuit and statement that it proves. So whatever has moved since, be it a root, a list or a fee, gets a new proof.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { stringify } from "viem";
import type { Circuit } from "../protocol/circuits.ts";
import type { Proof, Statement } from "../protocol/proof.ts";
import { unlessAborted } from "./abort.ts";
import type { Context, ProofStage, Prover } from "./context.ts";

/** What there is to prove. */
export type Task = { circuit: Circuit; statement: Statement };

/** Gives what a plan needs proved as things stand, or `undefined` while its keys have not arrived. */
type FindTasks = () => Promise<Task[] | undefined>;

export type Ahead = {
  /** The client's prover, which first looks among the proofs that were made ahead. */
  prover: Prover;
  /** Keeps the tasks proved as they change, in place of any earlier ones. Resolves when they first are, or at the end. */
  follow(findTasks: FindTasks, signal?: AbortSignal): Promise<void>;
  /** Ends the following. What is proved, or under way, is kept for `send`. */
  end(): void;
  /** The random number by which a note's next attempt will choose its list. */
  peekDraw(nullifierHash: bigint): number;
  /** The same number, for that attempt itself. The attempt after it gets a new one. */
  takeDraw(nullifierHash: bigint): number;
};

/** A proof that was begun ahead. It has its statement's digest, since the statement holds a note's secrets. */
type Job = {
  circuit: Circuit;
  digest: string;
  controller: AbortController;
  /** `undefined` if it has failed. The job is kept even so, or it would be tried at every poll. */
  proof: Promise<Proof | undefined>;
  stage?: ProofStage;
  onStage?(stage: ProofStage): void;
};

const STAGES: readonly ProofStage[] = ["witness", "prove", "verify"];

const digestOf = (statement: Statement): string => bytesToHex(sha256(utf8ToBytes(stringify(statement))));

export function openAhead({ prover, stopped, subscribe }: Context): Ahead {
  const draws = new Map<bigint, number>();
  let jobs: Job[] = [];
  let running: Job | undefined;
  let followed: { findTasks: FindTasks; resolve(): void; release(): void } | undefined;
  /** How many proofs a caller is waiting for. Meanwhile none is begun ahead. */
  let awaited = 0;
  let isWorking = false;
  let isDue = false;

  function jobFor({ circuit, statement }: Task): Job | undefined {
    const digest = digestOf(statement);
    return jobs.find((job) => job.circuit === circuit && job.digest === digest);
  }

  /** One proof is made at a time, and the changes meanwhile share the next look. */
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
    const next = tasks.find((task) => !jobFor(task));
    if (!next) return current.resolve();
    if (!isReady || awaited > 0) return;

    running = begin(next);
    jobs = [...tasks.flatMap((task) => jobFor(task) ?? []), running];
    // It is let finish even if it goes stale, since stopping a proof may cost the prover its worker.
    await running.proof;
    running = undefined;
    isDue = true;
  }

  function begin({ circuit, statement }: Task): Job {
    const controller = new AbortController();
    function onStage(stage: ProofStage): void {
      job.stage = stage;
      job.onStage?.(stage);
    }
    const proof = Promise.resolve()
      .then(() => prover.prove(circuit, statement, { signal: controller.signal, onStage }))
      .catch(() => undefined);
    const job: Job = { circuit, digest: digestOf(statement), controller, proof };
    return job;
  }

  /** Stops the proof that is under way, unless a caller has taken it. */
  function dropRunning(): void {
    if (!running || !jobs.includes(running)) return;
    jobs = jobs.filter((job) => job !== running);
    running.controller.abort();
  }

  /** Makes a job the caller's own: it hears of the stages, and its signal stops the proof. */
  async function take(job: Job, watch: Parameters<Prover["prove"]>[2]): Promise<Proof | undefined> {
    const { signal = new AbortController().signal, onStage } = watch;
    jobs = jobs.filter((each) => each !== job);
    if (job !== running) {
      const proof = await job.proof;
      if (proof) for (const stage of STAGES) onStage?.(stage, true);
      return proof;
    }
    if (job.stage)
      for (const stage of STAGES.slice(0, STAGES.indexOf(job.stage) + 1))
        onStage?.(stage, stage !== job.stage);
    job.onStage = onStage;
    return unlessAborted(signal, () => job.proof).finally(() => signal.aborted && job.controller.abort());
  }

  const prove: Prover["prove"] = async (circuit, statement, watch) => {
    watch.signal?.throwIfAborted();
    awaited++;
    try {
      const job = jobFor({ circuit, statement });
      const proof = job && (await take(job, watch));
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
