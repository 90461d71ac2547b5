// What a client shows of a pool. No view grows with the pool, so each is cheap to send to a page and to draw.
import type { Address } from "viem";
import { countDepositors } from "../protocol/anonymity.ts";
import { listedBy, usableLists } from "../protocol/any-amount/lists.ts";
import { isChange, unpack } from "../protocol/batch.ts";
import type { Deployment, Pool } from "../protocol/deployment.ts";
import { entriesFrom } from "../protocol/lookup.ts";
import {
  type AmountSnapshot,
  type EntryState,
  entryState,
  isAmountSnapshot,
  type PostedList,
  type Snapshot,
} from "../protocol/snapshot.ts";
import { isLeaf } from "../protocol/state.ts";
import type { PoolStatus, Pools } from "./pools.ts";

/** `isDemo` marks a deposit with which the local stack seeded the pool. */
export type BatchView = {
  number: number;
  /** How many entries fill it. */
  size: number;
  state: "open" | "sealed" | "committed" | "expired";
  deposits: { state: EntryState["state"]; isDemo: boolean; isChange: boolean }[];
};

export type PoolFigures = {
  block: number;
  /** The chain's time, in seconds since 1970, as is `sealableAt`. */
  now: number;
  source: "indexer" | "rpc";
  root: bigint;
  leaves: number;
  demoLeaves: number;
  depositors: number;
  refused: number;
  withdrawals: number;
  /** What the pool lacks to pay everyone, say because its token took a cut. Absent if its token does not say. */
  shortfall: bigint | undefined;
  sealableAt: number;
  openBatch: BatchView;
  /** The last few, newest first. */
  sealedBatches: BatchView[];
  /** In an any-amount pool, each seat's list, with the number of addresses on it. */
  lists?: (PostedList & { size: number; isUsable: boolean })[];
};

/** `figures` are from the last reading that was checked, and stay while the pool is behind or has failed. */
export type PoolView = PoolStatus & { pool: Pool; figures?: PoolFigures };

const SEALED_BATCHES_SHOWN = 12;

export function viewPool(deployment: Deployment, pools: Pools, pool: Pool): PoolView {
  const reading = pools.latest(pool);
  if (!reading) return { ...pools.status(pool), pool };
  const { snapshot, source } = reading;
  const { state, clock, surplus } = snapshot;
  const figures: PoolFigures = {
    block: clock.block,
    now: clock.now,
    source,
    root: state.root,
    leaves: state.totals.leaves,
    demoLeaves: deployment.demo ? countLeaves(snapshot, new Set(deployment.demo.depositors)) : 0,
    depositors: countDepositors(state),
    refused: state.totals.refused,
    withdrawals: state.withdrawals.size,
    shortfall: surplus && (surplus < 0n ? -surplus : 0n),
    sealableAt: clock.lastSealedAt + pool.maxWait,
    openBatch: viewBatch(deployment, snapshot, state.openBatch),
    sealedBatches: Array.from({ length: Math.min(state.openBatch, SEALED_BATCHES_SHOWN) }, (_, age) =>
      viewBatch(deployment, snapshot, state.openBatch - 1 - age),
    ),
    ...(isAmountSnapshot(snapshot) && { lists: viewLists(snapshot) }),
  };
  return { ...pools.status(pool), pool, figures };
}

export function viewBatch({ demo }: Deployment, snapshot: Snapshot, number: number): BatchView {
  const size = snapshot.state.batchSize;
  const batch = snapshot.state.batches[number];
  const deposits = (batch ? unpack(batch.entries) : []).map((entry, position) => ({
    state: entryState(snapshot, number * size + position).state,
    isDemo: demo?.depositors.includes(entry.depositor) ?? false,
    isChange: isChange(entry),
  }));
  if (number === snapshot.state.openBatch) return { number, size, state: "open", deposits };
  if (batch?.accepted !== null) return { number, size, state: "committed", deposits };
  return {
    number,
    size,
    state: deposits.some(({ state }) => state === "queued") ? "sealed" : "expired",
    deposits,
  };
}

function viewLists(snapshot: AmountSnapshot): PoolFigures["lists"] {
  const usable = usableLists(snapshot);
  return snapshot.lists.map((list) => ({
    ...list,
    size: listedBy(snapshot.state, list.seat).size,
    isUsable: usable.includes(list),
  }));
}

function countLeaves({ state }: Snapshot, depositors: ReadonlySet<Address>): number {
  return [...depositors]
    .flatMap((depositor) => entriesFrom(state, depositor))
    .filter((index) => isLeaf(state, index)).length;
}
