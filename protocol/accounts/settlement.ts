// Settling a batch: what is public before and after it, and the `settle` circuit's statement. The nodes work the
// outcome out on shares. `settleInClear` does the same for someone who holds every key, as an owner who settles alone does.
import { keccak_256 } from "@noble/hashes/sha3.js";
import { type Address, bytesToBigInt, type Hex } from "viem";
import { hasBit, withBit } from "../batch.ts";
import { mod } from "../field.ts";
import { POSEIDON_INPUTS, poseidon } from "../hashes/poseidon.ts";
import type { Statement } from "../proof.ts";
import { encodeWords } from "../words.ts";
import { type Action, partiesOf, sidesOf } from "./action.ts";
import {
  AMOUNT_BITS,
  AMOUNT_BOUND,
  type HiddenBalance,
  hideBalance,
  nonceOf,
  readBalance,
  unsealAmount,
} from "./cipher.ts";
import { BATCH_ACTIONS } from "./events.ts";
import type { Place } from "./keys.ts";
import { type AccountsState, type ActionBatch, placeOfAction } from "./state.ts";

export const ACTION_VALUES = 11;

/** All that is public before a batch is settled. */
export type Task = Place & {
  batch: number;
  /** The address that will send the settlement. */
  caller: Address;
  actions: readonly Action[];
  /** One bit for each action that is dropped. Among those left, an account that is being opened appears once. */
  dropped: number;
  batchSalt: bigint;
  /** Each account that an action which is not dropped touches. */
  accounts: ReadonlyMap<Address, { publicKey: Hex; hidden: HiddenBalance }>;
};

/** One side of an action that is not dropped. */
export type Side = { owner: Address; oldNonce: bigint; newNonce: bigint };

type Pair<T> = [sender: T | undefined, receiver: T | undefined];

/** What settling makes public. `dropped` adds to the task's those actions that proved malformed. */
export type Outcome = { dropped: number; paid: number; states: Pair<HiddenBalance>[] };

export type Change = { oldState: HiddenBalance; newState: HiddenBalance };

const NO_STATE: HiddenBalance = { cipher: 0n, tag: 0n, nonce: 0n };

/**
 * The actions that the nodes drop whatever their lists say: those that touch a frozen account, a second `open`, and a
 * transfer with the salt of an earlier one from its sender. That is one payment, which two devices have both sent.
 */
export function mustDrop({ batches, accounts }: AccountsState, batch: number): number {
  const { actions } = batches[batch] as ActionBatch;
  const isFrozen = (owner: Address): boolean =>
    placeOfAction(accounts.get(owner)?.withdrawal ?? Number.POSITIVE_INFINITY).batch < batch;
  const nameOf = (action: Action): string =>
    `${action.owner} ${action.kind === "transfer" ? action.salt : action.kind}`;

  const salts = new Set(actions.map((action) => action.kind === "transfer" && action.salt));
  const seen = new Set<string>();
  for (const { actions: earlier, settlement } of batches) {
    for (const [position, action] of earlier.entries())
      if (action.kind === "transfer" && salts.has(action.salt) && hasBit(settlement?.paid ?? 0, position))
        seen.add(nameOf(action));
  }
  return actions.reduce((bits, action, position) => {
    const { kind, owner } = action;
    const isRepeat = seen.has(nameOf(action)) || (kind === "open" && accounts.has(owner));
    if (kind === "open" || kind === "transfer") seen.add(nameOf(action));
    return isRepeat || partiesOf(action).some(isFrozen) ? withBit(bits, position) : bits;
  }, 0);
}

/** Collects a task's `accounts`: the present state of each party to an action that is not dropped. */
export function accountsFor(
  state: AccountsState,
  actions: readonly Action[],
  dropped: number,
): Task["accounts"] {
  const found = new Map<Address, { publicKey: Hex; hidden: HiddenBalance }>();
  for (const action of actions.filter((_, position) => !hasBit(dropped, position))) {
    for (const owner of partiesOf(action)) {
      const account = state.accounts.get(owner);
      if (account) found.set(owner, { publicKey: account.publicKey, hidden: account.latest.hidden });
      else if (action.kind === "open")
        found.set(owner, { publicKey: action.publicKey, hidden: action.first });
      else throw new RangeError(`${owner} has no account.`);
    }
  }
  return found;
}

/** The sides of each of the circuit's actions. A dropped action has none, and nor has the padding. */
export function sidesIn({ actions, dropped, batchSalt, accounts }: Task): Pair<Side>[] {
  const nonces = new Map(Array.from(accounts, ([owner, { hidden }]) => [owner, hidden.nonce]));
  return Array.from({ length: BATCH_ACTIONS }, (_, position): Pair<Side> => {
    const action = actions[position];
    if (!action || hasBit(dropped, position)) return [undefined, undefined];
    return sidesOf(action).map((owner, side) => {
      if (!owner) return undefined;
      const [oldNonce, newNonce] = [nonces.get(owner) as bigint, nonceOf(batchSalt, position, side)];
      nonces.set(owner, newNonce);
      return { owner, oldNonce, newNonce };
    }) as Pair<Side>;
  });
}

/** Each action's two changes of state, as the contract takes them. A missing side's is zeros. */
export function changesOf({ actions, accounts }: Task, { states }: Outcome): [Change, Change][] {
  const latest = new Map(Array.from(accounts, ([owner, { hidden }]) => [owner, hidden]));
  return actions.map(
    (action, position) =>
      sidesOf(action).map((owner, side) => {
        const newState = states[position]?.[side];
        if (!owner || !newState) return { oldState: NO_STATE, newState: NO_STATE };
        const oldState = latest.get(owner);
        latest.set(owner, newState);
        return { oldState, newState };
      }) as [Change, Change],
  );
}

/** The circuit's inputs that are known on chain, and its public signals. */
export function publicInputs(
  task: Task,
  outcome: Outcome,
): Record<"values" | "flags", bigint[]> & Record<"alpha" | "beta" | "gamma", bigint> {
  const { actions, batchSalt, batch, chainId, contract, caller } = task;
  const changes = changesOf(task, outcome);
  const [values, flags]: [bigint[], bigint[]] = [[], []];
  for (let position = 0; position < BATCH_ACTIONS; position++) {
    const action = hasBit(outcome.dropped, position) ? undefined : actions[position];
    const [sender, receiver] = action ? sidesOf(action) : [];
    const bits = [sender, receiver, action?.kind === "open", hasBit(outcome.paid, position)].map((bit) =>
      bit ? 1n : 0n,
    );
    const states = changes[position]?.flatMap(({ oldState, newState }) => [oldState, newState]);
    flags.push(...bits);
    values.push(
      ...(states ?? Array(4).fill(NO_STATE)).flatMap(({ cipher, tag }) => [cipher, tag]),
      action?.value ?? 0n,
      action?.kind === "transfer" ? action.salt : 0n,
      bits.reduceRight<bigint>((sum, bit) => 2n * sum + bit, 0n),
    );
  }
  values.push(batchSalt);

  const alpha = mod(bytesToBigInt(keccak_256(encodeWords(...values, batch, chainId, contract, caller))));
  let beta = 0n;
  for (let at = 0; at < values.length; at += POSEIDON_INPUTS - 1)
    beta = poseidon([beta, ...values.slice(at, at + POSEIDON_INPUTS - 1)]);
  const gamma = values.reduceRight((sum, value) => mod(sum * (alpha + beta) + value), 0n);
  return { values, flags, alpha, beta, gamma };
}

/** Settles a batch with the whole keys. Throws if one is not that of an open account. */
export function settleInClear(
  task: Task,
  keyOf: (owner: Address) => bigint,
): { outcome: Outcome; statement: Statement } {
  const amountOf = (action: Action): bigint =>
    action.kind === "transfer" ? unsealAmount(keyOf(action.owner), action.salt, action.value) : action.value;
  const isMalformed = (action: Action): boolean =>
    action.kind === "open"
      ? readBalance(keyOf(action.owner), action.first) !== 0n
      : amountOf(action) >= AMOUNT_BOUND;
  const dropped = task.actions.reduce(
    (bits, action, position) =>
      hasBit(bits, position) || !isMalformed(action) ? bits : withBit(bits, position),
    task.dropped,
  );

  const balances = new Map<Address, bigint>();
  function balanceOf(owner: Address): bigint {
    const balance =
      balances.get(owner) ?? readBalance(keyOf(owner), task.accounts.get(owner)?.hidden ?? NO_STATE);
    if (balance === undefined) throw new RangeError(`This is not the key of ${owner}.`);
    return balance;
  }

  const sides = sidesIn({ ...task, dropped });
  const outcome: Outcome = { dropped, paid: 0, states: [] };
  const [amountBits, restBits]: [bigint[], bigint[]] = [[], []];
  for (const [position, pair] of sides.entries()) {
    const [sender, receiver] = pair;
    const amount = (sender ?? receiver) ? amountOf(task.actions[position] as Action) : 0n;
    const rest = sender ? balanceOf(sender.owner) - amount + AMOUNT_BOUND : 0n;
    const isPaid = sender ? rest >= AMOUNT_BOUND : receiver !== undefined;
    if (isPaid) outcome.paid = withBit(outcome.paid, position);
    amountBits.push(...toBits(amount, AMOUNT_BITS));
    restBits.push(...toBits(rest, AMOUNT_BITS + 1));
    outcome.states[position] = pair.map((side) => {
      if (!side) return undefined;
      const balance = balanceOf(side.owner) + (isPaid ? (side === sender ? -amount : amount) : 0n);
      balances.set(side.owner, balance);
      return hideBalance(keyOf(side.owner), side.newNonce, balance);
    }) as Pair<HiddenBalance>;
  }

  const inputs = publicInputs(task, outcome);
  const keys = sides.flat().map((side) => (side ? keyOf(side.owner) : 0n));
  const oldNonces = sides.flat().map((side) => side?.oldNonce ?? 0n);
  const signals = { ...inputs, keys, oldNonces, amountBits, restBits };
  return { outcome, statement: { signals, publicSignals: [inputs.alpha, inputs.beta, inputs.gamma] } };
}

/** The lowest `count` bits of a value, lowest first. */
export function toBits(value: bigint, count: number): bigint[] {
  return Array.from({ length: count }, (_, at) => (value >> BigInt(at)) & 1n);
}
