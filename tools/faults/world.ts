// The chain and the sequencers of a fault run: the faults themselves, the outage, and the blocks that are mined after it.

import { setTimeout } from "node:timers/promises";
import type { Hex } from "viem";
import { poolAbi } from "../../protocol/abi.ts";
import { BATCH_SIZE, type Entry } from "../../protocol/batch.ts";
import { type AmountPool, allPools, type Pool } from "../../protocol/deployment.ts";
import { restartDead, type ServiceProcess } from "../spawn.ts";
import { queueOf, type TestStack } from "../test-stack.ts";
import { type FaultyRpc, RPC_FAULTS } from "./faulty-rpc.ts";
import type { Payers } from "./payers.ts";
import type { SeededRandom } from "./random.ts";

/** A planned reorg. At block `at` the chain returns to the snapshot `id`, when only `made` deposits had been made. */
type Fork = { id: Hex; made: number; depth: number; at: number };

export type World = {
  stack: TestStack;
  rpcs: FaultyRpc[];
  processes: ServiceProcess[];
  spawn(seat: number): ServiceProcess;
  fork?: Fork;
};

export type FaultCounts = Record<"kills" | "reorgs" | "commits", number>;

const BLOCK_MS = 500;
const DEPOSITS_PER_BLOCK = 3;
const BLOCKS_PER_RPC_FAULT = 5;
const BLOCKS_PER_KILL = 24;
const BLOCKS_PER_REORG = 20;
const MAX_REORG_DEPTH = 8;
/** A run of more deposits than this puts more into each block, and leaves more blocks between its kills and reorgs. */
export const USUAL_DEPOSITS = 1000;
/** The longest that the last sequencer may take over one more commit. */
export const COMMIT_TIMEOUT_MS = 180_000;

/** Makes the deposits, a few to a block, and lets the payers act, while processes die, RPCs misbehave and blocks are undone. */
export async function runUnderFaults(
  world: World,
  entries: readonly Entry[],
  payers: Payers,
  random: SeededRandom,
): Promise<FaultCounts> {
  const { stack, rpcs, processes } = world;
  const { client } = stack;
  const tally = { kills: 0, reorgs: 0 };
  const scale = Math.ceil(entries.length / USUAL_DEPOSITS);
  // A restart and a reorg each cost more in a larger pool.
  const spacing = Math.floor(Math.sqrt(scale));
  const perBlock = Math.min(DEPOSITS_PER_BLOCK * scale, BATCH_SIZE);
  const isPaying = watch(payers.underFaults());
  const due = { kills: spacing * BLOCKS_PER_KILL, reorgs: spacing * BLOCKS_PER_REORG };
  /**
   * Counts a fault, and sets the block of the next one. Once all deposits are made, each gap is as long as the run so
   * far, or a slow machine might never finish a payment.
   */
  function count(fault: keyof typeof due, gap: number, isDepositing: boolean): void {
    due[fault] += isDepositing ? spacing * gap : due[fault];
    tally[fault]++;
  }

  for (let [block, made] = [1, 0]; isPaying() || made < entries.length || world.fork; block++) {
    const next = entries.slice(made, made + perBlock);
    for (const entry of next) await stack.deposit(entry);
    made += next.length;
    await client.mine({ blocks: 1 });

    if (block % BLOCKS_PER_RPC_FAULT === 0) for (const rpc of rpcs) rpc.fault = random.pick(RPC_FAULTS);
    if (block === due.kills) {
      await processes[random.below(processes.length)]?.stop("SIGKILL");
      count("kills", BLOCKS_PER_KILL, made < entries.length);
    }
    restartDead(processes, world.spawn);

    const { fork } = world;
    if (block === due.reorgs) {
      const depth = 1 + random.below(MAX_REORG_DEPTH);
      world.fork = { id: await client.snapshot(), made, depth, at: block + depth };
    } else if (block === fork?.at) {
      await client.revert(fork);
      await client.mine({ blocks: fork.depth + 1, interval: 0 });
      [made, world.fork] = [fork.made, undefined];
      payers.interrupt();
      count("reorgs", BLOCKS_PER_REORG, made < entries.length);
    }
    await setTimeout(BLOCK_MS);
  }
  return { ...tally, commits: await countCommits(stack) };
}

/** Returns a function that tells whether `work` is still going on, and throws once it has failed. */
function watch(work: Promise<unknown>): () => boolean {
  let end: { error?: unknown } | undefined;
  work.then(
    () => {
      end = {};
    },
    (error: unknown) => {
      end = { error };
    },
  );
  return () => {
    if (end?.error) throw end.error;
    return !end;
  };
}

/** Mines a block a whole turn later, so that the run does not sit out the turns of dead seats. */
export async function mineBlock({ client, pool }: TestStack): Promise<void> {
  await client.increaseTime({ seconds: pool.turnLength });
  await client.mine({ blocks: 1 });
  await setTimeout(BLOCK_MS);
}

export async function whileMining(stack: TestStack, work: Promise<unknown>): Promise<void> {
  for (const isWorking = watch(work); isWorking(); ) await mineBlock(stack);
}

/** Seals the any-amount pool's open batch, lets the deadline pass, and returns each pool's batches that have missed it. */
export async function expireBatches(stack: TestStack, { address }: AmountPool): Promise<Map<Pool, number[]>> {
  const { client, account } = stack;
  await client.writeContract({ account, address, abi: poolAbi, functionName: "seal", gas: 200_000n });
  await mineBlock(stack);
  const expired = new Map<Pool, number[]>();
  for (const pool of allPools(stack.deployment)) {
    const { committed, openBatch } = await queueOf(stack, pool);
    expired.set(
      pool,
      Array.from({ length: openBatch - committed }, (_, at) => committed + at),
    );
  }
  await client.increaseTime({ seconds: stack.pool.commitDeadline });
  await mineBlock(stack);
  return expired;
}

export async function countCommits({ client, deployment }: TestStack): Promise<number> {
  const address = allPools(deployment).map((pool) => pool.address);
  return (await client.getContractEvents({ address, abi: poolAbi, eventName: "Committed", fromBlock: 0n }))
    .length;
}

/** Mines until no entry is left queued, but for the deposits that have expired. */
export async function drain(
  stack: TestStack,
  api: string,
  expired: ReadonlyMap<Pool, number[]>,
): Promise<void> {
  async function isDrained([pool, batches]: [Pool, number[]]): Promise<boolean> {
    const { isEmpty, openBatch, openCount } = await queueOf(stack, pool);
    return isEmpty || (openCount === 0 && batches.includes(openBatch - 1));
  }
  for (let last = { committed: -1, at: 0 }; ; ) {
    await mineBlock(stack);
    if ((await Promise.all([...expired].map(isDrained))).every(Boolean)) return;
    const committed = await countCommits(stack);
    if (committed > last.committed) last = { committed, at: Date.now() };
    if (Date.now() > last.at + COMMIT_TIMEOUT_MS) {
      const health = await (await fetch(`${api}/health`)).text();
      throw new Error(`Batches have stopped committing after ${committed}. The sequencer says ${health}`);
    }
  }
}
