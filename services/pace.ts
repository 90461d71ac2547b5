// When a service looks at the chain: at every poll while there is work, and less often while there is none. All its
// contracts look at the same moment, so that they can share their requests.
import { setTimeout } from "node:timers/promises";
import { type Deployment, isLocal } from "../protocol/deployment.ts";
import type { Head } from "../sdk/chain/follower.ts";

export type Pace = {
  /** Resolves when the next look is due, with false if the service is stopping. */
  next(): Promise<boolean>;
  /** Keeps the quick pace for so many polls, by default long enough for what follows from an event. */
  hurry(polls?: number): void;
  /** Takes note of a new head, from which the chain's block time is learnt. */
  saw(head: Omit<Head, "blockHash">): void;
};

type PaceOptions = {
  deployment: Deployment;
  pollMs: number;
  signal: AbortSignal;
  /** Whether a transaction is in flight. */
  isSending(): boolean;
};

/** Long enough for a seal to get its confirmations. */
const HURRIED_POLLS = 60;
const IDLE_POLLS = 12;
const LONGEST_IDLE_MS = 12_000;

export function createPace({ deployment, pollMs, signal, isSending }: PaceOptions): Pace {
  let hurried = 0;
  let first: Omit<Head, "blockHash"> | undefined;
  let blockMs = Number.POSITIVE_INFINITY;
  let due: Promise<boolean> | undefined;

  async function wait(): Promise<boolean> {
    // Clients pass over an indexer that is more than `maxLagBlocks` behind. A local chain's calls are free.
    const idleMs = isLocal(deployment)
      ? 0
      : Math.min(IDLE_POLLS * pollMs, LONGEST_IDLE_MS, (deployment.maxLagBlocks * blockMs) / 2 || 0);
    let waited = 0;
    do {
      await setTimeout(pollMs, undefined, { signal }).catch(() => {});
      waited += pollMs;
      hurried = isSending() ? HURRIED_POLLS : hurried - 1;
    } while (hurried < 0 && waited + pollMs <= idleMs && !signal.aborted);
    due = undefined;
    return !signal.aborted;
  }

  return {
    next() {
      due ??= wait();
      return due;
    },
    hurry(polls = HURRIED_POLLS) {
      hurried = Math.max(hurried, polls);
    },
    saw({ block, timestamp }) {
      first ??= { block, timestamp };
      if (block > first.block) blockMs = (1000 * (timestamp - first.timestamp)) / (block - first.block);
    },
  };
}
