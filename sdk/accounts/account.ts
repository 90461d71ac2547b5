// What the holder of a private account's key can do. The key reads and seals amounts. Only the address can spend.
import type { Address } from "viem";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { parseRecipient } from "../../protocol/recipient.ts";
import { encodeAccountKey } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import { invalidInput, rethrow, SlotpoolError } from "../errors.ts";
import { accountItems } from "../history/accounts.ts";
import type { HistoryItem } from "../history/item.ts";
import { randomId, sumOf } from "../plan.ts";
import type { PoolStatus } from "../pools.ts";
import { type AccountOperation, openAccountJournal, viewOperation } from "./operations.ts";
import { type AccountPlan, actionCount, checkOrder, type Order } from "./planning.ts";
import { type AccountSendOptions, sendOrder } from "./send.ts";
import { type AccountSession, type AccountView, currentReading, type Remedy, viewAccount } from "./view.ts";
import { orderWarnings } from "./warnings.ts";

export type Account = {
  address: Address;
  contract: AccountsContract;
  /** As the client last read it. Unless `status` is "current", it may be old. It sends no request. */
  view(): Promise<AccountView & { status: PoolStatus }>;
  /** What this device has sent for the account, the oldest first. */
  operations(): Promise<AccountOperation[]>;
  /** Its actions in the form of an owner's history, the oldest first. It throws unless the contract's reading is current. */
  history(): Promise<HistoryItem[]>;

  /** `amount` is a first deposit. */
  planOpen(request?: { amount?: bigint }): Promise<AccountPlan>;
  planDeposit(request: { amount: bigint }): Promise<AccountPlan>;
  /** All the payments go out in one transaction. Each is settled or dropped by itself. */
  planTransfer(request: { payments: readonly { to: string; amount: bigint }[] }): Promise<AccountPlan>;
  /** Pays the account's own address, in public. Without an amount, it takes all that is available. */
  planWithdrawal(request?: { amount?: bigint }): Promise<AccountPlan>;
  /** Plans one of the view's remedies. */
  planRemedy(remedy: Remedy): Promise<AccountPlan>;

  /** Resolves once the nodes have settled the plan, and throws if they did not. Sending a plan again pays nothing twice. */
  send(plan: AccountPlan, options: AccountSendOptions): Promise<AccountOperation>;
  /** Gives an operation up, so that it no longer counts as unfinished. What was sent may still arrive. */
  dismiss(operation: string): Promise<void>;
  /** Whoever has this text sees the account's whole past and future. It cannot be taken back, and spends nothing. */
  exportKey(): Promise<string>;
};

export function createAccount(session: AccountSession): Account {
  const { deployment, contract, followed, owner, key } = session;
  const journal = openAccountJournal(session);
  const latest = () => followed.latest() ?? currentReading(session);

  /** Makes a method whose errors are all the SDK's. */
  function method<Args extends unknown[], T>(
    work: (...args: Args) => Promise<T> | T,
  ): (...args: Args) => Promise<T> {
    return (...args) =>
      Promise.resolve()
        .then(() => work(...args))
        .catch(rethrow);
  }

  async function plan(kind: Order["kind"], parts: Partial<Order>): Promise<AccountPlan> {
    const { records } = await journal.read();
    const reading = currentReading(session);
    const { batches, openBatch } = reading.state;
    const order: Order = {
      nextIndex: openBatch * BATCH_ACTIONS + (batches[openBatch]?.actions.length ?? 0),
      operation: randomId(),
      kind,
      contract: contract.address,
      from: owner,
      amount: 0n,
      payments: [],
      ...parts,
    };
    if (typeof order.amount !== "bigint") throw invalidInput("An amount must be a bigint.");
    checkOrder(session, reading, order);
    const fee = BigInt(actionCount(order)) * contract.actionFee;
    return { ...order, fee, warnings: orderWarnings(session, reading, records, order) };
  }

  return {
    address: owner,
    contract,
    view: method(() => ({ ...viewAccount(session, latest()), status: followed.status() })),
    operations: method(async () =>
      (await journal.read()).records.map((record) => viewOperation(session, latest(), record)),
    ),
    history: method(() => accountItems(session, currentReading(session))),

    planOpen: method(({ amount = 0n } = {}) => plan("open", { amount })),
    planDeposit: method((request) => plan("deposit", { amount: request?.amount })),
    planTransfer: method((request) => {
      if (!Array.isArray(request?.payments)) throw invalidInput("`payments` must be a list.");
      const payments = request.payments.map(({ to, amount }) => ({
        to: parseRecipient(to, deployment),
        amount,
      }));
      if (payments.some(({ amount }) => typeof amount !== "bigint"))
        throw invalidInput("An amount must be a bigint.");
      return plan("transfer", { payments, amount: sumOf(payments) });
    }),
    planWithdrawal: method(({ amount } = {}) => {
      const { available, state } = viewAccount(session, currentReading(session));
      if (amount === undefined && available === 0n && state === "open")
        throw new SlotpoolError("funds", t`The account has nothing to withdraw.`);
      // With nothing available, the account's state gives the reason.
      return plan("withdrawal", { amount: amount ?? (available || 1n) });
    }),
    planRemedy: method(({ kind, index }) => plan(kind, { index })),

    send: method((given, options) => sendOrder(session, journal, given, options)),
    dismiss: method((operation) =>
      journal.update(({ records }) => {
        for (const record of records) if (record.order.operation === operation) record.isClosed = true;
      }),
    ),
    exportKey: method(() =>
      encodeAccountKey({ chainId: deployment.chainId, pool: contract.address, owner, key }),
    ),
  };
}
