// One call of `send`: the bookkeeping that all kinds of operation share. A step is written to its journal before it
// leaves the device, and only the chain ends the wait for it.
import type { Address } from "viem";
import type { Circuit } from "../protocol/circuits.ts";
import { isAmountPool, type Pool } from "../protocol/deployment.ts";
import type { Proof, Statement } from "../protocol/proof.ts";
import { type Account, type Call, openAccount, type Signer, type Trace } from "./account.ts";
import type { ProofStage } from "./context.ts";
import { SlotpoolError, toSlotpoolError } from "./errors.ts";
import type { Attempt, Journal, JournalContent, StepRecord } from "./journal.ts";
import type { HeldNote } from "./keyring.ts";
import { derivedNote, isLiveWithdrawal, type StepState, stateOf, TAKEN } from "./operations.ts";
import { headerSchema, type Plan, type PlanStep, poolAt, randomId, type Step } from "./plan.ts";
import type { Session } from "./session.ts";

/**
 * "earlier" is the wait for a transaction that the account already had pending. "reset" and "approve" are a wallet's
 * prompts for a token's allowance. A note is "proved" while it waits for the others' proofs. "change" is a payment's
 * wait for the change that it is to spend.
 */
export type Stage =
  | "check"
  | "earlier"
  | "reset"
  | "approve"
  | "approving"
  | "change"
  | "tree"
  | ProofStage
  | "proved"
  | "sign"
  | "relay"
  | "wait";

/** `position` is absent for a stage of the whole operation. */
export type Progress = { operation: string; stage: Stage; position?: number };

export type Run = Session & {
  plan: Plan;
  notes: HeldNote[];
  signer?: Signer;
  signal: AbortSignal;
  poolOf(step: Step): Pool;
  report(stage: Stage, step?: Step): void;
};

/** A step that this run has marked as sent. */
export type Claim<Decision = unknown> = {
  decision: Decision;
  amend(facts: Partial<Attempt>): Promise<void>;
  /** Takes the mark back, from a step that has not left the device or that a wallet has declined. */
  release(reason: "unsent" | "declined"): Promise<void>;
};

export function noteOf({ notes }: Run, { note }: Step): HeldNote {
  const held = notes.find(({ id }) => id === note);
  if (!held)
    throw new SlotpoolError("invalid-input", "This plan is for a note that this owner does not hold.");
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

/** Records the whole plan, so that whatever is cut short can be told from what was never meant. */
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
    if (isTaken) throw new SlotpoolError("void", TAKEN);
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

function amend(run: Run, step: Step, id: string, facts: Partial<Attempt>): Promise<void> {
  return updateRecord(run, step, ({ attempt }) => {
    if (attempt?.id === id) Object.assign(attempt, facts);
  });
}

/** Resolves when the client has looked at the chain again, or anything else has changed. */
export function nextChange({ subscribe, signal }: Run): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const unsubscribe = subscribe(wake);
    function wake(): void {
      unsubscribe();
      if (signal.aborted) reject(signal.reason);
      else resolve();
    }
  });
}

/** Lets one poll's time pass, so that a loop that asks a server keeps the client's pace. */
export async function nextPoll(run: Run): Promise<void> {
  for (const end = Date.now() + run.pollMs; Date.now() < end; ) await nextChange(run);
}

export function accountOf(run: Run): Promise<Account> {
  const { deployment, plan, signer } = run;
  return openAccount(deployment, signer, plan.from as Address, run.poolOf(plan.steps[0] as Step));
}

/** Makes a step's proof, and reports its stages. */
export async function prove(run: Run, step: Step, circuit: Circuit, statement: Statement): Promise<Proof> {
  const proof = await run.prover
    .prove(circuit, statement, { signal: run.signal, onStage: (stage) => run.report(stage, step) })
    .catch((error: unknown) => Promise.reject(toSlotpoolError(error, "proof")));
  run.report("proved", step);
  return proof;
}

export const DECLINED_ELSEWHERE = new SlotpoolError(
  "declined",
  "The request was declined in another tab or process.",
);

/** Whether the plan's pools have been read up to this block. */
function isReadUpTo({ deployment, plan, pools }: Run, block: number): boolean {
  return plan.steps.every(
    ({ pool }) => (pools.latest(poolAt(deployment, pool))?.cursor.block ?? -1) >= block,
  );
}

/**
 * Waits until the pools show all that the account has sent, and gives whether anything was pending. Another device may
 * have sent a payment that this one must not repeat, and the account's nonce is the only trace of it.
 */
export async function awaitEarlier(run: Run, account: Account): Promise<boolean> {
  const deadline = Date.now() + run.patienceMs;
  let block = await account.settledIn();
  const wasPending = block === undefined;
  for (; block === undefined; block = await account.settledIn()) {
    if (Date.now() > deadline) {
      throw new SlotpoolError(
        "wallet",
        "This account has a transaction pending, which may be a payment here. Wait for it, or cancel it.",
      );
    }
    run.report("earlier");
    await nextPoll(run);
  }
  if (!isReadUpTo(run, block)) void run.pools.refresh();
  while (!isReadUpTo(run, block)) {
    if (Date.now() > deadline + run.pollMs) {
      throw new SlotpoolError(
        "unreadable",
        "The client's RPC is behind the wallet's, so it cannot tell what has been paid already.",
      );
    }
    await nextChange(run);
  }
  return wasPending;
}

/** Hands a claimed step to the account. A wallet can fail after it has broadcast, so only a refusal releases it. */
export async function transact(
  run: Run,
  account: Account,
  step: Step,
  claimed: Claim,
  call: Call,
): Promise<void> {
  let send: () => Promise<Attempt["transaction"]>;
  try {
    const prepared = await account.prepare(call);
    await claimed.amend(prepared.trace);
    run.signal.throwIfAborted();
    send = prepared.send;
  } catch (error) {
    await claimed.release("unsent");
    throw error;
  }

  run.report("sign", step);
  const answer = await send().catch((error: SlotpoolError) => error);
  if (!(answer instanceof SlotpoolError)) return claimed.amend({ transaction: answer });
  if (answer.code !== "declined") return claimed.amend({ problem: answer.message });
  await claimed.release("declined");
  throw answer;
}

/** Waits until the chain shows a step that an account was asked for. Gives false if it turns out not to have been sent. */
export async function awaitTransaction(run: Run, account: Account, step: Step): Promise<boolean> {
  run.report("wait", step);
  const began = Date.now();
  let lookedAt = 0;
  /** A block by which the account had nothing pending, after the step was overdue. */
  let idleIn: number | undefined;

  for (;;) {
    const { attempt, ...now } = await readStep(run, step);
    if (now.state === "void") throw new SlotpoolError("void", now.problem);
    if (now.state !== "pending" || !attempt) return now.state === "done";
    // A payment's proof outlives its transaction.
    const isOver = attempt.nonceUsedIn !== undefined && isReadUpTo(run, attempt.nonceUsedIn);
    if (isOver && now.problem && step.kind === "payment") throw new SlotpoolError("unconfirmed", now.problem);
    if (idleIn !== undefined && attempt.nonceUsedIn === undefined && isReadUpTo(run, idleIn)) {
      const why =
        attempt.problem ??
        "The account has no transaction pending, so it may have been dropped, or still wait in the wallet.";
      throw new SlotpoolError("unconfirmed", `The chain does not show the transaction yet. ${why}`);
    }

    if (Date.now() - lookedAt >= run.pollMs) {
      lookedAt = Date.now();
      const seen: Trace = attempt.from === account.address ? await account.inspect(attempt) : attempt;
      // If the pool lacks a transaction that has succeeded, a reorg has undone it, and it may well come back.
      const trace = { nonce: seen.nonce, nonceUsedIn: seen.hasSucceeded ? undefined : seen.nonceUsedIn };
      if (trace.nonce !== attempt.nonce || trace.nonceUsedIn !== attempt.nonceUsedIn)
        await amend(run, step, attempt.id, trace);
      const isOverdue = Date.now() - began > (attempt.problem ? 2 * run.pollMs : run.patienceMs);
      if (isOverdue) idleIn ??= await account.settledIn().catch(() => undefined);
    }
    await nextChange(run);
  }
}
