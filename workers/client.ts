// The SDK's client, off the page's thread. This file adds only what it takes to reach it through comlink.

import { expose, type ProxyMarked, proxy, transferHandlers } from "comlink";
import { type Address, custom, type Transport } from "viem";
import { defaultStore } from "#store";
import type { Catalog } from "../protocol/catalog.ts";
import type { AccountsContract, Deployment } from "../protocol/deployment.ts";
import type { Hashes } from "../protocol/hashes/hashes.ts";
import { setLanguage } from "../protocol/text.ts";
import { loadTreeHashes } from "../prover/kernel/tree-hashes.ts";
import { type Client, type ClientStatus, startClient } from "../sdk/client.ts";
import { setClockOffset } from "../sdk/clock.ts";
import { keepErrorsWhole } from "../sdk/errors.ts";
import type { AccountName, NoteView, Operation, Owner, Plan, PoolView, RequestView } from "../sdk/index.ts";
import type { AccountRequest, WorkerAccount } from "./account.ts";
import { linkProver, type PageProver } from "./prover-link.ts";
import { adaptSend, ask, type Sending, signerOf, type Wallet } from "./sending.ts";

export type Settings = { readThrough: "site" | "wallet"; preferredRelayer: string | null };

export type Status = ClientStatus & { hasProverFallenBack: boolean };

/** `pools` are as they stood before the notes were looked up, so a pool that counts as read was searched. */
export type OwnerView = {
  pools: PoolView[];
  notes: NoteView[];
  operations: Operation[];
  problems: string[];
  request?: RequestView;
};

export type WorkerOwner = Omit<Owner, "problems" | "request" | "send" | "proveAhead"> &
  Sending<Plan> & { view(): Promise<OwnerView>; proveAhead(plan: Plan): void; stopProvingAhead(): void };

export type WorkerClient = Pick<
  Client,
  "refresh" | "compareDeposits" | "deleteRecords" | "hasAccountRecords" | "verifyReceipts" | "findAccount"
> & {
  open(secret: Parameters<Client["open"]>[0]): Promise<WorkerOwner & ProxyMarked>;
  addAccounts(contracts: AccountsContract[]): void;
  openAccount(request: AccountRequest): Promise<WorkerAccount & ProxyMarked>;
  recoverAccountKey(name: AccountName, wallet: Wallet, onNode: (index: number) => void): Promise<string>;
  configure(settings: Settings): void;
  setClockOffset(ms: number): void;
  /** Does nothing, so that the page can tell that the worker answers. */
  ping(): void;
  /** Makes the client's warnings and errors those of a catalog, or with `undefined` English. */
  translate(catalog: Catalog | undefined): Promise<void>;
  drawFromFaucet(token: Address, wallet: Wallet): Promise<bigint>;
};

/** The pools are polled together, so their changes are reported together. */
const GATHER_MS = 20;

/** `reader` is asked only while the settings read through the wallet. */
async function start(
  options: {
    deployment: Deployment;
    circuits: string;
    settings: Settings;
    catalog?: Catalog;
    clockOffset: number;
  },
  reader: Wallet,
  pageProver: PageProver,
  onChange: (status: Status) => void,
): Promise<WorkerClient & ProxyMarked> {
  const { deployment, circuits, settings } = options;
  let hasProverFallenBack = false;
  let isGathering = false;

  function changed(): void {
    if (isGathering) return;
    isGathering = true;
    setTimeout(() => {
      isGathering = false;
      onChange({ ...client.status(), hasProverFallenBack });
    }, GATHER_MS);
  }

  const transportOf = ({ readThrough }: Settings): Transport | undefined =>
    readThrough === "wallet"
      ? custom({ request: (call) => ask(reader, call) }, { retryCount: 0 })
      : undefined;
  const prover = linkProver(pageProver, () => {
    hasProverFallenBack = true;
    changed();
  });
  // English is better than no client.
  await translate(options.catalog).catch(() => {});
  setClockOffset(options.clockOffset);
  const { client, addAccounts } = await startClient({
    deployment,
    circuits,
    prover,
    store: defaultStore(),
    transport: transportOf(settings),
    hashes: await loadTreeHashes().catch(loadPlainHashes),
    loadHashes: async () => (await import("../prover/kernel/hashes.ts")).loadHashes().catch(loadPlainHashes),
  });
  client.subscribe(changed);
  client.preferRelayer(settings.preferredRelayer ?? undefined);

  return proxy({
    refresh: client.refresh,
    compareDeposits: client.compareDeposits,
    hasAccountRecords: client.hasAccountRecords,
    deleteRecords: client.deleteRecords,
    verifyReceipts: client.verifyReceipts,
    open: async (secret) => proxy(adaptOwner(client, await client.open(secret))),
    addAccounts,
    setClockOffset(ms) {
      setClockOffset(ms);
      changed();
    },
    ping() {},
    findAccount: client.findAccount,
    openAccount: async (request) => proxy((await import("./account.ts")).adaptAccount(client, request)),
    recoverAccountKey: async (name, wallet, onNode) =>
      client.recoverAccountKey({
        ...name,
        signer: await signerOf(wallet),
        onNode: (index) => void onNode(index),
      }),
    configure(next) {
      client.preferRelayer(next.preferredRelayer ?? undefined);
      client.readThrough(transportOf(next));
      void client.refresh();
    },
    translate: (catalog) => translate(catalog).then(changed),
    async drawFromFaucet(token, wallet) {
      const { drawFromFaucet } = await import("../sdk/faucet.ts");
      return drawFromFaucet(deployment, token, await signerOf(wallet));
    },
  } satisfies WorkerClient);
}

async function translate(catalog: Catalog | undefined): Promise<void> {
  setLanguage(catalog && (await import("../protocol/catalog.ts")).languageOf(catalog));
}

/** Where the kernel cannot start, JavaScript gives the same hashes, more slowly. */
async function loadPlainHashes(): Promise<Hashes> {
  return (await import("../protocol/hashes/hashes.ts")).plainHashes;
}

function adaptOwner(client: Client, owner: Owner): WorkerOwner {
  let provingAhead: AbortController | undefined;
  return {
    ...owner,
    proveAhead(plan) {
      provingAhead = new AbortController();
      void owner.proveAhead(plan, { signal: provingAhead.signal });
    },
    stopProvingAhead: () => provingAhead?.abort(),
    async view() {
      const { pools } = client.status();
      const [notes, operations] = await Promise.all([owner.notes(), owner.operations()]);
      return { pools, notes, operations, problems: owner.problems, request: owner.request };
    },
    ...adaptSend(owner.send),
  };
}

const worker = { start };

export type ClientWorker = typeof worker;

keepErrorsWhole(transferHandlers);
expose(worker);
