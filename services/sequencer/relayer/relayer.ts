// The half of the relayer that holds the key: it sends stored jobs, and learns their outcomes from the chain. A job
// is called failed only once no transaction that was signed for it can be mined.
import { isDeepStrictEqual } from "node:util";
import { isAddressEqual, parseEventLogs, type RpcTransactionReceipt } from "viem";
import { getCode, getTransactionCount } from "viem/actions";
import { usableLists } from "../../../protocol/any-amount/lists.ts";
import { MAX_WITHDRAWALS } from "../../../protocol/api.ts";
import { abiOf } from "../../../protocol/calls.ts";
import { isAmountSnapshot, type Snapshot } from "../../../protocol/snapshot.ts";
import type { Payout, PoolState } from "../../../protocol/state.ts";
import { most } from "../../bids.ts";
import { describeFailure, revertOf } from "../../failure.ts";
import { type Outcome, type Sender, TooDearError } from "../../sender.ts";
import type { Indexer } from "../indexer.ts";
import type { LogStore } from "../log-store.ts";
import type { JobOutcome } from "../schema.ts";
import type { Lister } from "../screening/lister.ts";
import { callOf, checkGas, REVERTED, type RelayerContext, refusalOf, SPENT, sealGasOf } from "./context.ts";
import type { StoredJob } from "./jobs.ts";
import { isSamePayment, isSameVersion, isSpend, type Relayed } from "./payment.ts";
import type { RelayerSettings } from "./settings.ts";

type RelayerOptions = {
  indexer: Indexer;
  logs: Pick<LogStore, "spender">;
  sender: Sender;
  settings: RelayerSettings;
  /** Only an any-amount pool has one. */
  lister?: Pick<Lister, "isChanging">;
  /** How long a job that could not be sent rests before its next try. */
  restSeconds: number;
};

/** What this process knows of a waiting job, with the withdrawal that it has now. */
type Task = {
  job: StoredJob;
  /**
   * Its transaction, until the indexer has passed that transaction's block. `alone` is the withdrawal, if no other went
   * with it, and `at` is the chain's time before it was sent.
   */
  sent?: { alone?: Relayed; at: number; mined?: Outcome };
  hasCode?: boolean;
  /** `withdrawMany` skips a recipient that has code, which it can gain and lose at will. So a job gets one bundle only. */
  wasBundled?: boolean;
  /** Why its last try failed, and when the next one is due. Without `retryAt`, the job is to fail. */
  problem?: { reason: string; retryAt?: number };
};

/** How long past its `sendBy` a job is retried, for instance while gas is too dear, before it fails. */
const RETRY_SECONDS = 3600;

const TOO_DEAR = "Gas rose too far above the quoted fee. Ask for a new quote.";

/** Reverts that do not fail a job, which has passed a simulation: the RPC is behind, or the indexer will show what happened. */
const PASSING_REVERTS = ["AlreadySpent", "NothingToPay", "UnknownRoot"];

/** Whether a withdrawal needs no list, or names a usable one that was posted before `postedBefore`. */
function hasUsableList(
  snapshot: Snapshot,
  withdrawal: Relayed,
  postedBefore = Number.POSITIVE_INFINITY,
): boolean {
  if (!isAmountSnapshot(snapshot) || !isSpend(withdrawal)) return true;
  return usableLists(snapshot).some(
    ({ seat, root, postedAt }) =>
      BigInt(seat) === withdrawal.seat && root === withdrawal.listRoot && postedAt < postedBefore,
  );
}

/** Returns the task of a pool's relaying loop: it settles jobs by what the chain shows, and sends those that are due. */
export function createRelayer(context: RelayerContext, options: RelayerOptions): () => Promise<void> {
  const { pool, relayer, rpc, jobs, pricing, reverted, now } = context;
  const { indexer, logs, sender, settings, lister, restSeconds } = options;
  /** By job id. */
  let tasks = new Map<string, Task>();
  /** The state against which finished jobs were last checked. They can change only when it does. */
  let settledOn: PoolState | undefined;
  /** The payouts whose transaction has been looked up. */
  const stored = new WeakSet<Payout>();

  /** Returns a job's outcome by the pool's `Withdrawn` event, whoever sent it, or `null` if the job still waits. */
  async function outcomeIn(state: PoolState, { withdrawal, outcome }: StoredJob): Promise<JobOutcome | null> {
    const payout = state.withdrawals.get(withdrawal.nullifierHash);
    if (!payout) return outcome?.state === "failed" && outcome.reason !== SPENT ? outcome : null;
    if (!isSamePayment(payout, withdrawal)) return { state: "failed", reason: SPENT };
    if (outcome?.state === "paid" && stored.has(payout)) return outcome;
    const transaction = await logs.spender(payout.block, withdrawal.nullifierHash);
    if (transaction) stored.add(payout);
    return transaction ? { state: "paid", transaction } : null;
  }

  /** Stores new outcomes, and keeps a task for each waiting job, among them any that a reorg left unpaid. */
  async function settle(state: PoolState): Promise<void> {
    const waiting: typeof tasks = new Map();
    for (const job of await jobs.list(pool.address, state === settledOn ? "waiting" : "all")) {
      const outcome = await outcomeIn(state, job);
      if (!isDeepStrictEqual(outcome, job.outcome)) await jobs.settle(job.id, outcome, now());
      if (outcome) continue;
      const task = tasks.get(job.id) ?? { job };
      if (!isSameVersion(task.job.withdrawal, job.withdrawal)) task.problem = undefined;
      waiting.set(job.id, Object.assign(task, { job }));
    }
    [tasks, settledOn] = [waiting, state];
  }

  /** Frees a task whose transaction is over, and has not paid it as of `snapshot`. */
  function review(task: Task, snapshot: Snapshot): void {
    const { mined, alone, at = 0 } = task.sent ?? {};
    if (!mined || (mined.status !== "replaced" && mined.block > snapshot.clock.block)) return;
    task.sent = undefined;
    task.wasBundled ||= mined.status !== "replaced" && !alone;
    // A revert is not held against a note if its list can explain that.
    if (mined.status === "reverted" && alone && hasUsableList(snapshot, alone, at))
      reverted.add(alone.nullifierHash);
  }

  /** Fails a job that is unpaid at `block`. If a nonce that it was signed for is unused there, it cancels that nonce instead. */
  async function fail(job: StoredJob, reason: string, block: number): Promise<void> {
    const { nonce } = job;
    const isOver =
      nonce === null ||
      nonce < (await getTransactionCount(rpc, { address: relayer, blockNumber: BigInt(block) }));
    await (isOver ? jobs.fail(job, reason, now()) : sender.cancel(nonce));
  }

  function postpone(task: Task, error: unknown): void {
    const refusal = PASSING_REVERTS.includes(revertOf(error) ?? "") ? undefined : refusalOf(error);
    const reason = refusal ?? (error instanceof TooDearError ? TOO_DEAR : describeFailure(error));
    const isFinal = refusal || now() > task.job.sendBy + RETRY_SECONDS;
    task.problem = { reason, retryAt: isFinal ? undefined : now() + restSeconds };
  }

  const isRested = ({ problem }: Task): boolean =>
    !problem || now() >= (problem.retryAt ?? Number.POSITIVE_INFINITY);

  /** Sends these in one transaction, or throws. */
  async function submit(bundle: Task[]): Promise<void> {
    const sending = bundle.map(({ job }) => job);
    const withdrawals = sending.map(({ withdrawal }) => withdrawal);
    const call = callOf(context, withdrawals);
    const gas = await sender.simulate(call);
    const [first] = withdrawals;
    if (first && bundle.length === 1) await checkGas(context, first, gas);
    // A discount was promised, so it is kept even if the budget is spent. A recipient with code could never have shared.
    const discounts = await Promise.all(
      bundle.map(({ job, hasCode }) =>
        job.speed === "batched" && !hasCode ? pricing.discountOf(job.withdrawal) : 0n,
      ),
    );
    const incomeOf = (paid: typeof withdrawals): bigint =>
      paid.reduce((sum, each) => sum + pricing.incomeOf(each), 0n);

    const at = indexer.latest().clock.now;
    const { mined } = await sender.submit({
      ...call,
      gas,
      spareGas: await sealGasOf(context, withdrawals),
      income: incomeOf(withdrawals),
      incomeIn(receipt) {
        const paid = nullifiersIn(receipt);
        return incomeOf(withdrawals.filter(({ nullifierHash }) => paid.includes(nullifierHash)));
      },
      maxLoss: settings.maxLoss,
      allowance: discounts.reduce(most),
      onNonce: (nonce) =>
        jobs.markSigned(
          sending.map(({ id }) => id),
          nonce,
        ),
      isWanted: async () =>
        sending.every(({ id, sendBy, withdrawal }) => {
          const task = tasks.get(id);
          return task && isSameVersion(task.job.withdrawal, withdrawal) && now() <= sendBy + RETRY_SECONDS;
        }),
    });
    const sent: Task["sent"] = { alone: bundle.length === 1 ? first : undefined, at };
    for (const task of bundle) Object.assign(task, { sent, problem: undefined });
    void mined.then(
      (outcome) => Object.assign(sent, { mined: outcome }),
      () => {},
    );
  }

  function nullifiersIn(receipt: RpcTransactionReceipt): bigint[] {
    const own = receipt.logs.filter(({ address }) => isAddressEqual(address, pool.address));
    return parseEventLogs({ abi: abiOf(pool), eventName: "Withdrawn", logs: own }).map(
      ({ args }) => args.nullifierHash,
    );
  }

  /** Sends these together, or in several transactions if some would make the others fail or cause too great a loss. */
  async function send(bundle: Task[]): Promise<void> {
    try {
      if (bundle.length > 0) await submit(bundle);
    } catch (error) {
      if (error instanceof TooDearError || bundle.length === 1) {
        const incomeOf = ({ job }: Task): bigint => pricing.incomeOf(job.withdrawal);
        const isCheapest = (task: Task): boolean =>
          bundle.every((other) => incomeOf(task) <= incomeOf(other));
        for (const task of bundle.filter(isCheapest)) postpone(task, error);
        return send(bundle.filter((task) => !isCheapest(task)));
      }
      // A fault that a simulation shows is found by halving, which is free.
      const half = Math.ceil(bundle.length / 2);
      await send(bundle.slice(0, half));
      await send(bundle.slice(half));
    }
  }

  async function sendDue(ready: Task[]): Promise<void> {
    const isDue = ({ job }: Task): boolean => job.sendBy <= now();
    // Once one job is due, the others join it early, because that makes the transaction cheaper for each.
    const isTime = (some: Task[]): boolean => some.some(isDue) || some.length >= settings.bundleSize;
    if (!isTime(ready) || lister?.isChanging()) return;
    for (const task of ready)
      task.hasCode = Boolean(await getCode(rpc, { address: task.job.withdrawal.recipient }));
    const together = ready.filter(({ hasCode, wasBundled }) => !hasCode && !wasBundled);
    for (let at = 0; at < together.length && isTime(together); at += MAX_WITHDRAWALS)
      await send(together.slice(at, at + MAX_WITHDRAWALS));
    for (const task of ready) if (!together.includes(task)) await send([task]);
  }

  return async () => {
    const snapshot = indexer.latest();
    await settle(snapshot.state);
    const ready: Task[] = [];
    for (const task of tasks.values()) {
      review(task, snapshot);
      if (task.sent) continue;
      if (reverted.has(task.job.withdrawal.nullifierHash)) task.problem = { reason: REVERTED };
      const { withdrawal } = task.job;
      // The indexer may only be behind, so the chain is asked.
      if (isRested(task) && !hasUsableList(snapshot, withdrawal))
        await sender.simulate(callOf(context, [withdrawal])).catch((error: unknown) => postpone(task, error));
      const { job, problem } = task;
      if (problem && problem.retryAt === undefined) await fail(job, problem.reason, snapshot.clock.block);
      else if (isRested(task)) ready.push(task);
    }
    await sendDue(ready);
    const held = [...tasks.values()].find(({ problem }) => problem?.retryAt !== undefined);
    if (held) throw new Error(`A withdrawal is held up. ${held.problem?.reason}`);
  };
}
