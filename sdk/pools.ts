// Follows every pool of a deployment, all the time, so that no server learns which one the user cares for.
// Pools stand or fail one by one.

import type { Client } from "viem";
import { allPools, isLocal, type Pool } from "../protocol/deployment.ts";
import { HistoryError } from "../protocol/history-error.ts";
import type { SnapshotOf } from "../protocol/snapshot.ts";
import { t } from "../protocol/text.ts";
import { poolCache } from "./chain/cache.ts";
import { describeRpcFailure } from "./chain/failover.ts";
import type { Follower, Reading } from "./chain/follower.ts";
import { followPool, type PoolReading, poolSystem } from "./chain/pool.ts";
import type { Rpc } from "./chain/rpc.ts";
import { shareReads } from "./chain/shared-reads.ts";
import { trueNow } from "./clock.ts";
import { type Context, sleep } from "./context.ts";
import { SlotpoolError } from "./errors.ts";
import type { SequencerApi } from "./sequencer-api.ts";

/** Only a "current" pool is acted on: an old reading could call a fresh deposit unknown, or a spent note spendable. */
export type PoolStatus = { state: "current" } | { state: "loading" | "behind" | "failed"; problem: string };

export type Pools = {
  status(pool: Pool): PoolStatus;
  /** The last reading that was checked, however old. What it shows has happened. */
  latest(pool: Pool): PoolReading | undefined;
  /** The snapshot of that reading. */
  snapshot<P extends Pool>(pool: P): SnapshotOf<P> | undefined;
  /** Throws unless the pool is current. */
  current<P extends Pool>(pool: P): SnapshotOf<P>;
  /** Looks at every contract now. It never rejects: `status` tells how it went. */
  refresh(): Promise<void>;
  /** Follows a further contract at the pools' pace. */
  follow<State, Event, Snapshot extends Clocked>(
    subject: Subject,
    createWith: (sources: { rpc: Rpc; shared: Client }) => Follower<State, Event, Snapshot>,
  ): Followed<Reading<State, Event, Snapshot>>;
  /** Resolves once every pool has been tried. */
  started: Promise<unknown>;
};

export type Followed<R> = Pick<Pools, "refresh" | "started"> & {
  status(): PoolStatus;
  latest(): R | undefined;
};

/** What a problem is about. */
type Subject = "pool" | "accounts";

type Clocked = { clock: { now: number } };

/** A reading is old once it has missed two polls by this much. */
const SLOW_POLL_MS = 8000;
const OLD_BLOCK_MS = 5 * 60_000;

export function followPools(context: Context, rpc: Rpc, sequencers: readonly SequencerApi[]): Pools {
  let due: Promise<void> | undefined;
  /** All pools look at the same moment, so that they share their requests. A pace that followed the user's work would announce it. */
  function nextPoll(): Promise<void> {
    due ??= sleep(context, context.pollMs).then(() => {
      due = undefined;
    });
    return due;
  }
  const { deployment, hashes, store } = context;
  const shared = shareReads(rpc, deployment.chainId);
  const all: Pick<Pools, "refresh">[] = [];
  const add: Pools["follow"] = (subject, createWith) => {
    const added = follow(context, { rpc, nextPoll }, subject, createWith({ rpc, shared }));
    all.push(added);
    return added;
  };
  const followed = new Map(
    allPools(deployment).map((pool) => {
      const system = poolSystem(pool, hashes);
      const options = {
        indexers: sequencers.map((api) => (page: number) => api.page(pool.address, page)),
        maxLagBlocks: deployment.maxLagBlocks,
        store: poolCache(store, deployment.chainId, system),
      };
      return [pool.address, add("pool", (sources) => followPool(system, pool, { ...sources, ...options }))];
    }),
  );
  const of = ({ address }: Pool): Followed<PoolReading> => followed.get(address) as Followed<PoolReading>;
  const snapshot = <P extends Pool>(pool: P): SnapshotOf<P> | undefined =>
    of(pool).latest()?.snapshot as SnapshotOf<P> | undefined;

  return {
    status: (pool) => of(pool).status(),
    latest: (pool) => of(pool).latest(),
    snapshot,
    current<P extends Pool>(pool: P) {
      const status = of(pool).status();
      if (status.state !== "current") throw new SlotpoolError("unreadable", status.problem);
      return snapshot(pool) as SnapshotOf<P>;
    },
    refresh: async () => void (await Promise.all(all.map(({ refresh }) => refresh()))),
    follow: add,
    started: Promise.all([...followed.values()].map(({ started }) => started)),
  };
}

function follow<State, Event, Snapshot extends Clocked>(
  context: Context,
  { rpc, nextPoll }: { rpc: Rpc; nextPoll(): Promise<void> },
  subject: Subject,
  follower: Follower<State, Event, Snapshot>,
): Followed<Reading<State, Event, Snapshot>> {
  const { deployment, pollMs, stopped } = context;
  let checkedAt = 0;
  let problem: string | undefined;

  /** Whether a reading's block is too old to act on. That of the local chain never is, since it makes no blocks while idle. */
  const isOld = ({ snapshot }: { snapshot: Clocked }): boolean =>
    !isLocal(deployment) && trueNow() - snapshot.clock.now * 1000 > OLD_BLOCK_MS;

  /** Reads the contract anew. One failure often passes, so each RPC gets a try, and the first one a second. */
  async function catchUp(): Promise<void> {
    const { count, current, switchFrom } = rpc.failover();
    for (let tries = 0; ; tries++) {
      const asked = current();
      try {
        const isBehind =
          (await follower.refresh()) === "lagging" || isOld(follower.latest() as { snapshot: Clocked });
        if (!isBehind || tries >= count - 1) return;
      } catch (error) {
        if (tries === count || stopped.aborted) throw error;
      }
      switchFrom(asked);
    }
  }

  async function refresh(): Promise<void> {
    try {
      await catchUp();
      [checkedAt, problem] = [Date.now(), undefined];
    } catch (error) {
      problem =
        subject === "pool"
          ? t`The pool could not be read. ${describe(error)} No money is affected.`
          : t`The accounts' contract could not be read. ${describe(error)} No money is affected.`;
    }
    context.changed();
  }

  async function poll(): Promise<void> {
    for (;;) {
      await nextPoll();
      if (stopped.aborted) return;
      const slow = setTimeout(context.changed, pollMs + SLOW_POLL_MS);
      await refresh();
      clearTimeout(slow);
    }
  }

  function status(): PoolStatus {
    const reading = follower.latest();
    if (problem) return { state: "failed", problem };
    if (!reading || checkedAt === 0)
      return {
        state: "loading",
        problem:
          subject === "pool"
            ? t`The pool has not been read yet.`
            : t`The accounts' contract has not been read yet.`,
      };
    if (Date.now() - checkedAt >= 2 * pollMs + SLOW_POLL_MS) {
      return { state: "behind", problem: t`The chain's RPC is slow to answer.` };
    }
    if (isOld(reading)) {
      return {
        state: "behind",
        problem: t`The RPC's newest block is old. It is stuck, or this device's clock is wrong.`,
      };
    }
    return { state: "current" };
  }

  const started = refresh();
  void started.then(poll);
  return { status, latest: follower.latest, refresh, started };
}

function describe(error: unknown): string {
  if (error instanceof HistoryError) return error.message;
  return describeRpcFailure(error) ?? t`The RPC answers with an error.`;
}
