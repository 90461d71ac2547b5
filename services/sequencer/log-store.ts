// A pool's checked logs, in the sequencer's database.
import { and, asc, desc, eq, gt, gte, like, lt } from "drizzle-orm";
import { type Address, type Hex, numberToHex } from "viem";
import { AMOUNT_EVENTS } from "../../protocol/any-amount/events.ts";
import { isAmountPool, type Pool } from "../../protocol/deployment.ts";
import type { EventFormat, PoolEvent } from "../../protocol/events.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import type { Cursor } from "../../sdk/chain/follower.ts";
import type { Log } from "../../sdk/chain/logs.ts";
import type { Database } from "../database.ts";
import { cursors, logs } from "./schema.ts";

export type LogStore = {
  /** Returns the logs from `fromBlock` on and the cursor, both as they stood at one moment. */
  load(fromBlock?: number): Promise<{ logs: Log[]; cursor: Cursor | undefined }>;
  /** Replaces all logs after `from` with `added` and moves the cursor, or does neither. */
  replace(from: Cursor | undefined, added: Log[], cursor: Cursor): Promise<void>;
  /** The last block before `block` that has a log. */
  lastBlockBefore(block: number): Promise<Cursor | undefined>;
  /** The latest logs, newest first. */
  recent(count: number): Promise<Log[]>;
  /** The transaction in `block` that spent a nullifier. */
  spender(block: number, nullifierHash: bigint): Promise<Hex | undefined>;
};

/** How a pool's logs are decoded, and written in pages. */
export const eventsOf = (pool: Pool): EventFormat<PoolEvent> =>
  isAmountPool(pool) ? AMOUNT_EVENTS : FIXED_EVENTS;

/** PostgreSQL takes 65,535 parameters in one statement. */
const ROWS_PER_INSERT = 2000;

export function createLogStore(db: Database, pool: Address): LogStore {
  const ofPool = eq(logs.pool, pool);

  return {
    load: (fromBlock = 0) =>
      db.transaction(
        async (tx) => ({
          logs: await tx
            .select()
            .from(logs)
            .where(and(ofPool, gte(logs.block, fromBlock)))
            .orderBy(asc(logs.block), asc(logs.logIndex)),
          cursor: (await tx.select().from(cursors).where(eq(cursors.pool, pool)))[0],
        }),
        { isolationLevel: "repeatable read" },
      ),
    replace: (from, added, cursor) =>
      db.transaction(async (tx) => {
        await tx.delete(logs).where(and(ofPool, gt(logs.block, from?.block ?? -1)));
        for (let start = 0; start < added.length; start += ROWS_PER_INSERT) {
          await tx
            .insert(logs)
            .values(added.slice(start, start + ROWS_PER_INSERT).map((log) => ({ pool, ...log })));
        }
        await tx
          .insert(cursors)
          .values({ pool, ...cursor })
          .onConflictDoUpdate({ target: cursors.pool, set: cursor });
      }),
    async lastBlockBefore(block) {
      const [last] = await db
        .select({ block: logs.block, blockHash: logs.blockHash })
        .from(logs)
        .where(and(ofPool, lt(logs.block, block)))
        .orderBy(desc(logs.block))
        .limit(1);
      return last;
    },
    recent: (count) =>
      db.select().from(logs).where(ofPool).orderBy(desc(logs.block), desc(logs.logIndex)).limit(count),
    async spender(block, nullifierHash) {
      const startsWithHash = like(logs.data, `${numberToHex(nullifierHash, { size: 32 })}%`);
      const [log] = await db
        .select()
        .from(logs)
        .where(and(ofPool, eq(logs.block, block), startsWithHash));
      return log?.transaction;
    },
  };
}
