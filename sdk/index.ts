// The entry of the package slotpool-sdk. docs/sdk.md is its manual.
import { defaultStore } from "#store";
import { createPhrase as createWords } from "../protocol/phrase.ts";
import { loadHashes } from "../prover/kernel/hashes.ts";
import { unlessAborted } from "./abort.ts";
import { type Client, type ClientOptions, startClient } from "./client.ts";
import type { Prover } from "./context.ts";

export type { AccountsContract, AmountPool, Deployment, FixedPool, Pool } from "../protocol/deployment.ts";
export type { Account } from "./accounts/account.ts";
export type { AccountName, PublicAccount } from "./accounts/methods.ts";
export type { AccountOperation } from "./accounts/operations.ts";
export type { AccountPlan } from "./accounts/planning.ts";
export type { AccountSendOptions } from "./accounts/send.ts";
export type { AccountView, HistoryEntry, Remedy } from "./accounts/view.ts";
export type { Client, ClientOptions, ClientStatus } from "./client.ts";
export type { Prover } from "./context.ts";
export type { DepositOption } from "./deposit-options.ts";
export { type ErrorCode, keepErrorsWhole, SlotpoolError } from "./errors.ts";
export { historyCsv } from "./history/csv.ts";
export type { History } from "./history/history.ts";
export { filterItems, type HistoryFilter, type HistoryItem, mergeItems } from "./history/item.ts";
export type { KeysStatus } from "./keys.ts";
export type { Secret } from "./note-methods.ts";
export type { NoteView } from "./note-view.ts";
export type { Operation, StepView } from "./operations.ts";
export type { Owner, RequestView } from "./owner.ts";
export type { Plan, PlanStep, PoolKind, Sum, Via, Warning, WarningCode } from "./plan.ts";
export type { DepositRequest, NoteChoice, PaymentList, RouteOptions } from "./planning.ts";
export type { PoolView } from "./pool-view.ts";
export type { ReceiptClaim, VerifiedReceipt } from "./receipts.ts";
export type { Progress } from "./run.ts";
export type { SendOptions } from "./send.ts";
export type { Signer } from "./signer.ts";
export { memoryStore, type Store } from "./store.ts";
export type { Crowd } from "./warnings.ts";

/** Twelve new words, which stand for all the notes that are deposited with them. Nobody can replace them. */
export function createPhrase(): string {
  return createWords().words.join(" ");
}

/** Resolves once every pool has been read or has failed. The client runs until `stop`. */
export async function createClient(options: ClientOptions): Promise<Client> {
  const own = createProver();
  const { prover = own, store = defaultStore() } = options;
  const hashes = await loadHashes();
  const { client, started } = await startClient({
    ...options,
    hashes,
    loadHashes: async () => hashes,
    prover,
    store,
  });
  await started;
  return { ...client, stop: () => client.stop().then(own.stop) };
}

/** snarkjs is loaded for the first proof, so that a client which only reads does not wait for it. */
function createProver(): Prover & { stop(): Promise<void> } {
  let loaded: Promise<typeof import("../prover/groth16.ts")> | undefined;
  const load = (): NonNullable<typeof loaded> => {
    loaded ??= import("../prover/groth16.ts");
    return loaded;
  };
  return {
    prove: (circuit, statement, { signal = new AbortController().signal, onStage }) =>
      unlessAborted(signal, async () => (await (await load()).prove(circuit, statement, onStage)).proof),
    verify: async (...claim) => (await load()).verify(...claim),
    async stop() {
      if (loaded) await (await import("../prover/engines.ts")).stopThreads();
    },
  };
}
