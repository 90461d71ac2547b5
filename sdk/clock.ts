// The true time, for holding against a quote's, a list's or a block's. A device's clock can be hours out. The chain
// cannot set it right, since an RPC that lags looks just like a clock that is fast, so a site's own server does.

let offsetMs = 0;

/** In milliseconds since 1970. Durations, and times that only this device reads, go by `Date.now`. */
export const trueNow = (): number => Date.now() + offsetMs;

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
