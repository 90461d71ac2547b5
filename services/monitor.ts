// A service's health check and Prometheus metrics. Both are public, so they name no client, withdrawal or job.
import { Hono, type MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Counter, Gauge, Registry } from "prom-client";
import { type Address, formatEther } from "viem";
import type { Ledger } from "./ledger.ts";
import type { Loops } from "./loops.ts";
import type { Lists } from "./screening/lists.ts";

export type Monitor = {
  /** Counts requests by their route's pattern. */
  count: MiddlewareHandler;
  /** Adds a gauge. At each scrape `read` returns a value for each label. If it fails, the gauge has no values. */
  gauge(name: string, help: string, label: string, read: () => Promise<[string, number][]>): void;
  /** Adds the gauges of a service that screens and sends transactions. */
  watchOperator(operator: { account: Address; balance(): bigint; ledger: Ledger; lists: Lists }): void;
  /** `/health` and `/metrics`. */
  routes: Hono;
};

export function createMonitor(loops: Pick<Loops, "problems">): Monitor {
  const registry = new Registry();
  const registers = [registry];
  const requests = new Counter({
    name: "slotpool_requests_total",
    help: "Requests that were answered",
    labelNames: ["route", "status"],
    registers,
  });

  const gauge: Monitor["gauge"] = (name, help, label, read) =>
    void new Gauge({
      name: `slotpool_${name}`,
      help,
      labelNames: [label],
      registers,
      async collect() {
        this.reset();
        for (const [key, value] of await read().catch(() => [])) this.set({ [label]: key }, value);
      },
    });
  gauge("failing", "Tasks whose last run failed", "task", async () =>
    Object.keys(loops.problems()).map((task) => [task, 1]),
  );
  gauge("memory_bytes", "The process's memory", "kind", async () => Object.entries(process.memoryUsage()));

  return {
    gauge,
    watchOperator({ account, balance, ledger, lists }) {
      const inCoins = (wei: bigint): number => Number(formatEther(wei));
      gauge("list_age_seconds", "Since a list was last known to be current", "list", async () =>
        lists.ages(),
      );
      gauge("balance", "The account's coins", "account", async () => [[account, inCoins(balance())]]);
      gauge(
        "ledger",
        "In coins: all income and all cost so far, and what is left of today's budget for losses",
        "entry",
        async () =>
          Object.entries({ ...(await ledger.totals()), budget: await ledger.budgetLeft() }).map(
            ([entry, wei]) => [entry, inCoins(wei)],
          ),
      );
    },
    async count(c, next) {
      await next();
      requests.inc({ route: routePath(c), status: c.res.status });
    },
    routes: new Hono()
      .get("/health", (c) => {
        const problems = loops.problems();
        const healthy = Object.keys(problems).length === 0;
        return c.json({ healthy, problems }, healthy ? 200 : 503);
      })
      .get("/metrics", async (c) =>
        c.text(await registry.metrics(), 200, { "content-type": registry.contentType }),
      ),
  };
}
