import { Console } from "node:console";
import type { Server } from "node:http";
import { basename, join } from "node:path";
import type { HttpBindings } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono, type MiddlewareHandler } from "hono";
import { siteHeaders } from "../build/content-policy.ts";
import { SITE } from "../build/site.ts";
import { packSource, SOURCE_ARCHIVE } from "../build/source.ts";
import { ROOT } from "../paths.ts";

/** Serves `folder` at `path`. A missing file is a 404, whatever is mounted behind it. */
export function serveFolder(path: string, folder: string): Hono {
  const files = serveStatic({
    root: folder,
    precompressed: true,
    rewriteRequestPath: (requested) => requested.slice(path.length),
  });
  return new Hono().get(`${path}/*`, files, (c) => c.notFound());
}

export function builtSite(): MiddlewareHandler {
  const files = serveStatic({ root: SITE });
  return (c, next) => {
    for (const [name, value] of Object.entries(siteHeaders())) c.header(name, value);
    return files(c, next);
  };
}

/** The app from its source, with Vite's hot reload on `server`. */
export async function liveSite(server: Server): Promise<MiddlewareHandler<{ Bindings: HttpBindings }>> {
  const { createLogger, createServer } = await import("vite");
  const vite = await createServer({
    configFile: join(ROOT, "vite.config.ts"),
    // Stdout is for the command's result.
    customLogger: createLogger("info", { console: new Console(process.stderr), allowClearScreen: false }),
    server: { middlewareMode: true, hmr: { server } },
  });
  await packSource();
  const archive = serveStatic({ path: SOURCE_ARCHIVE });
  return async (c, next) => {
    if (c.req.path === `/${basename(SOURCE_ARCHIVE)}`) return archive(c, next);
    vite.middlewares(c.env.incoming, c.env.outgoing);
    return RESPONSE_ALREADY_SENT;
  };
}
