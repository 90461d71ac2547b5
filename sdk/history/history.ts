// All that an owner's notes have done in the pools. It comes from the chain alone, but for the labels.
import type { Address } from "viem";
import { allPools, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { type FixedSnapshot, isAmountSnapshot } from "../../protocol/snapshot.ts";
import { findEntry } from "../../protocol/state.ts";
import type { Session } from "../session.ts";
import type { Calendar } from "./calendar.ts";
import { datesIn } from "./dates.ts";
import { type HistoryItem, mergeItems } from "./item.ts";
import { amountItems, fixedItems } from "./pools.ts";

export type History = {
  /** The oldest first, and those with no date last. */
  items: HistoryItem[];
  /** By reference. Those of a private account's items are among them. */
  labels: Record<string, string>;
  /** The pools that could hold the owner's notes and are not current, so that items may be missing. */
  unread: { pool: Address; isLoading: boolean; problem: string }[];
  /** Whether dates are still being looked up. */
  isDating: boolean;
};

export async function readHistory(
  { deployment, keyring, pools }: Session,
  calendar: Calendar,
): Promise<History> {
  // The statuses come first, so that a pool which counts as read was searched.
  const statuses = allPools(deployment).map((pool) => ({ pool, status: pools.status(pool) }));
  const labels = (await keyring.labels?.read()) ?? {};
  const notes = await keyring.list();
  const amounts = (await keyring.amounts?.list()) ?? [];

  function itemsIn(pool: Pool): HistoryItem[] {
    const reading = pools.latest(pool);
    if (!reading) return [];
    const { snapshot } = reading;
    const dates = datesIn(reading, calendar.days());
    if (isAmountSnapshot(snapshot)) {
      // The notes were listed a moment ago, and a reorg may have come since.
      const entries = amounts.filter((each) => each.pool === pool && findEntry(snapshot.state, each.index));
      return amountItems(snapshot, dates, entries);
    }
    return notes.flatMap((held) =>
      held.pool === pool ? fixedItems(snapshot as FixedSnapshot, dates, held) : [],
    );
  }

  const canHold = (pool: Pool): boolean =>
    isAmountPool(pool)
      ? Boolean(keyring.amounts?.keys.has(pool))
      : Boolean(keyring.phrase) || notes.some((held) => held.pool === pool);
  return {
    items: mergeItems(allPools(deployment).flatMap(itemsIn), labels),
    labels,
    unread: statuses.flatMap(({ pool, status }) =>
      status.state === "current" || !canHold(pool)
        ? []
        : [{ pool: pool.address, isLoading: status.state === "loading", problem: status.problem }],
    ),
    isDating: calendar.isSearching(),
  };
}
