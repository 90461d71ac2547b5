import { type Address, checksumAddress, type Hex } from "viem";
import { describeAmount, type Unit } from "../../protocol/amount.ts";
import { type Deployment, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { currentLocale, listOf, plural, t } from "../../protocol/text.ts";
import { addUp, poolAt, type Step, type Sum, unitOf } from "../../sdk/plan.ts";

/** Exact, never rounded, and never parted from its unit by a line break. */
export function formatAmount(amount: bigint, unit: Unit): string {
  return describeAmount(amount, unit).replace(" ", "\u00a0");
}

/** One amount for each asset, and an empty text for none. */
export function formatTotal(deployment: Deployment, sums: readonly Sum[]): string {
  return listOf(addUp(sums).map(({ token, amount }) => formatAmount(amount, unitOf(deployment, token))));
}

/** Adds up one figure of some steps, which is by default what their notes hold. */
export function formatSteps<Each extends Step>(
  deployment: Deployment,
  steps: readonly Each[],
  figure: (step: Each) => bigint = ({ amount }) => amount,
): string {
  return formatTotal(
    deployment,
    steps.map((step) => ({ token: poolAt(deployment, step.pool).token, amount: figure(step) })),
  );
}

/** What a pool takes, as in "1 ETH" or "any-amount ETH". */
export function formatPoolSize(pool: Pool): string {
  return isAmountPool(pool) ? t`any-amount ${pool.symbol}` : formatAmount(pool.denomination, pool);
}

/** As in "1 ETH and any-amount ETH". */
export function formatPoolSizes(pools: readonly Pool[]): string {
  return listOf(pools.map(formatPoolSize));
}

export function formatCount(count: number): string {
  return count.toLocaleString(currentLocale() ?? "en");
}

export function formatDuration(seconds: number): string {
  if (seconds < 120) return plural(Math.round(seconds), "# second", "# seconds");
  if (seconds < 7200) return plural(Math.round(seconds / 60), "# minute", "# minutes");
  if (seconds < 3 * 86_400) return plural(Math.round(seconds / 3600), "# hour", "# hours");
  return plural(Math.round(seconds / 86_400), "# day", "# days");
}

/** The time of day on the visitor's clock, from seconds since 1970. */
export function formatTime(seconds: number): string {
  return new Date(seconds * 1000).toLocaleTimeString(currentLocale());
}

/** With its date, from seconds since 1970. */
export function formatMoment(seconds: number): string {
  return new Date(seconds * 1000).toLocaleString(currentLocale(), {
    dateStyle: "medium",
    timeStyle: "medium",
  });
}

export function shorten(hex: Hex): string {
  return `${hex.slice(0, 6)}…${hex.slice(-4)}`;
}

export function formatAddress(address: Address): string {
  return shorten(checksumAddress(address));
}
