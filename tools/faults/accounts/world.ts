// The chain, the RPCs and the three nodes of a fault run on accounts, and the faults that strike them.
import { setTimeout } from "node:timers/promises";
import { type Hex, parseTransaction } from "viem";
import { BATCH_ACTIONS } from "../../../protocol/accounts/events.ts";
import { contractOf, readQueue, sendAction } from "../../accounts-owners.ts";
import type { AccountsStack } from "../../accounts-stack.ts";
import { onLog, restartDead, type ServiceProcess } from "../../spawn.ts";
import { type FaultyRpc, RPC_FAULTS, startFaultyRpc } from "../faulty-rpc.ts";
import { createSeededRandom } from "../random.ts";
import type { Step } from "./plan.ts";

export type FaultCounts = Record<"kills" | "killsInProof" | "reorgs" | "undone" | "spoiltAnswers", number>;

export type World = {
  /** The calldata of all that the nodes have simulated or sent. */
  calls: ReadonlySet<Hex>;
  counts(): FaultCounts;
  /** The batches that are settled, and the first that has never been sealed, even in a block that was undone. */
  progress(): { nextBatch: number; unsealed: number };
  /** Queues the steps of the batches before `end`, and mines until those are settled. A fault strikes at each batch. */
  runUnderFaults(end: number, afterFault: (count: number) => Promise<void>): Promise<void>;
  /** Queues and settles as `runUnderFaults` does, with no fault. */
  runCalmly(end: number): Promise<void>;
  /** Kills a node, queues the steps of the batches before `end`, and lets those expire. */
  runOutage(end: number): Promise<void>;
  close(): Promise<unknown>;
};

type NodeProcess = ServiceProcess & { isProving: boolean; lastLine?: string };

const NODES = [0, 1, 2];
const NODE_OPTIONS = "--poll 200 --confirmations 1";
const BLOCK_MS = 300;
const ACTIONS_PER_BLOCK = 8;
/** No more is queued while this many batches wait. */
const BACKLOG = 3;
const BLOCKS_PER_RPC_FAULT = 6;
const MAX_REORG_DEPTH = 8;
/** The longest that the nodes may take over one more batch. */
const SETTLE_TIMEOUT_MS = 300_000;

/** Starts the RPCs and the nodes. The chain must not be mining by itself. */
export async function startWorld(
  stack: AccountsStack,
  planned: readonly Step[],
  seed: number,
): Promise<World> {
  const { client } = stack;
  const contract = contractOf(stack);
  // The RPCs' faults are drawn by block, and the number of blocks depends on the machine. So they have a generator of
  // their own.
  const [random, rpcRandom] = [createSeededRandom(`${seed} faults`), createSeededRandom(`${seed} RPCs`)];
  const [steps, calls] = [[...planned], new Set<Hex>()];
  const tally = { kills: 0, killsInProof: 0, reorgs: 0, undone: 0 };
  const startRpc = (): Promise<FaultyRpc> =>
    startFaultyRpc(stack.url, ({ method, params }) => {
      if (method === "eth_estimateGas") calls.add((params[0] as { data?: Hex }).data ?? "0x");
      if (method === "eth_sendRawTransaction") calls.add(parseTransaction(params[0] as Hex).data ?? "0x");
    });
  const rpcs = [await startRpc(), await startRpc()];

  function spawn(index: number): NodeProcess {
    const args = [...NODE_OPTIONS.split(" "), ...rpcs.flatMap(({ url }) => ["--rpc", url])];
    const node: NodeProcess = { ...stack.spawn(index, args), isProving: false };
    onLog(node, ({ msg }) => {
      node.lastLine = msg;
      // "Proving" begins an attempt. It ends with "Proved", or with a failure of the loop "Settling".
      if (/^(Prov|Settling)/.test(msg)) node.isProving = msg.startsWith("Proving");
    });
    return node;
  }
  const nodes = NODES.map(spawn);

  let queue = await readQueue(stack);
  let [limit, unsealed, blocks, settledAt, isFaulty] = [0, 0, 0, Date.now(), false];
  const isDone = (): boolean => queue.nextBatch >= limit;
  const endOfBatch = (index: number): number => (Math.floor(index / BATCH_ACTIONS) + 1) * BATCH_ACTIONS;

  /** Mines a block with the next few steps that the contract will take. They all belong to one batch. */
  async function mine(backlog = BACKLOG): Promise<void> {
    const { nextBatch, nextIndex } = queue;
    const end = Math.min(limit, nextBatch + backlog) * BATCH_ACTIONS;
    let sent = 0;
    for (const step of steps.slice(
      nextIndex,
      Math.min(nextIndex + ACTIONS_PER_BLOCK, endOfBatch(nextIndex), end),
    )) {
      if (step.after >= nextBatch) break;
      await sendAction(stack, step.action);
      sent++;
    }
    // The nodes seal a last batch that is not full.
    if (nextIndex === steps.length && nextIndex % BATCH_ACTIONS > 0)
      await client.increaseTime({ seconds: contract.maxWait });
    await client.mine({ blocks: 1 });
    queue = await readQueue(stack);
    if (queue.nextIndex < nextIndex + sent)
      throw new Error(`The contract refused action ${queue.nextIndex}.`);
    unsealed = Math.max(unsealed, Math.floor(queue.nextIndex / BATCH_ACTIONS));
    if (queue.nextBatch > nextBatch) settledAt = Date.now();
  }

  /** Mines until `isMet`, or until all is settled. */
  async function until(isMet: () => boolean | Promise<boolean>): Promise<void> {
    while (!isDone() && !(await isMet())) {
      restartDead(nodes, spawn);
      if (++blocks % BLOCKS_PER_RPC_FAULT === 0 && isFaulty)
        for (const rpc of rpcs) rpc.fault = rpcRandom.below(2) === 0 ? "none" : rpcRandom.pick(RPC_FAULTS);
      await mine();
      if (Date.now() > settledAt + SETTLE_TIMEOUT_MS) {
        const lines = nodes.map(({ lastLine }) => lastLine).join(" | ");
        throw new Error(`Batch ${queue.nextBatch} is not being settled. The nodes last said: ${lines}`);
      }
      await setTimeout(BLOCK_MS);
    }
  }

  function untilSettled(): Promise<void> {
    const { nextBatch } = queue;
    return until(() => queue.nextBatch > nextBatch);
  }

  /** Stops before the block that would take a node's transaction, and gives that node. */
  async function untilSent(): Promise<number | undefined> {
    let sender = -1;
    await until(async () => {
      const senders = Object.keys((await client.getTxpoolContent()).pending).map((each) =>
        each.toLowerCase(),
      );
      sender = contract.nodes.findIndex(({ address }) => senders.includes(address));
      return sender >= 0;
    });
    return sender < 0 ? undefined : sender;
  }

  async function kill(index: number): Promise<void> {
    const node = nodes[index] as NodeProcess;
    if (!node.isAlive()) return;
    await node.stop("SIGKILL");
    tally.kills++;
    if (node.isProving) tally.killsInProof++;
  }

  /** Undoes the blocks that `work` mines. Half of the time, some of their actions come back in another order. */
  async function undo(work: () => Promise<unknown>): Promise<void> {
    const [id, start, before] = [await client.snapshot(), await client.getBlockNumber(), queue];
    await work();
    const depth = Number((await client.getBlockNumber()) - start);
    tally.undone += queue.nextBatch - before.nextBatch;
    tally.reorgs++;
    await client.revert({ id });
    await client.mine({ blocks: depth + 1, interval: 0 });
    queue = await readQueue(stack);
    if (random.below(2) === 0) return;
    // A batch begins with the cases that every run must meet, so its first half keeps its order.
    const end = endOfBatch(queue.nextIndex);
    const first = Math.max(queue.nextIndex, end - BATCH_ACTIONS / 2);
    steps.splice(first, end - first, ...steps.slice(first, end).reverse());
  }

  const faults: (() => Promise<void>)[] = [
    async () => {
      const index = random.pick(NODES);
      await until(() => nodes[index]?.isProving === true);
      await setTimeout(random.below(BLOCK_MS));
      await kill(index);
    },
    () => undo(untilSettled),
    async () => kill((await untilSent()) ?? 0),
    // The settlement that is waiting to be mined then follows one that never was.
    () => undo(() => untilSettled().then(untilSent)),
    () => {
      const end = blocks + 1 + random.below(MAX_REORG_DEPTH);
      return undo(() => until(() => blocks >= end));
    },
  ];

  return {
    calls,
    counts: () => ({ ...tally, spoiltAnswers: rpcs.reduce((sum, { faultCount }) => sum + faultCount, 0) }),
    progress: () => ({ nextBatch: queue.nextBatch, unsealed }),
    async runUnderFaults(end, afterFault) {
      await Promise.all(nodes.map(({ url }) => url));
      [limit, isFaulty, settledAt] = [end, true, Date.now()];
      for (let count = 0; !isDone(); count++) {
        await faults[count % faults.length]?.();
        await untilSettled();
        await afterFault(count);
      }
      isFaulty = false;
      for (const rpc of rpcs) rpc.fault = "none";
    },
    runCalmly(end) {
      [limit, settledAt] = [end, Date.now()];
      return until(() => false);
    },
    async runOutage(end) {
      await kill(random.pick(NODES));
      for (limit = end; queue.nextIndex < end * BATCH_ACTIONS; ) await mine(Number.POSITIVE_INFINITY);
      await client.increaseTime({ seconds: contract.commitDeadline + 1 });
      await mine();
    },
    close: () => Promise.all(rpcs.map(({ close }) => close())),
  };
}
