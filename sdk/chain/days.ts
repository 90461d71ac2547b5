// The first block of each day, in UTC. It is the same for everyone, so with it a client dates its owner's blocks
// without asking about any of them.
import type { Client } from "viem";
import { getBlock } from "viem/actions";
import * as z from "zod/mini";
import { allPools, type Deployment } from "../../protocol/deployment.ts";
import { count } from "../../protocol/json.ts";
import type { Clock } from "../../protocol/snapshot.ts";

const SECONDS_PER_DAY = 86_400;
/** After this many guesses at one day's start, every other step halves the range. */
const FREE_GUESSES = 6;

/** A day counts from 1970. */
export type DayStart = readonly [day: number, block: number];

/** Each day that has a block, from the deployment's first block on. */
export type Days = readonly DayStart[];

/** A block, and its time in seconds since 1970. */
export type Moment = Pick<Clock, "block" | "now">;

export type TimeOf = (block: number) => Promise<number>;

function isInOrder(days: Days): boolean {
  return days.every(([day, block], at) => {
    const [dayBefore, blockBefore] = days[at - 1] ?? [-1, -1];
    return day > dayBefore && block > blockBefore;
  });
}

export const daysSchema = z.object({ days: z.array(z.tuple([count, count])).check(z.refine(isInOrder)) });

export const dayAt = (seconds: number): number => Math.floor(seconds / SECONDS_PER_DAY);

/** As in "2026-12-31". */
export const dateOf = (day: number): string =>
  new Date(day * SECONDS_PER_DAY * 1000).toISOString().slice(0, 10);

export const firstBlockOf = (deployment: Deployment): number =>
  Math.min(...allPools(deployment).map(({ firstBlock }) => firstBlock));

export const timeThrough =
  (rpc: Client): TimeOf =>
  async (block) =>
    Number((await getBlock(rpc, { blockNumber: BigInt(block) })).timestamp);

/** The day of a block up to `head`, if the days reach that far. */
export function dayOfBlock(days: Days, block: number, head: Moment): number | undefined {
  let [low, high] = [0, days.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((days[middle] as DayStart)[1] <= block) low = middle + 1;
    else high = middle;
  }
  const day = days[low - 1]?.[0];
  return low < days.length || day === dayAt(head.now) ? day : undefined;
}

/** Drops the newest days until the chain bears one out, since a reorg can move the start of the last one. */
export async function confirmDays(days: Days, head: Moment, timeOf: TimeOf): Promise<Days> {
  for (let length = days.length; length > 0; length--) {
    const [day, block] = days[length - 1] as DayStart;
    if (block > head.block || dayAt(await timeOf(block)) !== day) continue;
    const before = days[length - 2];
    if (!before || dayAt(await timeOf(block - 1)) === before[0]) return days.slice(0, length);
  }
  return [];
}

/** Gives the start of each day after `days`, up to that of `head`. Where blocks come evenly, each takes two headers. */
export async function* findDays(
  days: Days,
  { firstBlock, head, timeOf }: { firstBlock: number; head: Moment; timeOf: TimeOf },
): AsyncGenerator<DayStart> {
  if (days.at(-1)?.[0] === dayAt(head.now)) return;
  const block = days.at(-1)?.[1] ?? firstBlock;
  let start: Moment = { block, now: await timeOf(block) };
  if (days.length === 0) yield [dayAt(start.now), block];
  while (dayAt(start.now) < dayAt(head.now)) {
    start = await firstFrom((dayAt(start.now) + 1) * SECONDS_PER_DAY, start, head, timeOf);
    yield [dayAt(start.now), start.block];
  }
}

/** The first block whose time is at least `time`, by interpolation between one that is too early and one that is not. */
async function firstFrom(time: number, early: Moment, late: Moment, timeOf: TimeOf): Promise<Moment> {
  let [low, high] = [early, late];
  for (let step = 0; high.block - low.block > 1; step++) {
    const share = step >= FREE_GUESSES && step % 2 === 0 ? 0.5 : (time - low.now) / (high.now - low.now);
    const block = Math.min(low.block + Math.ceil(share * (high.block - low.block)), high.block - 1);
    const found = { block, now: await timeOf(block) };
    if (found.now < time) low = found;
    else high = found;
  }
  return high;
}
