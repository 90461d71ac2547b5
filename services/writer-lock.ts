// The lock that keeps a second writer out of a PostgreSQL database.
//
// It is an advisory lock in a transaction that stays open. A session's lock would guard nothing behind PgBouncer in
// transaction mode, which lends one session to many clients but never shares a transaction. The holder keeps sending
// queries, and the server ends a transaction that falls silent, so the backend of a dead connection lets go too.
import pg from "pg";

export type WriterLock = {
  /** Resolves once the lock is known to be held. A lock that was lost is taken again first. */
  hold(): Promise<void>;
  /** Resolves with the cause if another writer has taken over. `hold` rejects from then on. */
  lost: Promise<Error>;
  release(): Promise<void>;
};

/** How long a silent holder keeps the lock. */
const LAPSE_MS = 15_000;
const LOCK_NOT_AVAILABLE = "55P03";

/** Makes a service's lock, which the first call of `hold` takes. */
export function createWriterLock(config: pg.ClientConfig, service: string, lapseMs = LAPSE_MS): WriterLock {
  const beatMs = lapseMs / 5;
  const patienceMs = lapseMs + beatMs;
  let session: pg.Client | undefined;
  let confirmedAt = 0;
  let confirming: Promise<void> | undefined;
  let ended: Error | undefined;
  let onLost: (cause: Error) => void;
  const lost = new Promise<Error>((resolve) => {
    onLost = resolve;
  });

  /** Runs `text` in the lock's session, which is dropped if that fails or takes over `timeoutMs`. */
  async function ask(client: pg.Client, text: string, timeoutMs: number): Promise<void> {
    const timer = setTimeout(() => void client.end(), timeoutMs);
    try {
      await client.query(text);
    } catch (error) {
      void client.end();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  }

  async function take(): Promise<void> {
    const client = new pg.Client(config);
    client.on("error", () => {
      if (session === client) session = undefined;
    });
    await client.connect();
    // It waits for longer than a dead holder can last. In "read committed" the transaction does not hold up vacuums.
    const lock = `
      begin isolation level read committed;
      select set_config(name, '0', true) from pg_settings where name in ('statement_timeout', 'transaction_timeout');
      set local idle_in_transaction_session_timeout = ${lapseMs};
      set local lock_timeout = ${patienceMs};
      select pg_advisory_xact_lock(hashtext('slotpool ${service}'))`;
    await ask(client, lock, 2 * patienceMs).catch((cause: pg.DatabaseError) => {
      if (cause.code !== LOCK_NOT_AVAILABLE) throw cause;
      ended = new OtherWriterError(
        `Another ${service} process writes to this database. Use --api-only for a replica.`,
      );
      onLost(ended);
    });
    if (ended) {
      void client.end();
      throw ended;
    }
    [session, confirmedAt] = [client, Date.now()];
  }

  async function confirm(): Promise<void> {
    if (ended) throw ended;
    if (!session) return take();
    const askedAt = Date.now();
    try {
      await ask(session, "select", 2 * beatMs);
      confirmedAt = askedAt;
    } catch {
      session = undefined;
      await confirm();
    }
  }

  function beat(): Promise<void> {
    confirming ??= confirm().finally(() => {
      confirming = undefined;
    });
    return confirming;
  }
  // Whoever needs the lock meets the same failure in `hold`.
  const beating = setInterval(() => beat().catch(() => {}), beatMs).unref();

  return {
    lost,
    hold: async () => (session && Date.now() - confirmedAt < 2 * beatMs ? undefined : beat()),
    async release() {
      clearInterval(beating);
      ended ??= new Error("The database is closed.");
      const last = session;
      session = undefined;
      // The rollback frees the lock before this returns, which the end of a connection through a pooler does not.
      if (last)
        await ask(last, "rollback", beatMs).then(
          () => last.end(),
          () => {},
        );
    },
  };
}

export class OtherWriterError extends Error {
  override name = "OtherWriterError";
}
