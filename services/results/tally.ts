// The summary, kept in memory and recomputed only where a write touched it.
import type { Cell } from "../../bench/cell.ts";
import { median } from "../../bench/statistics.ts";
import type { ResultGroup, ResultsSummary, Submission } from "../../bench/submissions.ts";

/** How many circuits the summary shows for one cell. Without a limit, invented circuit hashes could swell it. */
export const CIRCUITS_PER_CELL = 4;
/** How many quantiles a group has: one at every fifth percentile. */
const QUANTILES = 21;

type Tally = {
  add(submission: Submission): void;
  /** Takes back a submission that was added. */
  remove(submission: Submission): void;
  summary(): ResultsSummary;
};

type Counts = { mediansMs: number[]; failures: number; flagged: number };

/** The results of one cell on one class of device. */
type Bucket = {
  subject: Cell & Pick<ResultGroup, "deviceClass">;
  circuits: Map<string, Counts>;
  /** Failures that happened before the circuit was known, and so name none. */
  earlyFailures: number;
  /** This bucket's part of the summary, cached until the next write. */
  groups?: ResultGroup[];
};

const sizeOf = ({ mediansMs, failures, flagged }: Counts): number => mediansMs.length + failures + flagged;

/**
 * Returns the circuits with the most results. It takes one pass, because a flood may have left very many. A tie is
 * decided by hash, so that the order does not show which came first.
 */
function largestCircuits(circuits: Bucket["circuits"]): [string, Counts][] {
  const largest: [string, Counts][] = [];
  for (const [hash, counts] of circuits) {
    const size = sizeOf(counts);
    const ahead = largest.findLastIndex(
      ([rival, theirs]) => sizeOf(theirs) > size || (sizeOf(theirs) === size && rival < hash),
    );
    if (ahead + 1 === CIRCUITS_PER_CELL) continue;
    largest.splice(ahead + 1, 0, [hash, counts]);
    largest.splice(CIRCUITS_PER_CELL);
  }
  return largest;
}

function groupsOf({ subject, circuits, earlyFailures }: Bucket): ResultGroup[] {
  if (circuits.size === 0)
    return [{ ...subject, count: 0, failures: earlyFailures, flagged: 0, quantilesMs: [] }];
  return largestCircuits(circuits).map(([circuitSha256, { mediansMs, failures, flagged }]) => {
    // Sorting in place leaves only the newcomers out of order, so the next sort takes linear time.
    const count = mediansMs.sort((a, b) => a - b).length;
    const length = Math.min(count, QUANTILES);
    const rank = (at: number): number => Math.round((at * (count - 1)) / Math.max(length - 1, 1));
    return {
      ...subject,
      circuitSha256,
      count,
      failures: failures + earlyFailures,
      flagged,
      ...(count > 0 && { medianMs: median(mediansMs.slice((count - 1) >> 1, (count >> 1) + 1)) }),
      quantilesMs: Array.from({ length }, (_, at) => mediansMs[rank(at)] as number),
    };
  });
}

export function createTally(): Tally {
  const buckets = new Map<string, Bucket>();
  let results = 0;

  function change({ device, flags, rows }: Submission, by: 1 | -1): void {
    results += by;
    for (const row of rows) {
      const { name, system, engine, depth, levels, rounds, opt, circuitSha256, failed, proveMs } = row;
      if (!failed && proveMs.length === 0) continue;
      const subject = {
        name,
        system,
        engine,
        depth,
        levels,
        rounds,
        opt,
        deviceClass: device.class,
      } as Bucket["subject"];
      const key = Object.values(subject).join(" ");
      const bucket: Bucket = buckets.get(key) ?? { subject, circuits: new Map(), earlyFailures: 0 };
      buckets.set(key, bucket);
      bucket.groups = undefined;

      if (circuitSha256 === undefined) {
        bucket.earlyFailures += by;
      } else {
        const counts = bucket.circuits.get(circuitSha256) ?? { mediansMs: [], failures: 0, flagged: 0 };
        bucket.circuits.set(circuitSha256, counts);
        if (failed) counts.failures += by;
        else if (flags.hidden || flags.drifted) counts.flagged += by;
        else if (by > 0) counts.mediansMs.push(median(proveMs));
        else counts.mediansMs.splice(counts.mediansMs.indexOf(median(proveMs)), 1);
        if (sizeOf(counts) === 0) bucket.circuits.delete(circuitSha256);
      }
      if (bucket.circuits.size === 0 && bucket.earlyFailures === 0) buckets.delete(key);
    }
  }

  return {
    add: (submission) => change(submission, 1),
    remove: (submission) => change(submission, -1),
    summary() {
      const summary: ResultsSummary = { results, groups: [], omittedGroups: 0 };
      for (const [, bucket] of [...buckets].sort(([a], [b]) => (a < b ? -1 : 1))) {
        bucket.groups ??= groupsOf(bucket);
        summary.groups.push(...bucket.groups);
        summary.omittedGroups += Math.max(0, bucket.circuits.size - CIRCUITS_PER_CELL);
      }
      return summary;
    },
  };
}
