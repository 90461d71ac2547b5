// How a service keeps a follower at the chain's head: it moves to another RPC when one fails or stands still.
import type { Failover } from "../sdk/chain/failover.ts";
import type { Follower, Reading } from "../sdk/chain/follower.ts";
import type { Pace } from "./pace.ts";

export type KeepUpOptions = { failover: Failover; pace: Pace; pollMs: number };

/** Each of this many failures in a row moves on to the next RPC. Later ones rarely do: the contract or its token may be at fault. */
const FAILURES_THAT_SWITCH = 8;
/** An RPC that is stuck looks like a chain at rest, so after this many polls with no new block another is asked. */
const STALL_PATIENCE = 30;

/** Returns a function that catches up with the chain, and gives the reading if it is a new one. */
export function keepUp<State, Event, Snapshot extends { clock: { now: number } }>(
  follower: Follower<State, Event, Snapshot>,
  { failover, pace, pollMs }: KeepUpOptions,
): () => Promise<Reading<State, Event, Snapshot> | undefined> {
  let [movedAt, failed] = [Date.now(), 0];
  return async () => {
    const [asked, before] = [failover.current(), follower.latest()];
    try {
      if ((await follower.refresh()) === "lagging")
        throw new Error("The RPC is behind what it has shown before.");
      failed = 0;
    } catch (error) {
      if (++failed <= FAILURES_THAT_SWITCH || failed % STALL_PATIENCE === 0) failover.switchFrom(asked);
      if (failed <= FAILURES_THAT_SWITCH) pace.hurry(1);
      throw error;
    }
    const reading = follower.latest();
    if (reading && reading !== before) {
      movedAt = Date.now();
      pace.saw({ block: reading.cursor.block, timestamp: reading.snapshot.clock.now });
      if (reading.state !== before?.state) pace.hurry();
      return reading;
    }
    if (Date.now() > movedAt + STALL_PATIENCE * pollMs) {
      movedAt = Date.now();
      failover.switchFrom(asked);
    }
    return undefined;
  };
}
