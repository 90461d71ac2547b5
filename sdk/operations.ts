// What became of each operation. The journals say what was asked for and what left the device. Everything else comes
// from the chain, anew at each question, so that no state can outlive a reorg or miss a late transaction.
import type { Address, Hex } from "viem";
import { allPools, type FixedPool } from "../protocol/deployment.ts";
import type { PoolEvent } from "../protocol/events.ts";
import { entriesWith } from "../protocol/lookup.ts";
import { entryState, type FixedSnapshot, isAmountSnapshot, type Snapshot } from "../protocol/snapshot.ts";
import { entryAt, findEntry, placeOf } from "../protocol/state.ts";
import { t } from "../protocol/text.ts";
import { depositEffect, type Effect, spendEffect } from "./any-amount/effects.ts";
import type { OwnEntry } from "./any-amount/keyring.ts";
import type { Journal, StepRecord } from "./journal.ts";
import type { HeldNote } from "./keyring.ts";
import { addUp, type Header, poolAt, type Step, type Sum } from "./plan.ts";
import type { Session } from "./session.ts";

export type StepState =
  /** Nothing of it has left the device. */
  | { state: "unsent" }
  /** It may be under way. `problem` is the word of a wallet or a relayer, which the chain can still overrule. */
  | { state: "pending"; problem?: string; sendBy?: number; transaction?: Hex }
  /** The chain shows it, with these figures. `transaction` is known for one that this run of the client saw happen. */
  | { state: "done"; received: bigint; fee: bigint; amount?: bigint; note?: string; transaction?: Hex }
  /** The chain shows that what was sent can no longer happen. */
  | { state: "void"; problem: string };

export type StepView = Step & StepState;

export type Operation = Omit<Header, "operation"> & {
  id: string;
  /** In milliseconds since 1970. */
  createdAt: number;
  /** It is "pending" while any step is. It is "partial" if some steps are done, and the others are not under way. */
  state: StepState["state"] | "partial";
  /** Some of it is done or under way, the rest is not done, and the user has not given it up. */
  isUnfinished: boolean;
  steps: StepView[];
  /** Of the steps that are done, as the chain shows them. Gas money is not among them, since no event shows it. */
  received: Sum[];
  fees: Sum[];
};

/** A step's record, with the journal that holds it. `held` is its fixed note, which a deposit from a phrase lacks until it is sent. */
export type Tracked = { record: StepRecord; journal: Journal; held?: HeldNote };

/** The owner's notes in fixed and in any-amount pools, and the records of all that this device has done with them. */
export type Known = { notes: HeldNote[]; amounts: OwnEntry[]; tracked: Tracked[] };

export async function readJournals(session: Session): Promise<Known> {
  const { deployment, keyring } = session;
  const notes = await keyring.list();
  const amounts = (await keyring.amounts?.list()) ?? [];
  const common = keyring.amounts?.journal;
  const sources = [
    ...(common ? [{ journal: common, held: undefined }] : []),
    ...notes.map((held) => ({ journal: held.journal, held })),
  ];
  const tracked = await Promise.all(
    sources.map(async ({ journal, held }) =>
      (await journal.read()).records
        .filter(({ step }) => allPools(deployment).some(({ address }) => address === step.pool))
        .map((record) => ({ record, journal, held: held ?? derivedNote(session, record) })),
    ),
  );
  return { notes, amounts, tracked: tracked.flat() };
}

/** The note that a deposit from a phrase was given. */
export function derivedNote(
  { deployment, keyring }: Session,
  { step, derivation }: StepRecord,
): HeldNote | undefined {
  return derivation && keyring.phrase?.noteAt(poolAt(deployment, step.pool) as FixedPool, derivation);
}

export function stateOf(session: Session, record: StepRecord, held: HeldNote | undefined): StepState {
  const reading = session.pools.latest(poolAt(session.deployment, record.step.pool));
  const effect = reading && effectOf(session, reading.snapshot, record, held);
  if (effect && "problem" in effect) return { state: "void", ...effect };
  if (effect) {
    const { isEvent, ...figures } = effect;
    return {
      state: "done",
      ...figures,
      transaction: reading.recent.findLast(({ event }) => isEvent(event))?.transaction,
    };
  }

  const { attempt } = record;
  if (!attempt || attempt.isDeclined) return { state: "unsent" };
  if (reading && reading.cursor.block >= (attempt.nonceUsedIn ?? Number.POSITIVE_INFINITY)) {
    if (record.step.kind === "payment")
      return {
        state: "pending",
        problem: t`Its transaction was reverted or cancelled, but whoever saw the proof could still send it.`,
      };
    return { state: "void", problem: t`The transaction was reverted or cancelled, and cost only its gas.` };
  }
  return {
    state: "pending",
    problem: attempt.problem,
    sendBy: attempt.sendBy,
    transaction: attempt.transaction,
  };
}

/** Whether a record is of a withdrawal that has left the device, and that nothing has given up or taken over. */
export function isLiveWithdrawal({ step, attempt, isDismissed }: StepRecord): boolean {
  return step.kind === "withdrawal" && attempt !== undefined && !attempt.isDeclined && !isDismissed;
}

export const takenProblem = (): string => t`Another operation has withdrawn this note, or is about to.`;

/** What the chain shows of a step. It is known by its effect, since a wallet may have replaced its transaction. */
function effectOf(
  session: Session,
  snapshot: Snapshot,
  record: StepRecord,
  held: HeldNote | undefined,
): Effect | undefined {
  const { state } = snapshot;
  const { kind, index = -1, amount, isAlone } = record.step;
  const { batch } = placeOf(state, index);
  const free = { received: 0n, fee: 0n };
  switch (kind) {
    case "reclaim": {
      if (!findEntry(state, index) || entryState(snapshot, index).state !== "reclaimed") return undefined;
      return {
        ...free,
        received: amount,
        isEvent: (event) => event.kind === "Reclaimed" && event.index === index,
      };
    }
    case "seal":
      if (batch >= state.openBatch) return undefined;
      return { ...free, isEvent: (event) => event.kind === "Sealed" && event.batch === batch };
    case "commit": {
      const { accepted, late, aloneRoot } = state.batches[batch] ?? {};
      if (!accepted && !late && !(isAlone && aloneRoot)) return undefined;
      return { ...free, isEvent: (event) => event.kind === "CommittedLate" && event.batch === batch };
    }
    default:
      if (!isAmountSnapshot(snapshot)) return held && fixedEffect(snapshot as FixedSnapshot, record, held);
      return kind === "deposit" ? depositEffect(session, snapshot, record) : spendEffect(snapshot, record);
  }
}

/** The effect of a fixed note's deposit or withdrawal. */
function fixedEffect(
  { pool, state }: FixedSnapshot,
  { header, step, attempt }: StepRecord,
  held: HeldNote,
): Effect | undefined {
  if (step.kind === "deposit") {
    // Someone else's copy of a phrase's note does not show that this account has paid. A note that was given,
    // though, must never be paid for again once the pool has it.
    const payer = step.note ? undefined : attempt?.from;
    const own = entriesWith(state, held.commitment).find(
      (each) => !payer || entryAt(state, each).depositor === payer,
    );
    if (own === undefined) return undefined;
    const isEvent = (event: PoolEvent): boolean => event.kind === "Deposited" && event.index === own;
    return { received: pool.denomination, fee: pool.commitFee, isEvent };
  }
  const payout = state.withdrawals.get(held.nullifierHash);
  if (!payout) return undefined;
  if (payout.recipient !== (header.to as Address))
    return { problem: t`The note has paid ${payout.recipient} instead.` };
  // Two plans may have chosen one note for one recipient, and only one of them has paid. A note that was left out
  // was asked for by name.
  if (!attempt && !step.leftOut) return { problem: takenProblem() };
  const isEvent = (event: PoolEvent): boolean =>
    event.kind === "Withdrawn" && event.nullifierHash === held.nullifierHash;
  return { received: pool.denomination - payout.fee, fee: payout.fee, isEvent };
}

/** All the operations that these records belong to, the oldest first. */
export function viewOperations(session: Session, tracked: readonly Tracked[]): Operation[] {
  const ids = new Set(tracked.map(({ record }) => record.header.operation));
  return Array.from(ids, (id) => viewOperation(session, stepsOf(tracked, id))).sort(
    (a, b) => a.createdAt - b.createdAt,
  );
}

export function stepsOf(tracked: readonly Tracked[], operation: string): Tracked[] {
  return tracked
    .filter(({ record }) => record.header.operation === operation)
    .sort((a, b) => a.record.step.position - b.record.step.position);
}

export function viewOperation(session: Session, tracked: readonly Tracked[]): Operation {
  const steps = tracked.map(
    ({ record, held }): StepView => ({
      ...record.step,
      note: held?.id ?? record.step.note,
      ...stateOf(session, record, held),
    }),
  );
  const some = (state: StepState["state"]): boolean => steps.some((step) => step.state === state);
  const done = steps.filter((step) => step.state === "done");
  const sum = (figure: "received" | "fee"): Sum[] =>
    addUp(done.map((step) => ({ token: poolAt(session.deployment, step.pool).token, amount: step[figure] })));

  // A resumed operation may have changed its account or its route, so the header is that of a step still to do.
  const open = tracked.filter((_, at) => steps[at]?.state !== "done");
  const { header, createdAt } = ((open[0] ?? tracked.at(-1)) as Tracked).record;
  const { operation: id, ...common } = header;
  const state =
    open.length === 0
      ? "done"
      : some("pending")
        ? "pending"
        : some("done")
          ? "partial"
          : some("void")
            ? "void"
            : "unsent";
  const isUnfinished =
    (state === "pending" || state === "partial") && open.some(({ record }) => !record.isDismissed);
  return {
    id,
    ...common,
    createdAt,
    state,
    isUnfinished,
    steps,
    received: sum("received"),
    fees: sum("fee"),
  };
}
