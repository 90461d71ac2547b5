// Assets and amounts, as options name them and as results show them.

import { describeAmount } from "../protocol/amount.ts";
import { allPools, type Deployment, type Pool } from "../protocol/deployment.ts";
import type { Client, Sum } from "../sdk/index.ts";
import { unitOf } from "../sdk/plan.ts";

export const TOKEN_OPTION = [
  "--token <symbol>",
  "the asset, by its symbol or address (default: the chain's coin)",
] as const;

/** Reads `--token`, and gives one of that asset's pools. */
export function readAsset(deployment: Deployment, symbol: string | undefined): Pool {
  return chooseAsset(allPools(deployment), symbol);
}

/** Gives the first of these contracts that holds the asset which `--token` names. */
export function chooseAsset<Held extends Pick<Pool, "token" | "symbol">>(
  contracts: readonly Held[],
  symbol: string | undefined,
): Held {
  const [first, ...others] = contracts.filter((each) =>
    symbol ? [each.symbol.toLowerCase(), each.token].includes(symbol.toLowerCase()) : !each.token,
  );
  if (first && others.every(({ token }) => token === first.token)) return first;
  throw new Error(
    `Choose one asset with --token, of ${[...new Set(contracts.map((each) => each.symbol))].join(", ")}.`,
  );
}

export function describeSum({ deployment }: Client, { token, amount }: Sum): string {
  return describeAmount(amount, unitOf(deployment, token));
}
