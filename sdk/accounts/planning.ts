// What an account's operations would do. A plan is one transaction, after any approval, and making one sends no request.
import type { Address } from "viem";
import * as z from "zod/mini";
import { AMOUNT_BOUND } from "../../protocol/accounts/cipher.ts";
import { actionState } from "../../protocol/accounts/state.ts";
import { describeAmount, MAX_PAYMENTS } from "../../protocol/amount.ts";
import { address, count, uint256 } from "../../protocol/json.ts";
import { t } from "../../protocol/text.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import type { Warning } from "../plan.ts";
import { type AccountSession, viewAccount } from "./view.ts";

export const orderSchema = z.object({
  operation: z.string().check(z.minLength(1)),
  kind: z.enum([
    "open",
    "deposit",
    "transfer",
    "withdrawal",
    "seal",
    "reclaim",
    "settle",
    "cancel",
    "collect",
    "collect-fees",
  ]),
  contract: address,
  /** The account's address, which signs. */
  from: address,
  /** What an open, a deposit or a withdrawal moves, or what all the payments of a transfer add up to. */
  amount: uint256,
  payments: z.array(z.object({ to: address, amount: uint256 })),
  /** The index that the next action would have had when this was planned. */
  nextIndex: count,
  /** The action that a remedy is for. */
  index: z.optional(count),
});

/** What the owner asks for. */
export type Order = z.output<typeof orderSchema>;

/** `fee` is for the nodes, in the chain's coin. Gas comes on top. */
export type AccountPlan = Order & { fee: bigint; warnings: Warning[] };

/** Whether an order queues one action that only its ordinal tells from an equal one. */
export const isCounted = ({ kind }: Order): boolean =>
  kind === "open" || kind === "deposit" || kind === "withdrawal";

/** How many actions an order queues. */
export function actionCount(order: Order): number {
  return order.payments.length + Number(isCounted(order));
}

/** Throws, with the reason, unless the chain as it stands would carry the order out. */
export function checkOrder(session: AccountSession, reading: AccountsReading, order: Order): void {
  const { contract, owner } = session;
  const { kind, amount, payments, index } = order;
  const view = viewAccount(session, reading);
  if (kind !== "transfer" && actionCount(order) === 0) {
    if (view.remedies.some((remedy) => remedy.kind === kind && remedy.index === index)) return;
    throw invalidInput(t`The account does not need this now.`);
  }

  const isAmount = (value: bigint, least: bigint): boolean => value >= least && value < AMOUNT_BOUND;
  if (kind === "transfer" && (payments.length === 0 || payments.length > MAX_PAYMENTS))
    throw invalidInput(t`A transfer has from 1 to ${MAX_PAYMENTS} payments.`);
  if (!isAmount(amount, kind === "open" ? 0n : 1n) || !payments.every((each) => isAmount(each.amount, 1n)))
    throw invalidInput(t`An amount must be above 0, and below 2^100 of the asset's smallest unit.`);
  if (kind === "open" || kind === "deposit") checkSolvent(reading);
  if (kind === "open") {
    if (view.state !== "none")
      throw invalidInput(t`This address has an account already, or one that is being opened.`);
    if (!session.publicKey) throw invalidInput(t`Only a phrase can open an account. An account key cannot.`);
    return;
  }

  if (view.state === "none")
    throw new SlotpoolError("no-account", t`${owner} has no ${contract.symbol} account. Open one first.`);
  if (view.state === "opening")
    throw new SlotpoolError(
      "no-account",
      t`The account is still being opened. Wait until the nodes have settled that.`,
    );
  if (view.state === "frozen")
    throw invalidInput(
      t`The account is frozen, because the nodes let its withdrawal expire. Settle or cancel that first.`,
    );
  if (kind === "withdrawal" && reading.state.accounts.get(owner)?.withdrawal !== undefined)
    throw invalidInput(t`An earlier withdrawal is not settled yet, and an account has one at a time.`);
  for (const { to } of payments) checkReceiver(session, reading, to);
  // With the nodes gone, queued transfers will expire, and one withdrawal must be able to take everything.
  if (kind !== "deposit" && amount > (kind === "withdrawal" ? view.balance : view.available)) {
    const [asked, left] = [describeAmount(amount, contract), describeAmount(view.available, contract)];
    throw new SlotpoolError(
      "funds",
      view.available < view.balance
        ? t`${asked} is more than the balance. The account has ${left}, after what is on its way out.`
        : t`${asked} is more than the balance. The account has ${left}.`,
    );
  }
}

function checkReceiver(
  { contract, owner }: AccountSession,
  { snapshot, state }: AccountsReading,
  to: Address,
): void {
  if (to === owner)
    throw invalidInput(t`The receiver is this account itself. A transfer must go to another.`);
  const account = state.accounts.get(to);
  if (!account)
    throw new SlotpoolError(
      "no-account",
      t`The receiver ${to} has no ${contract.symbol} account. They must open one before they can be paid.`,
    );
  if (account.withdrawal !== undefined && actionState(snapshot, account.withdrawal).state === "frozen")
    throw new SlotpoolError(
      "no-account",
      t`The account of the receiver ${to} is frozen, so it cannot be paid now.`,
    );
}

/** Throws unless the contract holds what it owes, so that it could pay a deposit out again. */
function checkSolvent({ snapshot: { surplus } }: AccountsReading): void {
  if (surplus === undefined || surplus < 0n)
    throw new SlotpoolError(
      "unreadable",
      t`The token does not show that the accounts' contract holds what it owes.`,
    );
}
