// When the things in a pool happened. An event's block may be an indexer's word, so a date is given only if it lies
// between the seals before and after it, whose times the contract keeps.
import { AMOUNT_EVENTS } from "../../protocol/any-amount/events.ts";
import type { AmountPayout } from "../../protocol/any-amount/state.ts";
import { BATCHES_PER_PAGE, type PoolEvent } from "../../protocol/events.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage, type PageFormat } from "../../protocol/pages.ts";
import { isAmountSnapshot } from "../../protocol/snapshot.ts";
import { type Payout, placeOf } from "../../protocol/state.ts";
import { type Days, dateOf, dayAt, dayOfBlock } from "../chain/days.ts";
import type { PoolReading } from "../chain/pool.ts";
import type { HistoryItem } from "./item.ts";

type When = Pick<HistoryItem, "date" | "block">;

export type PoolDates = {
  ofDeposit(index: number): When;
  ofReclaim(index: number): When;
  ofPayout(payout: Payout | AmountPayout): When;
};

/** By entry, the blocks of one page's deposits and reclaims. */
type Blocks = Record<"Deposited" | "Reclaimed", Map<number, number>>;

/** By a full page's bytes, or the open page's events. A reading's pages never change. */
const blocksByPage = new WeakMap<object, Blocks>();

export function datesIn({ snapshot, pages }: Pick<PoolReading, "snapshot" | "pages">, days: Days): PoolDates {
  const { clock, state } = snapshot;
  const format: PageFormat<PoolEvent> = (isAmountSnapshot(snapshot) ? AMOUNT_EVENTS : FIXED_EVENTS).pages;
  const batchOf = (index: number): number => placeOf(state, index).batch;

  function blocksIn(page: number): Blocks {
    const bytes = pages.full[page]?.bytes;
    const known = blocksByPage.get(bytes ?? pages.open);
    if (known) return known;
    const blocks: Blocks = { Deposited: new Map(), Reclaimed: new Map() };
    for (const event of bytes ? decodePage(format, bytes).events : pages.open)
      if (event.kind === "Deposited" || event.kind === "Reclaimed")
        blocks[event.kind].set(event.index, event.block);
    blocksByPage.set(bytes ?? pages.open, blocks);
    return blocks;
  }

  function blockOf(kind: keyof Blocks, index: number): number | undefined {
    for (let page = Math.floor(batchOf(index) / BATCHES_PER_PAGE); page <= pages.full.length; page++) {
      const block = blocksIn(page)[kind].get(index);
      if (block !== undefined) return block;
    }
    return undefined;
  }

  /** It happened after the seal of batch `after`, and before that of `before`. */
  function when(block: number | undefined, after: number, before?: number): When {
    const first = dayAt(clock.sealedAt[after] ?? 0);
    const last = dayAt(clock.sealedAt[before ?? -1] ?? clock.now);
    const day = first === last ? first : block === undefined ? undefined : dayOfBlock(days, block, clock);
    return { block, date: day !== undefined && first <= day && day <= last ? dateOf(day) : undefined };
  }

  const ofEntry = (block: number | undefined, index: number): When =>
    when(block, batchOf(index) - 1, batchOf(index));

  return {
    ofDeposit: (index) => ofEntry(blockOf("Deposited", index), index),
    ofReclaim: (index) => when(blockOf("Reclaimed", index), batchOf(index)),
    ofPayout: (payout) =>
      "change" in payout && payout.change !== 0n
        ? ofEntry(payout.block, payout.index)
        : when(payout.block, payout.nextBatch - 1),
  };
}
