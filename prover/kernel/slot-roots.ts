// The roots of many slots, on the kernel's threads. These start for a large backlog, and end soon after it is gone.
import pLimit from "p-limit";
import type { TreeHashes } from "../../protocol/hashes/hashes.ts";
import { BACKLOG_SLOTS, slotRoots } from "../../protocol/tree.ts";
import { decodeElements, ELEMENT_BYTES, encodeElements } from "../binary-file.ts";
import { CORES, startThreads, type Threads } from "./threads.ts";

/** The caller's thread cannot decode pages fast enough for more than eight. */
const THREADS = Math.min(CORES, 8);
const JOBS_EACH = 2;
const SLOTS_PER_JOB = 64;
/** How long idle threads wait for the next pages. */
const IDLE_MS = 500;

/** `constants` are Poseidon2's. `node` hashes a few slots, and any that the threads fail to. */
export function threadedSlotRoots(node: TreeHashes["node"], constants: Uint8Array): TreeHashes["slotRoots"] {
  // A job's leaves are written out only when a thread can take it, so a backlog takes no memory.
  const inTurn = pLimit(JOBS_EACH * THREADS);
  let threads: Promise<Threads> | undefined;
  let calls = 0;
  let idle: ReturnType<typeof setTimeout> | undefined;

  function stop(): void {
    threads?.then((started) => started.stop()).catch(() => {});
    threads = undefined;
  }

  async function runJob(count: number, leavesAt: (at: number) => bigint[]): Promise<bigint[]> {
    try {
      threads ??= startThreads(THREADS, JOBS_EACH);
      const { run } = await threads;
      const leaves = ([] as bigint[]).concat(...Array.from({ length: count }, (_, at) => leavesAt(at)));
      const inputs = [constants, encodeElements(leaves)];
      return decodeElements(
        await run({ name: "slotRoots", outputBytes: count * ELEMENT_BYTES, inputs, numbers: [count] }),
      );
    } catch {
      return slotRoots(node, count, leavesAt);
    }
  }

  return async (count, leavesAt) => {
    if (count === 0 || (!threads && count < BACKLOG_SLOTS)) return slotRoots(node, count, leavesAt);

    calls++;
    clearTimeout(idle);
    const jobs: Promise<bigint[]>[] = [];
    for (let first = 0; first < count; first += SLOTS_PER_JOB)
      jobs.push(inTurn(runJob, Math.min(SLOTS_PER_JOB, count - first), (at) => leavesAt(first + at)));
    try {
      return (await Promise.all(jobs)).flat();
    } finally {
      if (--calls === 0) idle = setTimeout(stop, IDLE_MS);
    }
  };
}
