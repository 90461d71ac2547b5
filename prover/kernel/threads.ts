// The threads that run the kernel, in Node and in a browser. They start from text, and Node's modules are not
// imported, so one bundle serves both. They share no memory, so a page needs no cross-origin isolation.
import pLimit from "p-limit";
import { type Job, type Reply, runJob } from "./job.js";
import { loadKernel } from "./load.ts";

const nodeThreads = globalThis.process?.getBuiltinModule?.("node:worker_threads");

export const CORES: number = nodeThreads
  ? process.getBuiltinModule("node:os").availableParallelism()
  : navigator.hardwareConcurrency || 2;

export type Threads = {
  /** Runs a job on the first thread that is free. */
  run(job: Job): Promise<Uint8Array>;
  /** Runs a job on the caller's thread. */
  runHere(job: Job): Uint8Array;
  /** Ends the threads. Jobs that are under way reject. */
  stop(): Promise<void>;
};

type Thread = { ask(message: Job | WebAssembly.Module): Promise<Uint8Array>; stop(): Promise<void> };

type Listeners = { onReply(reply: Reply): void; onFailure(cause: unknown): void };

/**
 * A thread holds up to `jobsEach`. With more than one it goes on while the caller is too busy to hand it the next, but long
 * jobs are shared out less evenly.
 */
export async function startThreads(count: number, jobsEach = 1): Promise<Threads> {
  const { module, jobSource } = await loadKernel();
  const here = await WebAssembly.instantiate(module);
  const threads: Thread[] = [];

  async function stop(): Promise<void> {
    await Promise.all(threads.map((thread) => thread.stop()));
  }

  try {
    while (threads.length < count) threads.push(startThread(jobSource));
    await Promise.all(threads.map((thread) => thread.ask(module)));
  } catch (error) {
    await stop();
    throw error;
  }

  const free = Array.from({ length: jobsEach }, () => threads).flat();
  const whenFree = pLimit(free.length);
  return {
    stop,
    runHere: (job) => runJob(here, job),
    run: (job) =>
      whenFree(() => {
        const thread = free.shift() as Thread;
        return thread.ask(job).finally(() => free.push(thread));
      }),
  };
}

function startThread(jobSource: string): Thread {
  const waiting: { resolve(output: Uint8Array): void; reject(error: unknown): void }[] = [];
  let failure: Error | undefined;

  function onFailure(cause: unknown): void {
    failure ??= new Error("One of the kernel's threads stopped.", { cause });
    for (const { reject } of waiting.splice(0)) reject(failure);
  }

  function onReply({ output, error }: Reply): void {
    if (failure) return;
    const oldest = waiting.shift();
    // An idle thread does not keep Node alive.
    if (waiting.length === 0) worker.unref?.();
    if (error) oldest?.reject(error);
    else oldest?.resolve(output as Uint8Array);
  }

  const worker = startWorker(jobSource, { onReply, onFailure });
  return {
    ask: (message) =>
      new Promise((resolve, reject) => {
        if (failure) throw failure;
        worker.postMessage(message);
        worker.ref?.();
        waiting.push({ resolve, reject });
      }),
    async stop() {
      onFailure(undefined);
      worker.ref?.();
      await worker.terminate();
    },
  };
}

function startWorker(
  jobSource: string,
  { onReply, onFailure }: Listeners,
): { postMessage(message: unknown): void; terminate(): unknown; ref?(): void; unref?(): void } {
  if (nodeThreads) {
    const program = `${jobSource}serve(process.getBuiltinModule("node:worker_threads").parentPort);`;
    const url = new URL(`data:text/javascript,${encodeURIComponent(program)}`);
    return new nodeThreads.Worker(url, { execArgv: [] }).on("message", onReply).on("error", onFailure);
  }
  const url = URL.createObjectURL(new Blob([`${jobSource}serve(self);`], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  worker.addEventListener("message", ({ data }) => onReply(data));
  worker.addEventListener("error", onFailure);
  worker.addEventListener("message", () => URL.revokeObjectURL(url), { once: true });
  return worker;
}
