// What a client asks of a deployment's sequencers besides their pages: quotes, and the reasons for refusals. It asks
// every sequencer about every pool, on a schedule, so that asking singles out no note and announces no withdrawal.
import type { Listing, QuotesAnswer, Refusal, Refusals } from "../protocol/api.ts";
import { allPools, type Pool } from "../protocol/deployment.ts";
import { isAmountSnapshot } from "../protocol/snapshot.ts";
import { type Context, sleep } from "./context.ts";
import type { Pools } from "./pools.ts";
import type { SequencerApi } from "./sequencer-api.ts";

/** A relayer's quotes for one pool, or why it gave none. */
type Quotes = QuotesAnswer & { url: string; problem?: string };

export type Sequencers = {
  api(url: string): SequencerApi;
  /** From each relayer that has been heard from, in the order in which they are to be tried. */
  quotes(pool: Pool): Quotes[];
  /** Whether any relayer's first answer for the pool is still awaited. */
  isAsking(pool: Pool): boolean;
  /** Asks one relayer for all its quotes now. */
  requote(url: string): Promise<void>;
  /** Puts one relayer first, or with `undefined` none. */
  prefer(url: string | undefined): void;
  /** The sequencers' own word on why they refused deposits. Absent until one has been heard from. */
  refusals(pool: Pool): Refusal[] | undefined;
  /** Likewise on why depositors are on their lists. */
  listings(pool: Pool): Listing[] | undefined;
  /** Resolves once every relayer has been heard from, or one has and the rest are slow. */
  started: Promise<unknown>;
};

const REQUOTE_MS = 30_000;
/** A sequencer that failed is asked again after this long, and then after twice as long each time, up to `REQUOTE_MS`. */
const FIRST_RETRY_MS = 2000;
const SLOW_MS = 3000;

/** The first of `apis` is the one that serves the pools' history, unless it fails. */
export function followSequencers(
  context: Context,
  pools: Pools,
  apis: ReadonlyMap<string, SequencerApi>,
): Sequencers {
  const { deployment, stopped } = context;
  const urls = [...apis.keys()];
  const api = (url: string): SequencerApi => apis.get(url) as SequencerApi;
  const keyOf = (url: string, { address }: Pool): string => `${url} ${address}`;
  const quotes = new Map<string, Quotes>();
  /** `about` is what the pool had refused and listed when the sequencer last answered. */
  const reasons = new Map<string, Refusals & { about: string }>();
  let preferred: string | undefined;

  async function requote(url: string): Promise<void> {
    const ask = async (pool: Pool): Promise<void> => {
      const answer = await api(url)
        .quotes(pool.address)
        .catch(({ message }: Error) => ({ quotes: [], problem: message }));
      quotes.set(keyOf(url, pool), { url, ...answer });
    };
    await Promise.all(allPools(deployment).map(ask));
    context.changed();
  }

  async function keepQuoting(url: string): Promise<void> {
    for (let retryMs = FIRST_RETRY_MS; ; await requote(url)) {
      const hasFailed = allPools(deployment).some((pool) => quotes.get(keyOf(url, pool))?.problem);
      await sleep(context, hasFailed ? retryMs : REQUOTE_MS);
      if (stopped.aborted) return;
      retryMs = hasFailed ? Math.min(2 * retryMs, REQUOTE_MS) : FIRST_RETRY_MS;
    }
  }

  /** A text that changes whenever the pool refuses a deposit or a list changes. It is empty until one of them has happened. */
  function subjectOf(pool: Pool): string {
    const snapshot = pools.latest(pool)?.snapshot;
    const refused = snapshot?.state.totals.refused;
    const lists =
      snapshot && isAmountSnapshot(snapshot)
        ? snapshot.lists.filter(({ seat }) => snapshot.state.listEdits[seat])
        : [];
    return [...(refused ? [refused] : []), ...lists.map(({ root }) => root)].join();
  }

  function reasonsOf<T>(pool: Pool, pick: (answer: Refusals) => T[]): T[] | undefined {
    const answers = urls.flatMap((url) => reasons.get(keyOf(url, pool)) ?? []);
    return answers.length > 0 || urls.length === 0 ? answers.flatMap(pick) : undefined;
  }

  /** Every client asks for all of a pool's reasons whenever it has refused another deposit, or a list has changed. */
  async function keepAskingWhy(url: string, pool: Pool): Promise<void> {
    const key = keyOf(url, pool);
    for (let retryMs = FIRST_RETRY_MS; !stopped.aborted; await sleep(context, context.pollMs)) {
      const about = subjectOf(pool);
      const known = reasons.get(key) ?? { about: "", refusals: [] };
      if (about === known.about) continue;
      const answer = await api(url)
        .refusals(pool.address)
        .catch(() => undefined);
      reasons.set(key, answer ? { about, ...answer } : known);
      context.changed();
      if (!answer) await sleep(context, retryMs);
      retryMs = answer ? FIRST_RETRY_MS : Math.min(2 * retryMs, REQUOTE_MS);
    }
  }

  const firstAnswers = urls.map(requote);
  for (const [at, url] of urls.entries()) {
    void firstAnswers[at]?.then(() => keepQuoting(url));
    for (const pool of allPools(deployment)) void pools.started.then(() => keepAskingWhy(url, pool));
  }

  /** The indexer has seen the user read the pools, so it is the last choice to see their withdrawal too. */
  const rank = (url: string): number => (url === preferred ? 0 : url === urls[0] ? 2 : 1);
  return {
    api,
    requote,
    quotes: (pool) =>
      urls.toSorted((a, b) => rank(a) - rank(b)).flatMap((url) => quotes.get(keyOf(url, pool)) ?? []),
    isAsking: (pool) => urls.some((url) => !quotes.has(keyOf(url, pool))),
    prefer(url) {
      preferred = url;
      context.changed();
    },
    refusals: (pool) => reasonsOf(pool, ({ refusals }) => refusals),
    listings: (pool) => reasonsOf(pool, ({ listings = [] }) => listings),
    started: Promise.race([
      Promise.all(firstAnswers),
      Promise.race(firstAnswers).then(() => sleep(context, SLOW_MS)),
    ]),
  };
}
