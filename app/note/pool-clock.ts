import { useState } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { useStatus } from "../runtime/runtime.ts";
import { useNow, useTrueSeconds } from "../ui/clock.ts";

const LONGEST_WATCH_SECONDS = 60;

/** The earliest time of the pool's next block, in seconds. A chain that makes no blocks has a clock that stands still. */
export function usePoolTime({ address }: Pool): number {
  const chainClock = useStatus().pools.find(({ pool }) => pool.address === address)?.figures?.now ?? 0;
  return Math.max(chainClock, useTrueSeconds());
}

/** Whether a batch that anyone can seal from `sealableAt` has waited so long that its owner should. */
export function useIsSealOverdue(pool: Pool, sealableAt: number): boolean {
  return useIsSealOverdueAt(usePoolTime(pool), pool.maxWait, sealableAt);
}

/** `useIsSealOverdue` for any queue, such as the accounts'. `chainTime` is the earliest time of the next block. */
export function useIsSealOverdueAt(chainTime: number, maxWait: number, sealableAt: number): boolean {
  const wallClock = useNow(1000) / 1000;
  const [watchedSince] = useState(wallClock);
  // In a quiet pool a batch can be sealed from its first moment, so the sequencer gets its chance first.
  const grace = 2 * maxWait;
  return (
    wallClock - watchedSince >= Math.min(grace, LONGEST_WATCH_SECONDS) && chainTime >= sealableAt + grace
  );
}
