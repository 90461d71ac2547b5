// One call of `send`: the bookkeeping that all kinds of operation share. A step is written to its journal before it
// leaves the device, and only the chain ends the wait for it.

import type { Address } from "viem";
import type { Circuit } from "../protocol/circuits.ts";
import { isAmountPool, type Pool } from "../protocol/deployment.ts";
import type { Proof, Statement } from "../protocol/proof.ts";
import { t } from "../protocol/text.ts";
import { invalidInput, SlotpoolError, toSlotpoolError } from "./errors.ts";
import { storeIsFull } from "./failsafe-store.ts";
import type { Attempt, Journal, JournalContent, StepRecord } from "./journal.ts";
import type { HeldNote } from "./keyring.ts";
import { derivedNote, isLiveWithdrawal, type StepState, stateOf, takenProblem } from "./operations.ts";
import { headerSchema, isLaterPayment, type Plan, type PlanStep, randomId, type Step } from "./plan.ts";
import type { Session } from "./session.ts";
import { type Call, openWallet, type Signer, type Wallet } from "./signer.ts";
import { awaitOutcome, type Claim, handOver, type Stage, type Wait } from "./transaction.ts";

/** `position` is absent for a stage of the whole operation. One that `isAhead` was over before `send` needed it. */
export type Progress = { operation: string; stage: Stage; position?: number; isAhead?: true };

export type Run = Session &
  Omit<Wait, "report"> & {
    plan: Plan;
    notes: HeldNote[];
    signer?: Signer;
    poolOf(step: Step): Pool;
    report(stage: Stage, step?: Step, isAhead?: boolean): void;
  };

export function noteOf({ notes }: Pick<Run, "notes">, { note }: Step): HeldNote {
  const held = notes.find(({ id }) => id === note);
  if (!held) throw invalidInput(t`This plan is for a note that this owner does not hold.`);
  return held;
}

function journalOf(run: Run, step: Step): Journal {
  const common = run.keyring.amounts?.journal;
  return common && (!step.note || isAmountPool(run.poolOf(step))) ? common : noteOf(run, step).journal;
}

/** The step's record in `content`, which gains it if it has none. */
function recordIn(
  { plan }: Run,
  content: JournalContent,
  { relayer: _, repeats: __, ...step }: PlanStep,
): StepRecord {
  const known = content.records.find(
    (each) => each.header.operation === plan.operation && each.step.position === step.position,
  );
  const record = known ?? { header: headerSchema.parse(plan), createdAt: Date.now(), step };
  if (!known) content.records.push(record);
  return record;
}

export async function readRecord(run: Run, step: Step): Promise<StepRecord> {
  return recordIn(run, await journalOf(run, step).read(), step);
}

export function updateRecord<T>(
  run: Run,
  step: Step,
  change: (record: StepRecord, content: JournalContent) => T,
): Promise<T> {
  return journalOf(run, step).update((content) => change(recordIn(run, content, step), content));
}

export async function readStep(run: Run, step: Step): Promise<StepState & { attempt?: Attempt }> {
  const record = await readRecord(run, step);
  const held = step.note && !isAmountPool(run.poolOf(step)) ? noteOf(run, step) : derivedNote(run, record);
  return { ...stateOf(run, record, held), attempt: record.attempt };
}

/** Records the whole plan, so that an operation that is cut short shows which steps it still lacks. */
export async function begin(run: Run): Promise<void> {
  for (const journal of new Set(run.plan.steps.map((step) => journalOf(run, step)))) {
    await journal.update((content) => {
      for (const step of run.plan.steps)
        if (journalOf(run, step) === journal) recordIn(run, content, step).isDismissed = false;
    });
  }
}

/** Marks a withdrawal as sent, unless an operation that its plan did not know of has taken the note. */
export async function claimWithdrawal(run: Run, step: PlanStep): Promise<Claim> {
  const claimed = await claim(run, step, (record, { records }) => {
    const isTaken = records.some(
      (each) => each !== record && isLiveWithdrawal(each) && each.attempt?.id !== step.repeats,
    );
    if (isTaken) throw new SlotpoolError("void", takenProblem());
    return true;
  });
  return claimed as Claim;
}

/**
 * Marks a step as sent. `decide` runs first, while no other tab can: it gives what the sender needs, or
 * `undefined` if the step must not be sent now.
 */
export async function claim<Decision>(
  run: Run,
  step: PlanStep,
  decide: (record: StepRecord, content: JournalContent) => Decision | undefined,
): Promise<Claim<Decision> | undefined> {
  run.signal.throwIfAborted();
  const journal = journalOf(run, step);
  const id = randomId();
  const claimed = await journal.update((content) => {
    // The store may have filled up since the operation began.
    if (!run.store.isLasting() && (step.kind === "deposit" || isLaterPayment(step))) throw storeIsFull();
    const record = recordIn(run, content, step);
    const before = { ...record };
    const standing = content.records.filter(({ isOvertaken }) => !isOvertaken);
    const decision = decide(record, content);
    if (!decision) return undefined;
    const overtaken = standing.filter(({ isOvertaken }) => isOvertaken).map(keyOf);
    // In a fixed note's own journal, this attempt takes over from the earlier operations of its kind.
    const earlier =
      journal !== run.keyring.amounts?.journal
        ? content.records.filter(
            (each) =>
              each !== record &&
              each.step.kind === step.kind &&
              each.step.index === step.index &&
              !each.isDismissed,
          )
        : [];
    for (const each of earlier) each.isDismissed = true;
    Object.assign(record, recordIn(run, { ...content, records: [] }, step), {
      createdAt: before.createdAt,
      attempt: { id, from: run.plan.from },
    });
    return { decision, before, overtaken, superseded: earlier.map(({ header }) => header.operation) };
  });
  if (!claimed) return undefined;

  const { decision, before, overtaken, superseded } = claimed;
  return {
    decision,
    amend: (facts) => amend(run, step, id, facts),
    release: (reason) =>
      journal.update((content) => {
        const record = recordIn(run, content, step);
        if (record.attempt?.id !== id) return;
        const wasShown = reason === "declined" && (step.kind === "withdrawal" || record.spends !== undefined);
        // A wallet that has seen a proof could send it, so a payment stays tied to that note.
        const isTied = wasShown && record.spends?.nullifierHash !== before.spends?.nullifierHash;
        content.records[content.records.indexOf(record)] = {
          ...(isTied ? record : before),
          attempt: (isTied ? undefined : before.attempt) ?? (wasShown ? { id, isDeclined: true } : undefined),
          isDismissed: record.isDismissed,
        };
        for (const each of content.records) {
          if (superseded.includes(each.header.operation)) each.isDismissed = false;
          // Otherwise an equal payment that still arrives would show as nobody's.
          if (!isTied && overtaken.includes(keyOf(each))) delete each.isOvertaken;
        }
      }),
  };
}

const keyOf = ({ header, step }: StepRecord): string => `${header.operation} ${step.position}`;

/** What becomes known of a call group holds for every step in it. */
async function amendOutcome(run: Run, step: Step, id: string, facts: Partial<Attempt>): Promise<void> {
  const { attempt } = await readRecord(run, step);
  if (attempt?.id !== id || !attempt.bundle) return amend(run, step, id, facts);
  for (const each of run.plan.steps) {
    await updateRecord(run, each, (record) => {
      if (record.attempt && record.attempt.bundle === attempt.bundle) Object.assign(record.attempt, facts);
    });
  }
}

function amend(run: Run, step: Step, id: string, facts: Partial<Attempt>): Promise<void> {
  return updateRecord(run, step, ({ attempt }) => {
    if (attempt?.id === id) Object.assign(attempt, facts);
  });
}

export function walletOf(run: Run): Promise<Wallet> {
  const { deployment, plan, signer } = run;
  return openWallet(deployment, signer, plan.from as Address, run.poolOf(plan.steps[0] as Step));
}

/** Makes a step's proof, and reports its stages. */
export async function prove(run: Run, step: Step, circuit: Circuit, statement: Statement): Promise<Proof> {
  const proof = await run.prover
    .prove(circuit, statement, {
      signal: run.signal,
      onStage: (stage, isAhead) => run.report(stage, step, isAhead),
    })
    .catch((error: unknown) => Promise.reject(toSlotpoolError(error, "proof")));
  run.report("proved", step);
  return proof;
}

export const declinedElsewhere = (): SlotpoolError =>
  new SlotpoolError("declined", t`The request was declined in another tab or process.`);

const waitFor = (run: Run, step: Step): Wait => ({ ...run, report: (stage) => run.report(stage, step) });

/** Hands a claimed step to the wallet. */
export function transact(run: Run, account: Wallet, step: Step, claimed: Claim, call: Call): Promise<void> {
  return handOver(waitFor(run, step), account, claimed, call);
}

/** Waits until the chain shows a step that a wallet was asked for. Gives false if it turns out not to have been sent. */
export function awaitTransaction(run: Run, account: Wallet, step: Step): Promise<boolean> {
  return awaitOutcome(waitFor(run, step), account, {
    read: () => readStep(run, step),
    amend: (id, facts) => amendOutcome(run, step, id, facts),
  });
}
