import { Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { proxy } from "hono/proxy";
import type { Logger } from "pino";
import * as z from "zod/mini";
import { buildRequestSchema } from "../../bench/catalog.ts";
import { type Deployment, deploymentSchema, isLoopback } from "../../protocol/deployment.ts";
import { describeFailure } from "../../services/failure.ts";
import { createApi, readJson } from "../../services/http.ts";
import { createBuilder } from "../bench/builder.ts";
import { STORE } from "../bench/store.ts";
import type { RunningAccounts } from "./accounts.ts";
import type { LocalChain } from "./chain.ts";
import type { LocalDeployment } from "./data-folder.ts";
import { serveFolder } from "./site.ts";

const MAX_BUILD_REQUEST_BYTES = 32_768;

/** Only an order that has an id can be cancelled. */
const orderSchema = z.object({ needs: z.array(buildRequestSchema), orderId: z.optional(z.uuid()) });

type GatewayOptions = Record<"api" | "results", Hono> & {
  log: Logger;
  stack: LocalDeployment;
  chain: LocalChain;
  accounts?: RunningAccounts;
  /** The folder served as `/circuits/`. */
  circuits: string;
  site: MiddlewareHandler;
};

export function deploymentAt(origin: string, { deployment }: LocalDeployment): Deployment {
  const urls = {
    rpcUrl: `${origin}/rpc`,
    apiUrl: `${origin}/api`,
    resultsUrl: `${origin}/results`,
    builderUrl: `${origin}/builder`,
  };
  return { ...deployment, ...urls };
}

export function createRpc(chain: LocalChain): Hono {
  return new Hono()
    .onError((error, c) => c.text(describeFailure(error), 502))
    .post("/", async (c) =>
      c.body(await chain.request(await c.req.text()), 200, { "content-type": "application/json" }),
    );
}

/** Puts the chain, the services and the app behind one origin, which a wallet can keep across restarts. */
export function createGateway(options: GatewayOptions): Hono {
  const { stack, chain, accounts, api, results, log, circuits, site } = options;
  /** Holds an answer back until the chain is saved, so that no caller sees a transaction that a crash could undo. */
  const saveFirst: MiddlewareHandler = async (_, next) => {
    await next();
    await chain.saveTransactions();
  };
  return (
    new Hono()
      // While the stack stops, an open page would otherwise fill the terminal with stack traces.
      .onError((error, c) => c.text(describeFailure(error), 502))
      .use(refuseOtherSites)
      .use("/api/*", saveFirst)
      .mount("/api", api.fetch)
      .mount("/results", results.fetch)
      .mount("/builder", createBuilderRoutes(log).fetch)
      .all("/nodes/:index{[0-2]}/*", (c) => {
        const index = c.req.param("index");
        const url = accounts?.nodeUrls()[Number(index)];
        const { pathname, search } = new URL(c.req.url);
        if (!url) return c.json({ error: "The node is not running." }, 503);
        return proxy(url + pathname.replace(/^\/nodes\/[^/]*/, "") + search, { raw: c.req.raw });
      })
      // Another project's page, which uses the SDK, has a port of its own.
      .use("/rpc", cors(), saveFirst)
      .use("/deployment.json", cors())
      .use("/circuits/*", cors())
      .route("/rpc", createRpc(chain))
      .use(async (c, next) => {
        // A rebuild or a reset changes what these URLs hold.
        c.header("cache-control", "no-cache");
        await next();
      })
      .get("/deployment.json", (c) => {
        const { origin } = new URL(c.req.url);
        const described = accounts?.describe((index) => `${origin}/nodes/${index}`);
        return c.json(z.encode(deploymentSchema, { ...deploymentAt(origin, stack), ...described }));
      })
      .route("/", serveFolder("/circuits/bench", STORE))
      .route("/", serveFolder("/circuits", circuits))
      .use(site)
  );
}

/**
 * Refuses requests from web pages that are not on this machine, since anvil lets its caller do anything.
 * Wallet extensions and programs get through: their requests have no web origin.
 */
const refuseOtherSites: MiddlewareHandler = async (c, next) => {
  const origin = c.req.header("origin") ?? "";
  const isForeign = origin === "null" || (/^https?:/.test(origin) && !isLoopback(origin));
  return isForeign ? c.text("Only pages on this machine may use its stack.", 403) : next();
};

/** Builds the benchmark's artifacts when its page asks, so that they delay nothing else. */
function createBuilderRoutes(log: Logger): Hono {
  const builder = createBuilder();
  return createApi(log, MAX_BUILD_REQUEST_BYTES)
    .get("/", (c) => c.json(builder.status()))
    .post("/", async (c) => {
      const { needs, orderId } = await readJson(c, orderSchema);
      void builder.build(needs, orderId);
      return c.json(builder.status(), 202);
    })
    .delete("/:orderId", (c) => {
      builder.cancel(c.req.param("orderId"));
      return c.json(builder.status());
    });
}
