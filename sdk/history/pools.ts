// The items that an owner's notes make in a pool's history. Change makes none.
import { feesOf } from "../../protocol/any-amount/state.ts";
import { isAlone } from "../../protocol/any-amount/statements.ts";
import type { Batch } from "../../protocol/batch.ts";
import { entriesWith } from "../../protocol/lookup.ts";
import {
  type AmountSnapshot,
  type EntryState,
  entryState,
  type FixedSnapshot,
  isAmountSnapshot,
  type Snapshot,
} from "../../protocol/snapshot.ts";
import { entryAt, placeOf } from "../../protocol/state.ts";
import { type HeldAmount, isHeld, type OwnEntry } from "../any-amount/keyring.ts";
import type { HeldNote } from "../keyring.ts";
import { statusOf } from "../note-view.ts";
import type { PoolDates } from "./dates.ts";
import type { HistoryItem, ItemState } from "./item.ts";

/** How many digits of a note's id a reference has. Among 10,000 notes, two share that many digits once in 20,000 histories. */
const REFERENCE_DIGITS = 10;

const DEPOSIT_STATES: Record<EntryState["state"], ItemState> = {
  ...{ queued: "pending", overdue: "pending", spendable: "done" },
  ...{ refused: "refused", expired: "expired", reclaimed: "reclaimed" },
};

const nameOf = ({ id }: { id: string }): string => id.slice(0, REFERENCE_DIGITS).toUpperCase();

function placeIn(snapshot: Snapshot): Pick<HistoryItem, "system" | "contract" | "token" | "feeToken"> {
  const { address, token } = snapshot.pool;
  return { system: isAmountSnapshot(snapshot) ? "any" : "fixed", contract: address, token, feeToken: token };
}

/** A deposit, and its reclaim if it went back. One that `isRepeat` adds nothing, since a note pays once. */
function depositItems(
  snapshot: Snapshot,
  dates: PoolDates,
  deposit: Pick<HistoryItem, "unspent"> & { name: string; index: number; amount: bigint; isRepeat?: boolean },
): HistoryItem[] {
  const { name, index, amount, isRepeat, unspent } = deposit;
  const state = DEPOSIT_STATES[entryState(snapshot, index).state];
  const fee = snapshot.pool.commitFee;
  const both = { ...placeIn(snapshot), party: entryAt(snapshot.state, index).depositor, amount };
  const balanceChange = !isRepeat && (state === "pending" || state === "done") ? amount : 0n;
  const item: HistoryItem = {
    ...{ ...both, ...dates.ofDeposit(index), reference: `D-${name}`, kind: "deposit" },
    ...{ state, fee, balanceChange, unspent },
  };
  if (state !== "reclaimed") return [item];
  const reclaim: HistoryItem = {
    ...{ ...both, ...dates.ofReclaim(index), reference: `R-${name}`, kind: "reclaim" },
    ...{ state: "done", fee: -fee, balanceChange: 0n },
  };
  return [item, reclaim];
}

/** Anyone can deposit a copy of a fixed note. A stranger's is an item only if the note follows it. */
export function fixedItems(snapshot: FixedSnapshot, dates: PoolDates, held: HeldNote): HistoryItem[] {
  const status = statusOf(snapshot, held);
  if (status.state === "unknown") return [];
  const amount = snapshot.pool.denomination;
  const own = held.derivation?.depositor;
  const deposits = entriesWith(snapshot.state, held.commitment).flatMap((index, at) => {
    const isRepeat = index !== status.index;
    if (isRepeat && own && entryAt(snapshot.state, index).depositor !== own) return [];
    const name = at === 0 ? nameOf(held) : `${nameOf(held)}-${at + 1}`;
    const unspent = !isRepeat && status.state === "spendable" ? { note: held.id, amount } : undefined;
    return depositItems(snapshot, dates, { name, index, amount, isRepeat, unspent });
  });
  if (status.state !== "spent") return deposits;
  const { recipient: party, fee } = status.payout;
  const withdrawal: HistoryItem = {
    ...{ ...placeIn(snapshot), ...dates.ofPayout(status.payout), reference: `P-${nameOf(held)}` },
    ...{ kind: "withdrawal", state: "done", party, amount: amount - fee, fee },
    ...{ balanceChange: -amount, spent: held.id },
  };
  return [...deposits, withdrawal];
}

/** `entries` are the owner's in this pool, by index. */
export function amountItems(
  snapshot: AmountSnapshot,
  dates: PoolDates,
  entries: readonly OwnEntry[],
): HistoryItem[] {
  const { state, pool } = snapshot;
  /** By a note's index, what can be spent of it or of its last change. */
  const left = new Map<number, HistoryItem["unspent"]>();
  for (const note of entries.filter(isHeld).reverse()) {
    if (isSpendable(snapshot, note)) left.set(note.index, { note: note.id, amount: note.held });
    if (note.parent) left.set(note.parent.index, left.get(note.index));
  }

  function payoutItems(note: HeldAmount): HistoryItem[] {
    const payout = state.withdrawals.get(note.nullifierHash);
    if (!payout) return [];
    const { recipient: party, amount, listRoot } = payout;
    const fee = feesOf(payout, pool);
    const item: HistoryItem = {
      ...{ ...placeIn(snapshot), ...dates.ofPayout(payout), reference: `P-${nameOf(note)}` },
      ...{ state: "done", party, amount: amount - fee, fee, balanceChange: -amount },
      ...(listRoot === 0n ? { kind: "exit" } : { kind: "payment", spent: note.id }),
    };
    return [item];
  }

  return entries.flatMap((entry) => {
    const { index, held: amount } = entry;
    const deposit = { name: nameOf(entry), index, amount, unspent: left.get(index) };
    if (!isHeld(entry)) return depositItems(snapshot, dates, deposit);
    return [...(entry.parent ? [] : depositItems(snapshot, dates, deposit)), ...payoutItems(entry)];
  });
}

function isSpendable(snapshot: AmountSnapshot, { index, held, nullifierHash, parent }: HeldAmount): boolean {
  const { state } = snapshot;
  if (held === 0n || state.withdrawals.has(nullifierHash)) return false;
  const batch = state.batches[placeOf(state, index).batch] as Batch;
  return entryState(snapshot, index).state === "spendable" || (parent !== undefined && isAlone(batch));
}
