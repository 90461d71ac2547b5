// The roots of many slots, on the kernel's threads. These start for a large backlog, and end soon after it is gone.
import type { TreeHashes } from "../../protocol/hashes/hashes.ts";
import { BACKLOG_SLOTS, slotRoots } from "../../protocol/tree.ts";
import { decodeElements, ELEMENT_BYTES, encodeElements } from "../binary-file.ts";
import { CORES, startThreads, type Threads } from "./threads.ts";

/** The caller's thread cannot decode pages fast enough for more. */
const MAX_THREADS = 8;
const SLOTS_PER_JOB = 64;
/** How long idle threads wait for the next pages. */
const IDLE_MS = 500;

/** `constants` are Poseidon2's. `node` hashes a few slots, and any that the threads fail to. */
export function threadedSlotRoots(node: TreeHashes["node"], constants: Uint8Array): TreeHashes["slotRoots"] {
  let threads: Promise<Threads> | undefined;
  let calls = 0;
  let idle: ReturnType<typeof setTimeout> | undefined;

  function stop(): void {
    threads?.then((started) => started.stop()).catch(() => {});
    threads = undefined;
  }

  /** A slot's leaves wait as bytes, which take less room. */
  async function run(leaves: Uint8Array, count: number): Promise<bigint[]> {
    threads ??= startThreads(Math.min(CORES, MAX_THREADS));
    const inputs = [constants, leaves];
    const job = { name: "slotRoots", outputBytes: count * ELEMENT_BYTES, inputs, numbers: [count] };
    try {
      return decodeElements(await (await threads).run(job));
    } catch {
      const size = leaves.length / count;
      return slotRoots(node, count, (at) => decodeElements(leaves.subarray(at * size, (at + 1) * size)));
    }
  }

  return async (count, leavesAt) => {
    if (count === 0 || (!threads && count < BACKLOG_SLOTS)) return slotRoots(node, count, leavesAt);

    const jobs: Promise<bigint[]>[] = [];
    calls++;
    clearTimeout(idle);
    try {
      for (let first = 0; first < count; first += SLOTS_PER_JOB) {
        const length = Math.min(SLOTS_PER_JOB, count - first);
        const slots = Array.from({ length }, (_, at) => leavesAt(first + at));
        jobs.push(run(encodeElements(([] as bigint[]).concat(...slots)), length));
      }
      return (await Promise.all(jobs)).flat();
    } finally {
      if (--calls === 0) idle = setTimeout(stop, IDLE_MS);
    }
  };
}
