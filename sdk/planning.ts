// Turns what a user asks for into a plan: it chooses the kind of pool and the notes, and adds the warnings.
import type { Address } from "viem";
import { type AmountPool, isAmountPool } from "../protocol/deployment.ts";
import { parseRecipient } from "../protocol/recipient.ts";
import { t } from "../protocol/text.ts";
import { type HeldAmount, isHeld } from "./any-amount/keyring.ts";
import { viewAmountNote } from "./any-amount/note-view.ts";
import { paymentSteps, resumedSteps, wholeNoteSteps } from "./any-amount/payments.ts";
import { commitSteps, exitSteps } from "./any-amount/rescue.ts";
import { paymentCrowd } from "./any-amount/warnings.ts";
import { amountDepositStep, depositStep, splitDeposit, stepsForNotes } from "./deposit.ts";
import { findSmallNotes } from "./deposit-options.ts";
import { invalidInput, SlotpoolError } from "./errors.ts";
import type { HeldNote } from "./keyring.ts";
import { type NoteView, viewNote } from "./note-view.ts";
import { type Known, stateOf, stepsOf } from "./operations.ts";
import {
  defaultKind,
  type Header,
  makePlan,
  type Plan,
  type PlanStep,
  type PoolKind,
  parseAccount,
  poolAt,
  poolsOf,
  randomId,
  type Via,
} from "./plan.ts";
import { reclaimSteps } from "./reclaim.ts";
import { warningsOf } from "./send.ts";
import type { Session } from "./session.ts";
import { type Crowd, crowdOf } from "./warnings.ts";
import { chooseNotes, withdrawalSteps } from "./withdrawal.ts";

/**
 * With a phrase, new notes for an amount. `pool` is by default "fixed" if the denominations add up to the amount, and
 * otherwise "any". With a payment request, a payment of `amount`. With given notes, those that the pools lack.
 */
export type DepositRequest = { from: string } & (
  | { token?: string | null; amount: bigint; pool?: PoolKind }
  | { amount?: undefined }
);

/**
 * `from` is for `via: "account"`. `gasMoney`, which is on by default, gives a token's recipient some of the chain's coin.
 * `wideList` is for a user who has met the error of that name, and wants to pay all the same.
 */
export type RouteOptions = { via?: Via; from?: string; gasMoney?: boolean; wideList?: boolean };

/**
 * Whole notes by their ids, out of which the fees come, or an amount. From an any-amount pool the recipient gets exactly
 * `amount`. From fixed pools, notes that add up to it are withdrawn whole. `pool` is by default "any" if the owner has
 * unspent notes of the asset there, or none in the fixed pools.
 */
export type NoteChoice =
  { notes: readonly string[] } | { token: string | null; amount: bigint; pool?: PoolKind };

export type PaymentList = { token: string | null; payments: readonly { to: string; amount: bigint }[] };

const VIAS: readonly Via[] = ["relayer", "batched", "account"];

/** All the owner's notes, but for change that holds nothing. */
export function viewNotes(session: Session, { notes, amounts, tracked }: Known): NoteView[] {
  return [
    ...notes.map((held) => viewNote(session, held, tracked)),
    ...amounts.filter(({ held }) => held > 0n).map((entry) => viewAmountNote(session, entry, tracked)),
  ];
}

export function findNote({ notes, amounts }: Known, id: string): HeldNote | HeldAmount {
  const held = [...notes, ...amounts.filter(isHeld)].find((each) => each.id === id);
  if (!held) throw invalidInput(t`This owner has no note with that id.`);
  return held;
}

/** The any-amount notes with these ids, or without `ids` all. */
function findAmounts(known: Known, ids: readonly string[] | undefined): HeldAmount[] {
  if (!ids) return known.amounts.filter(isHeld);
  return [...new Set(ids)].map((id) => {
    const held = findNote(known, id);
    if (!("origin" in held))
      throw invalidInput(t`This takes notes of any-amount pools only, and one is of a fixed pool.`);
    return held;
  });
}

const amountPoolsOf = ({ deployment }: Session, token: string | null): AmountPool[] =>
  poolsOf(deployment, token).filter(isAmountPool);

function checkKind(kind: PoolKind | undefined): PoolKind | undefined {
  if (kind !== undefined && kind !== "any" && kind !== "fixed")
    throw invalidInput("`pool` must be any or fixed.");
  return kind;
}

function plan(session: Session, known: Known, header: Header, steps: PlanStep[]): Plan {
  return makePlan(session.deployment, header, steps, warningsOf(session, known, header, steps));
}

/** Throws, with the first note's reason, if every note is left out. */
function sendable(session: Session, { notes }: Known, made: Plan): Plan {
  const [first] = made.steps;
  if (!first) throw invalidInput(t`There is nothing to send.`);
  if (made.steps.some(({ leftOut }) => !leftOut)) return made;
  session.pools.current(poolAt(session.deployment, first.pool));
  // A spendable note is left out only for want of a relayer.
  const isSpendable = notes.some(
    (held) => held.id === first.note && viewNote(session, held, []).state === "spendable",
  );
  throw new SlotpoolError(isSpendable ? "no-relayer" : "invalid-input", first.leftOut as string);
}

/** The route that a request asks for, checked. A preview needs no account. */
function routeOf(
  { via = "relayer", from, wideList }: RouteOptions,
  isPreview = false,
): { via: Via; from?: Address; wideList?: true } {
  if (!VIAS.includes(via)) throw invalidInput(`\`via\` must be one of ${VIAS.join(", ")}.`);
  return {
    via,
    from: via === "account" && (!isPreview || from) ? parseAccount(from) : undefined,
    ...(wideList && { wideList }),
  };
}

export function planDeposit(session: Session, known: Known, request: DepositRequest): Plan {
  const made = planNotes(session, known, request);
  const pools = made.steps.map(({ pool }) => poolAt(session.deployment, pool));
  const smallNotes = findSmallNotes(session, pools);
  return { ...made, ...(smallNotes && { smallNotes }) };
}

function planNotes(session: Session, known: Known, request: DepositRequest): Plan {
  const { deployment, keyring, pools } = session;
  const header = { operation: randomId(), kind: "deposit", from: parseAccount(request.from) } as const;
  if (!keyring.amounts) {
    if (request.amount !== undefined)
      throw invalidInput(t`New notes come from a phrase, and this owner has none.`);
    return sendable(
      session,
      known,
      plan(session, known, header, stepsForNotes(session, known.notes, known.tracked)),
    );
  }
  if (request.amount === undefined) throw invalidInput(t`A deposit needs an amount.`);

  const { amount } = request;
  const requested = keyring.phrase ? undefined : [...keyring.amounts.keys.keys()];
  const token = request.token === undefined ? (requested?.[0]?.token ?? null) : request.token;
  const any = amountPoolsOf(session, token).filter((pool) => requested?.includes(pool) ?? true);
  if (requested && (any.length === 0 || request.pool === "fixed"))
    throw invalidInput(t`This request is for another pool.`);
  const kind = checkKind(request.pool) ?? (requested ? "any" : defaultKind(deployment, token, amount));

  const steps =
    kind === "any"
      ? [amountDepositStep(session, any, amount, header.from)]
      : splitDeposit(deployment, token, amount).map(depositStep);
  for (const step of steps) pools.current(poolAt(deployment, step.pool));
  return plan(session, known, header, steps);
}

function kindOf(session: Session, known: Known, choice: NoteChoice): PoolKind {
  if ("notes" in choice) {
    const kinds = new Set(
      choice.notes.map((id): PoolKind => ("origin" in findNote(known, id) ? "any" : "fixed")),
    );
    if (kinds.size > 1)
      throw invalidInput(t`Notes of fixed pools and of any-amount pools are withdrawn apart.`);
    return kinds.has("any") ? "any" : "fixed";
  }
  const ofAsset = poolsOf(session.deployment, choice.token);
  const holds = (kind: PoolKind): boolean =>
    viewNotes(session, known).some(
      (note) =>
        note.kind === kind &&
        ofAsset.some(({ address }) => address === note.pool) &&
        ["spendable", "withdrawing", "queued", "overdue", "unreadable"].includes(note.state),
    );
  const isFixed = !ofAsset.some(isAmountPool) || (holds("fixed") && !holds("any"));
  return checkKind(choice.pool) ?? (isFixed ? "fixed" : "any");
}

/** Plans the withdrawal of some notes or of an amount. Without `to`, the plan is a preview. */
function planChoice(
  session: Session,
  known: Known,
  { operation, to }: Pick<Header, "operation" | "to">,
  request: NoteChoice & RouteOptions,
): Plan & { crowd?: Crowd } {
  const common = { operation, to, ...routeOf(request, !to) };
  const route = { ...common, gasMoney: request.gasMoney ?? true };
  if (kindOf(session, known, request) === "any") {
    const steps =
      "notes" in request
        ? wholeNoteSteps(session, known, findAmounts(known, request.notes), to, route)
        : paymentSteps(
            session,
            known,
            amountPoolsOf(session, request.token),
            [{ to, amount: request.amount }],
            route,
          );
    return {
      ...plan(session, known, { ...common, kind: "payment" }, steps),
      crowd: paymentCrowd(session, known, steps),
    };
  }
  const notes =
    "notes" in request
      ? [...new Set(request.notes)].map((id) => findNote(known, id) as HeldNote)
      : chooseNotes(session, known.notes, known.tracked, request.token, request.amount);
  const steps = withdrawalSteps(
    session,
    known.tracked,
    notes.map((held, position) => ({ held, position })),
    route,
  );
  return {
    ...plan(session, known, { ...common, kind: "withdrawal" }, steps),
    crowd: crowdOf(session, notes),
  };
}

export function planWithdrawal(
  session: Session,
  known: Known,
  request: { to: string } & NoteChoice & RouteOptions,
): Plan {
  const header = { operation: randomId(), to: parseRecipient(String(request.to), session.deployment) };
  const { crowd: _, ...made } = planChoice(session, known, header, request);
  return sendable(session, known, made);
}

export function previewWithdrawal(
  session: Session,
  known: Known,
  request: NoteChoice & RouteOptions,
): Plan & { crowd?: Crowd } {
  return planChoice(session, known, { operation: "" }, request);
}

export function planPayments(
  session: Session,
  known: Known,
  request: PaymentList & RouteOptions,
): Plan & { crowd?: Crowd } {
  const payments = request.payments.map(({ to, amount }, at) => {
    try {
      return { to: parseRecipient(String(to), session.deployment), amount };
    } catch (cause) {
      throw new SlotpoolError("invalid-input", t`Payment ${at + 1}: ${(cause as Error).message}`, { cause });
    }
  });
  const to = payments.length === 1 ? payments[0]?.to : undefined;
  const header = { operation: randomId(), kind: "payment", to, ...routeOf(request) } as const;
  const route = { ...header, gasMoney: request.gasMoney ?? false };
  const steps = paymentSteps(session, known, amountPoolsOf(session, request.token), payments, route);
  return { ...plan(session, known, header, steps), crowd: paymentCrowd(session, known, steps) };
}

/** The plan for some steps. If there are none, it throws the message `nothing`, or the problem of a pool that cannot be read. */
function planSteps(
  session: Session,
  known: Known,
  header: Omit<Header, "operation">,
  steps: PlanStep[],
  notes: readonly { pool: { address: Address } }[],
  nothing: string,
): Plan {
  if (steps.length > 0) return plan(session, known, { operation: randomId(), ...header }, steps);
  for (const { pool } of notes) session.pools.current(poolAt(session.deployment, pool.address));
  throw invalidInput(nothing);
}

export function planExit(
  session: Session,
  known: Known,
  request: { from: string; notes?: readonly string[] },
): Plan {
  const notes = findAmounts(known, request.notes);
  const steps = exitSteps(session, notes);
  const header = { kind: "exit", via: "account", from: parseAccount(request.from) } as const;
  const isWhole = !request.notes || steps.length === notes.length;
  return planSteps(
    session,
    known,
    header,
    isWhole ? steps : [],
    notes,
    t`Only an accepted deposit or change, and unspent, can exit.`,
  );
}

export function planReclaim(
  session: Session,
  known: Known,
  {
    from,
    notes: ids,
    everyDepositor = false,
  }: { from: string; notes?: readonly string[]; everyDepositor?: boolean },
): Plan {
  const notes = [...known.notes, ...known.amounts].filter(({ id }) => ids?.includes(id) ?? true);
  if (ids && notes.length < new Set(ids).size) throw invalidInput(t`This owner has no note with that id.`);
  const header = { kind: "reclaim", from: parseAccount(from) } as const;
  const views = viewNotes(session, known).filter(({ id }) => ids?.includes(id) ?? true);
  return planSteps(
    session,
    known,
    header,
    reclaimSteps(session, views, header.from, everyDepositor),
    notes,
    t`Nothing can be reclaimed.`,
  );
}

export function planCommit(
  session: Session,
  known: Known,
  request: { from: string; notes?: readonly string[]; alone?: boolean },
): Plan {
  const notes = findAmounts(known, request.notes);
  const steps = commitSteps(session, notes, request.alone ?? false);
  return planSteps(
    session,
    known,
    { kind: "commit", from: parseAccount(request.from) },
    steps,
    notes,
    t`No change is overdue.`,
  );
}

export function planResume(
  session: Session,
  known: Known,
  operation: string,
  { resend = false, ...options }: RouteOptions & { resend?: boolean } = {},
): Plan {
  const { deployment, pools } = session;
  const all = stepsOf(known.tracked, operation).map((each) => ({
    ...each,
    now: stateOf(session, each.record, each.held),
  }));
  // A payment's later steps may hang on the change of one that is under way, and sending that again does no harm.
  const open = all.filter(
    ({ now, record }) =>
      now.state !== "done" && (resend || now.state !== "pending" || record.step.kind === "payment"),
  );
  const [first] = open;
  if (!first) throw invalidInput(t`This operation has no step left to send.`);
  const { header } = first.record;
  const from = options.from ?? header.from;

  if (header.kind === "payment" || header.kind === "withdrawal") {
    const resumed = { ...header, ...routeOf({ ...options, via: options.via ?? header.via, from }) };
    if (header.kind === "payment") {
      const ofAsset = amountPoolsOf(session, poolAt(deployment, first.record.step.pool).token);
      const records = open.map(({ record }) => record);
      return plan(
        session,
        known,
        resumed,
        resumedSteps(session, known, ofAsset, records, { ...options, ...resumed }),
      );
    }
    const withGasMoney = all.filter(({ record }) => record.step.gasMoney);
    const gasMoney =
      options.gasMoney ?? (withGasMoney.length > 0 && withGasMoney.every((each) => open.includes(each)));
    const notes = open.map(({ record, held }) => ({
      held: held as HeldNote,
      position: record.step.position,
    }));
    return sendable(
      session,
      known,
      plan(
        session,
        known,
        resumed,
        withdrawalSteps(session, known.tracked, notes, { via: resumed.via, gasMoney }),
      ),
    );
  }
  const steps = open.map(({ record, now }) => {
    pools.current(poolAt(deployment, record.step.pool));
    return {
      ...record.step,
      repeats: header.kind === "deposit" && now.state === "pending" ? record.attempt?.id : undefined,
    };
  });
  return plan(session, known, { ...header, from: parseAccount(from) }, steps);
}
