// Turning a pool's entries into leaves: the batcher decides when a batch is sealed and committed, and screens it.
// Change needs no screening, so a list that is too old holds it up at most until its batch's deadline.
import { type Client, encodeFunctionData } from "viem";
import { getBlock } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import { type Batch, countBits, isChange, unpack } from "../../protocol/batch.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { PoolState } from "../../protocol/state.ts";
import { most } from "../bids.ts";
import { type Confirmations, confirmedBlock } from "../confirmations.ts";
import type { ActiveList, Lists } from "../screening/lists.ts";
import { TooDearError } from "../sender.ts";
import { type Commit, type CommitLineOptions, createCommitLine, MAX_IN_FLIGHT } from "./commit-line.ts";
import { acceptedBits, type DecisionStore, screen } from "./screening/decisions.ts";
import { turnOf } from "./seat.ts";

type Batcher = {
  /** Seals the open batch, if its oldest entry has waited `maxWait` and its commit can be paid for. */
  seal(): Promise<void>;
  /** Screens, proves and sends each batch whose time has come, for as long as it is this sequencer's turn. */
  commit(): Promise<void>;
  /** Proves and sends the change of each batch that has passed its deadline, the oldest first. */
  commitLate(): Promise<void>;
  /** Throws once the seat's owner has replaced this sequencer's key. It then seals and commits nothing. */
  checkSeat(): Promise<void>;
};

export type BatcherOptions = CommitLineOptions & {
  rpc: Client;
  /** What is left of the day's budget for losses, in wei. */
  budgetLeft(): Promise<bigint>;
  lists: Pick<Lists, "current">;
  decisions: DecisionStore;
  confirmations: Confirmations;
  /** How long after its seal a batch is screened, so that the lists can catch up with its depositors. */
  holdSeconds: number;
};

export function createBatcher(options: BatcherOptions): Batcher {
  const { pool, seats, rpc, indexer, sender, pricing, lists, holdSeconds } = options;
  const line = createCommitLine(options);
  let opened: { block: number; at: number } | undefined;
  /** The overdue batch that is next in line, and since when by the chain's clock. */
  let overdue: { batch: number; since: number } | undefined;

  /** Returns the batch to commit next, if one is due. */
  function nextDue(snapshot: Snapshot): number | undefined {
    const seat = seats.own(snapshot);
    if (!line.hasRoom(snapshot) || seat === undefined) return undefined;
    const { state } = snapshot;
    const nextBatch = Math.max(state.nextBatch, ...line.ahead(snapshot).map(({ batch }) => batch + 1));
    return dueBatch({ ...snapshot, state: { ...state, nextBatch } }, seat, seats.count, holdSeconds);
  }

  /**
   * Returns the batch to commit late, if one is due. Turns count from when it came next in line, and not from its
   * deadline, or every seat's turn would have come after an outage.
   */
  function nextOverdue(snapshot: Snapshot): number | undefined {
    const seat = seats.own(snapshot);
    if (!line.hasRoom(snapshot) || seat === undefined) return undefined;
    const ahead = line.ahead(snapshot);
    const batch = overdueBatches(snapshot).find((each) => ahead.every((commit) => commit.batch !== each));
    if (batch === undefined) return undefined;
    const { now } = snapshot.clock;
    if (overdue?.batch !== batch) overdue = { batch, since: now };
    return now >= overdue.since + seats.delayOf(batch, seat) ? batch : undefined;
  }

  /** The most that the batches after this commit would gain. They wait behind it, so it may lose that much. */
  async function gainAfter(
    snapshot: Snapshot,
    commit: Commit,
    inForce: readonly ActiveList[],
  ): Promise<bigint> {
    const { state } = snapshot;
    const ahead: Pick<Commit, "entries" | "accepted">[] = [...line.ahead(snapshot), commit];
    let [sum, best] = [0n, 0n];
    for (const later of state.batches.slice(commit.batch + 1, state.openBatch).slice(0, MAX_IN_FLIGHT)) {
      const entries = unpack(later.entries);
      const accepted = acceptedBits(screen(entries, { state, ahead }, inForce));
      ahead.push({ entries, accepted });
      sum += await pricing.gainOf(countBits(accepted));
      best = most(best, sum);
    }
    return best;
  }

  /** Throws that a commit is too dear, unless others are in flight: they have reserved more of the budget than they will lose. */
  function awaitBudget(): false {
    if (line.isEmpty()) throw new TooDearError();
    return false;
  }

  /** Sends the next batch's commit if it is due, and returns whether it did. */
  async function commitNext(): Promise<boolean> {
    const snapshot = indexer.latest();
    const batch = nextDue(snapshot);
    if (batch === undefined) return false;
    const { state } = snapshot;
    const { entries: packed, sealedIn } = state.batches[batch] as Batch;
    const entries = unpack(packed);
    const [inForce, confirmed, budget] = await Promise.all([
      lists
        .current()
        .catch((error: unknown) => (entries.every(isChange) ? undefined : Promise.reject(error))),
      confirmedBlock(rpc, options.confirmations, snapshot.clock.block),
      options.budgetLeft(),
    ]);
    if ((sealedIn as number) > confirmed) return false;

    const made = screen(entries, { state, ahead: line.ahead(snapshot) }, inForce ?? []);
    const commit = { batch, entries, accepted: acceptedBits(made), isLate: false };
    const loss = -(await pricing.gainOf(countBits(commit.accepted)));
    const gain = inForce && loss > most(budget, 0n) ? await gainAfter(snapshot, commit, inForce) : 0n;
    if (loss > most(budget + gain, 0n)) return awaitBudget();
    return line.send(snapshot, commit, {
      isDue: (latest) => nextDue(latest) === batch,
      gainAfter: gain,
      beforeSending: () => options.decisions.record(batch, made),
    });
  }

  async function commitNextLate(): Promise<boolean> {
    const snapshot = indexer.latest();
    const batch = nextOverdue(snapshot);
    if (batch === undefined) return false;
    const { entries, change: accepted } = snapshot.state.batches[batch] as Batch;
    const loss = -(await pricing.gainOf(countBits(accepted)));
    if (loss > most(await options.budgetLeft(), 0n)) return awaitBudget();
    const isDue = (latest: Snapshot): boolean => nextOverdue(latest) === batch;
    return line.send(snapshot, { batch, entries: unpack(entries), accepted, isLate: true }, { isDue });
  }

  /**
   * How many of the open batch's entries a commit would accept. Without lists to screen by, a batch with change is
   * still sealed, since no deadline would otherwise ever free that.
   */
  function countAccepted({ entries, change }: Batch, state: PoolState): Promise<number> {
    return lists.current().then(
      (inForce) => countBits(acceptedBits(screen(unpack(entries), { state, ahead: [] }, inForce))),
      (error: unknown) => countBits(change) || Promise.reject(error),
    );
  }

  return {
    async seal() {
      const snapshot = indexer.latest();
      const { state, clock } = snapshot;
      const [open, seat] = [state.batches[state.openBatch], seats.own(snapshot)];
      if (!open || seat === undefined) return;
      if (opened?.block !== open.openedIn) {
        const { timestamp } = await getBlock(rpc, { blockNumber: BigInt(open.openedIn) });
        opened = { block: open.openedIn, at: Number(timestamp) };
      }
      if (clock.now < opened.at + pool.maxWait + seats.delayOf(state.openBatch, seat)) return;
      const count = await countAccepted(open, state);
      // A seal starts the batch's deadline. While it is open, more deposits can join it and share the cost.
      if (!(await pricing.affordsBatch(count))) throw new TooDearError();

      const data = encodeFunctionData({ abi: poolAbi, functionName: "seal" });
      const call = { to: pool.address, data, errors: poolAbi };
      const gas = await sender.simulate(call);
      const allowance = (await pricing.gainOf(count)) + most(await options.budgetLeft(), 0n);
      const isWanted = async (): Promise<boolean> => indexer.latest().state.openBatch === state.openBatch;
      await (await sender.submit({ ...call, gas, allowance, isWanted })).mined;
      await indexer.refresh();
    },

    commit: () => line.run(commitNext),
    commitLate: () => line.run(commitNextLate),

    async checkSeat() {
      if (!indexer.hasRead() || seats.own(indexer.latest()) !== undefined) return;
      throw new Error(
        `The seat's owner has replaced the key of ${sender.address}, which can commit no more. Restart with the new key.`,
      );
    },
  };
}

/** The sealed batches that can still be committed, the oldest first. */
export function waitingBatches({ pool, state, clock }: Snapshot): number[] {
  const sealed = Array.from({ length: state.openBatch - state.nextBatch }, (_, at) => state.nextBatch + at);
  return sealed.filter((batch) => {
    // A batch has no `sealedAt` once all its entries are reclaimed, which happens only after it has expired.
    const sealedAt = clock.sealedAt[batch];
    return sealedAt !== undefined && clock.now <= sealedAt + pool.commitDeadline;
  });
}

/** Returns the oldest waiting batch, if the sequencer in `seat` may commit it now. */
export function dueBatch(
  snapshot: Snapshot,
  seat: number,
  seats: number,
  holdSeconds = 0,
): number | undefined {
  const { pool, clock } = snapshot;
  const [batch] = waitingBatches(snapshot);
  if (batch === undefined) return undefined;
  const wait = Math.max(turnOf(batch, seat, seats) * pool.turnLength, holdSeconds);
  return clock.now >= (clock.sealedAt[batch] as number) + wait ? batch : undefined;
}

/** The sealed batches whose change is not in the tree. They are kept, so that a poll does not go through the whole pool. */
const withWaitingChange = new WeakMap<PoolState, number[]>();

/** The batches that have passed their deadline with change that is not in the tree. */
export function overdueBatches({ pool, state, clock }: Snapshot): number[] {
  const waiting =
    withWaitingChange.get(state) ??
    state.batches.flatMap(({ change, accepted, late }, batch) =>
      batch < state.openBatch && accepted === null && !late && change !== 0 ? [batch] : [],
    );
  withWaitingChange.set(state, waiting);
  return waiting.filter((batch) => clock.now > (clock.sealedAt[batch] as number) + pool.commitDeadline);
}
