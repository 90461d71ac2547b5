// What a typed amount becomes in each kind of pool. The first page needs this before the client has read the pools.
import { splitAmount } from "../../protocol/amount.ts";
import { type Deployment, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { type PoolKind, poolsOf, sumOf, takesAmount } from "../../sdk/plan.ts";

/** A deposit that the user has asked for. `amount` is the sum of its notes. */
export type Order = {
  kind: PoolKind;
  token: Pool["token"];
  amount: bigint;
  notes: { pool: Pool; amount: bigint }[];
};

/** The order without its notes in some pools, if any others remain. */
export function leaveOut(order: Order, pools: readonly string[]): Order | undefined {
  const notes = order.notes.filter(({ pool }) => !pools.includes(pool.address));
  const amount = sumOf(notes);
  return notes.length > 0 ? { ...order, notes, amount } : undefined;
}

/** One order for each kind of pool that can take some of the amount. */
export function ordersFor(deployment: Deployment, token: Pool["token"], amount: bigint): Order[] {
  const sizes = deployment.pools.filter((pool) => pool.token === token);
  const { parts, remainder } = splitAmount(amount, sizes);
  const fixed = parts.flatMap(({ pool, count }) => Array(count).fill({ pool, amount: pool.denomination }));
  const pool = poolsOf(deployment, token)
    .filter(isAmountPool)
    .find((each) => takesAmount(each, amount));
  const orders: Order[] = [
    { kind: "any", token, amount, notes: pool ? [{ pool, amount }] : [] },
    { kind: "fixed", token, amount: amount - remainder, notes: fixed },
  ];
  return orders.filter(({ notes }) => notes.length > 0);
}
