// A service's health check and Prometheus metrics. Both are public, so they name no client, withdrawal or job.
import { Hono, type MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { Counter, Gauge, Registry } from "prom-client";
import type { Loops } from "./loops.ts";

type Values = [label: string, value: number][];

export type Monitor = {
  /** Counts requests by their route's pattern. */
  count: MiddlewareHandler;
  /** Adds a gauge. At each scrape `read` returns a value for each label. If it fails, the gauge has no values. */
  gauge(name: string, help: string, label: string, read: () => Values | Promise<Values>): void;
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
        const values = await Promise.resolve()
          .then(read)
          .catch(() => []);
        for (const [key, value] of values) this.set({ [label]: key }, value);
      },
    });
  gauge("failing", "Tasks whose last run failed", "task", () =>
    Object.keys(loops.problems()).map((task) => [task, 1]),
  );
  gauge("memory_bytes", "The process's memory", "kind", () => Object.entries(process.memoryUsage()));

  return {
    gauge,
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
