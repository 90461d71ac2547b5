// The results service, which keeps the benchmark results that visitors submit: its start, routes and downloads.
import { ReadableStream, TextEncoderStream } from "node:stream/web";
import type { Context } from "hono";
import type { Logger } from "pino";
import * as z from "zod/mini";
import { toCsv } from "../../bench/csv.ts";
import {
  createDeletionKey,
  deletionKeySchema,
  keyedSubmissionSchema,
  type Submission,
  submissionSchema,
} from "../../bench/submissions.ts";
import { isReplica, type Storage } from "../database.ts";
import { createApi, httpError, readJson, type Service } from "../http.ts";
import { createLoops } from "../loops.ts";
import { createMonitor } from "../monitor.ts";
import { createRateLimit, type Rate } from "../rate-limits.ts";
import { type Capacity, type Collection, loadCollection } from "./collection.ts";
import { openResultStore, type StoredResult } from "./result-store.ts";

export type ResultsOptions = Partial<Capacity> & {
  /** A replica only reads. Its summary follows the writer's within `followMs`. */
  storage: Storage;
  followMs?: number;
  log: Logger;
  /** Believe `X-Forwarded-For` from any peer, and not only from loopback. Safe only if no one can go around the proxy. */
  behindProxy?: boolean;
  /** The limit on attempts to submit or delete, successful or not. */
  writes?: Rate;
  /** The limit on submissions that are stored. */
  submissions?: Rate;
  downloads?: Rate;
};

/** Enough for a result with every hash, system and depth, at the most runs that a plan allows. */
export const MAX_BODY_BYTES = 384 * 1024;

const removalSchema = z.pick(deletionKeySchema, { token: true });

/** Only a random UUID is an id. The other versions hold a time, which would show when a result came. */
function idOf(c: Context): string {
  const id = z.uuidv4().safeParse(c.req.param("id")).data;
  if (!id) throw httpError(400, "The request is malformed: a result's id is a random UUID.");
  return id;
}

/** Starts the service, and resolves once its summary is ready. It needs no pool and no chain. */
export async function startResults({
  storage,
  followMs = 30_000,
  log,
  maxRows = 200_000,
  maxBytes = 600e6,
  behindProxy = false,
  writes = { perClient: 120, overall: 6000, seconds: 60 },
  submissions = { perClient: 20, overall: 2000, seconds: 600 },
  downloads = { perClient: 10, overall: 100, seconds: 600 },
}: ResultsOptions): Promise<Service> {
  const store = await openResultStore(storage);
  let version = await store.version();
  let collection = await loadCollection(store, { maxRows, maxBytes });
  const limits = {
    writes: createRateLimit("requests", writes, behindProxy),
    submissions: createRateLimit("submissions", submissions, behindProxy),
    downloads: createRateLimit("downloads", downloads, behindProxy),
  };
  const loops = createLoops(log);
  loops.start("Database", followMs, async () => {
    await store.check();
    const latest = isReplica(storage) ? await store.version() : version;
    if (latest !== version)
      [collection, version] = [await loadCollection(store, { maxRows, maxBytes }), latest];
  });
  const monitor = createMonitor(loops);
  monitor.gauge("results", "Stored results", "of", () => [["all", collection.summary().results]]);
  const writable = (): Collection => {
    if (isReplica(storage))
      throw httpError(405, "This replica only reads. Send changes to the service that writes.");
    return collection;
  };

  async function download(c: Context, extension: "json" | "csv"): Promise<Response> {
    await limits.downloads(c);
    const [encode, type] = extension === "json" ? [asJson, "application/json"] : [asCsv, "text/csv"];
    const bytes = ReadableStream.from(encode(store.pages())).pipeThrough(new TextEncoderStream());
    return c.body(bytes as globalThis.ReadableStream, 200, {
      "content-type": `${type}; charset=utf-8`,
      "content-disposition": `attachment; filename="slotpool-crowd-results.${extension}"`,
    });
  }

  const api = createApi(log, MAX_BODY_BYTES)
    .use(monitor.count)
    .route("/", monitor.routes)
    .get("/summary", (c) => c.json(collection.summary()))
    .get("/results.json", (c) => download(c, "json"))
    .get("/results.csv", (c) => download(c, "csv"))
    .post("/submissions", async (c) => {
      await limits.writes(c);
      const submission = await readJson(c, submissionSchema);
      const deletionKey = createDeletionKey();
      await writable().submit(submission, deletionKey, () => limits.submissions(c));
      return c.json(deletionKey, 201);
    })
    .post("/submissions/:id", async (c) => {
      await limits.writes(c);
      const id = idOf(c);
      const { token, submission } = await readJson(c, keyedSubmissionSchema);
      const outcome = await writable().submit(submission, { id, token }, () => limits.submissions(c));
      return c.json({ id }, outcome === "stored" ? 201 : 200);
    })
    .delete("/submissions/:id", async (c) => {
      await limits.writes(c);
      await writable().remove({ id: idOf(c), ...(await readJson(c, removalSchema)) });
      return c.body(null, 204);
    });
  return { api, failed: store.failed, stop: () => loops.stop().then(store.close) };
}

type Pages = AsyncIterable<StoredResult[]>;

const CSV_COLUMNS = [
  ...["id", "day", "format", "suite", "seed", "compiler", "deviceClass", "browser", "threads"],
  ...["hidden", "drifted", "name", "system", "engine", "depth", "levels", "rounds", "opt", "failed"],
  ...["circuitSha256", "wasmSha256", "keySha256", "setupMs", "coldMs"],
  ...["witnessSamples", "proveSamples", "verifySamples"],
];

/** Streams `{ selfReported, results }` a page at a time, to bound memory. A result is a submission with its id and day. */
async function* asJson(pages: Pages): AsyncGenerator<string> {
  yield '{"selfReported":true,"results":[';
  let separator = "\n";
  for await (const page of pages) {
    const lines = page.map(({ id, day, submission }) =>
      JSON.stringify({ id, day, ...JSON.parse(submission) }),
    );
    yield separator + lines.join(",\n");
    separator = ",\n";
  }
  yield "\n]}\n";
}

function csvRecords({ id, day, submission }: StoredResult): Record<string, unknown>[] {
  const { device, flags, rows, ...run }: Submission = JSON.parse(submission);
  return rows.map((row) => ({
    id,
    day,
    ...run,
    ...device,
    deviceClass: device.class,
    ...flags,
    ...row,
    witnessSamples: row.witnessMs.join(" "),
    proveSamples: row.proveMs.join(" "),
    verifySamples: row.verifyMs.join(" "),
  }));
}

/** Streams one line of CSV for each cell of each result. */
async function* asCsv(pages: Pages): AsyncGenerator<string> {
  yield `${CSV_COLUMNS.join()}\r\n`;
  for await (const page of pages) {
    yield `${toCsv(page.flatMap(csvRecords), { columns: CSV_COLUMNS, header: false })}\r\n`;
  }
}
