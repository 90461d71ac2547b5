import { useQuery } from "@tanstack/react-query";
import type { DepositOption } from "../../sdk/index.ts";
import { OWNER_KEY, useRuntime, useStatus } from "../runtime/runtime.ts";
import type { Order } from "./order.ts";

export type Figures = Exclude<DepositOption, { problem: string }>;

/** What the client knows of an order. Until it answers, the figures are those of the asset's last amount, if any. */
export function useFigures(order: Order | undefined): { figures?: Figures; isError: boolean } {
  const { ask } = useRuntime();
  const { pools } = useStatus();
  const { token = null, amount = 0n, kind } = order ?? {};
  const { data: options, isError } = useQuery({
    queryKey: [OWNER_KEY, "comparison", token, String(amount)],
    queryFn: () => ask((client) => client.compareDeposits({ token, amount })),
    // The client fetches the code for this once it has read a pool, so that the first page need not wait for it.
    enabled: order !== undefined && pools.some(({ state }) => state !== "loading"),
    placeholderData: (last, query) => (query?.queryKey[2] === token ? last : undefined),
    gcTime: 0,
  });
  return { figures: options?.find((each): each is Figures => each.kind === kind && "fee" in each), isError };
}

/** Rounds up to two significant digits, since a quote changes with the price of gas. */
export function roundUp(amount: bigint): bigint {
  const step = 10n ** BigInt(Math.max(String(amount).length - 2, 0));
  return ((amount + step - 1n) / step) * step;
}
