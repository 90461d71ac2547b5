import { availableParallelism, totalmem } from "node:os";
import { join } from "node:path";
import pLimit from "p-limit";
import { type BuilderStatus, type BuildRequest, isBuilt } from "../../bench/catalog.ts";
import { artifactId } from "../../bench/cell.ts";
import { reasonToDecline } from "../../bench/estimate.ts";
import { describeCell } from "../../bench/titles.ts";
import { createChild } from "../../services/child.ts";
import { describeFailure } from "../../services/failure.ts";
import type { BuildChild } from "./build-child.ts";
import { addEntry, readCatalog } from "./store.ts";

/** The memory that one run may take on this machine. */
export const SPARE_BYTES = totalmem() / 2;

type Builder = {
  /** Builds the artifacts that the catalog lacks. It never rejects: a failure shows in the status. */
  build(needs: BuildRequest[], orderId?: string): Promise<void>;
  /** Stops an order's builds, whether queued or begun, except those that another order wants too. */
  cancel(orderId: string): void;
  status(): BuilderStatus;
};

/** One artifact's build, and the orders that wait for it. */
type Job = { orders: Set<string | undefined>; cancelled: AbortController; ended: Promise<void> };

type Announce = (title: string, work: () => Promise<void>) => Promise<void>;

/** A queue that builds each artifact once, in child processes. `announce` wraps each build, to show progress. */
export function createBuilder(announce: Announce = (_, work) => work()): Builder {
  const inTurn = pLimit(Math.min(availableParallelism(), 4));
  const waiting = new Map<string, Job>();
  const doing = new Set<BuildRequest>();
  const failures = new Map<string, string>();

  async function buildOne(need: BuildRequest, signal: AbortSignal): Promise<void> {
    if (signal.aborted) return;
    const id = artifactId(need.cell);
    const child = createChild<BuildChild>(join(import.meta.dirname, "build-child.ts"));
    signal.addEventListener("abort", child.stop);
    doing.add(need);
    try {
      const reason = reasonToDecline(need.cell, { stages: ["setup"], runs: 0 }, SPARE_BYTES);
      if (reason) throw new RangeError(reason);
      await announce(`Building ${describeCell(need.cell)}`, async () => addEntry(id, await child.call(need)));
    } catch (error) {
      if (!signal.aborted) failures.set(id, describeFailure(error));
    }
    child.stop();
    doing.delete(need);
  }

  function jobOf(need: BuildRequest): Job {
    const key = `${artifactId(need.cell)} ${need.file}`;
    const known = waiting.get(key);
    if (known) return known;
    const cancelled = new AbortController();
    const ended = inTurn(buildOne, need, cancelled.signal).finally(() => {
      // After a cancelling, the key may be a newer job's.
      if (!cancelled.signal.aborted) waiting.delete(key);
    });
    const job: Job = { orders: new Set(), cancelled, ended };
    waiting.set(key, job);
    return job;
  }

  return {
    async build(needs, orderId) {
      const catalog = readCatalog();
      const builds = needs
        .filter((need) => !isBuilt(catalog, need))
        .map((need) => {
          failures.delete(artifactId(need.cell));
          const { orders, ended } = jobOf(need);
          orders.add(orderId);
          return ended;
        });
      await Promise.all(builds);
    },
    cancel(orderId) {
      for (const [key, { orders, cancelled }] of waiting) {
        if (!orders.delete(orderId) || orders.size > 0) continue;
        waiting.delete(key);
        cancelled.abort();
      }
    },
    status: () => ({
      waiting: waiting.size,
      doing:
        doing.size > 0
          ? `Building ${[...doing].map(({ cell }) => describeCell(cell)).join("; ")}`
          : undefined,
      failures: Object.fromEntries(failures),
    }),
  };
}
