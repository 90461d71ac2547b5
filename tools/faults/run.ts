import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Address, Hex } from "viem";
import { BATCH_SIZE, type Entry } from "../../protocol/batch.ts";
import { mod } from "../../protocol/field.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { followPool, poolSystem } from "../../sdk/chain/pool.ts";
import { sequencerApi } from "../../sdk/sequencer-api.ts";
import { withProgress } from "../progress.ts";
import { queueOf, type SequencerProcess, startTestStack, type TestStack } from "../test-stack.ts";
import { type Audit, audit } from "./audit.ts";
import { type FaultyRpc, RPC_FAULTS, startFaultyRpc } from "./faulty-rpc.ts";
import { createSeededRandom, type SeededRandom } from "./random.ts";

const SEATS = [0, 1, 2];
const TIMES = { maxWait: 4, turnLength: 6, commitDeadline: 3600 };

type FaultTargets = {
  stack: TestStack;
  rpcs: FaultyRpc[];
  processes: SequencerProcess[];
  spawn(seat: number): SequencerProcess;
};
type FaultCounts = Record<"kills" | "reorgs" | "commits", number>;

export type FaultReport = FaultCounts & Audit & Record<"seed" | "spoiltAnswers" | "commitsAlone", number>;

const BLOCK_MS = 500;
const DEPOSITS_PER_BLOCK = 3;
const BLOCKS_PER_RPC_FAULT = 5;
const BLOCKS_PER_KILL = 24;
const BLOCKS_PER_REORG = 20;
const MAX_REORG_DEPTH = 8;
/** A run of more deposits than this puts more into each block, and leaves more blocks between its kills and reorgs. */
const PLAIN_DEPOSITS = 1000;
/** The longest that the last sequencer may take over one more commit. */
const COMMIT_TIMEOUT_MS = 180_000;

/**
 * Runs three sequencers through faults, and then audits the chain. The seed fixes the deposits and the order of
 * the faults. When each fault strikes depends on the machine.
 */
export async function runFaults(options: { deposits: number; seed: number }): Promise<FaultReport> {
  const random = createSeededRandom(String(options.seed));
  const { entries, denied } = planDeposits(options.deposits, random);
  const stack = await startTestStack(SEATS.length, TIMES);
  const rpcs = [await startFaultyRpc(stack.url), await startFaultyRpc(stack.url)];
  try {
    const list = join(stack.folder, "deny.txt");
    await writeFile(list, ["# Denied in this run", ...denied].join("\n"));
    const args = [
      "--deny-list",
      list,
      "--confirmations",
      "2",
      "--poll",
      "400",
      ...rpcs.flatMap(({ url }) => ["--rpc", url]),
    ];
    const spawn = (seat: number): SequencerProcess => stack.spawn(seat, args);
    const processes = SEATS.map(spawn);
    await withProgress("Starting three sequencers", () => Promise.all(processes.map(({ url }) => url)));
    await stack.client.setAutomine(false);

    const kept = Math.min(3 * BATCH_SIZE, Math.ceil(entries.length / 3));
    const faults = await withProgress("Depositing under faults", () =>
      depositUnderFaults({ stack, rpcs, processes, spawn }, entries.slice(0, -kept), random),
    );

    for (const rpc of rpcs) rpc.fault = "none";
    await Promise.all(processes.map((process) => process.stop("SIGKILL")));
    const survivor = spawn(random.pick(SEATS));
    const before = (await queueOf(stack)).committed;
    await withProgress("Depositing with two of the three dead", async () => {
      for (const entry of entries.slice(-kept)) await stack.deposit(entry);
      await drain(stack, await survivor.url);
    });
    const commitsAlone = (await queueOf(stack)).committed - before;

    const api = sequencerApi(await survivor.url);
    const follower = followPool(poolSystem(stack.pool, plainHashes), stack.pool, {
      rpc: stack.client,
      indexers: [(page) => api.page(stack.pool.address, page)],
      maxLagBlocks: 64,
    });
    await follower.refresh();
    const found = await withProgress("Reclaiming and auditing", () => audit(stack, entries.length, denied));
    if (follower.latest()?.source !== "indexer")
      found.violations.push("The survivor serves a wrong history.");

    return {
      seed: options.seed,
      ...faults,
      spoiltAnswers: rpcs.reduce((sum, { faultCount }) => sum + faultCount, 0),
      commitsAlone,
      ...found,
    };
  } finally {
    await Promise.all([stack.close(), ...rpcs.map(({ close }) => close())]);
  }
}

/** The deposits to make. One depositor in ten is denied, and one commitment in twenty is a repeat. */
function planDeposits(count: number, random: SeededRandom): { entries: Entry[]; denied: Set<Address> } {
  const entries: Entry[] = [];
  while (entries.length < count) {
    const commitment =
      entries.length > 0 && random.below(20) === 0
        ? random.pick(entries).commitment
        : mod(BigInt(random.hex()));
    entries.push({ commitment, depositor: random.hex().slice(0, 42) as Address });
  }
  return {
    entries,
    denied: new Set(entries.filter(() => random.below(10) === 0).map(({ depositor }) => depositor)),
  };
}

/** Makes the deposits, a few to a block, while processes die, RPCs misbehave and blocks are undone. */
async function depositUnderFaults(
  { stack, rpcs, processes, spawn }: FaultTargets,
  entries: readonly Entry[],
  random: SeededRandom,
): Promise<FaultCounts> {
  const { client } = stack;
  const tally = { kills: 0, reorgs: 0 };
  const scale = Math.ceil(entries.length / PLAIN_DEPOSITS);
  // A restart and a reorg each cost more in a larger pool.
  const spacing = Math.floor(Math.sqrt(scale));
  const perBlock = Math.min(DEPOSITS_PER_BLOCK * scale, BATCH_SIZE);
  let fork: { id: Hex; made: number; depth: number; at: number } | undefined;

  for (let [block, made] = [1, 0]; made < entries.length || fork; block++) {
    const next = entries.slice(made, made + perBlock);
    for (const entry of next) await stack.deposit(entry);
    made += next.length;
    await client.mine({ blocks: 1 });

    if (block % BLOCKS_PER_RPC_FAULT === 0) for (const rpc of rpcs) rpc.fault = random.pick(RPC_FAULTS);
    if (block % (spacing * BLOCKS_PER_KILL) === 0) {
      await processes[random.below(processes.length)]?.stop("SIGKILL");
      tally.kills++;
    }
    // Restart the dead, as a supervisor would. A start can itself fail on a faulty RPC.
    for (const [seat, process] of processes.entries()) if (!process.isAlive()) processes[seat] = spawn(seat);

    if (block % (spacing * BLOCKS_PER_REORG) === 0) {
      const depth = 1 + random.below(MAX_REORG_DEPTH);
      fork = { id: await client.snapshot(), made, depth, at: block + depth };
    } else if (block === fork?.at) {
      await client.revert(fork);
      await client.mine({ blocks: fork.depth + 1, interval: 0 });
      [made, fork] = [fork.made, undefined];
      tally.reorgs++;
    }
    await setTimeout(BLOCK_MS);
  }
  return { ...tally, commits: (await queueOf(stack)).committed };
}

/** Mines until no deposit is left queued. */
async function drain(stack: TestStack, api: string): Promise<void> {
  for (let last = { committed: -1, at: 0 }; ; ) {
    await stack.client.mine({ blocks: 1 });
    await setTimeout(BLOCK_MS);
    const { committed, isEmpty } = await queueOf(stack);
    if (isEmpty) return;
    if (committed > last.committed) last = { committed, at: Date.now() };
    if (Date.now() > last.at + COMMIT_TIMEOUT_MS) {
      const health = await (await fetch(`${api}/health`)).text();
      throw new Error(`Batches have stopped committing after ${committed}. The sequencer says ${health}`);
    }
  }
}
