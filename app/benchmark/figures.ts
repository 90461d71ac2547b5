import type { Summary } from "../../bench/statistics.ts";
import { plural } from "../../protocol/text.ts";

const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const rough = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });

/** To three significant digits. */
export const formatFigure = digits.format;

export function formatMs(ms: number): string {
  return ms < 1000 ? `${digits.format(ms)}\u00a0ms` : `${digits.format(ms / 1000)}\u00a0s`;
}

/** The remark beneath a median: its interval, in the unit that `formatMs` gives the median, or else its number of runs. */
export function formatSpread({ median, interval, count }: Summary): string {
  if (!interval) return plural(count, "# run", "# runs");
  return interval.map((ms) => digits.format(median < 1000 ? ms : ms / 1000)).join("–");
}

export function formatBytes(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(power === 0 ? digits : rough).format(bytes / 1000 ** power)}\u00a0${["B", "kB", "MB", "GB"][power]}`;
}

export function formatRatio(ratio: number): string {
  return `${ratio < 100 ? ratio.toFixed(1) : digits.format(ratio)}×`;
}
