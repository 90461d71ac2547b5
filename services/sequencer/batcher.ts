// Turning a pool's deposits into leaves: the batcher seals a batch, screens it, proves its slot and commits it. It does
// not wait for a commit to be mined, but proves the next one on the tree that those in flight will leave.
import type { Logger } from "pino";
import { type Client, encodeFunctionData, type Hex } from "viem";
import { getBlock, readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import { type Batch, countBits, type Entry, leavesOf } from "../../protocol/batch.ts";
import type { Pool } from "../../protocol/deployment.ts";
import type { Proof, Statement } from "../../protocol/proof.ts";
import { type SlotStatement, slotStatement } from "../../protocol/slot-statement.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { eraRoot, type NodeHash, setSlots, slotRoot } from "../../protocol/tree.ts";
import { most } from "../bids.ts";
import { type Confirmations, confirmedBlock } from "../confirmations.ts";
import { type Call, type Outcome, type Sender, TooDearError } from "../sender.ts";
import type { Indexer } from "./indexer.ts";
import { commitWork, type Pricing } from "./pricing.ts";
import { acceptedBits, type Decision, type DecisionStore, screen } from "./screening/decisions.ts";
import type { ActiveList, Lists } from "./screening/lists.ts";

export type Batcher = {
  /** Seals the open batch, if its oldest deposit has waited `maxWait` and its commit can be paid for. */
  seal(): Promise<void>;
  /** Screens, proves and sends each batch whose time has come, for as long as it is this sequencer's turn. */
  commit(): Promise<void>;
  /** Throws once the seat's owner has replaced this sequencer's key. It then seals and commits nothing. */
  checkSeat(): Promise<void>;
};

export type BatcherOptions = {
  chainId: number;
  pool: Pool;
  rpc: Client;
  indexer: Indexer;
  sender: Sender;
  pricing: Pricing;
  /** What is left of the day's budget for losses, in wei. */
  budgetLeft(): Promise<bigint>;
  hash: NodeHash;
  lists: Pick<Lists, "current">;
  decisions: DecisionStore;
  confirmations: Confirmations;
  /** How long after its seal a batch is screened, so that the lists can catch up with its depositors. */
  holdSeconds: number;
  prove: (statement: Statement) => Promise<Proof>;
  log: Logger;
};

/** A commit that is ready to be proved. `slot` is the root of its leaves. */
type Commit = {
  batch: number;
  entries: Entry[];
  made: Decision[];
  accepted: number;
  slot: bigint;
  statement: SlotStatement;
};

/** A commit that was sent, and that the indexer does not show yet. */
type Sent = Commit & { outcome?: Outcome };

/** Of one pool's commits. Nodes keep 16 pending transactions of an account even when they are full. */
const MAX_IN_FLIGHT = 16;

/** All sequencers but one would seal in vain, so each leaves it this long to those whose turn to commit comes first. */
const SEAL_TURN_SECONDS = 60;

/** The contract ignores the proof of a batch with no accepted entry. */
const NO_PROOF: Proof = {
  a: [0n, 0n],
  b: [
    [0n, 0n],
    [0n, 0n],
  ],
  c: [0n, 0n],
};

export async function createBatcher(options: BatcherOptions): Promise<Batcher> {
  const { chainId, pool, rpc, indexer, sender, pricing, hash, holdSeconds, log } = options;
  const { address } = pool;
  const sequencers = await readContract(rpc, { address, abi: poolAbi, functionName: "sequencers" });
  if (!sequencers.some((sequencer) => sequencer.toLowerCase() === sender.address))
    throw new Error(`${sender.address} is not a sequencer of pool ${address}.`);
  /** Returns -1 if the key has been replaced. */
  const seatIn = ({ state }: Snapshot): number =>
    sequencers.findIndex((key, seat) => (state.replacements[seat] ?? key.toLowerCase()) === sender.address);

  const callOf = (data: Hex): Call => ({ to: address, data, errors: poolAbi });
  let sent: Sent[] = [];
  /** How many may be in flight. All revert if another sequencer gets in first, so after a failure it starts again at 1. */
  let window = sequencers.length === 1 ? MAX_IN_FLIGHT : 2;
  /** The last proof, in case it cannot be sent at once. */
  let proved: { challenge: bigint; proof: Proof } | undefined;
  let opened: { block: number; at: number } | undefined;

  /** Forgets the commits that are over, and returns the batch to send next, if one is due. */
  function nextDue(snapshot: Snapshot): number | undefined {
    const { state, clock } = snapshot;
    sent = sent.filter(
      ({ outcome }) => !outcome || (outcome.status !== "replaced" && outcome.block > clock.block),
    );
    const ahead = aheadOf(snapshot);
    // Commits that no longer follow from the chain are bound to fail. Nothing is built on them, or sent behind them.
    const roots = [state.root, ...ahead.map(({ statement }) => statement.signals.newRoot)];
    const isSound = ahead.every(
      ({ statement, outcome }, at) =>
        statement.signals.oldRoot === roots[at] && outcome?.status !== "reverted",
    );
    const seat = seatIn(snapshot);
    if (!isSound || seat < 0 || sent.length >= window) return undefined;
    const nextBatch = Math.max(state.nextBatch, ...ahead.map(({ batch }) => batch + 1));
    return dueBatch({ ...snapshot, state: { ...state, nextBatch } }, seat, sequencers.length, holdSeconds);
  }

  const aheadOf = ({ state }: Snapshot): Sent[] => sent.filter(({ batch }) => batch >= state.nextBatch);

  function prepare(snapshot: Snapshot, batch: number, inForce: readonly ActiveList[]): Commit {
    const ahead = aheadOf(snapshot);
    const entries = snapshot.state.batches[batch]?.entries as Entry[];
    const made = screen(entries, [...snapshot.state.batches, ...ahead], inForce);
    const accepted = acceptedBits(made);
    const leaves = leavesOf({ entries, accepted });
    const era = { nodes: new Map(snapshot.era.nodes) };
    setSlots(hash, era, new Map(ahead.map((each) => [each.batch, each.slot])));
    const statement = slotStatement(hash, era, {
      chainId,
      pool: address,
      sequencer: sender.address,
      batch,
      leaves,
    });
    return { batch, entries, made, accepted, slot: slotRoot(hash, leaves), statement };
  }

  /** The most that the batches after this commit would gain. They wait behind it, so it may lose that much. */
  async function gainAfter(
    snapshot: Snapshot,
    commit: Commit,
    inForce: readonly ActiveList[],
  ): Promise<bigint> {
    const { batches, openBatch } = snapshot.state;
    const history: Pick<Batch, "entries" | "accepted">[] = [...batches, ...aheadOf(snapshot), commit];
    let [sum, best] = [0n, 0n];
    for (const { entries } of batches.slice(commit.batch + 1, openBatch).slice(0, MAX_IN_FLIGHT)) {
      const accepted = acceptedBits(screen(entries, history, inForce));
      history.push({ entries, accepted });
      sum += await pricing.gainOf(countBits(accepted));
      best = most(best, sum);
    }
    return best;
  }

  /** Sends the next batch's commit if it is due, and returns whether it did. */
  async function commitNext(): Promise<boolean> {
    const head = await indexer.read((snapshot) =>
      nextDue(snapshot) === undefined ? undefined : snapshot.clock.block,
    );
    if (head === undefined) return false;
    const [inForce, confirmed, budget] = await Promise.all([
      options.lists.current(),
      confirmedBlock(rpc, options.confirmations, head),
      options.budgetLeft(),
    ]);
    const snapshot = await indexer.read((latest) => latest);
    const batch = nextDue(snapshot);
    if (batch === undefined || (snapshot.state.batches[batch]?.sealedIn as number) > confirmed) return false;

    const commit = prepare(snapshot, batch, inForce);
    const { entries, made, accepted, statement } = commit;
    const count = countBits(accepted);
    const loss = -(await pricing.gainOf(count));
    const gain = loss > most(budget, 0n) ? await gainAfter(snapshot, commit, inForce) : 0n;
    if (loss > most(budget + gain, 0n)) {
      // Those in flight have reserved more than they will lose.
      if (sent.length > 0) return false;
      throw new TooDearError();
    }

    const { challenge, newRoot } = statement.signals;
    if (!proved || proved.challenge !== challenge)
      proved = { challenge, proof: count === 0 ? NO_PROOF : await options.prove(statement) };
    const args = [BigInt(batch), entries, accepted, newRoot, proved.proof] as const;
    const call = callOf(encodeFunctionData({ abi: poolAbi, functionName: "commit", args }));
    // The chain may have moved on during the proof. Only a commit with none before it can be simulated.
    const now = await indexer.read((latest) => latest);
    const last = aheadOf(now).at(-1);
    const oldRoot = last?.statement.signals.newRoot ?? eraRoot(now.era);
    if (nextDue(now) !== batch || oldRoot !== statement.signals.oldRoot) return false;
    const gas = await (last ? pricing.gasOf(commitWork(count)) : sender.simulate(call));

    await options.decisions.record(batch, made);
    const expiresAt = (now.clock.sealedAt[batch] as number) + pool.commitDeadline;
    const isWanted = (): Promise<boolean> =>
      indexer.read(({ state, clock }) => state.nextBatch <= batch && clock.now <= expiresAt);
    const { mined } = await sender.submit({
      ...call,
      gas,
      income: pricing.feesOf(count),
      gainAfter: gain,
      series: address,
      isWanted,
    });
    const entry: Sent = commit;
    sent.push(entry);
    void mined.then(
      (outcome) => settle(entry, outcome),
      () => {},
    );
    return true;
  }

  function settle(entry: Sent, outcome: Outcome): void {
    entry.outcome = outcome;
    const about = { pool: address, batch: entry.batch };
    if (outcome.status === "succeeded") {
      window = Math.min(2 * window, MAX_IN_FLIGHT);
      log.info(
        { ...about, deposits: entry.entries.length, accepted: countBits(entry.accepted) },
        "Committed a batch",
      );
    } else {
      window = 1;
      log.warn(about, `A commit was ${outcome.status}`);
    }
  }

  return {
    async seal() {
      const snapshot = await indexer.read((latest) => latest);
      const { state, clock } = snapshot;
      const [open, seat] = [state.batches[state.openBatch], seatIn(snapshot)];
      if (!open || seat < 0) return;
      if (opened?.block !== open.openedIn) {
        const { timestamp } = await getBlock(rpc, { blockNumber: BigInt(open.openedIn) });
        opened = { block: open.openedIn, at: Number(timestamp) };
      }
      const delay =
        turnOf(state.openBatch, seat, sequencers.length) * Math.min(pool.turnLength, SEAL_TURN_SECONDS);
      if (clock.now < opened.at + pool.maxWait + delay) return;
      const count = countBits(
        acceptedBits(screen(open.entries, state.batches, await options.lists.current())),
      );
      // A seal starts the batch's deadline. While it is open, more deposits can join it and share the cost.
      if (!(await pricing.affordsBatch(count))) throw new TooDearError();

      const call = callOf(encodeFunctionData({ abi: poolAbi, functionName: "seal" }));
      const gas = await sender.simulate(call);
      const allowance = (await pricing.gainOf(count)) + most(await options.budgetLeft(), 0n);
      const isWanted = (): Promise<boolean> =>
        indexer.read((latest) => latest.state.openBatch === state.openBatch);
      await (await sender.submit({ ...call, gas, allowance, isWanted })).mined;
      await indexer.refresh();
    },

    async commit() {
      while (await commitNext());
    },

    async checkSeat() {
      // The indexer reports its own failures.
      if ((await indexer.read(seatIn).catch(() => 0)) >= 0) return;
      throw new Error(
        `The seat's owner has replaced the key of ${sender.address}, which can commit no more. Restart with the new key.`,
      );
    },
  };
}

/**
 * Returns the first sealed batch that has not expired, if the sequencer in `seat` may commit it now. A seat is a
 * position in the pool's list of sequencers.
 */
export function dueBatch(
  { pool, state, clock }: Snapshot,
  seat: number,
  seats: number,
  holdSeconds = 0,
): number | undefined {
  for (let batch = state.nextBatch; batch < state.openBatch; batch++) {
    // A batch has no `sealedAt` once all its entries are reclaimed, which happens only after it has expired.
    const sealedAt = clock.sealedAt[batch];
    if (sealedAt === undefined || clock.now > sealedAt + pool.commitDeadline) continue;
    return clock.now >= sealedAt + Math.max(turnOf(batch, seat, seats) * pool.turnLength, holdSeconds)
      ? batch
      : undefined;
  }
  return undefined;
}

/** How many seats may commit this batch before `seat` may. */
function turnOf(batch: number, seat: number, seats: number): number {
  return (seat + seats - (batch % seats)) % seats;
}
