// Checks an account's plan and sends it. It is written to the journal before it leaves the device, and only the chain
// ends the wait for it.

import { encodeFunctionData, type Hex } from "viem";
import * as z from "zod/mini";
import { accountsAbi as abi } from "../../protocol/abi.ts";
import { encodeReclaimAction, encodeSettleOwn } from "../../protocol/accounts/calls.ts";
import { hideBalance, randomSalt, sealAmount } from "../../protocol/accounts/cipher.ts";
import { accountsFor, settleInClear, type Task } from "../../protocol/accounts/settlement.ts";
import { type ActionBatch, placeOfAction } from "../../protocol/accounts/state.ts";
import { t } from "../../protocol/text.ts";
import { handOverCallGroup } from "../call-group.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import { SEAL } from "../chain/gas.ts";
import { invalidInput, SlotpoolError, toSlotpoolError } from "../errors.ts";
import { ACTION_WORDS } from "../funds.ts";
import type { Attempt } from "../journal.ts";
import { checkAccepted, randomId, sumOf } from "../plan.ts";
import { type Approval, approvalCall, approvalsFor } from "../prompts.ts";
import type { SendOptions } from "../send.ts";
import { type Call, openWallet, type Wallet, walletFailed } from "../signer.ts";
import {
  approve,
  awaitEarlier,
  awaitOutcome,
  type Claim,
  checkAsset,
  handOver,
  nextChange,
  untilStopped,
  type Wait,
} from "../transaction.ts";
import {
  type AccountJournal,
  type AccountOperation,
  effectOf,
  equalActions,
  type OrderRecord,
  saltOf,
  viewOperation,
} from "./operations.ts";
import { type AccountPlan, actionCount, checkOrder, isCounted, type Order, orderSchema } from "./planning.ts";
import { type AccountSession, currentReading, type HistoryEntry, viewAccount } from "./view.ts";
import { markTold, orderWarnings } from "./warnings.ts";

/** With `until: "queued"`, `send` does not wait for the nodes. */
export type AccountSendOptions = SendOptions & { until?: "queued" | "settled" };

export async function sendOrder(
  session: AccountSession,
  journal: AccountJournal,
  plan: AccountPlan,
  { accept = [], signer, onProgress, until = "settled", ...options }: AccountSendOptions = {},
): Promise<AccountOperation> {
  const { deployment, contract, followed, owner } = session;
  const order = readOrder(session, plan);
  const latest = (): AccountsReading => followed.latest() ?? currentReading(session);
  const recordIn = (records: OrderRecord[]): OrderRecord | undefined =>
    records.find((each) => each.order.operation === order.operation);

  async function read(): Promise<(AccountOperation & { attempt?: Attempt }) | { state: "unsent" }> {
    const record = recordIn((await journal.read()).records);
    if (record) return { ...viewOperation(session, latest(), record), attempt: record.attempt };
    const effect = effectOf(session, latest(), order);
    return effect ? { ...order, ...effect, createdAt: Date.now(), isUnfinished: false } : { state: "unsent" };
  }

  const amend = (id: string, facts: Partial<Attempt>): Promise<void> =>
    journal.update(({ records }) => {
      for (const { attempt } of records) if (attempt.id === id) Object.assign(attempt, facts);
    });

  function check(records: readonly OrderRecord[]): AccountsReading {
    const reading = currentReading(session);
    checkOrder(session, reading, order);
    checkAccepted(orderWarnings(session, reading, records, order), accept);
    return reading;
  }

  /** Takes an ordinal from any equal order that the chain does not show, which would count this one's action as its own. */
  function takeOrdinal(records: readonly OrderRecord[], ordinal: number): void {
    for (const each of records) {
      if (each.ordinal !== ordinal || each.order.kind !== order.kind || each.order.amount !== order.amount)
        continue;
      if (viewOperation(session, latest(), each).isUnfinished)
        throw new SlotpoolError(
          "unconfirmed",
          t`An earlier, equal request has not arrived. Wait for it, or give it up first.`,
        );
      delete each.ordinal;
    }
  }

  /** Marks the order as sent, unless it is done or another tab has it under way. */
  async function claim(): Promise<Claim | undefined> {
    const id = randomId();
    const isClaimed = await journal.update((content) => {
      const known = recordIn(content.records);
      const now = known ? viewOperation(session, latest(), known) : effectOf(session, latest(), order);
      if (now && now.state !== "void") return false;
      const reading = check(content.records);
      markTold(session, reading, content.records, order);
      const ordinal = isCounted(order) ? equalActions(session, reading, order).length : undefined;
      content.records = content.records.filter((each) => each !== known);
      if (ordinal !== undefined) takeOrdinal(content.records, ordinal);
      content.records.push({ order, ordinal, createdAt: Date.now(), attempt: { id, from: owner } });
      return true;
    });
    const release = (): Promise<void> =>
      journal.update((content) => {
        content.records = content.records.filter(({ attempt }) => attempt.id !== id);
      });
    return isClaimed ? { decision: true, amend: (facts) => amend(id, facts), release } : undefined;
  }

  async function queue(wait: Wait): Promise<void> {
    const isDue = async (): Promise<boolean> => ["unsent", "void"].includes((await read()).state);
    if (await isDue()) check((await journal.read()).records);
    const wallet = await openWallet(deployment, signer, owner, contract);
    if (await isDue()) await awaitEarlier(wait, wallet);
    do {
      if (!(await isDue())) continue;
      check((await journal.read()).records);
      const approvals = await checkPayIn(session, wallet, order);
      const call = await callOf(session, wait, order);
      if (wallet.callGroups && approvals.length > 0) {
        wait.signal.throwIfAborted();
        const claimed = await claim();
        const calls = [...approvals.map(approvalCall), call];
        if (!claimed || (await handOverCallGroup(wait, wallet, [claimed], calls))) continue;
      }
      for (const approval of approvals) await approve(wait, wallet, approval);
      wait.signal.throwIfAborted();
      const claimed = await claim();
      if (claimed) await handOver(wait, wallet, claimed, call);
    } while (!(await awaitOutcome(wait, wallet, { read, amend })));
  }

  /** Waits, if asked to, until none of the order's actions is queued. */
  async function awaitNodes(wait: Wait): Promise<{ operation: AccountOperation; entries: HistoryEntry[] }> {
    const sealedBy = Date.now() + 1000 * contract.maxWait + session.patienceMs;
    for (;;) {
      const { attempt: _, ...operation } = { attempt: undefined, ...(await read()) };
      if (operation.state === "void") throw new SlotpoolError("void", operation.problem);
      if (operation.state === "unsent")
        throw new SlotpoolError(
          "unconfirmed",
          t`The chain has reorganised, and does not show the transaction now.`,
        );
      if (operation.state === "pending") {
        await queue(wait);
        continue;
      }
      const entries = viewAccount(session, latest()).history.filter(({ index }) =>
        operation.indices.includes(index),
      );
      const queued = entries.filter((entry) => entry.state === "queued");
      if (until === "queued" || queued.length === 0) return { operation, entries };
      if (Date.now() > sealedBy && queued.some(({ sealed }) => !sealed)) {
        throw new SlotpoolError(
          "unconfirmed",
          t`It is queued, but no node has sealed its batch. Wait for the nodes, or seal it yourself to start its deadline.`,
        );
      }
      await nextChange(wait);
    }
  }

  /** Marks the order as ended. A remedy's record is dropped, since a later credit would make a `collect` look undone. */
  const close = (isReported: boolean): Promise<void> =>
    journal.update((content) => {
      const record = recordIn(content.records);
      if (record) Object.assign(record, { isClosed: true, isReported });
      if (actionCount(order) === 0) content.records = content.records.filter((each) => each !== record);
    });

  async function work(signal: AbortSignal): Promise<AccountOperation> {
    const wait: Wait = {
      ...{ ...session, signal, refresh: followed.refresh },
      report: (stage) => void (signal.aborted || onProgress?.({ operation: order.operation, stage })),
      isReadUpTo: (block) => latest().cursor.block >= block,
    };
    wait.report("check");
    checkAccepted(plan.warnings, accept);
    if ((await read()).state !== "done") await queue(wait);
    if (until === "settled" && actionCount(order) > 0) wait.report("settle");
    const { operation, entries } = await awaitNodes(wait);

    const failure = until === "settled" ? failureOf(entries) : undefined;
    signal.throwIfAborted();
    // The outcome stands even if it cannot be recorded.
    await close(!failure).catch(() => {});
    if (failure) throw failure;
    return { ...operation, isUnfinished: false };
  }

  return untilStopped(session, options.signal, work).catch(async (thrown: unknown) => {
    const { code, message, cause } = toSlotpoolError(thrown);
    const sent = await read().then(
      ({ state }) => state !== "unsent",
      () => true,
    );
    throw new SlotpoolError(code, message, { sent: sent || code === "records-deleted", cause });
  });
}

/** The order in a plan, if it is well formed. A plan is plain data, and may have come back from anywhere. */
function readOrder({ contract, owner }: AccountSession, plan: AccountPlan): Order {
  const encoded = z.safeEncode(orderSchema, plan).data;
  const order = encoded && orderSchema.parse(encoded);
  const sum = order && sumOf(order.payments);
  if (
    order?.contract === contract.address &&
    order.from === owner &&
    sum === (order.kind === "transfer" ? order.amount : 0n)
  )
    return order;
  throw invalidInput(t`This is not a plan that this account can send.`);
}

/** Why an action has failed, or `undefined` if it has not. */
function problemOf({ state, kind, party }: HistoryEntry): string | undefined {
  const own = kind === "open" ? "opening" : kind === "deposit" ? kind : "withdrawal";
  switch (state) {
    case "dropped":
      if (party)
        return t`The payment to ${party} was dropped by the nodes, as they do when their screening refuses one of its parties.`;
      return {
        opening: t`The opening was dropped by the nodes, as they do when their screening refuses one of its parties.`,
        deposit: t`The deposit was dropped by the nodes, as they do when their screening refuses one of its parties.`,
        withdrawal: t`The withdrawal was dropped by the nodes, as they do when their screening refuses one of its parties.`,
      }[own];
    case "uncovered":
      return party
        ? t`The payment to ${party} was more than the balance when its turn came.`
        : t`The withdrawal was more than the balance when its turn came.`;
    case "expired":
      if (party) return t`The payment to ${party} has expired, because the nodes did not settle it in time.`;
      return {
        opening: t`The opening has expired, because the nodes did not settle it in time.`,
        deposit: t`The deposit has expired, because the nodes did not settle it in time.`,
        withdrawal: t`The withdrawal has expired, because the nodes did not settle it in time.`,
      }[own];
    case "frozen":
      return t`The withdrawal has expired, because the nodes did not settle it in time. Its owner can settle it alone.`;
    case "cancelled":
      return t`The withdrawal was cancelled.`;
    default:
      return undefined;
  }
}

function failureOf(entries: readonly HistoryEntry[]): SlotpoolError | undefined {
  const problems = entries.flatMap((entry) => problemOf(entry) ?? []);
  if (problems.length === 0) return undefined;
  const rest = problems.length < entries.length ? t`The other payments have arrived.` : t`No money is lost.`;
  return new SlotpoolError("void", [...problems, rest].join(" "));
}

const isPaidIn = ({ kind, amount }: Order): boolean => (kind === "open" || kind === "deposit") && amount > 0n;

/** The coins that go with an order's call. */
function coinsOf({ contract }: AccountSession, order: Order): bigint {
  return (
    BigInt(actionCount(order)) * contract.actionFee + (!contract.token && isPaidIn(order) ? order.amount : 0n)
  );
}

/** Throws unless the wallet can pay for all of an order that pays in. Gives the approvals that it needs first. */
async function checkPayIn(session: AccountSession, wallet: Wallet, order: Order): Promise<Approval[]> {
  const { contract } = session;
  if (!isPaidIn(order)) return [];
  if (contract.token) await checkAsset(wallet, contract, order.amount);
  const charge = { pool: contract, price: order.amount };
  const approvals = await approvalsFor(wallet.rpc, wallet.address, [charge]).catch(walletFailed);
  await wallet.checkCoins(coinsOf(session, order), {
    calls: 1 + approvals.length,
    words: ACTION_WORDS + approvals.length,
  });
  if (!contract.token) await checkAsset(wallet, contract, order.amount);
  return approvals;
}

async function callOf(session: AccountSession, wait: Wait, order: Order): Promise<Call> {
  const { contract } = session;
  const count = actionCount(order);
  return {
    to: contract.address,
    data: await dataOf(session, wait, order),
    value: coinsOf(session, order),
    mayAdd: count > 0 ? { pool: contract, work: SEAL } : undefined,
  };
}

async function dataOf(session: AccountSession, wait: Wait, order: Order): Promise<Hex> {
  const { key, publicKey } = session;
  const { kind, amount } = order;
  const { batch, position } = placeOfAction(order.index ?? 0);
  switch (kind) {
    case "open":
      return encodeFunctionData({
        abi,
        functionName: kind,
        args: [publicKey as Hex, hideBalance(key, 0n, 0n), amount],
      });
    case "deposit":
    case "withdrawal":
      return encodeFunctionData({
        abi,
        functionName: kind === "deposit" ? kind : "withdraw",
        args: [amount],
      });
    case "transfer": {
      const transfers = order.payments.map(({ to, amount }, at) => {
        const salt = saltOf(session, order, at);
        return { receiver: to, sealedAmount: sealAmount(key, salt, amount), salt };
      });
      const [first, ...others] = transfers;
      return first && others.length === 0
        ? encodeFunctionData({
            abi,
            functionName: kind,
            args: [first.receiver, first.sealedAmount, first.salt],
          })
        : encodeFunctionData({ abi, functionName: "transferMany", args: [transfers] });
    }
    case "seal":
    case "cancel":
      return encodeFunctionData({ abi, functionName: kind });
    case "collect":
    case "collect-fees":
      return encodeFunctionData({ abi, functionName: "collect", args: [kind === "collect-fees"] });
    case "reclaim":
      return encodeReclaimAction(
        batch,
        currentReading(session).state.batches[batch]?.actions ?? [],
        position,
      );
    case "settle":
      return proveOwn(session, wait, batch, position);
  }
}

/** Proves an expired withdrawal as a batch of one, with a new salt at each attempt. */
async function proveOwn(session: AccountSession, wait: Wait, batch: number, position: number): Promise<Hex> {
  const { deployment, contract, owner, key, keys, prover } = session;
  wait.report("keys");
  const circuit = await keys.settleOf(contract);
  const { state } = currentReading(session);
  const { actions } = state.batches[batch] as ActionBatch;
  const own = actions.slice(position, position + 1);
  const task: Task = {
    ...{ chainId: deployment.chainId, contract: contract.address, batch, caller: owner },
    ...{ actions: own, dropped: 0, batchSalt: randomSalt(), accounts: accountsFor(state, own, 0) },
  };
  const { outcome, statement } = settleInClear(task, () => key);
  const proof = await prover
    .prove(circuit, statement, { signal: wait.signal, onStage: wait.report })
    .catch((error: unknown) => Promise.reject(toSlotpoolError(error, "proof")));
  return encodeSettleOwn(task, { outcome, proof, beta: statement.signals.beta as bigint }, actions, position);
}
