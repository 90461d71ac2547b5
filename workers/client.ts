// The SDK's client, off the page's thread. This file adds only what it takes to reach it through comlink.
import { expose, type ProxyMarked, proxy, transferHandlers } from "comlink";
import { type Address, custom, type Transport } from "viem";
import { defaultStore } from "#store";
import type { Deployment } from "../protocol/deployment.ts";
import type { Hashes } from "../protocol/hashes/hashes.ts";
import { loadTreeHashes } from "../prover/kernel/tree-hashes.ts";
import { unlessAborted } from "../sdk/abort.ts";
import { type Client, type ClientStatus, startClient } from "../sdk/client.ts";
import { keepErrorsWhole, SlotpoolError } from "../sdk/errors.ts";
import type {
  NoteView,
  Operation,
  Owner,
  Plan,
  PoolView,
  Progress,
  RequestView,
  WarningCode,
} from "../sdk/index.ts";
import type { Signer } from "../sdk/signer.ts";
import { linkProver, type PageProver } from "./prover-link.ts";

type Call = { method: string; params?: unknown };

/** A wallet's `request`. It gives a failure as a value, because comlink would drop a thrown error's code. */
export type Wallet = (
  call: Call,
) => Promise<{ result: unknown } | { error: { code?: number; message: string } }>;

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

export type WorkerOwner = Omit<Owner, "problems" | "request" | "send"> & {
  view(): Promise<OwnerView>;
  send(
    plan: Plan,
    accept: WarningCode[],
    wallet: Wallet | undefined,
    onProgress: (progress: Progress) => void,
  ): Promise<void>;
  /** Ends the `send` of an operation. */
  stop(operation: string): void;
};

export type WorkerClient = Pick<Client, "refresh" | "compareDeposits" | "verifyReceipt"> & {
  open(secret: Parameters<Client["open"]>[0]): Promise<WorkerOwner & ProxyMarked>;
  configure(settings: Settings): void;
  drawFromFaucet(token: Address, wallet: Wallet): Promise<bigint>;
};

/** The pools are polled together, so their changes are reported together. */
const GATHER_MS = 20;

/** `reader` is asked only while the settings read through the wallet. */
async function start(
  options: { deployment: Deployment; circuits: string; settings: Settings },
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
  const { client } = await startClient({
    ...{ deployment, circuits, prover, store: defaultStore(), transport: transportOf(settings) },
    hashes: await loadTreeHashes().catch(loadPlainHashes),
    loadHashes: async () => (await import("../prover/kernel/hashes.ts")).loadHashes().catch(loadPlainHashes),
  });
  client.subscribe(changed);
  client.preferRelayer(settings.preferredRelayer ?? undefined);

  return proxy({
    refresh: client.refresh,
    compareDeposits: client.compareDeposits,
    verifyReceipt: client.verifyReceipt,
    open: async (secret) => proxy(adaptOwner(client, await client.open(secret))),
    configure(next) {
      client.preferRelayer(next.preferredRelayer ?? undefined);
      client.readThrough(transportOf(next));
      void client.refresh();
    },
    async drawFromFaucet(token, wallet) {
      const { drawFromFaucet } = await import("../sdk/faucet.ts");
      return drawFromFaucet(deployment, token, await signerOf(wallet));
    },
  } satisfies WorkerClient);
}

/** Where the kernel cannot start, JavaScript gives the same hashes, more slowly. */
async function loadPlainHashes(): Promise<Hashes> {
  return (await import("../protocol/hashes/hashes.ts")).plainHashes;
}

function adaptOwner(client: Client, owner: Owner): WorkerOwner {
  const controllers = new Map<string, AbortController>();
  return {
    ...owner,
    async view() {
      const { pools } = client.status();
      const [notes, operations] = await Promise.all([owner.notes(), owner.operations()]);
      return { pools, notes, operations, problems: owner.problems, request: owner.request };
    },
    async send(plan, accept, wallet, onProgress) {
      const controller = new AbortController();
      const { signal } = controller;
      controllers.set(plan.operation, controller);
      const signer = wallet && (await unlessAborted(signal, () => signerOf(wallet)));
      await owner.send(plan, { accept, signer, signal, onProgress: (progress) => void onProgress(progress) });
    },
    stop: (operation) =>
      controllers.get(operation)?.abort(new SlotpoolError("aborted", "The operation was stopped.")),
  };
}

async function ask(wallet: Wallet, call: Call): Promise<unknown> {
  const answer = await wallet(call);
  if ("error" in answer) throw Object.assign(new Error(answer.error.message), answer.error);
  return answer.result;
}

/** Signs for the account that the wallet is on now, which the SDK holds against the plan's. */
async function signerOf(wallet: Wallet): Promise<Signer> {
  const currentAccount = async (): Promise<string> =>
    ((await ask(wallet, { method: "eth_accounts" })) as string[])[0] ?? "";
  const address = await currentAccount().catch(({ message }: Error) => {
    throw new SlotpoolError("wallet", `The wallet reported an error: “${message}”.`);
  });
  return {
    account: { address, type: "json-rpc" },
    async request(call: Call) {
      // The balance is asked before each transaction. An error from the sending itself would count as "may be under way".
      if (call.method === "eth_getBalance" && (await currentAccount()) !== address)
        throw new Error("It has moved to another account");
      return ask(wallet, call);
    },
  };
}

const worker = { start };

export type ClientWorker = typeof worker;

keepErrorsWhole(transferHandlers);
expose(worker);
