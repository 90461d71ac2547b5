// What the holder of a phrase, some notes, a view key or a payment request can do. Only `send` ever makes a request
// that depends on a note.
import type { Address } from "viem";
import { isAmountPool } from "../protocol/deployment.ts";
import { encodeNote } from "../protocol/fixed/note.ts";
import type { ReceiptEvidence } from "../protocol/receipt.ts";
import { parseRecipient } from "../protocol/recipient.ts";
import { encodeRequest, encodeViewKey } from "../protocol/sharing.ts";
import { t } from "../protocol/text.ts";
import { commitmentFor } from "./any-amount/deposit.ts";
import { invalidInput, rethrow } from "./errors.ts";
import type { Calendar } from "./history/calendar.ts";
import { type History, readHistory } from "./history/history.ts";
import { setLabel } from "./history/labels.ts";
import type { NoteView } from "./note-view.ts";
import { type Known, type Operation, readJournals, stepsOf, viewOperations } from "./operations.ts";
import { type Plan, poolsOf } from "./plan.ts";
import {
  type DepositRequest,
  findNote,
  type NoteChoice,
  type PaymentList,
  planCommit,
  planDeposit,
  planExit,
  planPayments,
  planReclaim,
  planResume,
  planWithdrawal,
  previewWithdrawal,
  type RouteOptions,
  viewNotes,
} from "./planning.ts";
import { makeReceipt, previewReceipt, type ReceiptClaim } from "./receipts.ts";
import { checkCanSend, foresee, type SendOptions, send } from "./send.ts";
import type { Session } from "./session.ts";
import type { Crowd } from "./warnings.ts";

/** A payment request, as its payer sees it. */
export type RequestView = { payer: Address; pool: Address; token: Address | null };

export type Owner = {
  /** Why some of the given notes or view keys are left out: they are damaged, or of another deployment. */
  problems: string[];
  /** The payment request that was opened, if it was one. */
  request?: RequestView;
  /** A phrase's notes in a pool that has never been read are missing. `client.status().pools` tells which those are. */
  notes(): Promise<NoteView[]>;
  /** What this device has done with these notes, the oldest first. */
  operations(): Promise<Operation[]>;
  /** What the chain shows of these notes, the same on any device. Unless `wait` is false, it waits for the dates. */
  history(options?: { wait?: boolean }): Promise<History>;
  /** Gives an item of a history, a private account's too, a label on this device. A blank one removes it. */
  setLabel(reference: string, label: string): Promise<void>;

  planDeposit(request: DepositRequest): Promise<Plan>;
  planWithdrawal(request: { to: string } & NoteChoice & RouteOptions): Promise<Plan>;
  /** The figures of a withdrawal whose recipient is not known yet. It cannot be sent. */
  previewWithdrawal(request: NoteChoice & RouteOptions): Promise<Plan & { crowd?: Crowd }>;
  /** Pays each recipient its exact amount from the any-amount pool, as one operation. Gas money is off by default. */
  planPayments(request: PaymentList & RouteOptions): Promise<Plan & { crowd?: Crowd }>;
  /** Sends any-amount notes to their origins, in public, whatever the lists say. Without `notes`, it takes all. */
  planExit(request: { from: string; notes?: readonly string[] }): Promise<Plan>;
  /** Reclaims refused and expired deposits, and seals batches that are overdue. Without `notes`, it looks at all. */
  planReclaim(request: { from: string; notes?: readonly string[]; everyDepositor?: boolean }): Promise<Plan>;
  /**
   * Does for stuck change what no sequencer has: seals its batch, or commits it once the deadline has passed. `alone`
   * is the last resort, against a sequencer that races every late commit.
   */
  planCommit(request: { from: string; notes?: readonly string[]; alone?: boolean }): Promise<Plan>;
  /** Plans what an operation still lacks. With `resend`, or for a payment, that includes the steps that may be under way. */
  planResume(operation: string, options?: RouteOptions & { resend?: boolean }): Promise<Plan>;

  /**
   * Proves a withdrawal or a payment for a later `send`, with no request and no record. It keeps up with the pool and
   * the quotes until `signal` aborts, or the client's next `proveAhead` or `send`. It resolves once it has first caught
   * up, or has ended, and never rejects.
   */
  proveAhead(plan: Plan, options?: { signal?: AbortSignal }): Promise<void>;
  /** Resolves when the chain shows every step of the plan. While `operations` lists it, sending it again pays nothing twice. */
  send(plan: Plan, options: SendOptions): Promise<Operation>;
  /** Gives an operation up, so that it no longer counts as unfinished. What was sent may still arrive. */
  dismiss(operation: string): Promise<void>;

  /** Gives a fixed note's secret. Whoever has it can withdraw the note. */
  exportNote(note: string): Promise<string>;
  /** Gives a line for each any-amount pool. Whoever has it sees all that the phrase has done and will do there. */
  exportViewKey(): Promise<string>;
  /** Gives a request that only `payer` can pay, as often as it likes. A payment is not final until it is withdrawn. */
  makeRequest(request: { token: string | null; payer: string }): Promise<string>;
  previewReceipt(request: {
    note: string;
    claim: ReceiptClaim;
  }): Promise<Pick<ReceiptEvidence, "leaves" | "candidates">>;
  /** Gives the text of the receipt's file. */
  makeReceipt(request: { note: string; claim: ReceiptClaim; addressee: string }): Promise<string>;
};

export function createOwner(session: Session, calendar: Calendar): Owner {
  const { deployment, keyring } = session;
  const { chainId } = deployment;
  const keys = [...(keyring.amounts?.keys ?? [])];
  /** Makes a method that starts from the notes and journals as they are now. */
  function method<Args extends unknown[], T>(
    work: (known: Known, ...args: Args) => Promise<T> | T,
  ): (...args: Args) => Promise<T> {
    return (...args) =>
      readJournals(session)
        .then((known) => work(known, ...args))
        .catch(rethrow);
  }

  function planner<Args extends unknown[], T>(
    work: (session: Session, known: Known, ...args: Args) => T,
  ): (...args: Args) => Promise<T> {
    return method((known, ...args: Args) => {
      checkCanSend(session);
      return work(session, known, ...args);
    });
  }

  return {
    problems: keyring.problems,
    request: keys.flatMap(([{ address, token }, { request }]) =>
      request ? [{ payer: request.payer, pool: address, token }] : [],
    )[0],
    notes: method((known) => viewNotes(session, known)),
    operations: method(({ tracked }) => viewOperations(session, tracked)),
    async history({ wait = true } = {}) {
      const dating = calendar.catchUp();
      if (wait) await dating;
      return readHistory(session, calendar).catch(rethrow);
    },
    setLabel: (reference, label) => setLabel(keyring.labels, reference, label).catch(rethrow),

    planDeposit: planner(planDeposit),
    planWithdrawal: planner(planWithdrawal),
    previewWithdrawal: planner(previewWithdrawal),
    planPayments: planner(planPayments),
    planExit: planner(planExit),
    planReclaim: planner(planReclaim),
    planCommit: planner(planCommit),
    planResume: planner(planResume),

    proveAhead: (given, { signal } = {}) => session.ahead.follow(() => foresee(session, given), signal),
    send: (given, options) => send(session, given, options),

    dismiss: method(async ({ tracked }, operation) => {
      for (const journal of new Set(stepsOf(tracked, operation).map((each) => each.journal))) {
        await journal.update(({ records }) => {
          for (const record of records) if (record.header.operation === operation) record.isDismissed = true;
        });
      }
    }),

    exportNote: method(async (known, id) => {
      const held = findNote(known, id);
      if (!("note" in held))
        throw invalidInput(t`An any-amount note has no secret of its own. The phrase is its backup.`);
      // A device that cannot store anything cannot deposit either, and must still let a note out.
      await keyring.phrase?.journal
        .update(({ exported }) => exported.includes(id) || exported.push(id))
        .catch(() => {});
      return encodeNote(held.note);
    }),

    async exportViewKey() {
      const lines = keys.flatMap(([pool, { viewKey }]) =>
        viewKey === undefined ? [] : [encodeViewKey({ chainId, pool: pool.address, viewKey })],
      );
      if (lines.length === 0)
        throw invalidInput(t`A view key comes from a phrase, in a deployment with an any-amount pool.`);
      return lines.join("\n");
    },

    makeRequest: method((_, { token, payer: text }) => {
      // Whoever hands out a request must hold the phrase that will spend what it is paid.
      checkCanSend(session);
      const pool = poolsOf(deployment, token).find(isAmountPool);
      if (!pool || !keyring.phrase)
        throw invalidInput(t`A payment request comes from a phrase, for an asset with an any-amount pool.`);
      const payer = parseRecipient(String(text), deployment);
      return encodeRequest({
        chainId,
        pool: pool.address,
        payer,
        commitment: commitmentFor(session, pool, payer),
      });
    }),

    previewReceipt: method((known, { note, claim }) => previewReceipt(session, findNote(known, note), claim)),
    makeReceipt: method((known, { note, claim, addressee }) =>
      makeReceipt(session, findNote(known, note), claim, addressee),
    ),
  };
}
