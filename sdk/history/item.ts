// One line of a history, the same for pools and private accounts, and how lines are merged, filtered and added up.
import type { Address } from "viem";
import type { PoolKind } from "../plan.ts";

/**
 * A "deposit" into an any-amount pool may have paid a request: the chain does not tell the two apart. "received" is a
 * transfer into a private account, and "opening" the start of one with no first deposit.
 */
export const ITEM_KINDS = [
  "deposit",
  "received",
  "payment",
  "withdrawal",
  "exit",
  "reclaim",
  "opening",
] as const;

export const MAX_LABEL_LENGTH = 200;

/** "pending" waits to be screened or settled. The states after "reclaimed" are those of an account's action. */
export type ItemState =
  "done" | "pending" | "refused" | "expired" | "reclaimed" | "uncovered" | "dropped" | "frozen" | "cancelled";

export type HistoryItem = {
  /** It is the same on every device, and from a phrase or its view key. A pool's tells nothing to whoever lacks the key. */
  reference: string;
  kind: (typeof ITEM_KINDS)[number];
  state: ItemState;
  system: PoolKind | "account";
  /** The pool, or the contract of accounts. */
  contract: Address;
  /** `null` for the chain's own coin. */
  token: Address | null;
  /** The day in UTC, as in "2026-12-31". It is absent while it is not known. */
  date?: string;
  /** It orders the items of a day. It may be an indexer's word, so it is not to be shown. */
  block?: number;
  /** Who paid it in, or who got it. */
  party: Address;
  /** What the party gave or got, without the fee. It is absent for a transfer that cannot be read. */
  amount?: bigint;
  /** Only a payment's or a withdrawal's fee in a pool comes out of the balance. A reclaim's is negative, as it comes back. */
  fee: bigint;
  /** An account's fees are in the chain's coin. */
  feeToken: Address | null;
  /** What it added to the balance, or took from it. A pool's deposit counts until it is refused or has expired. */
  balanceChange: bigint;
  /** The id of the note that a payment or a withdrawal from a pool spent, for its receipt. */
  spent?: string;
  /** What is left of a deposit in a pool, if that can be spent now. */
  unspent?: { note: string; amount: bigint };
  label?: string;
};

/** `from` and `until` are days, as in "2026-12-31", and both are part of the period. */
export type HistoryFilter = {
  token?: Address | null;
  kind?: HistoryItem["kind"];
  from?: string;
  until?: string;
  /** A part of the reference, the party or the label. */
  text?: string;
};

/** Gives each item once, with its label: the oldest first, and those with no date last. */
export function mergeItems(
  items: readonly HistoryItem[],
  labels: Readonly<Record<string, string>> = {},
): HistoryItem[] {
  const compare = <T>(a: T, b: T): number => Number(a > b) - Number(a < b);
  const last = Number.POSITIVE_INFINITY;
  return [...new Map(items.map((item) => [item.reference, item])).values()]
    .map((item) => (labels[item.reference] ? { ...item, label: labels[item.reference] } : item))
    .sort((a, b) => compare(a.date ?? "~", b.date ?? "~") || compare(a.block ?? last, b.block ?? last));
}

/** An item with no date could be of any period, so every period keeps it. */
export function filterItems(
  items: readonly HistoryItem[],
  { token, kind, from, until, text = "" }: HistoryFilter,
): HistoryItem[] {
  const wanted = text.trim().toLowerCase();
  return items.filter(
    ({ date, reference, party, label = "", ...item }) =>
      (token === undefined || item.token === token) &&
      (!kind || item.kind === kind) &&
      (!date || ((!from || date >= from) && (!until || date <= until))) &&
      [reference, party, label].some((each) => each.toLowerCase().includes(wanted)),
  );
}

/** By asset, what the items change the balance by. For a whole history, that is the balance. */
export function addUpItems(items: readonly HistoryItem[]): Map<Address | null, bigint> {
  const totals = new Map<Address | null, bigint>();
  for (const { token, balanceChange } of items) totals.set(token, (totals.get(token) ?? 0n) + balanceChange);
  return totals;
}
