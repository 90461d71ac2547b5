import type { Address } from "viem";
import type { Step } from "../../sdk/plan.ts";

/** What one recipient gets, and the steps that pay it. It takes several if no one note covers it. */
export type Payment<Each extends Step> = { number: number; to: Address; amount: bigint; steps: Each[] };

/** In the order of their list. `number` counts from 1. */
export function paymentsOf<Each extends Step>(all: readonly Each[]): Payment<Each>[] {
  const places = [...new Set(all.map(({ payment = 0 }) => payment))].sort((a, b) => a - b);
  return places.map((place) => {
    const steps = all.filter(({ payment = 0 }) => payment === place);
    const amount = steps.reduce((sum, step) => sum + step.amount - step.fee, 0n);
    return { number: place + 1, to: steps[0]?.to as Address, amount, steps };
  });
}
