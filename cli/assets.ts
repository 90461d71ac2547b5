// Assets and amounts, as options name them and as results show them.
import { describeAmount } from "../protocol/amount.ts";
import { allPools, type Deployment, type Pool } from "../protocol/deployment.ts";
import type { Client, Sum } from "../sdk/index.ts";

export const TOKEN_OPTION = ["--token <symbol>", "the asset (default: the chain's coin)"] as const;

/** Reads `--token`, and gives one of that asset's pools. */
export function readAsset(deployment: Deployment, symbol: string | undefined): Pool {
  const pools = allPools(deployment);
  const [first, ...others] = pools.filter((pool) =>
    symbol ? [pool.symbol.toLowerCase(), pool.token].includes(symbol.toLowerCase()) : !pool.token,
  );
  if (first && others.every(({ token }) => token === first.token)) return first;
  throw new Error(
    `Choose one asset with --token, of ${[...new Set(pools.map((pool) => pool.symbol))].join(", ")}.`,
  );
}

export function describeSum({ deployment }: Client, { token, amount }: Sum): string {
  return describeAmount(
    amount,
    allPools(deployment).find((pool) => pool.token === token) ?? deployment.nativeCurrency,
  );
}
