import fc from "fast-check";
import { expect, test } from "vitest";
import { confirmDays, dayAt, dayOfBlock, findDays } from "./days.ts";

const DAY = 86_400;

/** Brings `known` up to the head of a chain, and counts the headers that it took. */
async function search(timeAt, last, known = []) {
  let headers = 0;
  async function timeOf(block) {
    headers++;
    return timeAt(block);
  }
  const head = { block: last, now: timeAt(last) };
  const days = [...(await confirmDays(known, head, timeOf))];
  for await (const start of findDays([...days], { firstBlock: 0, head, timeOf })) days.push(start);
  return { days, head, headers };
}

const gaps = fc.array(fc.constantFrom(0, 1, 12, 3600, DAY - 1, DAY, 40 * DAY), { maxLength: 60 });
const shortGaps = fc.array(fc.constantFrom(0, 1, 12, 3600), { maxLength: 20 });

function timesOf(some) {
  const times = [6 * DAY - 13];
  for (const gap of some) times.push(times.at(-1) + gap);
  return times;
}

test("every block gets its day, however the clock jumps or stands, and after a reorg of less than a day", async () => {
  const holds = fc.asyncProperty(gaps, shortGaps, gaps, async (common, lost, kept) => {
    const [before, after] = [lost, kept].map((fork) => timesOf([...common, ...fork]));
    const old = await search((block) => before[block], before.length - 1);
    expect(before.map((_, block) => dayOfBlock(old.days, block, old.head))).toEqual(before.map(dayAt));
    const { days, head } = await search((block) => after[block], after.length - 1, old.days);
    expect(after.map((_, block) => dayOfBlock(days, block, head))).toEqual(after.map(dayAt));
  });
  await fc.assert(holds, { seed: 1, numRuns: 200 });
});

test("a block beyond the days that are known has no day", () => {
  const head = { block: 30, now: 9 * DAY };
  const days = [
    [5, 10],
    [6, 20],
  ];
  expect([9, 19, 20].map((block) => dayOfBlock(days, block, head))).toEqual([undefined, 5, undefined]);
});

test("a year of even blocks takes two headers a day", async () => {
  const { days, headers } = await search((block) => 7 + 12 * block, 365 * 7200 - 1);
  expect(days).toHaveLength(365);
  expect(headers).toBeLessThanOrEqual(2 * 365);
});
