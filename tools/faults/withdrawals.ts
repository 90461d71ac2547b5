// A relayer on its default options, through gas that rises and falls, dropped transactions and kills. What it reports
// of each job, at any time, is held against the chain at the end.
import { setTimeout } from "node:timers/promises";
import { type Address, formatEther, type Hex, parseGwei, slice } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { poolAbi } from "../../protocol/abi.ts";
import type { Job, Quote } from "../../protocol/api.ts";
import { createNote, type Note } from "../../protocol/fixed/note.ts";
import { noteStatus, pathOf } from "../../protocol/fixed/note-state.ts";
import { withdrawStatement } from "../../protocol/fixed/statements.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import { stopThreads } from "../../prover/engines.ts";
import { prove } from "../../prover/groth16.ts";
import { followPool, type PoolReading, poolSystem } from "../../sdk/chain/pool.ts";
import { type SequencerApi, sequencerApi } from "../../sdk/sequencer-api.ts";
import { MARGIN_PERCENT } from "../../services/sequencer/pricing.ts";
import { circuitFiles } from "../build/circuits.ts";
import { readCircuit } from "../keys-folder.ts";
import { withProgress } from "../progress.ts";
import { queueOf, startTestStack, type TestStack } from "../test-stack.ts";
import { createSeededRandom, type SeededRandom } from "./random.ts";

type Counts = Record<"kills" | "dropped", number>;

type WithdrawalReport = Counts &
  Record<"seed" | "withdrawals" | "withinMargin" | "paid" | "failed", number> & {
    /** The lowest and the highest base fee. */
    gwei: number[];
    /** What the relayer's account has gained, in ETH. */
    gain: string;
    violations: string[];
  };

/**
 * A job. `price` is the lowest gas price that its quote can be based on, and `reports` are the relayer's distinct
 * answers.
 */
type Submitted = {
  id: string;
  nullifierHash: bigint;
  recipient: Address;
  price: bigint;
  reports: Map<string, Job>;
};

/** The chain and the relayer's process, which change while the run goes on. */
type World = Counts & { baseFees: bigint[]; isCalm: boolean; isOver: boolean; api: Promise<SequencerApi> };

const BLOCK_MS = 1000;
const BLOCKS_PER_TREND = 8;
const BLOCKS_PER_DROP = 10;
const WITHDRAWALS_PER_KILL = 35;
/** The priority fee that anvil suggests. */
const TIP = parseGwei("1");
const [LOWEST, FIRST, HIGHEST] = ["8", "20", "60"].map((gwei) => parseGwei(gwei)) as [bigint, bigint, bigint];
/** A quote is based on the price in one of this many latest blocks, since the relayer keeps a price for five seconds. */
const QUOTED_BLOCKS = 8;
/** This many withdrawals are made after gas has settled. The batched ones that still wait are sent with them. */
const LATE = 3;
const DRAIN_MS = 300_000;

export async function runWithdrawalFaults(options: {
  withdrawals: number;
  seed: number;
}): Promise<WithdrawalReport> {
  const stack = await startTestStack(1, { maxWait: 10, turnLength: 600, commitDeadline: 86_400 });
  try {
    return await run(stack, options);
  } finally {
    await Promise.all([stack.close(), stopThreads()]);
  }
}

async function run(
  stack: TestStack,
  { withdrawals, seed }: { withdrawals: number; seed: number },
): Promise<WithdrawalReport> {
  const { client, pool } = stack;
  const random = createSeededRandom(`${seed} withdrawals`);
  const relayer = privateKeyToAddress(stack.keys[0] as Hex);
  let sequencer = stack.spawn(0);
  const notes = Array.from({ length: withdrawals }, () => createNote(stack.deployment.chainId, pool.address));
  const { snapshot } = await withProgress("Depositing", () => depositAll(stack, notes));
  const circuit = await readCircuit(circuitFiles("withdraw"), "withdraw");
  const before = await client.getBalance({ address: relayer });

  const connect = (): Promise<SequencerApi> => sequencer.url.then((url) => sequencerApi(url));
  const world: World = {
    kills: 0,
    dropped: 0,
    baseFees: [FIRST],
    isCalm: false,
    isOver: false,
    api: connect(),
  };
  const submitted: Submitted[] = [];
  await client.setAutomine(false);
  const background = Promise.all([
    mine(stack, world, createSeededRandom(`${seed} chain`)),
    collectReports(world, submitted),
  ]);
  await setTimeout(QUOTED_BLOCKS * BLOCK_MS);

  async function withdraw(note: Note, speed: Quote["speed"]): Promise<void> {
    const api = await world.api;
    const { quotes } = await api.quotes(pool.address);
    const quote = quotes.find((each) => each.speed === speed) ?? (quotes[0] as Quote);
    const price = world.baseFees.slice(-QUOTED_BLOCKS).reduce((a, b) => (a < b ? a : b)) + TIP;
    const hashes = hashNote(note);
    const { nullifierHash } = hashes;
    const path = pathOf(
      snapshot,
      plainHashes.node,
      (noteStatus(snapshot, hashes) as { index: number }).index,
    );
    const payment = { ...quote, recipient: slice(random.hex(), 0, 20) };
    const { proof } = await prove(circuit, withdrawStatement(note, nullifierHash, path, payment));
    const id = await api.submit(pool.address, {
      quote,
      withdrawal: { ...payment, proof, root: path.root, nullifierHash },
    });
    submitted.push({ id, nullifierHash, recipient: payment.recipient, price, reports: new Map() });
  }

  const isPaid = ({ reports }: Submitted): boolean =>
    [...reports.values()].some(({ state }) => state === "paid");
  let owed: Submitted[] = [];
  try {
    await withProgress("Withdrawing under faults", async () => {
      for (const [at, note] of notes.slice(LATE).entries()) {
        await withdraw(note, random.below(4) === 0 ? "batched" : "now");
        if (at % WITHDRAWALS_PER_KILL !== WITHDRAWALS_PER_KILL >> 1) continue;
        await sequencer.stop("SIGKILL");
        sequencer = stack.spawn(0);
        [world.api, world.kills] = [connect(), world.kills + 1];
      }
    });

    // Gas ends as high as it can while three in four of the quotes still cover it.
    const covered = ({ price }: Submitted): bigint => (price * (100n + MARGIN_PERCENT)) / 100n;
    const last = submitted.map(covered).sort((a, b) => Number(a - b))[submitted.length >> 2] as bigint;
    world.isCalm = true;
    world.baseFees.push(last - TIP);
    await withProgress("Waiting for the rest", async () => {
      for (const note of notes.slice(0, LATE))
        await setTimeout(QUOTED_BLOCKS * BLOCK_MS).then(() => withdraw(note, "now"));
      owed = submitted.filter((each) => covered(each) >= last);
      for (const end = Date.now() + DRAIN_MS; !owed.every(isPaid) && Date.now() < end; )
        await setTimeout(BLOCK_MS);
    });
  } finally {
    world.isOver = true;
    await background;
  }

  const payouts = await client.getContractEvents({
    address: pool.address,
    abi: poolAbi,
    eventName: "Withdrawn",
    fromBlock: 0n,
  });
  const violations = submitted.flatMap((each, at) => {
    const payout = payouts.find(({ args }) => args.nullifierHash === each.nullifierHash);
    const isFalse = (job: Job): boolean =>
      job.state === "paid"
        ? job.transaction !== payout?.transactionHash
        : job.state === "failed" && Boolean(payout);
    return [
      ...[...each.reports.values()]
        .filter(isFalse)
        .map(({ state }) => `Withdrawal ${at} was falsely reported as ${state}.`),
      ...(owed.includes(each) && !isPaid(each)
        ? [`Withdrawal ${at} was quoted within the margin, and is not paid.`]
        : []),
    ];
  });
  const gwei = world.baseFees.map((fee) => Math.round(Number(fee) / 1e9));
  return {
    seed,
    withdrawals,
    withinMargin: owed.length,
    paid: payouts.length,
    failed: submitted.filter(({ reports }) => [...reports.values()].some(({ state }) => state === "failed"))
      .length,
    kills: world.kills,
    dropped: world.dropped,
    gwei: [Math.min(...gwei), Math.max(...gwei)],
    gain: formatEther((await client.getBalance({ address: relayer })) - before),
    violations,
  };
}

/** Returns the pool once all the notes are leaves of it. */
async function depositAll(stack: TestStack, notes: readonly Note[]): Promise<PoolReading> {
  const { client, pool } = stack;
  const [depositor] = (await client.getAddresses()) as [Address];
  for (const note of notes) {
    const hash = await stack.deposit({ depositor, commitment: hashNote(note).commitment });
    await client.waitForTransactionReceipt({ hash });
  }
  await client.increaseTime({ seconds: pool.maxWait });
  await client.mine({ blocks: 1 });
  while (!(await queueOf(stack)).isEmpty) await setTimeout(200);
  const follower = followPool(poolSystem(pool, plainHashes), pool, { rpc: client });
  await follower.refresh();
  return follower.latest() as PoolReading;
}

/**
 * Mines until the run is over, and drops a transaction now and then. The base fee moves by up to an eighth a block, as on
 * Ethereum, and keeps its direction for a while.
 */
async function mine({ client }: TestStack, world: World, random: SeededRandom): Promise<void> {
  for (let block = 0, eighths = 8n; !world.isOver; block++) {
    let baseFee = world.baseFees.at(-1) as bigint;
    if (block % BLOCKS_PER_TREND === 0) eighths = random.pick([7n, 8n, 9n, 9n]);
    if (baseFee > HIGHEST || baseFee < LOWEST) eighths = baseFee > HIGHEST ? 7n : 9n;
    if (!world.isCalm) baseFee = (baseFee * eighths) / 8n;
    world.baseFees.push(baseFee);

    if (!world.isCalm && random.below(BLOCKS_PER_DROP) === 0) {
      const [first] = Object.values((await client.getTxpoolContent()).pending).flatMap(Object.values);
      if (first) await client.dropTransaction({ hash: first.hash });
      world.dropped += first ? 1 : 0;
    }
    await client.setNextBlockBaseFeePerGas({ baseFeePerGas: baseFee });
    await client.mine({ blocks: 1 });
    // Anvil prices gas by the block to come, whose base fee it would lower after an empty one.
    await client.setNextBlockBaseFeePerGas({ baseFeePerGas: baseFee });
    await setTimeout(BLOCK_MS);
  }
}

/** Asks after each job until it is paid, well within the rate limit. */
async function collectReports(world: World, submitted: readonly Submitted[]): Promise<void> {
  while (!world.isOver) {
    for (const { id, reports } of submitted) {
      if (world.isOver || [...reports.values()].some(({ state }) => state === "paid")) continue;
      const job = await (await world.api).job(id).catch(() => undefined);
      if (job) reports.set(JSON.stringify(job), job);
      await setTimeout(100);
    }
    await setTimeout(100);
  }
}
