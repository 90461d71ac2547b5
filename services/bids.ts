// What a transaction offers for its gas, at first and when it has to be replaced.
import type { Market } from "../sdk/chain/gas.ts";

/** The most that it pays for a unit of gas, in wei. Without a `tip` it is a legacy transaction, which pays all of that. */
export type Bid = Market;

export const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const most = (a: bigint, b: bigint): bigint => (a > b ? a : b);

/** A chain's nodes take a replacement only if its price and its tip are both a tenth higher. */
const step = (value: bigint): bigint => value + value / 8n + 1n;

/**
 * Under EIP-1559 a higher price costs nothing until the base fee reaches it, so a bid allows for a doubling, and keeps
 * room under `cap` for one replacement. What it really pays is never above the market's figure, which on a quiet chain
 * only echoes our own last transaction. `cap` must not be below the market's price.
 */
export function firstBid({ price, tip }: Market, cap: bigint): Bid {
  if (tip === undefined) return { price };
  return { price: most(price, least(2n * price, (cap * 8n) / 9n - 1n)), tip };
}

/** Returns a bid that replaces `bid` and meets the market, or `undefined` if that would be above `cap`. */
export function higherBid(bid: Bid, market: Market, cap: bigint): Bid | undefined {
  if (most(step(bid.price), market.price) > cap) return undefined;
  const fresh = firstBid(market, cap);
  const price = most(step(bid.price), fresh.price);
  return fresh.tip === undefined ? { price } : { price, tip: most(step(bid.tip ?? bid.price), fresh.tip) };
}

/** Whether a bid explains by itself why its transaction waits. */
export function isBelow(bid: Bid, market: Market): boolean {
  return bid.price < market.price || (bid.tip ?? bid.price) < (market.tip ?? 0n);
}

/** Whether a bid is so generous that something else must be holding its transaction up. */
export function isFarAbove(bid: Bid, market: Market): boolean {
  return (bid.tip ?? bid.price) >= 2n * (market.tip ?? market.price);
}
