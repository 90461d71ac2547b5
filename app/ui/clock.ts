import { useEffect, useState } from "react";
import { clockOffset } from "../../sdk/clock.ts";

/** The time in milliseconds since 1970, brought up to date every `everyMs`. */
export function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** The true time in seconds, for holding against the chain's. The device's own clock may be wrong. */
export const useTrueSeconds = (): number => (useNow(1000) + clockOffset()) / 1000;
