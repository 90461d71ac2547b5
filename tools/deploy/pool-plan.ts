// What an operator's `--pool` options mean.
import { type Address, type Client, formatUnits, isAddress } from "viem";
import { parseAmount, type Unit } from "../../protocol/amount.ts";
import { NOTE_BOUND } from "../../protocol/any-amount/state.ts";
import { coinOf } from "../../protocol/coin.ts";
import type { AmountPool, Pool } from "../../protocol/deployment.ts";
import type { PoolAmounts } from "./contracts.ts";
import type { Network } from "./networks.ts";
import { readToken } from "./token.ts";

export type PlannedPool = PoolAmounts & Pick<Pool, "symbol" | "decimals">;

/** Reads one `--pool` option, and asks its token for its symbol and decimals. Only a range takes the `listLife`. */
export async function planPool(
  text: string,
  listLife: number,
  network: Network,
  rpc: Client,
): Promise<PlannedPool> {
  const [amount = "", fee, token, ...more] = text.split(":");
  if (fee === undefined || more.length > 0 || (token !== undefined && !isAddress(token))) {
    throw new Error(
      `--pool ${text} is not amount:fee or least..most:fee, with :address after it for a token.`,
    );
  }
  const unit = token ? await readToken(token, network, rpc) : coinOf(network);
  const isRange = /\.\.|.[-–]/.test(amount);
  return {
    ...unit,
    token: (token?.toLowerCase() ?? null) as Address | null,
    ...(isRange
      ? { ...readRange(amount, unit), listLife }
      : { denomination: parseAmount("--pool", amount, unit) }),
    commitFee: parseAmount("--pool", fee, unit),
  };
}

function readRange(text: string, unit: Unit): Pick<AmountPool, "minDeposit" | "maxDeposit"> {
  const [least, most, ...more] = text.split("..");
  // Three points could be read in two ways, as in 1...5.
  if (!least || !most || more.length > 0 || text.includes("..."))
    throw new Error(`--pool ${text} is not a range. Write it as least..most, such as 0.01..100.`);
  const [minDeposit, maxDeposit] = [parseAmount("--pool", least, unit), parseAmount("--pool", most, unit)];
  if (minDeposit === 0n) throw new Error(`--pool ${text}: The smallest deposit must be above 0.`);
  if (minDeposit > maxDeposit) throw new Error(`--pool ${text}: The smallest deposit is above the largest.`);
  if (maxDeposit >= NOTE_BOUND) {
    const limit = formatUnits(NOTE_BOUND - 1n, unit.decimals);
    throw new Error(`--pool ${text}: A note can hold at most ${limit} ${unit.symbol}.`);
  }
  return { minDeposit, maxDeposit };
}
