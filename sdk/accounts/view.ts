// A private account as its owner sees it. All of it comes from the chain and the key.
import type { Address, Hex } from "viem";
import { type Action, partiesOf } from "../../protocol/accounts/action.ts";
import {
  AMOUNT_BOUND,
  type HiddenBalance,
  readBalance,
  unsealAmount,
} from "../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS, isQueued } from "../../protocol/accounts/events.ts";
import {
  type AccountsState,
  type ActionState,
  actionState,
  type BalanceChange,
  type Credit,
} from "../../protocol/accounts/state.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import type { Context } from "../context.ts";
import { SlotpoolError } from "../errors.ts";
import type { Keys } from "../keys.ts";
import type { Followed } from "../pools.ts";

/** A running client with one account's key: all that the account's methods work with. */
export type AccountSession = Context & {
  keys: Keys;
  contract: AccountsContract;
  followed: Followed<AccountsReading>;
  owner: Address;
  key: bigint;
  /** Only a phrase gives it, and only `open` needs it. */
  publicKey?: Hex;
};

/** One action that touches the account. Everyone sees all of it but `balance`, and the amount of a transfer. */
export type HistoryEntry = ActionState & {
  /** Its place in the contract's queue. */
  index: number;
  kind: "open" | "deposit" | "sent" | "received" | "withdrawal";
  /** The other side of a transfer. */
  party?: Address;
  /** A receiver learns it only if the transfer is settled. */
  amount?: bigint;
  /** What the chain shows in place of a transfer's amount. */
  sealedAmount?: bigint;
  /** The balance after it, if it was settled or uncovered. */
  balance?: bigint;
  /** It is known for an action that this run of the client read from the RPC's latest logs. */
  transaction?: Hex;
};

/**
 * What an owner can do without the nodes. A "seal" starts the deadline of a batch that no node has sealed. "settle"
 * pays an expired withdrawal with the owner's own proof, and "cancel" gives it up. `index` is the action's.
 */
export type Remedy =
  | { kind: "seal" | "reclaim" | "settle" | "cancel"; index: number }
  | { kind: "collect" | "collect-fees"; index?: undefined };

export type AccountView = {
  /** A frozen account has a withdrawal that has expired. It can neither pay nor be paid until that is settled or cancelled. */
  state: "none" | "opening" | "open" | "frozen";
  balance: bigint;
  /** The balance, less the queued transfers and the unsettled withdrawal. */
  available: bigint;
  /** What the chain shows in place of the balance. */
  hidden?: HiddenBalance;
  /** What could not be paid to the address at once. */
  credit: Credit;
  /** The oldest first. */
  history: HistoryEntry[];
  remedies: Remedy[];
  /** The chain's time at this reading, in seconds since 1970. */
  now: number;
};

const wrongKey = (): string =>
  t`This address opened its account with another phrase. Use that one, or recover the key with the wallet.`;

/** What is slow to work out, for each session: the actions that touch it in a state, and the balance after each change. */
const caches = new WeakMap<
  AccountSession,
  { state?: AccountsState; own: [number, Action][]; amounts: WeakMap<object, bigint> }
>();

/** The account's actions, and those that pay it, with their indices. */
export function actionsOf(session: AccountSession, state: AccountsState): [index: number, action: Action][] {
  const cache = caches.get(session) ?? { own: [], amounts: new WeakMap() };
  caches.set(session, cache);
  if (cache.state !== state) {
    cache.state = state;
    cache.own = state.batches.flatMap(({ actions }, batch) =>
      actions.flatMap((action, position): [number, Action][] =>
        partiesOf(action).includes(session.owner) ? [[batch * BATCH_ACTIONS + position, action]] : [],
      ),
    );
  }
  return cache.own;
}

/** Throws if the key is not the account's. */
export function viewAccount(
  session: AccountSession,
  { snapshot, state, recent }: AccountsReading,
): AccountView {
  const { owner, key } = session;
  const actions = actionsOf(session, state);
  const account = state.accounts.get(owner);

  /** Decrypts a balance or an amount only once, since each takes a permutation. */
  function decrypt(subject: object, work: () => bigint | undefined): bigint {
    const amount = caches.get(session)?.amounts.get(subject) ?? work();
    if (amount === undefined) throw new SlotpoolError("wrong-key", wrongKey());
    caches.get(session)?.amounts.set(subject, amount);
    return amount;
  }
  const balanceAfter = (change?: BalanceChange): bigint =>
    change ? decrypt(change, () => readBalance(key, change.hidden)) : 0n;
  const changes = new Map<number, BalanceChange>();
  for (let change = account?.latest; change; change = change.previous) changes.set(change.index, change);
  const transactions = new Map(
    recent.flatMap(({ event, transaction }) => (isQueued(event) ? [[event.index, transaction]] : [])),
  );

  const history = actions.map(([index, action]): HistoryEntry => {
    const [now, change] = [actionState(snapshot, index), changes.get(index)];
    const entry = {
      ...now,
      index,
      balance: change && balanceAfter(change),
      transaction: transactions.get(index),
    };
    if (action.kind === "open" && now.state === "queued" && !account)
      decrypt(action, () => readBalance(key, action.first));
    if (action.kind !== "transfer") return { ...entry, kind: action.kind, amount: action.value };
    const sealedAmount = action.value;
    if (action.owner !== owner) {
      const amount =
        now.state === "settled" ? balanceAfter(change) - balanceAfter(change?.previous) : undefined;
      return { ...entry, kind: "received", party: action.owner, amount, sealedAmount };
    }
    // One that was sealed under another key is garbage, which the nodes drop.
    const amount = decrypt(action, () => unsealAmount(key, action.salt, sealedAmount));
    return {
      ...entry,
      kind: "sent",
      party: action.receiver,
      amount: amount < AMOUNT_BOUND ? amount : undefined,
      sealedAmount,
    };
  });

  const balance = balanceAfter(account?.latest);
  const isLeaving = ({ kind, state }: HistoryEntry): boolean =>
    (kind === "sent" || kind === "withdrawal") && (state === "queued" || state === "frozen");
  const available = history
    .filter(isLeaving)
    .reduce((left, { amount = 0n }) => (amount <= left ? left - amount : left), balance);
  const credit = state.credits.get(owner) ?? { amount: 0n, fees: 0n };
  const { now } = snapshot.clock;
  const some = (wanted: ActionState["state"]): boolean => history.some((entry) => entry.state === wanted);
  return {
    state: account ? (some("frozen") ? "frozen" : "open") : some("queued") ? "opening" : "none",
    ...{ balance, available, hidden: account?.latest.hidden, credit, history, now },
    remedies: remediesOf(history, credit, now),
  };
}

function remediesOf(history: readonly HistoryEntry[], credit: Credit, now: number): Remedy[] {
  const own = history.filter(({ kind }) => kind !== "received");
  const unsealed = own.find((entry) => entry.state === "queued" && !entry.sealed && now >= entry.sealableAt);
  const remedies: Remedy[] = unsealed ? [{ kind: "seal", index: unsealed.index }] : [];
  for (const { index, ...entry } of own) {
    if (entry.state === "frozen") remedies.push({ kind: "settle", index }, { kind: "cancel", index });
    if ("isReclaimable" in entry && entry.isReclaimable) remedies.push({ kind: "reclaim", index });
  }
  if (credit.amount > 0n) remedies.push({ kind: "collect" });
  if (credit.fees > 0n) remedies.push({ kind: "collect-fees" });
  return remedies;
}

/** Throws unless the contract's reading is current: an old one could show money that has left. */
export function currentReading({ followed }: Pick<AccountSession, "followed">): AccountsReading {
  const status = followed.status();
  if (status.state !== "current") throw new SlotpoolError("unreadable", status.problem);
  return followed.latest() as AccountsReading;
}
