// Keeps a client's list of days up with the chain. A sequencer serves it in one request, and the RPC's headers give it
// in a few for each day. What is asked, and when, depends on the chain alone.
import { utf8ToBytes } from "@noble/hashes/utils.js";
import type { Client } from "viem";
import { allPools } from "../../protocol/deployment.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { t } from "../../protocol/text.ts";
import {
  confirmDays,
  type Days,
  dayAt,
  dayOfBlock,
  daysSchema,
  findDays,
  firstBlockOf,
  type Moment,
  timeThrough,
} from "../chain/days.ts";
import { type Context, sleep } from "../context.ts";
import { httpClient } from "../http.ts";
import type { Pools } from "../pools.ts";

export type Calendar = {
  /** The days that are known so far. It sends no request. */
  days(): Days;
  /** Whether the search has days left to find, and has not just failed. */
  isSearching(): boolean;
  /** Resolves once the days reach the pools' newest block, or the search has failed. */
  catchUp(): Promise<void>;
};

/** Unless it `isScheduled`, a calendar asks nothing before its first `catchUp`. */
export type CalendarOptions = { sequencers: readonly string[]; isScheduled: boolean };

/** A day's start is confirmed once more when the chain's clock has gone this far past it. */
const FINAL_SECONDS = 900;
const ANSWER_MS = 3000;
const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 600_000;
/** A scheduled search finds at most this many days in the time of a poll, to leave the RPC's allowance to the pools. */
const DAYS_PER_POLL = 16;

export function openCalendar(
  context: Context & { pools: Pools },
  rpc: Client,
  { sequencers, isScheduled }: CalendarOptions,
): Calendar {
  const { deployment, pools, store, fetch, stopped } = context;
  const firstBlock = firstBlockOf(deployment);
  const key = `pools/${deployment.chainId} days ${firstBlock}`;
  const timeOf = timeThrough(rpc);
  let days: Days = [];
  /** The chain's time when the days were last brought up to date. */
  let confirmedAt: number | undefined;
  let search: Promise<void> | undefined;
  let [isResting, retryMs] = [false, FIRST_RETRY_MS];

  const snapshots = (): Snapshot[] => allPools(deployment).flatMap((pool) => pools.snapshot(pool) ?? []);

  function isDue({ block, now }: Moment): boolean {
    const [day, start] = days.at(-1) ?? [];
    if (confirmedAt === undefined || day !== dayAt(now) || block < (start as number)) return true;
    return dayAt(confirmedAt - FINAL_SECONDS) < dayAt(now - FINAL_SECONDS);
  }

  /** A contract gives the time of each of its seals, so a list can be held against them all with no request. */
  function fitsSeals(given: Days): boolean {
    return snapshots().every(({ state, clock }) =>
      state.batches.every(({ sealedIn }, batch) => {
        const day = sealedIn === undefined ? undefined : dayOfBlock(given, sealedIn, clock);
        return day === undefined || day === dayAt(clock.sealedAt[batch] as number);
      }),
    );
  }

  /** The first list that starts where it must and fits the seals. With none, the days so far. */
  async function bestKnown(): Promise<Days> {
    const fromSequencer = (url: string) => () =>
      httpClient(url, () => t`The operator`, { fetch, answerMs: ANSWER_MS }).json(daysSchema, "/days");
    const fromStore = async () =>
      daysSchema.parse(JSON.parse(new TextDecoder().decode(await store.get(key))));
    for (const source of [...sequencers.map(fromSequencer), fromStore]) {
      const given = (await source().catch(() => undefined))?.days ?? [];
      if (given[0]?.[1] === firstBlock && given.length >= days.length && fitsSeals(given)) return given;
    }
    return days;
  }

  async function extend(head: Moment): Promise<void> {
    days = await confirmDays(await bestKnown(), head, timeOf);
    let found = 0;
    for await (const start of findDays(days, { firstBlock, head, timeOf })) {
      days = [...days, start];
      await store.set(key, utf8ToBytes(JSON.stringify({ days }))).catch(() => {});
      if (isScheduled && ++found % DAYS_PER_POLL === 0) await sleep(context, context.pollMs);
    }
    [confirmedAt, retryMs] = [head.now, FIRST_RETRY_MS];
  }

  function rest(): void {
    if (!isScheduled) return;
    isResting = true;
    void sleep(context, retryMs).then(() => {
      isResting = false;
      update();
    });
    retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
  }

  function update(): void {
    const [head] = snapshots()
      .map(({ clock }) => clock)
      .sort((a, b) => b.block - a.block);
    if (search || isResting || stopped.aborted || !head || !isDue(head)) return;
    search = extend(head)
      .catch(rest)
      .then(() => {
        search = undefined;
        context.changed();
      });
  }

  if (isScheduled) {
    context.subscribe(update);
    update();
  }
  return {
    days: () => days,
    isSearching: () => search !== undefined,
    async catchUp() {
      if (!isScheduled) update();
      await search;
    },
  };
}
