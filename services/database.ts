// Opening a service's database, and guarding it against second writers, crashes and connections that hang.
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { sql } from "drizzle-orm";
import { drizzle as onPostgres } from "drizzle-orm/node-postgres";
import { migrate as migratePostgres } from "drizzle-orm/node-postgres/migrator";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import { drizzle as onPglite } from "drizzle-orm/pglite";
import { migrate as migratePglite } from "drizzle-orm/pglite/migrator";
import pg from "pg";
import { lockFolder } from "./lock.ts";
import { createWriterLock, OtherWriterError, type WriterLock } from "./writer-lock.ts";

export type Database = PgDatabase<PgQueryResultHKT>;

/**
 * Where a service keeps its data: PGlite in a folder, or a PostgreSQL server. Each service has one writer. A replica
 * is a further process that serves the API from the writer's server.
 */
export type Storage = { folder: string } | { url: string; isReplica?: boolean };

export type OpenDatabase = {
  db: Database;
  /** Rejects if the database does not answer. A service calls it regularly, because it also keeps PGlite's folder small. */
  check(): Promise<void>;
  /** Resolves with the cause if the database can no longer be used. The process must then end. */
  failed: Promise<Error>;
  close(): Promise<void>;
};

type ServiceName = "sequencer" | "results";

/** PGlite is vacuumed each time that it has written this much to its write-ahead log. */
const VACUUM_BYTES = 2_000_000;
/** A connection to PostgreSQL that is busy for this long counts as dead, at both of its ends. */
const BUSY_MS = 120_000;

/** Opens a service's database. A writer migrates it and locks out other writers of the same service. */
export function openDatabase(storage: Storage, service: ServiceName): Promise<OpenDatabase> {
  return "url" in storage ? openPostgres(storage, service) : openPglite(storage.folder, service);
}

export function isReplica(storage: Storage): boolean {
  return "url" in storage && storage.isReplica === true;
}

function migrationsOf(service: ServiceName): { migrationsFolder: string; migrationsTable: string } {
  return { migrationsFolder: join(import.meta.dirname, service, "migrations"), migrationsTable: service };
}

async function openPglite(folder: string, service: ServiceName): Promise<OpenDatabase> {
  // PGlite itself would let two processes corrupt the folder.
  const unlock = await lockFolder(folder);
  const path = join(folder, "pglite");
  // A new database is made under another name and then renamed, because a half-made one would never open.
  if (!existsSync(path)) {
    const draft = `${path}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    await rename(draft, path);
  }
  const client = new GuardedPglite(path);
  const db = onPglite(client);
  await migratePglite(db, migrationsOf(service));
  // Old segments of the log are then deleted, and not kept for reuse.
  await client.exec("set wal_recycle = off");

  /** PGlite has no background processes, so nothing else frees dead rows or trims the log. */
  async function check(): Promise<void> {
    const due = `select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${VACUUM_BYTES}`;
    if ((await client.query(due)).rows.length === 0) return;
    for (const command of ["vacuum", "checkpoint"]) await client.exec(command);
  }
  const failed = once(client.crash.signal, "abort").then(() => client.crash.signal.reason);
  return { db, check, failed, close: () => client.close().finally(unlock) };
}

/** PGlite that takes no more queries after a crash, such as that of a full disk. The next one would spin for ever. */
class GuardedPglite extends PGlite {
  readonly crash = new AbortController();

  override async execProtocolStream(
    ...request: Parameters<PGlite["execProtocolStream"]>
  ): ReturnType<PGlite["execProtocolStream"]> {
    this.crash.signal.throwIfAborted();
    try {
      return await super.execProtocolStream(...request);
    } catch (cause) {
      const { severity, message } = cause as pg.DatabaseError;
      if (severity === "PANIC" || severity === "FATAL")
        this.crash.abort(new Error(`The database in ${this.dataDir} has crashed (${message}).`, { cause }));
      throw cause;
    }
  }

  override async close(): Promise<void> {
    if (!this.crash.signal.aborted) await super.close();
  }
}

async function openPostgres(storage: Storage & { url: string }, service: ServiceName): Promise<OpenDatabase> {
  const config = { connectionString: withVerifiedTls(storage.url), connectionTimeoutMillis: 10_000 };
  const lock = isReplica(storage) ? undefined : createWriterLock(config, service);
  const pool = new GuardedPool(config, lock);
  const db = onPostgres(pool);
  // Drizzle's own method never gives back a connection on which "begin" failed, and so would use up the pool.
  db.transaction = async (run, options) => {
    const client = await pool.connect();
    try {
      return await onPostgres(client).transaction(async (tx) => {
        // The backend of a dead connection would otherwise keep its rows locked.
        await tx.execute(sql.raw(`set local idle_in_transaction_session_timeout = ${BUSY_MS}`));
        const result = await run(tx);
        // The process may have been frozen meanwhile, for long enough that another writer has taken over.
        await lock?.hold();
        return result;
      }, options);
    } finally {
      client.release();
    }
  };

  async function check(): Promise<void> {
    await pool.query("select").catch((cause: NodeJS.ErrnoException) => {
      if (cause instanceof OtherWriterError) throw cause;
      const message = /CERT|UNABLE_TO_VERIFY/.test(cause.code ?? "")
        ? `The database's certificate is not trusted (${cause.code}). Add sslrootcert=FILE to DATABASE_URL, with the file of the authority that signed it, or set sslmode=no-verify.`
        : `The database does not answer (${cause.message || cause.code}).`;
      throw new Error(message, { cause });
    });
  }
  const close = (): Promise<void> => pool.end().finally(lock?.release);

  try {
    await check();
    if (lock) await migratePostgres(db, migrationsOf(service));
  } catch (error) {
    await close();
    throw error;
  }
  return { db, check, failed: lock?.lost ?? new Promise(() => {}), close };
}

/**
 * Spells out that TLS checks the server's certificate. `pg` does so for these modes today, but it prints a warning
 * into the log, and its next major version will check nothing.
 */
function withVerifiedTls(url: string): string {
  if (url.includes("uselibpqcompat=true")) return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)\b/, "verify-full");
}

type OnConnect = (error: Error | undefined, client: pg.PoolClient | undefined, done: () => void) => void;

/** A pool that lends a writer's connections only while it holds its lock, and that ends those which hang. */
class GuardedPool extends pg.Pool {
  readonly #lock: WriterLock | undefined;

  constructor(config: pg.PoolConfig, lock: WriterLock | undefined) {
    super(config);
    this.#lock = lock;
    const timers = new WeakMap<pg.PoolClient, NodeJS.Timeout>();
    // A connection that breaks fails its own query, and the pool makes another.
    this.on("error", () => {})
      .on("connect", (client) => client.on("error", () => {}))
      .on("acquire", (client) => timers.set(client, setTimeout(() => client.end(), BUSY_MS).unref()))
      .on("release", (_, client) => clearTimeout(timers.get(client)));
  }

  /** The pool's own `query` calls this with a callback. */
  override connect(callback?: OnConnect): Promise<pg.PoolClient> {
    const connected = Promise.resolve(this.#lock?.hold()).then(() => super.connect());
    if (callback) {
      connected.then(
        (client) => callback(undefined, client, client.release),
        (error: Error) => callback(error, undefined, () => {}),
      );
    }
    return connected;
  }
}
