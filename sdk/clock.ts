// The true time, to compare with that of a quote, a list or a block. A device's clock can be hours out, so the site's
// own server corrects it. The chain cannot, since an RPC that lags looks just like a clock that is fast.

let offsetMs = 0;

/** In milliseconds since 1970. Durations, and times that only this device reads, go by `Date.now`. */
export const trueNow = (): number => Date.now() + offsetMs;

/** The earliest time of a contract's next block, in seconds. A chain that makes no blocks has a clock that stands still. */
export const nowIn = ({ clock }: { clock: { now: number } }): number => Math.max(clock.now, trueNow() / 1000);

/** What this thread adds to the device's clock. */
export const clockOffset = (): number => offsetMs;

export function setClockOffset(ms: number): void {
  offsetMs = ms;
}

/**
 * The least offset that makes the device's clock agree with an answer's `Date`, or `undefined` if it has none. That
 * header drops the milliseconds, and a cache may or may not have renewed it in the `Age` seconds since.
 */
export function offsetFrom(headers: Headers, askedAt: number, answeredAt: number): number | undefined {
  const earliest = Date.parse(headers.get("date") ?? "");
  if (Number.isNaN(earliest)) return undefined;
  const latest = earliest + 1000 * (1 + (Number(headers.get("age")) || 0));
  return Math.max(0, earliest - answeredAt) + Math.min(0, latest - askedAt);
}
