// The sequencer process: it connects the indexer, the batcher, the lister, the relayer and the API, and watches their health.
import { createHmac } from "node:crypto";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Address, createClient, type Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import type { Circuit } from "../../protocol/circuits.ts";
import { allPools, chainOf, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { toVerifyingKey, verifyingKeyHash } from "../../protocol/proof.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { createFailover } from "../../sdk/chain/failover.ts";
import { shareReads } from "../../sdk/chain/shared-reads.ts";
import { most } from "../bids.ts";
import { createChild } from "../child.ts";
import { confirmationSeconds } from "../confirmations.ts";
import { openDatabase, type Storage } from "../database.ts";
import type { Service } from "../http.ts";
import { createLedger } from "../ledger.ts";
import { createLoops } from "../loops.ts";
import { createPace } from "../pace.ts";
import { checkHasList, type ListSettings, openLists } from "../screening/lists.ts";
import { createSender, POLLS_PER_REPEAT, type Wallet } from "../sender.ts";
import { type ApiSettings, createSequencerApi } from "./api.ts";
import { type BatcherOptions, createBatcher } from "./batcher.ts";
import { hasFault, watchHealth } from "./health.ts";
import { createIndexer, type Indexer } from "./indexer.ts";
import { createLogStore } from "./log-store.ts";
import type { ProverChild } from "./prover-child.ts";
import { openRates, type RateSource } from "./rates.ts";
import { createRelayer } from "./relayer/relayer.ts";
import {
  type Conditions,
  type RelayerConfig,
  type RelayerSettings,
  saveRelayerConfig,
} from "./relayer/settings.ts";
import { editionStore } from "./screening/editions.ts";
import { createLister } from "./screening/lister.ts";
import { readSeats } from "./seat.ts";

export type SequencerOptions = ApiSettings &
  Pick<BatcherOptions, "confirmations" | "holdSeconds"> & {
    privateKey: Hex;
    slotCircuit: Circuit;
    storage: Storage;
    lists: ListSettings;
    relaying: RelayerSettings;
    rates: { sources: RateSource[]; maxAgeSeconds: number };
    /** The most that commits and withdrawals together may cost beyond their fees in a day, in wei. */
    dailyLoss: bigint;
  };

/** A job that could not be sent is tried again after this many polls. */
const POLLS_PER_RETRY = 10;
/** The health check fails once a list on chain has been behind for this many polls. */
const POLLS_PER_POST = 60;

/** Indexes, screens, seals, commits, lists and relays for every pool of a deployment. */
export async function startSequencer(options: SequencerOptions): Promise<Service> {
  const { deployment, privateKey, slotCircuit, relaying: settings, pollMs, log } = options;
  const { chainId } = deployment;
  checkHasList("sequencer", deployment, options.lists);
  const loops = createLoops(log);
  const { signal } = loops;
  const onSwitch = (index: number): void => log.debug(`Moving on to RPC ${index + 1}`);
  const failover = createFailover(options.rpcUrls, chainId, { signal, onSwitch });
  const rpc = createClient({
    account: privateKeyToAccount(privateKey),
    chain: chainOf(deployment),
    transport: failover.transport,
  });
  for (const pool of allPools(deployment)) await checkCanCommit(options, rpc, pool);

  const rates = await openRates(options.rates.sources, options.rates.maxAgeSeconds);

  const hashes = await loadHashes();
  const prover = createChild<ProverChild>(join(import.meta.dirname, "prover-child.ts"));
  const { db, check, failed, close } = await openDatabase(options.storage, "sequencer");
  async function stop(): Promise<void> {
    const stopped = loops.stop();
    prover.stop();
    await stopped.then(close);
  }

  try {
    const lists = await openLists(editionStore(db), options.lists, Date.now, signal);
    const account = rpc.account.address.toLowerCase() as Address;
    const ledger = createLedger(db, options.dailyLoss);
    const indexers = new Map<Address, Indexer>();

    async function readConditions(): Promise<Conditions> {
      const pools: Conditions["pools"] = {};
      for (const { address } of allPools(deployment)) {
        const indexer = indexers.get(address);
        const state = indexer?.hasRead() ? indexer.latest().state : undefined;
        pools[address] = {
          openCount: state?.batches[state.openBatch]?.entries.length ?? 0,
          hasFault: hasFault(loops, address),
        };
      }
      return { ...rates.current(), budget: most(await ledger.budgetLeft(), 0n), pools };
    }
    const config: RelayerConfig = {
      chainId,
      relayer: account,
      settings,
      conditions: await readConditions(),
      quoteSecret: createHmac("sha256", privateKey).update("quotes").digest("hex"),
    };
    await saveRelayerConfig(db, config);
    let saved = config.conditions;
    const api = createSequencerApi(options, { db, rpc, loops, config: () => config });
    const { meter, jobs, monitor } = api;
    const sender = createSender(rpc, {
      ledger,
      dataFee: meter.dataFee,
      patienceMs: POLLS_PER_REPEAT * pollMs,
      signal,
      onStuck: () => failover.switchFrom(failover.current()),
    });
    const pace = createPace({ deployment, pollMs, signal, isSending: sender.isSending });
    const shared = shareReads(rpc, chainId);
    const prove: BatcherOptions["prove"] = (statement) => {
      signal.throwIfAborted();
      return prover.call({ circuit: slotCircuit, statement });
    };

    for (const pool of allPools(deployment)) {
      const logs = createLogStore(db, pool.address);
      const indexer = createIndexer({ pool, rpc, shared, store: logs, hashes, failover, pace, pollMs });
      const { relayerContext, decisions, listings } = api.addPool(pool, indexer.page);
      const batcher = createBatcher({
        ...options,
        chainId,
        pool,
        seats: await readSeats(rpc, pool, account),
        rpc,
        indexer,
        sender,
        pricing: relayerContext.pricing,
        budgetLeft: ledger.budgetLeft,
        hash: hashes.node,
        lists,
        decisions,
        prove,
      });
      const patienceMs = POLLS_PER_POST * pollMs;
      const lister = isAmountPool(pool)
        ? createLister({
            pool,
            indexer,
            sender,
            pricing: relayerContext.pricing,
            hash: hashes.node,
            lists,
            listings,
            patienceMs,
            log,
          })
        : undefined;
      indexers.set(pool.address, indexer);

      // Whatever fails here fails again in the loop, which reports it.
      await indexer.refresh().catch(() => {});
      loops.start(`Indexing ${pool.address}`, 0, async () => (await pace.next()) && indexer.refresh());
      loops.start(`Seat ${pool.address}`, pollMs, batcher.checkSeat);
      loops.start(`Sealing ${pool.address}`, pollMs, batcher.seal);
      loops.start(`Committing ${pool.address}`, pollMs, batcher.commit);
      if (lister) {
        loops.start(`Committing late ${pool.address}`, pollMs, batcher.commitLate);
        loops.start(`Listing ${pool.address}`, pollMs, lister.post);
      }
      loops.start(
        `Relaying ${pool.address}`,
        pollMs,
        createRelayer(relayerContext, {
          indexer,
          logs,
          sender,
          settings,
          lister,
          restSeconds: (POLLS_PER_RETRY * pollMs) / 1000,
        }),
      );
    }
    loops.start("Sending", pollMs, sender.tend);
    loops.start("Reading the rates", 60 * pollMs, rates.reload);
    loops.start("Deleting old jobs", 60 * pollMs, () =>
      jobs.prune(settings.keepJobSeconds, Date.now() / 1000),
    );
    loops.start("Telling the replicas", pollMs, async () => {
      config.conditions = await readConditions();
      if (isDeepStrictEqual(config.conditions, saved)) return;
      await saveRelayerConfig(db, config);
      saved = config.conditions;
    });
    loops.start("Reading the lists", pollMs, lists.reload);
    loops.start("Database", 5 * pollMs, check);
    watchHealth({ deployment, rpc, account, meter, ledger, jobs, lists, indexers, monitor, loops, pollMs });
    return { api: api.routes, failed, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Throws if the slot key is not the pool's, or if the hold and the confirmations would use up this sequencer's turn. */
async function checkCanCommit(
  { slotCircuit, confirmations, holdSeconds }: SequencerOptions,
  rpc: Wallet,
  pool: Pool,
): Promise<void> {
  const keyHash = await readContract(rpc, {
    address: pool.address,
    abi: poolAbi,
    functionName: "slotKeyHash",
  });
  if (keyHash !== verifyingKeyHash(toVerifyingKey(slotCircuit.verificationKey))) {
    throw new Error(`The slot key does not belong to the pool ${pool.address}.`);
  }
  const waiting = await confirmationSeconds(rpc, confirmations);
  if (holdSeconds + waiting >= pool.turnLength) {
    throw new Error(
      `The hold (${holdSeconds} s) and the confirmations (${waiting} s) must together stay below the pool's turn of ${pool.turnLength} s.`,
    );
  }
}
