import type { Client } from "viem";
import type { EventFormat, PoolEvent } from "../../protocol/events.ts";
import { appendToPages, type Pages } from "../../protocol/pages.ts";
import type { Cursor } from "../../sdk/chain/follower.ts";
import type { LogStore } from "./log-store.ts";
import { createPageServer, type ServePage } from "./page-server.ts";

type StoredPages = { refresh(): Promise<void>; page: ServePage; block(): number };

/** A pool's pages, from the logs that another process has checked and stored. */
export function followStoredPages(rpc: Client, store: LogStore, events: EventFormat<PoolEvent>): StoredPages {
  const server = createPageServer(events.pages, rpc);
  let pages: Pages<PoolEvent> = { full: [], open: [] };
  let last: Cursor | undefined;
  let seen: Cursor | undefined;

  return {
    page: server.serve,
    block: () => seen?.block ?? 0,
    async refresh() {
      // The last block with a log is read again, to see whether a reorg has undone it.
      let { logs, cursor } = await store.load(last?.block);
      if (cursor?.blockHash === seen?.blockHash) return;
      if (last && logs[0]?.blockHash !== last.blockHash) {
        [pages, last] = [{ full: [], open: [] }, undefined];
        ({ logs, cursor } = await store.load());
      }
      for (const log of logs)
        if (log.block !== last?.block) appendToPages(events.pages, pages, events.decodeLog(log));
      [last, seen] = [logs.at(-1), cursor];
      if (cursor) await server.update(pages, cursor.block);
    },
  };
}
