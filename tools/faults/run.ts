// A fault run on pools: three sequencers in processes of their own, through kills, reorgs, misbehaving RPCs and an outage.
import { join } from "node:path";
import { type Address, parseEther } from "viem";
import { BATCH_SIZE, type Entry } from "../../protocol/batch.ts";
import { type AmountPool, allPools, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { mod } from "../../protocol/field.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { followPool, poolSystem } from "../../sdk/chain/pool.ts";
import { sequencerApi } from "../../sdk/sequencer-api.ts";
import { withProgress } from "../progress.ts";
import { restartDead, type ServiceProcess } from "../spawn.ts";
import { startTestStack, type TestStack } from "../test-stack.ts";
import { auditDeposits, auditLists, auditPayments, type Outcome, outcomeOf } from "./audit.ts";
import { createDenyList } from "./deny-list.ts";
import { startFaultyRpc } from "./faulty-rpc.ts";
import { type Ledger, readLedger, reclaimAll } from "./ledger.ts";
import { PAYERS_PER_GROUP, type Payers, startPayers } from "./payers.ts";
import { createSeededRandom, type SeededRandom } from "./random.ts";
import {
  COMMIT_TIMEOUT_MS,
  countCommits,
  drain,
  expireBatches,
  type FaultCounts,
  mineBlock,
  runUnderFaults,
  USUAL_DEPOSITS,
  type World,
  whileMining,
} from "./world.ts";

const SEATS = [0, 1, 2];
/** An outage outlasts the lists too, so that only the survivor's is usable after it. */
const TIMES = { maxWait: 4, turnLength: 6, commitDeadline: 3600, listLife: 3600 };
const SEQUENCER_OPTIONS = "--poll 400 --list-reload 1 --batch-size 2 --batch-wait 8";

type FaultReport = FaultCounts &
  Outcome &
  Record<"seed" | "spoiltAnswers" | "commitsAlone", number> & { violations: string[] };

const DEPOSITS_PER_GROUP = 250;

/**
 * Runs three sequencers and both kinds of pool through faults and an outage, and then audits the chain. The seed fixes
 * the deposits, the payments and the order of the faults. When each fault strikes depends on the machine.
 */
export async function runFaults(options: { deposits: number; seed: number }): Promise<FaultReport> {
  const random = createSeededRandom(String(options.seed));
  const groups = Math.ceil(Math.min(options.deposits, USUAL_DEPOSITS) / DEPOSITS_PER_GROUP);
  const { entries, denied } = planDeposits(options.deposits - groups * PAYERS_PER_GROUP, random);
  const stack = await startTestStack(SEATS.length, TIMES);
  const [pools, amountPool] = [allPools(stack.deployment), stack.amountPool as AmountPool];
  const rpcs = [await startFaultyRpc(stack.url), await startFaultyRpc(stack.url)];
  let payers: Payers | undefined;
  try {
    const denyList = await createDenyList(join(stack.folder, "deny.txt"), denied);
    const args = [
      ...["--deny-list", denyList.path, ...SEQUENCER_OPTIONS.split(" ")],
      ...rpcs.flatMap(({ url }) => ["--rpc", url]),
    ];
    let confirmations = "2";
    const spawn = (seat: number): ServiceProcess =>
      stack.spawn(seat, [...args, "--confirmations", confirmations]);
    const processes = SEATS.map(spawn);
    const world: World = { stack, rpcs, processes, spawn };
    await withProgress("Starting three sequencers", () => Promise.all(processes.map(({ url }) => url)));
    const users = await startPayers({
      ...{ stack, pool: amountPool, rpcs: rpcs.map(({ url }) => url), processes, random, groups },
      isFinal: () => !world.fork,
      setDenied: denyList.set,
    });
    payers = users;
    const { payments } = users;
    const checkLists = (ledger: Ledger): string[] =>
      auditLists(ledger, { seats: SEATS.length, payments, denyList: denyList.addresses });
    await stack.client.setAutomine(false);

    const kept = Math.min(3 * BATCH_SIZE, Math.ceil(entries.length / 4));
    const [stranded, ...last] = entries.slice(-kept) as [Entry, ...Entry[]];
    // It shares a batch with the change that is committed late, and must be reclaimed.
    stranded.amount ??= amountPool.minDeposit;
    const faults = await withProgress("Depositing and paying under faults", () =>
      runUnderFaults(world, entries.slice(0, -kept), users, random),
    );
    for (const rpc of rpcs) rpc.fault = "none";
    // No more blocks are undone. Each now moves the clock by a whole turn, so a sequencer cannot wait for confirmations.
    confirmations = "0";
    // The lists must be right before the outage, since two seats never come back. If one stays wrong, the audit finds it.
    for (const end = Date.now() + COMMIT_TIMEOUT_MS; Date.now() < end; await mineBlock(stack)) {
      if (checkLists(await readLedger(stack.client, amountPool)).length === 0) break;
      restartDead(processes, spawn);
    }

    const expired = await withProgress("Letting batches expire with all three dead", async () => {
      await Promise.all(processes.map((process) => process.stop("SIGKILL")));
      await stack.deposit(stranded);
      await whileMining(stack, users.duringOutage());
      return expireBatches(stack, amountPool);
    });

    const seat = random.pick(SEATS);
    const survivor = spawn(seat);
    processes[seat] = survivor;
    const before = await countCommits(stack);
    await withProgress("Depositing and paying with two of the three dead", async () => {
      for (const entry of last) await stack.deposit(entry);
      await whileMining(stack, survivor.url.then(users.afterOutage));
      await drain(stack, await survivor.url, expired);
    });
    const commitsAlone = (await countCommits(stack)) - before;

    const violations: string[] = [];
    const ledgers: Ledger[] = [];
    await withProgress("Reclaiming and auditing", async () => {
      for (const pool of pools) {
        if (!(await servesHistory(stack, pool, await survivor.url)))
          violations.push("The survivor serves a wrong history.");
        await reclaimAll(stack.client, pool);
        const ledger = await readLedger(stack.client, pool);
        const fixed = entries.filter(({ amount }) => amount === undefined).length;
        const count = isAmountPool(pool) ? options.deposits - fixed : fixed;
        const found = auditDeposits(ledger, { count, denied, expired: expired.get(pool) ?? [] });
        if (isAmountPool(pool)) found.push(...auditPayments(ledger, payments), ...checkLists(ledger));
        violations.push(
          ...found.map((each) => `${isAmountPool(pool) ? "Any-amount" : "Fixed"} pool: ${each}`),
        );
        ledgers.push(ledger);
      }
    });
    const spoiltAnswers = rpcs.reduce((sum, { faultCount }) => sum + faultCount, 0);
    return { seed: options.seed, ...faults, spoiltAnswers, commitsAlone, ...outcomeOf(ledgers), violations };
  } finally {
    await payers?.stop();
    await Promise.all([stack.close(), ...rpcs.map(({ close }) => close())]);
  }
}

/**
 * The deposits to make besides the payers'. One in four is of any amount, one depositor in ten is denied, and one
 * commitment in twenty is a repeat.
 */
function planDeposits(count: number, random: SeededRandom): { entries: Entry[]; denied: Set<Address> } {
  const entries: Entry[] = [];
  while (entries.length < count) {
    const commitment =
      entries.length > 0 && random.below(20) === 0
        ? random.pick(entries).commitment
        : mod(BigInt(random.hex()));
    const least = parseEther(random.pick(["0.001", "0.1", "1", "20"]));
    const amount = random.below(4) === 0 ? least + (BigInt(random.hex()) % least) : undefined;
    entries.push({ commitment, depositor: random.hex().slice(0, 42) as Address, amount });
  }
  return {
    entries,
    denied: new Set(entries.filter(() => random.below(10) === 0).map(({ depositor }) => depositor)),
  };
}

/** Whether a follower accepts the pool's history as the sequencer at `url` serves it. */
async function servesHistory({ client }: TestStack, pool: Pool, url: string): Promise<boolean> {
  const follower = followPool(poolSystem(pool, await loadHashes()), pool, {
    rpc: client,
    indexers: [(page) => sequencerApi(url).page(pool.address, page)],
    maxLagBlocks: 64,
  });
  await follower.refresh();
  return follower.latest()?.source === "indexer";
}
