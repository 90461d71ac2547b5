import { createClient } from "viem";
import { getBlockNumber } from "viem/actions";
import { allPools } from "../../protocol/deployment.ts";
import { createFailover } from "../../sdk/chain/failover.ts";
import { openDatabase } from "../database.ts";
import type { Service } from "../http.ts";
import { createLoops } from "../loops.ts";
import { type ApiSettings, createSequencerApi } from "./api.ts";
import { createLogStore, eventsOf } from "./log-store.ts";
import { loadRelayerConfig } from "./relayer/settings.ts";
import { followStoredPages } from "./stored-pages.ts";

/** The pools share one head, which is asked for only this often. */
const POLLS_PER_HEAD = 12;

/**
 * Starts a replica (`--api-only`): a process with no key that serves a sequencer's whole API from its PostgreSQL
 * database. It stores the withdrawals that it takes as jobs, and the writer sends them.
 */
export async function startReplica(settings: ApiSettings & { databaseUrl: string }): Promise<Service> {
  const { deployment, rpcUrls, pollMs, log } = settings;
  const loops = createLoops(log);
  const { transport } = createFailover(rpcUrls, deployment.chainId, { signal: loops.signal });
  const rpc = createClient({ transport });
  const { db, failed, close } = await openDatabase(
    { url: settings.databaseUrl, isReplica: true },
    "sequencer",
  );
  let config = await loadRelayerConfig(db);
  const { relayer } = config;
  const api = createSequencerApi(settings, { db, rpc, loops, config: () => config });
  loops.start("Reading the settings", pollMs, async () => {
    config = await loadRelayerConfig(db);
    if (config.relayer !== relayer) throw new Error("The sequencer has a new key. Restart this replica.");
  });

  for (const pool of allPools(deployment)) {
    const pages = followStoredPages(rpc, createLogStore(db, pool.address), eventsOf(pool));
    await pages.refresh();
    api.addPool(pool, pages.page);
    loops.start(`Following ${pool.address}`, pollMs, async () => {
      await pages.refresh();
      const lag = Number(await getBlockNumber(rpc, { cacheTime: POLLS_PER_HEAD * pollMs })) - pages.block();
      if (lag > deployment.maxLagBlocks)
        throw new Error("The sequencer that writes this database has fallen behind.");
    });
  }
  return { api: api.routes, failed, stop: () => loops.stop().then(close) };
}
