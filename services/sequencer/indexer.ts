// The sequencer's view of one pool: a follower on the RPC, whose checked logs are stored and served as pages.
import type { Client } from "viem";
import type { Pool } from "../../protocol/deployment.ts";
import type { PoolEvent } from "../../protocol/events.ts";
import type { Hashes } from "../../protocol/hashes/hashes.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { appendEvent, createFollower, emptyHistory, type HistoryStore } from "../../sdk/chain/follower.ts";
import { type HashedPool, type PoolSystem, poolSystem } from "../../sdk/chain/pool.ts";
import { type KeepUpOptions, keepUp } from "../keep-up.ts";
import type { LogStore } from "./log-store.ts";
import { createPageServer, type ServePage } from "./page-server.ts";

export type Indexer = {
  /** Catches up with the chain. */
  refresh(): Promise<void>;
  /** Whether the pool has been read and checked at least once. */
  hasRead(): boolean;
  /** The pool as it was last checked. Throws unless `hasRead`. */
  latest(): Snapshot;
  page: ServePage;
};

type IndexerOptions = KeepUpOptions & {
  pool: Pool;
  rpc: Client;
  /** `rpc`, with its requests shared among the pools. */
  shared: Client;
  store: LogStore;
  hashes: Hashes;
};

export function createIndexer(options: IndexerOptions): Indexer {
  const { pool, rpc, shared, store, hashes } = options;
  const system = poolSystem(pool, hashes);
  const follower = createFollower(system, { rpc, shared, store: historyStore(system, store) });
  const pages = createPageServer(system.pages, rpc);
  const catchUp = keepUp(follower, options);

  return {
    async refresh() {
      const reading = await catchUp();
      if (reading) await pages.update(reading.pages, reading.cursor.block);
    },
    hasRead: () => follower.latest() !== undefined,
    latest() {
      const reading = follower.latest();
      if (!reading) throw new Error("The indexer has not caught up with the chain.");
      return reading.snapshot;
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
