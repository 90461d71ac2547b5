// What a plan costs its user, for telling whether a later plan of the same order is dearer.
import type { AccountPlan, Plan, Sum } from "../../sdk/index.ts";

export type Cost = { fees: Sum[]; received: Sum[]; steps: number };

export function costOf(plan: Plan | AccountPlan): Cost {
  if (!("steps" in plan)) return { fees: [{ token: null, amount: plan.fee }], received: [], steps: 1 };
  const { fees, received, steps } = plan;
  return { fees, received, steps: steps.filter(({ leftOut }) => !leftOut).length };
}

/** Whether `sums` has more than `others` of any one asset. */
export const exceeds = (sums: readonly Sum[], others: readonly Sum[]): boolean =>
  sums.some(({ token, amount }) => amount > (others.find((other) => other.token === token)?.amount ?? 0n));

/** A plan that has fewer steps left brings less, and is no dearer for that. */
export const isDearer = (cost: Cost, than: Cost): boolean =>
  exceeds(cost.fees, than.fees) || (cost.steps >= than.steps && exceeds(than.received, cost.received));
