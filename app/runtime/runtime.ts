// All that the pages reach outside themselves: the SDK's client in its worker, the wallets and the settings.

import { QueryClient, skipToken, useQuery } from "@tanstack/react-query";
import { proxy, type Remote, transferHandlers } from "comlink";
import pLimit from "p-limit";
import { createContext, use, useSyncExternalStore } from "react";
import type { Config } from "wagmi";
import { watchConnection } from "wagmi/actions";
import { allPools, type Deployment } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { clockOffset } from "../../sdk/clock.ts";
import { keepErrorsWhole } from "../../sdk/errors.ts";
import type { ClientWorker, Settings, Status, WorkerClient, WorkerOwner } from "../../workers/client.ts";
import { linkWorker } from "../../workers/link.ts";
import { chosenLanguage, type LanguageCode, loadLanguage, type Translation } from "../language/language.ts";
import { connectedWallet, walletConfig } from "../wallet/config.ts";
import { watchClock } from "./deployment.ts";
import { pageProver } from "./prover.ts";
import { openSettings, type SettingsStore } from "./settings.ts";
import { type SlowWatch, watchSlow } from "./slow.ts";

/** Puts a question to something in the worker. It rejects if the worker has stopped. */
export type Ask<Api> = <T>(question: (api: Api) => Promise<T>) => Promise<T>;

/** A phrase, some notes, a view key or a payment request that the worker has open. If they cannot be opened, every question says why. */
export type Owner = { id: number; isReadOnly: boolean; ask: Ask<Remote<WorkerOwner>> };

export type Runtime = {
  deployment: Deployment;
  settings: SettingsStore;
  wallets: Config;
  queries: QueryClient;
  ask: Ask<Remote<WorkerClient>>;
  open(secret: Parameters<WorkerClient["open"]>[0]): Owner;
  /** Resolves once every query under `OWNER_KEY` has an answer that is newer than this call. */
  reread(): Promise<void>;
  /** Changes the language of the pages and of the client, and keeps all that is under way. */
  chooseLanguage(code: LanguageCode): Promise<void>;
  /** Ends the prover's worker, and gives its jobs to a fresh one. */
  replaceProver(): void;
};

/** Every query whose key starts with this is run again whenever the client reports a change. */
export const OWNER_KEY = "owner";
const STATUS_KEY = ["status"];
const LANGUAGE_KEY = ["language"];
const SLOW_KEY = "slow";

/** How long each worker may take to answer before the page says so. */
const SLOW_MS = { client: 20_000, prover: 60_000 };
const PING_MS = 2000;

type WorkerName = keyof typeof SLOW_MS;

export function startRuntime(deployment: Deployment, translation: Translation): Runtime {
  // Workers and a local chain answer even while the browser is offline.
  const always = { networkMode: "always", retry: false, gcTime: Number.POSITIVE_INFINITY } as const;
  const queries = new QueryClient({ defaultOptions: { queries: always, mutations: always } });
  const wallets = walletConfig(deployment);
  const settings = openSettings(deployment);
  const reread = rereader(queries);

  function publish(status: Status): void {
    queries.setQueryData(STATUS_KEY, status);
    void reread();
  }

  keepErrorsWhole(transferHandlers);
  const worker = new Worker(new URL("../../workers/client.ts", import.meta.url), { type: "module" });
  const { call, end, ended } = linkWorker<ClientWorker>(
    worker,
    () =>
      t`The part of the page that reads the pools has stopped. Reload the page. A payment that you began may still arrive, so look at it before you pay again.`,
  );
  const options = {
    deployment,
    circuits: new URL("circuits/", location.href).href,
    settings: settings.get(),
    catalog: translation.catalog,
    clockOffset: clockOffset(),
  };
  const watch = (name: WorkerName): SlowWatch =>
    watchSlow(SLOW_MS[name], (isSlow) => queries.setQueryData([SLOW_KEY, name], isSlow));
  const prover = pageProver(watch("prover"));
  const client = call((remote) =>
    remote.start(options, proxy(connectedWallet(wallets)), proxy(prover), proxy(publish)),
  );
  const ask: Runtime["ask"] = (question) => call(async () => question(await client));
  // A worker that has stopped is reported once, in the status.
  const tell = (order: Parameters<Runtime["ask"]>[0]): void => void ask(order).catch(() => {});

  publish(statusWithout(deployment, "loading", t`The pool has not been read yet.`));
  client.catch(end);
  ended.addEventListener("abort", () => publish(statusWithout(deployment, "failed", ended.reason.message)));
  settings.subscribe(() => tell((remote) => remote.configure(settings.get())));
  watchConnection(wallets, {
    onChange: () => settings.get().readThrough === "wallet" && tell((remote) => remote.refresh()),
  });
  watchClock(() => tell((remote) => remote.setClockOffset(clockOffset())));
  void keepPinging(ask, watch("client"));
  // Every visitor fetches the prover, so that doing so announces no withdrawal.
  whenIdle(prover.warmUp);

  let owners = 0;
  function open(secret: Parameters<Runtime["open"]>[0]): Owner {
    const owner = ask((remote) => remote.open(secret));
    owner.catch(() => {});
    return {
      id: owners++,
      isReadOnly: "viewKey" in secret,
      ask: (question) => call(async () => question(await owner)),
    };
  }

  queries.setQueryData(LANGUAGE_KEY, translation.code);
  async function chooseLanguage(code: LanguageCode): Promise<void> {
    const { catalog } = await loadLanguage(code);
    chosenLanguage.write(code);
    queries.setQueryData(LANGUAGE_KEY, code);
    tell((remote) => remote.translate(catalog));
  }

  return {
    deployment,
    settings,
    wallets,
    queries,
    ask,
    open,
    reread,
    chooseLanguage,
    replaceProver: prover.replace,
  };
}

/** The status while the worker gives none. */
function statusWithout(deployment: Deployment, state: "loading" | "failed", problem: string): Status {
  return {
    pools: allPools(deployment).map((pool) => ({ pool, state, problem })),
    keys: { state: "loading" },
    isQuoting: state === "loading",
    isStoreLasting: true,
    hasProverFallenBack: false,
  };
}

/** Runs the owners' queries again. A search can outlast a poll, so a running one finishes first, and all changes meanwhile share the next. */
function rereader(queries: QueryClient): Runtime["reread"] {
  const inTurn = pLimit(1);
  const queryKey = [OWNER_KEY];
  let next: Promise<void> | undefined;
  return () => {
    next ??= inTurn(async () => {
      await queries.refetchQueries({ queryKey, fetchStatus: "fetching" }, { cancelRefetch: false });
      next = undefined;
      await queries.invalidateQueries({ queryKey });
    });
    return next;
  };
}

/** Goes on until the worker has stopped, which the status reports. */
async function keepPinging(ask: Runtime["ask"], watch: SlowWatch): Promise<void> {
  while (
    await watch(ask((remote) => remote.ping())).then(
      () => true,
      () => false,
    )
  )
    await new Promise((resolve) => setTimeout(resolve, PING_MS));
}

function whenIdle(work: () => void): void {
  // Safari has no idle callbacks.
  if (typeof requestIdleCallback === "function") requestIdleCallback(work, { timeout: 2000 });
  else setTimeout(work, 500);
}

export const RuntimeContext = createContext<Runtime | undefined>(undefined);

export function useRuntime(): Runtime {
  return use(RuntimeContext) as Runtime;
}

export function useStatus(): Status {
  return useQuery<Status>({ queryKey: STATUS_KEY, queryFn: skipToken }).data as Status;
}

export function useIsSlow(worker: WorkerName): boolean {
  return useQuery<boolean>({ queryKey: [SLOW_KEY, worker], queryFn: skipToken }).data ?? false;
}

export function useLanguage(): LanguageCode {
  return useQuery<LanguageCode>({ queryKey: LANGUAGE_KEY, queryFn: skipToken }).data as LanguageCode;
}

export function useSettings(): Settings {
  const { settings } = useRuntime();
  return useSyncExternalStore(settings.subscribe, settings.get);
}
