import type { Row } from "./result.ts";

/** `interval` holds the true median with at least 95% confidence. It takes six samples. */
export type Summary = { median: number; interval?: [number, number]; count: number };

const DRIFT_RATIO = 1.2;
/** Tables give three digits, so a narrower gap between two intervals might not show in them. */
const VISIBLE_RATIO = 1.01;

export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/**
 * The median and its interval, or `undefined` for no samples.
 * Each sample falls below the true median with even odds, so order statistics bound it whatever the shape
 * of the noise: the interval drops as many samples at each end as keeps that tail's chance within 2.5%.
 */
export function summarise(samples: readonly number[]): Summary | undefined {
  const count = samples.length;
  if (count === 0) return undefined;
  let dropped = -1;
  for (let chance = 0.5 ** count, tail = chance; tail > 0 && tail <= 0.025; tail += chance) {
    dropped++;
    chance *= (count - dropped) / (dropped + 1);
  }
  const sorted = samples.toSorted((a, b) => a - b);
  const [low, high] = [sorted[dropped], sorted[count - 1 - dropped]];
  return {
    median: median(samples),
    count,
    ...(low !== undefined && high !== undefined && { interval: [low, high] }),
  };
}

type Bounded = Pick<Summary, "interval">;

/** Whether both have an interval, and a table would show a gap between the two. */
export function isClearlyBelow({ interval: a }: Bounded, { interval: b }: Bounded): boolean {
  return a !== undefined && b !== undefined && a[1] * VISIBLE_RATIO < b[0];
}

/** Whether the typical cell ran a fifth slower or faster at the end than at the start, as under throttling. */
export function hasDrifted(rows: readonly Pick<Row, "proveMs">[]): boolean {
  const ratios = rows
    .filter(({ proveMs }) => proveMs.length >= 4)
    .map(({ proveMs }) => {
      const half = Math.floor(proveMs.length / 2);
      return median(proveMs.slice(-half)) / median(proveMs.slice(0, half));
    });
  const ratio = median(ratios);
  return ratio > DRIFT_RATIO || ratio < 1 / DRIFT_RATIO;
}
