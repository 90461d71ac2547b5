// Checks a plan and sends it. Every operation in a pool goes through `send`, so no caller can skip consent.

import * as z from "zod/mini";
import { isAmountPool } from "../protocol/deployment.ts";
import { parseRecipient } from "../protocol/recipient.ts";
import { t } from "../protocol/text.ts";
import type { ProofTask } from "./ahead.ts";
import { foreseePayment } from "./any-amount/draft.ts";
import { sendSpends } from "./any-amount/spend.ts";
import { commitWarnings, exitWarnings, paymentWarnings } from "./any-amount/warnings.ts";
import { sendDeposit } from "./deposit.ts";
import { invalidInput, SlotpoolError, toSlotpoolError } from "./errors.ts";
import { markReported } from "./journal.ts";
import { type Operation, readJournals, stepsOf, viewOperation } from "./operations.ts";
import {
  checkAccepted,
  type Header,
  headerSchema,
  type Plan,
  poolAt,
  type Step,
  stepSchema,
  type Warning,
  type WarningCode,
} from "./plan.ts";
import { sendPublicSteps } from "./reclaim.ts";
import type { Progress, Run } from "./run.ts";
import type { Session } from "./session.ts";
import type { Signer } from "./signer.ts";
import { untilStopped } from "./transaction.ts";
import { depositWarnings, type FindWarnings, reclaimWarnings, withdrawalWarnings } from "./warnings.ts";
import { foreseeWithdrawal, sendWithdrawal } from "./withdrawal.ts";

export type SendOptions = {
  /** The codes of the warnings that the user has accepted. */
  accept?: readonly WarningCode[];
  /** For a plan with a `from`. */
  signer?: Signer;
  /** Stops sending and waiting. What has left the device cannot be called back. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
};

/** For each kind of operation: the kinds of its steps, its warnings and how it is sent. */
const KINDS: Record<
  Header["kind"],
  { steps: Step["kind"][]; warn: FindWarnings; send(run: Run): Promise<void> }
> = {
  deposit: { steps: ["deposit"], warn: depositWarnings, send: sendDeposit },
  withdrawal: { steps: ["withdrawal"], warn: withdrawalWarnings, send: sendWithdrawal },
  payment: { steps: ["payment"], warn: paymentWarnings, send: sendSpends },
  exit: { steps: ["exit"], warn: exitWarnings, send: sendSpends },
  reclaim: { steps: ["reclaim", "seal"], warn: reclaimWarnings, send: sendPublicSteps },
  commit: { steps: ["commit", "seal"], warn: commitWarnings, send: sendPublicSteps },
};

export function warningsOf(...subject: Parameters<FindWarnings>): Warning[] {
  return KINDS[subject[2].kind].warn(...subject).filter((warning) => warning !== false);
}

/** Throws for an owner that was opened from a view key. */
export function checkCanSend({ keyring: { amounts } }: Session): void {
  if (amounts && !amounts.journal)
    throw invalidInput(t`This is a view key. It shows notes, and can spend nothing. Use the phrase.`);
}

export async function send(session: Session, plan: Plan, options: SendOptions = {}): Promise<Operation> {
  const { accept = [], signer, onProgress } = options;
  /** Whether a wallet or a relayer was given a step. It decides an error's `sent` if the records are deleted meanwhile. */
  let wasHandedOver = false;
  async function work(signal: AbortSignal): Promise<Operation> {
    checkCanSend(session);
    checkShape(session, plan);
    const known = await readJournals(session);
    // The chain may have moved since the plan was made.
    const warnings = [...warningsOf(session, known, plan, plan.steps), ...plan.warnings];
    checkAccepted(warnings, accept);

    const report: Run["report"] = (stage, step, isAhead) => {
      wasHandedOver ||= stage === "sign" || stage === "relay" || stage === "wait";
      if (!signal.aborted)
        onProgress?.({
          operation: plan.operation,
          stage,
          position: step?.position,
          ...(isAhead && { isAhead }),
        });
    };
    report("check");
    const poolOf: Run["poolOf"] = ({ pool }) => poolAt(session.deployment, pool);
    const { latest, refresh } = session.pools;
    const isReadUpTo = (block: number): boolean =>
      plan.steps.every((step) => (latest(poolOf(step))?.cursor.block ?? -1) >= block);
    await KINDS[plan.kind].send({
      ...session,
      plan,
      notes: known.notes,
      signer,
      signal,
      poolOf,
      report,
      isReadUpTo,
      refresh,
    });
    const steps = stepsOf((await readJournals(session)).tracked, plan.operation);
    const operation = viewOperation(session, steps);
    signal.throwIfAborted();
    const common = session.keyring.amounts?.journal;
    // The outcome stands even if it cannot be recorded.
    if (common && steps.some(({ journal }) => journal === common))
      await markReported(common, plan.operation).catch(() => {});
    return operation;
  }

  session.ahead.end();
  try {
    return await untilStopped(session, options.signal, work);
  } catch (thrown) {
    const { code, message, cause } = toSlotpoolError(thrown);
    const sent = await readJournals(session).then(
      ({ tracked }) => {
        const steps = stepsOf(tracked, plan?.operation);
        if (steps.length === 0) return wasHandedOver;
        return steps.some(({ record }) => record.attempt && !record.attempt.isDeclined);
      },
      () => true,
    );
    throw new SlotpoolError(code, message, { sent, cause });
  }
}

/** How many of a plan's steps are proved ahead. */
const STEPS_AHEAD = 4;

/** What `send` would now prove for a plan's first steps, or `undefined` while their keys have not arrived. */
export async function foresee(session: Session, plan: Plan): Promise<ProofTask[] | undefined> {
  checkCanSend(session);
  checkShape(session, plan);
  if (plan.kind !== "withdrawal" && plan.kind !== "payment") return [];
  const foreseeStep = plan.kind === "payment" ? foreseePayment : foreseeWithdrawal;
  const known = await readJournals(session);
  const tasks: ProofTask[] = [];
  for (const step of plan.steps.filter(({ note, leftOut }) => note && !leftOut)) {
    const circuit = session.keys.arrived(poolAt(session.deployment, step.pool));
    if (!circuit) return undefined;
    // A step that cannot be proved is passed over, since `send` will report why.
    const statement = await foreseeStep(session, known, plan, step).catch(() => undefined);
    if (statement) tasks.push({ circuit, statement });
    if (tasks.length === STEPS_AHEAD) break;
  }
  return tasks;
}

/** Throws unless a plan is well formed. It is plain data, and may have come back from anywhere. */
function checkShape({ deployment }: Session, plan: Plan): void {
  const isRecipient = (to: string | undefined): boolean => to === parseRecipient(to ?? "", deployment);
  function isSendable({ kind, pool, to, amount, fee, changeOf }: Step, at: number): boolean {
    if (!KINDS[plan.kind].steps.includes(kind)) return false;
    if (kind === "withdrawal") return isRecipient(plan.to) && !isAmountPool(poolAt(deployment, pool));
    if (kind !== "payment") return true;
    const followsItsNote =
      changeOf === undefined || plan.steps.slice(0, at).some(({ position }) => position === changeOf);
    return isRecipient(to) && (plan.to ?? to) === to && amount > fee && followsItsNote;
  }
  const isWellFormed =
    z.safeEncode(headerSchema, plan).success &&
    z.safeEncode(z.array(stepSchema).check(z.minLength(1)), plan.steps).success &&
    plan.operation !== "" &&
    plan.steps.every(isSendable) &&
    (plan.from !== undefined || (plan.via !== "account" && ["withdrawal", "payment"].includes(plan.kind))) &&
    (plan.kind !== "exit" || plan.via === "account") &&
    plan.from === plan.from?.toLowerCase();
  if (!isWellFormed) throw invalidInput(t`This is not a plan that can be sent.`);
}
