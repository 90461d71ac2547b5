// What a contract of accounts holds, as its events add up, and what has become of each action.
import type { Address, Hex } from "viem";
import { hasBit, withBit } from "../batch.ts";
import type { AccountsContract } from "../deployment.ts";
import type { Hashes } from "../hashes/hashes.ts";
import { EMPTY_HISTORY_HASH, type HistoryWords, impossible, nextHistoryHash } from "../state.ts";
import { type Action, actionOf, depositOf, nextDigest, sidesOf } from "./action.ts";
import { type HiddenBalance, nonceOf } from "./cipher.ts";
import { type AccountsEvent, BATCH_ACTIONS, isQueued, type QueuedEvent } from "./events.ts";

/** `dropped`, `paid` and `reclaimed` have a bit for each action. Times are the chain's, in seconds since 1970. */
export type ActionBatch = {
  actions: readonly Action[];
  digest: bigint;
  sealedIn?: number;
  settlement?: { dropped: number; paid: number; time: number };
  reclaimed: number;
  /** By position: how their owners have ended the withdrawals of an expired batch. */
  endings: Readonly<Record<number, "cancelled" | { isPaid: boolean; time: number }>>;
};

/** An account's state after the action at `index`, and all its earlier ones. */
export type BalanceChange = { index: number; hidden: HiddenBalance; previous?: BalanceChange };

/** An open account. `withdrawal` is the index of its unsettled one. */
export type Account = { publicKey: Hex; latest: BalanceChange; withdrawal?: number };

export type Credit = { amount: bigint; fees: bigint };

/** Batches, accounts and credits are replaced and never changed, so a shallow copy is a whole one. */
export type AccountsState = {
  batches: ActionBatch[];
  /** The batch that takes actions, and so the number of sealed ones. */
  openBatch: number;
  /** One past the last settled batch. */
  nextBatch: number;
  accounts: Map<Address, Account>;
  credits: Map<Address, Credit>;
  historyHash: Hex;
};

/** A contract at one block, checked against the chain. It never changes. */
export type AccountsSnapshot = {
  contract: AccountsContract;
  state: AccountsState;
  /** `sealedAt` has at least the batches from `nextBatch` on. */
  clock: { block: number; now: number; lastSealedAt: number; sealedAt: ReadonlyMap<number, number> };
  /** What it holds of its token beyond its debts. It is absent if the token does not say, and 0 for the chain's coin. */
  surplus: bigint | undefined;
};

export type ActionState =
  | { state: "queued"; sealed: false; sealableAt: number }
  | { state: "queued"; sealed: true; expiresAt: number }
  /** "uncovered" means that the sender's balance was too small, so nothing moved. */
  | { state: "settled" | "uncovered"; time: number }
  | { state: "dropped" | "expired"; isReclaimable: boolean }
  /** A withdrawal that has expired, and waits for its owner to settle or cancel it. */
  | { state: "frozen" }
  | { state: "cancelled" };

export function emptyAccountsState(): AccountsState {
  const [accounts, credits] = [new Map(), new Map()];
  return { batches: [], openBatch: 0, nextBatch: 0, accounts, credits, historyHash: EMPTY_HISTORY_HASH };
}

export function copyAccountsState(state: AccountsState): AccountsState {
  const { batches, accounts, credits } = state;
  return { ...state, batches: [...batches], accounts: new Map(accounts), credits: new Map(credits) };
}

export function placeOfAction(index: number): { batch: number; position: number } {
  return { batch: Math.floor(index / BATCH_ACTIONS), position: index % BATCH_ACTIONS };
}

/** One bit for each action that can be reclaimed, if the batch is settled or has expired. */
export function reclaimableBits({ actions, settlement, reclaimed }: ActionBatch): number {
  const isOwed = (action: Action, position: number): boolean =>
    settlement
      ? hasBit(settlement.dropped, position) && depositOf(action) > 0n
      : action.kind !== "withdrawal";
  return (
    actions.reduce((bits, action, at) => (isOwed(action, at) ? withBit(bits, at) : bits), 0) & ~reclaimed
  );
}

export function actionState({ contract, state, clock }: AccountsSnapshot, index: number): ActionState {
  const { batch: number, position } = placeOfAction(index);
  if (number === state.openBatch)
    return { state: "queued", sealed: false, sealableAt: clock.lastSealedAt + contract.maxWait };
  const batch = state.batches[number] as ActionBatch;
  const { settlement, endings, actions } = batch;
  const isReclaimable = hasBit(reclaimableBits(batch), position);
  if (settlement) {
    if (hasBit(settlement.dropped, position)) return { state: "dropped", isReclaimable };
    return { state: hasBit(settlement.paid, position) ? "settled" : "uncovered", time: settlement.time };
  }
  const expiresAt = (clock.sealedAt.get(number) ?? 0) + contract.commitDeadline;
  if (number >= state.nextBatch && clock.now <= expiresAt)
    return { state: "queued", sealed: true, expiresAt };
  if (actions[position]?.kind !== "withdrawal") return { state: "expired", isReclaimable };
  const ending = endings[position] ?? "frozen";
  if (typeof ending === "string") return { state: ending };
  return { state: ending.isPaid ? "settled" : "uncovered", time: ending.time };
}

/** Advances `state` by the next event. Throws a `HistoryError` if the contract could not have emitted it now. */
export function applyAccountsEvent(
  keccak: Hashes["keccak"],
  state: AccountsState,
  event: AccountsEvent,
): void {
  if (isQueued(event)) queue(keccak, state, event);
  else state.historyHash = nextHistoryHash(keccak, state.historyHash, applyOther(state, event));
}

function queue(keccak: Hashes["keccak"], state: AccountsState, event: QueuedEvent): void {
  const { batch: number, position } = placeOfAction(event.index);
  const batch = state.batches[number] ?? { actions: [], digest: 0n, reclaimed: 0, endings: {} };
  if (number !== state.openBatch || position !== batch.actions.length) throw impossible(event);
  const action = actionOf(event);
  if (action.kind === "withdrawal") {
    const account = state.accounts.get(action.owner);
    if (!account || account.withdrawal !== undefined) throw impossible(event);
    state.accounts.set(action.owner, { ...account, withdrawal: event.index });
  }
  const digest = nextDigest(keccak, batch.digest, action);
  state.batches[number] = { ...batch, actions: [...batch.actions, action], digest };
}

/** Applies an event that queues nothing, and returns what it adds to the history hash. */
function applyOther(state: AccountsState, event: Exclude<AccountsEvent, QueuedEvent>): HistoryWords {
  switch (event.kind) {
    case "Sealed": {
      const batch = state.batches[event.batch];
      if (event.batch !== state.openBatch || event.count !== batch?.actions.length) throw impossible(event);
      state.batches[state.openBatch++] = { ...batch, sealedIn: event.block };
      return undefined;
    }
    case "Settled": {
      const { batch, dropped, paid, batchSalt, time, states } = event;
      return [batch, dropped, paid, batchSalt, time, settle(state, event), ...states];
    }
    case "Reclaimed": {
      const { batch: number, position } = placeOfAction(event.index);
      const batch = state.batches[number];
      if (!batch || number >= state.openBatch || !hasBit(reclaimableBits(batch), position))
        throw impossible(event);
      state.batches[number] = { ...batch, reclaimed: withBit(batch.reclaimed, position) };
      return undefined;
    }
    case "SettledOwn": {
      const { owner, isPaid, batchSalt, time, cipher, tag } = event;
      const index = endWithdrawal(state, event, { isPaid, time });
      changeBalance(state, event, owner, index, { cipher, tag, nonce: nonceOf(batchSalt, 0, 0) });
      return [owner, Number(isPaid), batchSalt, time, cipher, tag];
    }
    case "Cancelled":
      endWithdrawal(state, event, "cancelled");
      return [event.owner];
    case "CreditChanged": {
      const { owner, amount, fees } = event;
      state.credits.set(owner, { amount, fees });
      return [owner, amount, fees];
    }
  }
}

/** Applies a settlement, and returns the batch's digest. */
function settle(state: AccountsState, event: AccountsEvent & { kind: "Settled" }): bigint {
  const { batch: number, dropped, paid, batchSalt, time, states } = event;
  const batch = state.batches[number];
  const isDue = number >= state.nextBatch && number < state.openBatch && batch?.reclaimed === 0;
  if (!batch || !isDue || states.length !== 4 * batch.actions.length) throw impossible(event);

  for (const [position, action] of batch.actions.entries()) {
    if (hasBit(dropped, position)) continue;
    for (const [side, owner] of sidesOf(action).entries()) {
      if (!owner) continue;
      const [cipher, tag] = states.slice(4 * position + 2 * side) as [bigint, bigint];
      const hidden = { cipher, tag, nonce: nonceOf(batchSalt, position, side) };
      const index = number * BATCH_ACTIONS + position;
      if (action.kind === "open")
        state.accounts.set(owner, { publicKey: action.publicKey, latest: { index, hidden } });
      else changeBalance(state, event, owner, index, hidden);
    }
  }
  state.batches[number] = { ...batch, settlement: { dropped, paid, time } };
  state.nextBatch = number + 1;
  return batch.digest;
}

function changeBalance(
  { accounts }: AccountsState,
  event: AccountsEvent,
  owner: Address,
  index: number,
  hidden: HiddenBalance,
): void {
  const account = accounts.get(owner);
  if (!account) throw impossible(event);
  const withdrawal = account.withdrawal === index ? undefined : account.withdrawal;
  accounts.set(owner, { ...account, withdrawal, latest: { index, hidden, previous: account.latest } });
}

/** Records how an owner has ended their expired withdrawal, and returns its index. */
function endWithdrawal(
  { accounts, batches }: AccountsState,
  event: AccountsEvent & { owner: Address },
  ending: ActionBatch["endings"][number],
): number {
  const account = accounts.get(event.owner);
  if (account?.withdrawal === undefined) throw impossible(event);
  const { batch: number, position } = placeOfAction(account.withdrawal);
  const batch = batches[number] as ActionBatch;
  batches[number] = { ...batch, endings: { ...batch.endings, [position]: ending } };
  accounts.set(event.owner, { ...account, withdrawal: undefined });
  return account.withdrawal;
}
