// Running a server: until a signal stops it, or for the length of a measurement.

import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { type Logger, pino } from "pino";
import type { Storage } from "../services/database.ts";
import { closeServer, listen, type Service } from "../services/http.ts";
import { defaultDataFolder } from "./paths.ts";

export type ServerOptions = {
  port: number;
  host: string;
  data?: string;
  apiOnly?: boolean;
  behindProxy?: boolean;
};

type ServiceName = "sequencer" | "results";

const GRACE_MS = 5000;

/** Adds a clean-up, which is waited for at most `graceMs`. */
type Defer = (cleanUp: () => Promise<unknown>, graceMs?: number) => void;

/**
 * Runs a server until Ctrl-C, a closed terminal or `kill`, then runs its clean-ups, the last one first. The signal may
 * come at any point of the start. If a clean-up fails or hangs the rest still run, and the first failure is thrown.
 */
export async function serveUntilStopped(start: (defer: Defer) => Promise<unknown>): Promise<never> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  const defer: Defer = (cleanUp, graceMs = GRACE_MS) =>
    void cleanUps.push(() => Promise.race([cleanUp(), setTimeout(graceMs)]));
  const stopped = new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, resolve);
  });
  // Writing to a closed terminal fails, and must not end the process before it has cleaned up.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  const failures: unknown[] = [];
  const note = (error: unknown): void => void failures.push(error);
  await Promise.race([stopped, start(defer).then(() => stopped)]).catch(note);
  for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop()) await cleanUp().catch(note);
  if (failures.length > 0) throw failures[0];
  process.exit(0);
}

function storageOf(name: ServiceName, { data, apiOnly }: ServerOptions): Storage {
  const url = process.env.DATABASE_URL;
  if (url && data) throw new Error("Both --data and DATABASE_URL name a database. Give one.");
  if (url) return { url, isReplica: apiOnly };
  if (apiOnly)
    throw new Error("A replica shares a PostgreSQL database with its writer. Name that in DATABASE_URL.");
  return { folder: resolve(data ?? defaultDataFolder(name)) };
}

/** Runs a service that has a database, until it is stopped. */
export async function runWithStorage(
  name: ServiceName,
  options: ServerOptions,
  start: (storage: Storage, log: Logger) => Promise<Service>,
  onReady: (url: string) => void,
): Promise<never> {
  const storage = storageOf(name, options);
  return runService(options, (log) => start(storage, log), onReady);
}

/** Runs a service until it is stopped. Its log is JSON lines on stderr. */
export function runService(
  options: Pick<ServerOptions, "port" | "host">,
  start: (log: Logger) => Promise<Service>,
  onReady: (url: string) => void,
): Promise<never> {
  return serveUntilStopped(async (defer) => {
    // It listens before the service starts, so that a port in use is reported at once.
    let api = new Hono()
      .use(cors())
      .all("*", (c) => c.json({ error: "The service is starting. Try again." }, 503));
    const server = await listen(
      getRequestListener((request, env) => api.fetch(request, env)),
      options.port,
      options.host,
    );
    const service = await start(pino({ base: null }, process.stderr));
    defer(service.stop);
    defer(() => closeServer(server));
    api = service.api;
    if (service.upgrade) server.on("upgrade", service.upgrade);

    const { address, family, port } = server.address() as AddressInfo;
    onReady(`http://${family === "IPv6" ? `[${address}]` : address}:${port}`);
    throw await service.failed;
  });
}

/** Serves `app` on a free loopback port. */
export async function serveOnLoopback(app: Hono): Promise<{ url: string; close(): Promise<void> }> {
  const server = await listen(getRequestListener(app.fetch), 0);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => closeServer(server),
  };
}
