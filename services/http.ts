// What every service's HTTP API has in common, and the server that it listens on.
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import type { Duplex } from "node:stream";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Logger } from "pino";
import type * as z from "zod/mini";
import { describeIssue } from "../protocol/json.ts";
import { describeFailure } from "./failure.ts";

/** A running service: its routes, which the caller puts on a port, and the way to shut it down. */
export type Service = {
  api: Hono;
  /** Takes over a connection that asks for another protocol. */
  upgrade?(request: IncomingMessage, socket: Duplex): void;
  /** Resolves with the cause if the service cannot go on. The caller then stops it, and exits with an error. */
  failed: Promise<Error>;
  stop(): Promise<void>;
};

/** Makes an error whose status and message are sent to the client. Any other error is logged, and answered with 500. */
export function httpError(status: ContentfulStatusCode, message: string): HTTPException {
  return new HTTPException(status, { message });
}

/** Makes a public API: any origin may call it, replies are uncached unless a route says so, and errors are `{ error }`. */
export function createApi(log: Logger, maxBodyBytes: number): Hono {
  const tooLarge = (): never => {
    throw httpError(413, `The request is too large: the limit is ${maxBodyBytes} bytes.`);
  };
  return new Hono()
    .use(cors(), bodyLimit({ maxSize: maxBodyBytes, onError: tooLarge }), (c, next) => {
      c.header("cache-control", "no-store");
      return next();
    })
    .notFound((c) => c.json({ error: "There is no such route." }, 404))
    .onError((error, c) => {
      // Close a connection whose body was not read, because the client's next request on it would be lost.
      if (c.req.raw.body && !c.req.raw.bodyUsed) c.header("connection", "close");
      if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
      log.error(`A request failed: ${describeFailure(error)}`);
      return c.json({ error: "The server could not handle the request. Try again." }, 500);
    });
}

export async function readJson<T>(c: Context, schema: z.ZodMiniType<T>): Promise<T> {
  const body: unknown = await c.req.json().catch(() => {
    throw httpError(400, "The request's body is not JSON.");
  });
  const { data, error } = schema.safeParse(body);
  if (error) throw httpError(400, `The request is malformed: ${describeIssue(error)}.`);
  return data;
}

export async function listen(handle: RequestListener, port: number, host = "127.0.0.1"): Promise<Server> {
  const server = createServer(handle).listen(port, host);
  await once(server, "listening").catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "EADDRINUSE") throw cause;
    throw new Error(`Port ${port} is in use. Stop what listens there, or choose another with --port.`, {
      cause,
    });
  });
  return server;
}

export async function closeServer(server: Server): Promise<void> {
  const closed = once(server.close(), "close");
  // A request in progress gets a moment to finish.
  const cut = setTimeout(() => server.closeAllConnections(), 1000);
  await closed.finally(() => clearTimeout(cut));
}
