// A sequencer's HTTP API. It needs no private key, so a replica serves all of it.
import type { Context, Hono } from "hono";
import type { Logger } from "pino";
import type { Client } from "viem";
import * as z from "zod/mini";
import { type QuotesAnswer, quotesSchema, type Refusals, submissionSchema } from "../../protocol/api.ts";
import { type Deployment, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import type { Days } from "../../sdk/chain/days.ts";
import type { Database } from "../database.ts";
import { createApi, httpError, readJson } from "../http.ts";
import type { Loops } from "../loops.ts";
import { createMonitor, type Monitor } from "../monitor.ts";
import { createRateLimit } from "../rate-limits.ts";
import { type CostMeter, createCostMeter } from "./costs.ts";
import { serveDays } from "./days.ts";
import { createGasMeter, type GasMeter } from "./gas-meter.ts";
import { hasFault } from "./health.ts";
import { createLogStore } from "./log-store.ts";
import { pageResponse, type ServePage } from "./page-server.ts";
import { createPricing } from "./pricing.ts";
import type { RelayerContext } from "./relayer/context.ts";
import { createJobStore, type JobStore } from "./relayer/jobs.ts";
import { createQuotes } from "./relayer/quotes.ts";
import type { RelayerConfig } from "./relayer/settings.ts";
import { submitWithdrawal } from "./relayer/submit.ts";
import { createDecisionStore, type DecisionStore } from "./screening/decisions.ts";
import { createListingStore, type ListingStore } from "./screening/listings.ts";

/** The settings that a writer and a replica have in common. */
export type ApiSettings = {
  deployment: Deployment;
  /** The RPCs, in the order in which they are tried. */
  rpcUrls: string[];
  pollMs: number;
  /** The limit for each client. A tenth as many may be new withdrawals, because each costs a simulation. */
  requestsPerMinute: number;
  /** Take the client's address from `X-Forwarded-For`. Safe only if no one can go around the proxy. */
  behindProxy?: boolean;
  log: Logger;
};

export type SequencerApi = {
  routes: Hono;
  monitor: Monitor;
  meter: GasMeter;
  jobs: JobStore;
  /** Starts to serve a pool. Returns the pool's parts, of which the writer's loops use some. */
  addPool(pool: Pool, page: ServePage): ServedPool;
};

type ServedPool = {
  page: ServePage;
  relayerContext: RelayerContext;
  quotes(): Promise<QuotesAnswer>;
  costs: CostMeter;
  decisions: DecisionStore;
  listings: ListingStore;
  refusals(): Promise<Refusals>;
};

const MAX_BODY_BYTES = 8192;
/** All clients together may make as many requests as this many single ones. That bounds the rate limiter's memory. */
const CLIENTS_AT_FULL_RATE = 500;

/** Makes the API of a writer or a replica. `config` gives the writer's latest settings and conditions. */
export function createSequencerApi(
  settings: ApiSettings,
  { db, rpc, loops, config }: { db: Database; rpc: Client; loops: Loops; config: () => RelayerConfig },
): SequencerApi {
  const { deployment, pollMs } = settings;
  const jobs = createJobStore(db);
  const monitor = createMonitor(loops);
  const pools = new Map<string, ServedPool>();

  const meter = createGasMeter(rpc, { chainId: deployment.chainId, account: config().relayer, pollMs });

  return {
    monitor,
    meter,
    jobs,
    routes: createRoutes(settings, { pools, jobs, monitor, days: serveDays(rpc, deployment, pollMs) }),
    addPool(pool, page) {
      const pricing = createPricing(pool, meter, config);
      const { relayer, quoteSecret: secret } = config();
      const shared = { pool: pool.address, relayer, secret, pricing, now: () => Date.now() / 1000 };
      const quotes = createQuotes(shared);
      const [decisions, listings] = [createDecisionStore(db, pool), createListingStore(db, pool.address)];
      const served: ServedPool = {
        page,
        relayerContext: {
          ...shared,
          pool,
          quotes,
          jobs,
          rpc,
          onDearer: meter.remeasure,
          reverted: new Set(),
        },
        async quotes() {
          const told = config().conditions.pools[pool.address];
          // A writer that has stopped or lost its database cannot store that, so this process's own loops count too.
          // Many faults leave the relayer working.
          if (!told || told.hasFault || hasFault(loops, pool.address))
            return { quotes: await quotes.issue().catch(() => []), holdUp: "fault" };
          const [issued, affords] = await Promise.all([
            quotes.issue(),
            pricing.affordsBatch(told.openCount + 1),
          ]);
          return { quotes: issued, holdUp: affords ? undefined : "gas" };
        },
        costs: createCostMeter(rpc, pool, createLogStore(db, pool.address)),
        decisions,
        listings,
        refusals: async () => ({
          refusals: await decisions.refusals(),
          listings: isAmountPool(pool) ? await listings.latest() : undefined,
        }),
      };
      pools.set(pool.address, served);
      loops.start(`Reading receipts ${pool.address}`, 8 * pollMs, served.costs.refresh);
      return served;
    },
  };
}

/** `pools` is keyed by address, in lower case. */
type RouteSources = {
  pools: ReadonlyMap<string, ServedPool>;
  jobs: JobStore;
  monitor: Monitor;
  days(): Promise<Days>;
};

function createRoutes(
  { log, requestsPerMinute, behindProxy = false }: ApiSettings,
  { pools, jobs, monitor, days }: RouteSources,
): Hono {
  const limit = (what: string, perClient: number) =>
    createRateLimit(what, { perClient, overall: CLIENTS_AT_FULL_RATE * perClient, seconds: 60 }, behindProxy);
  const limitRequests = limit("requests", requestsPerMinute);
  const limitWithdrawals = limit("withdrawals", Math.ceil(requestsPerMinute / 10));

  function poolOf(c: Context): ServedPool {
    const pool = pools.get(c.req.param("pool")?.toLowerCase() ?? "");
    if (!pool) throw httpError(404, "This sequencer does not serve that pool.");
    return pool;
  }

  return createApi(log, MAX_BODY_BYTES)
    .use(monitor.count)
    .route("/", monitor.routes)
    .use((c, next) => limitRequests(c).then(next))
    .get("/pools/:pool/pages/:number{[0-9]{1,5}}", (c) => {
      const page = poolOf(c).page(Number(c.req.param("number")));
      if (!page) throw httpError(404, "The pool has not reached that page.");
      return c.body(...pageResponse(page));
    })
    .get("/days", async (c) => c.json({ days: await days() }))
    .get("/pools/:pool/quotes", async (c) => c.json(z.encode(quotesSchema, await poolOf(c).quotes())))
    .get("/pools/:pool/costs", (c) => c.json(poolOf(c).costs.latest()))
    .get("/pools/:pool/refusals", async (c) => c.json(await poolOf(c).refusals()))
    .post("/pools/:pool/withdrawals", async (c) => {
      const submission = await readJson(c, submissionSchema);
      const id = await submitWithdrawal(poolOf(c).relayerContext, submission, () => limitWithdrawals(c));
      return c.json({ id }, 202);
    })
    .get("/jobs/:id", async (c) => {
      const id = z.uuid().safeParse(c.req.param("id")).data;
      const job = id && (await jobs.find(id));
      if (!job) throw httpError(404, "There is no such job. A job is deleted once it is final.");
      return c.json(job);
    });
}
