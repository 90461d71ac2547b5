// The sequencer's view of one pool: a follower on the RPC, whose checked logs are stored and served as pages.
import type { Client } from "viem";
import type { Pool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Failover } from "../../sdk/chain/failover.ts";
import { appendEvent, createFollower, emptyHistory, type HistoryStore } from "../../sdk/chain/follower.ts";
import { type HashedPool, type PoolSystem, poolSystem } from "../../sdk/chain/pool.ts";
import type { LogStore } from "./log-store.ts";
import type { Pace } from "./pace.ts";
import { createPageServer, type ServePage } from "./page-server.ts";

export type Indexer = {
  /** Catches up with the chain. */
  refresh(): Promise<void>;
  /** Answers from the pool as it was last checked. */
  read<T>(query: (snapshot: Snapshot) => T): Promise<T>;
  page: ServePage;
};

export type IndexerOptions = {
  pool: Pool;
  rpc: Client;
  /** `rpc`, with its requests shared among the pools. */
  shared: Client;
  failover: Failover;
  pace: Pace;
  pollMs: number;
  store: LogStore;
  hashes: Hashes;
};

/** A pool that fails on every RPC, say for its token, switches them only for this many polls in a row. */
const FAILURES_THAT_SWITCH = 8;
/** A node that is stuck looks like a chain at rest, so after this many polls with no new block another is asked. */
const STALL_PATIENCE = 30;

export function createIndexer(options: IndexerOptions): Indexer {
  const { pool, rpc, shared, failover, pace, pollMs, store, hashes } = options;
  const system = poolSystem(pool, hashes);
  const follower = createFollower(system, { rpc, shared, store: historyStore(system, store) });
  const pages = createPageServer(system.pages, rpc);
  let [movedAt, failed] = [Date.now(), 0];

  async function refresh(): Promise<void> {
    const [asked, before] = [failover.current(), follower.latest()];
    try {
      if ((await follower.refresh()) === "lagging")
        throw new Error("The RPC is behind what it has shown before.");
      failed = 0;
    } catch (error) {
      if (++failed <= FAILURES_THAT_SWITCH || failed % STALL_PATIENCE === 0) failover.switchFrom(asked);
      if (failed <= FAILURES_THAT_SWITCH) pace.hurry(1);
      throw error;
    }
    const reading = follower.latest();
    if (reading && reading !== before) {
      movedAt = Date.now();
      pace.saw({ block: reading.cursor.block, timestamp: reading.snapshot.clock.now });
      if (reading.state !== before?.state) pace.hurry();
      await pages.update(reading.pages, reading.cursor.block);
    } else if (Date.now() > movedAt + STALL_PATIENCE * pollMs) {
      movedAt = Date.now();
      failover.switchFrom(asked);
    }
  }

  return {
    refresh,
    async read(query) {
      const reading = follower.latest();
      if (!reading) throw new Error("The indexer has not caught up with the chain.");
      return query(reading.snapshot);
    },
    page: pages.serve,
  };
}

/** The database as a follower's store. After a reorg it gives the logs up to the newest block that the chain still has. */
function historyStore(system: PoolSystem, store: LogStore): HistoryStore<HashedPool, PoolEvent> {
  return {
    async load(isOnChain) {
      const stored = await store.load();
      let { cursor } = stored;
      while (cursor && !(await isOnChain(cursor))) cursor = await store.lastBlockBefore(cursor.block);
      if (!cursor) return undefined;
      const history = {
        ...emptyHistory(system),
        cursor: { block: cursor.block, blockHash: cursor.blockHash },
      };
      for (const log of stored.logs)
        if (log.block <= cursor.block) appendEvent(system, history, system.decode(log));
      return history;
    },
    save: ({ cursor }, { from, logs }) => store.replace(from, logs, cursor),
  };
}
