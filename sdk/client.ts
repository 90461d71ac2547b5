// A client follows one deployment. It owns the schedule that keeps its requests independent of any note: it reads
// every pool, and fetches the quotes and the keys, for every user alike.

import { utf8ToBytes } from "@noble/hashes/utils.js";
import { stringify } from "viem";
import {
  type AccountsContract,
  allPools,
  type Deployment,
  deploymentSchema,
  isLocal,
  relayersOf,
} from "../protocol/deployment.ts";
import type { Hashes, TreeHashes } from "../protocol/hashes/hashes.ts";
import { parseDocument } from "../protocol/json.ts";
import { t } from "../protocol/text.ts";
import type { AccountMethods } from "./accounts/methods.ts";
import { openRpc, type RpcChoice } from "./chain/rpc.ts";
import type { Context, Prover } from "./context.ts";
import { rethrow, SlotpoolError, toSlotpoolError } from "./errors.ts";
import { failsafeStore } from "./failsafe-store.ts";
import { fetchDocument } from "./files.ts";
import { fetchUntil } from "./http.ts";
import { type KeysStatus, openKeys, untilItWorks } from "./keys.ts";
import type { NoteMethods } from "./note-methods.ts";
import { type PoolView, viewPool } from "./pool-view.ts";
import { followPools } from "./pools.ts";
import { sequencerApi } from "./sequencer-api.ts";
import { followSequencers } from "./sequencers.ts";
import type { Store } from "./store.ts";

export type ClientOptions = {
  /** The URL of a `deployment.json`, or its contents. */
  deployment: string | URL | object;
  /** Reads the chain through this, in place of the deployment's RPCs. Several URLs stand in for each other. */
  transport?: RpcChoice;
  /** By default IndexedDB in a browser, and the user's data folder in Node. */
  store?: Store;
  /** By default snarkjs, on Slotpool's kernel. */
  prover?: Prover;
  /** The folder of the key files. By default `circuits/` beside the deployment's URL, or at the root of its API's host. */
  circuits?: string | URL;
  /** The APIs of the sequencers to talk to, by default all of the deployment's. With none, only the RPC is read. */
  sequencers?: readonly string[];
  /**
   * If false, the keys and the list of days are fetched only when they are needed. Their hosts can then tell that a
   * payment is coming, or that a history is being read.
   */
  prefetchKeys?: boolean;
  /** How often the chain is looked at: by default every 8 seconds, and twice a second on the local chain. */
  pollMs?: number;
  /** Makes every HTTP request, for instance through a proxy. */
  fetch?: typeof fetch;
};

export type ClientStatus = {
  pools: PoolView[];
  keys: KeysStatus;
  /** Whether some relayer's first quotes are still awaited. */
  isQuoting: boolean;
  /** False while the store is full or blocked. Deposits and lists of payments are then refused. */
  isStoreLasting: boolean;
};

export type Client = NoteMethods &
  AccountMethods & {
    deployment: Deployment;
    status(): ClientStatus;
    /** Calls `listener` whenever a status, a note or an operation may have changed. Gives the function that ends this. */
    subscribe(listener: () => void): () => void;
    /** Looks at the chain now, ahead of the schedule, and tries the keys and the store again if they had failed. */
    refresh(): Promise<void>;
    /** Puts one of the deployment's relayers first. With `undefined`, the one that is not also the indexer comes first. */
    preferRelayer(url: string | undefined): void;
    /** From now on reads the chain through this alone, or with `undefined` through the deployment's RPCs. */
    readThrough(transport: RpcChoice | undefined): void;
    stop(): Promise<void>;
  };

const LOCAL_PACE = { pollMs: 500, patienceMs: 30_000 };
const PUBLIC_PACE = { pollMs: 8000, patienceMs: 300_000 };

type Starting = {
  client: Client;
  /** Resolves when every pool and relayer has been tried. */
  started: Promise<unknown>;
  /** Names the contracts that a local stack has deployed since the start. It must come before any question about an account. */
  addAccounts(contracts: AccountsContract[]): void;
};

/** Gives the client without waiting for any pool to be read. */
export async function startClient(
  options: ClientOptions & {
    hashes: TreeHashes;
    loadHashes(): Promise<Hashes>;
    prover: Prover;
    store: Store;
  },
): Promise<Starting> {
  const { hashes, prover, prefetchKeys = true } = options;
  const life = new AbortController();
  const fetch = fetchUntil(life.signal, options.fetch ?? globalThis.fetch);
  const { deployment, circuits } = await locate(options, fetch).catch((error: unknown) =>
    Promise.reject(toSlotpoolError(error, "invalid-input")),
  );
  const store = failsafeStore(options.store, () => context.changed());
  const listeners = new Set<() => void>();
  const pace = isLocal(deployment) ? LOCAL_PACE : PUBLIC_PACE;
  const context: Context = {
    ...{ deployment, hashes, prover, fetch, store, stopped: life.signal },
    pollMs: options.pollMs ?? pace.pollMs,
    patienceMs: pace.patienceMs,
    changed() {
      for (const listener of [...listeners]) queueMicrotask(listener);
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };

  await store.check();

  const rpc = openRpc(deployment, { fetch, signal: life.signal }, options.transport);
  const urls = options.sequencers ?? relayersOf(deployment);
  const apis = new Map(urls.map((url) => [url, sequencerApi(url, { fetch })]));
  const pools = followPools(context, rpc, [...apis.values()]);
  const sequencers = followSequencers(context, pools, apis);
  const keys = openKeys(context, rpc, circuits);
  // The pools come first, since the keys would take a slow connection from them.
  if (prefetchKeys) void pools.started.then(() => (life.signal.aborted ? undefined : keys.load()));

  const loadNoteMethods = untilItWorks(async () => {
    const [{ noteMethods }, hashes] = await Promise.all([
      import("./note-methods.ts"),
      options.loadHashes(),
    ]).catch(notDownloaded);
    return noteMethods({ ...context, hashes, pools, sequencers, keys }, rpc, {
      sequencers: urls,
      isScheduled: prefetchKeys,
    });
  });
  // An account's parties are public, so its contracts are followed only once a caller asks about one.
  const loadAccountMethods = untilItWorks(async () =>
    (await import("./accounts/methods.ts").catch(notDownloaded)).accountMethods({ ...context, pools, keys }),
  );
  // Every client loads the notes' methods, so that doing so does not tell that a note was opened.
  pools.started.then(loadNoteMethods).catch(() => {});

  const client: Client = {
    deployment,
    open: async (secret) => (await loadNoteMethods()).open(secret).catch(rethrow),
    status: () => ({
      pools: allPools(deployment).map((pool) => viewPool(deployment, pools, pool)),
      keys: keys.status(),
      isQuoting: allPools(deployment).some(sequencers.isAsking),
      isStoreLasting: store.isLasting(),
    }),
    subscribe: context.subscribe,
    refresh: async () =>
      void (await Promise.all([
        pools.refresh(),
        keys.status().state === "failed" && keys.load(),
        !store.isLasting() && store.check(),
      ])),
    preferRelayer: sequencers.prefer,
    readThrough: rpc.readThrough,
    compareDeposits: async (request) => (await loadNoteMethods()).compareDeposits(request).catch(rethrow),
    hasAccountRecords: async (whose) => (await loadNoteMethods()).hasAccountRecords(whose).catch(rethrow),
    deleteRecords: async (whose) => (await loadNoteMethods()).deleteRecords(whose).catch(rethrow),
    verifyReceipt: async (text) => (await loadNoteMethods()).verifyReceipt(text).catch(rethrow),
    verifyReceipts: async (text) => (await loadNoteMethods()).verifyReceipts(text).catch(rethrow),
    openAccount: async (request) => (await loadAccountMethods()).openAccount(request).catch(rethrow),
    findAccount: async (request) => (await loadAccountMethods()).findAccount(request).catch(rethrow),
    recoverAccountKey: async (request) =>
      (await loadAccountMethods()).recoverAccountKey(request).catch(rethrow),
    async stop() {
      life.abort();
      context.changed();
    },
  };
  return {
    client,
    started: Promise.all([pools.started, sequencers.started]),
    addAccounts(contracts) {
      // In place, so that owners that are already open also refuse these contracts as recipients.
      deployment.accounts = contracts;
    },
  };
}

function notDownloaded(cause: unknown): never {
  throw new SlotpoolError(
    "internal",
    t`A part of Slotpool could not be downloaded. Check your connection, and start again.`,
    { cause },
  );
}

async function locate(
  { deployment: given, circuits }: ClientOptions,
  fetch: Context["fetch"],
): Promise<{ deployment: Deployment; circuits: URL }> {
  const toUrl = (place: string | URL): URL => new URL(place, globalThis.location?.href);
  const url = typeof given === "string" || given instanceof URL ? toUrl(given) : undefined;
  // An object may hold its amounts as the file's strings, or as bigints.
  const deployment = url
    ? await fetchDocument(fetch, url, deploymentSchema)
    : parseDocument("The deployment", utf8ToBytes(stringify(given)), deploymentSchema);
  if (circuits) return { deployment, circuits: toUrl(String(circuits).replace(/\/?$/, "/")) };
  return { deployment, circuits: url ? new URL("circuits/", url) : new URL("/circuits/", deployment.apiUrl) };
}
