// What a user must accept before a payment, an exit or a late commit is sent.
import type { Address } from "viem";
import { describeAmount } from "../../protocol/amount.ts";
import { candidatesFor, coverAmong, pointsTo, roundBelow } from "../../protocol/any-amount/anonymity.ts";
import { depositOf } from "../../protocol/any-amount/note.ts";
import { isAlone } from "../../protocol/any-amount/statements.ts";
import type { AmountSnapshot } from "../../protocol/snapshot.ts";
import { placeOf } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import { type Known, stateOf, stepsOf, type Tracked } from "../operations.ts";
import { isLaterPayment, noRecordWarning, type PlanStep, type Step, type Warning } from "../plan.ts";
import type { Session } from "../session.ts";
import {
  addressWarnings,
  type Crowd,
  crowdWarning,
  DAY_SECONDS,
  describePercent,
  type FindWarnings,
  highFeePercent,
  uncheckedWarning,
  worstCrowd,
} from "../warnings.ts";
import { isOutstanding } from "./effects.ts";
import { type HeldAmount, isHeld } from "./keyring.ts";
import { fitLists } from "./lists.ts";

/** A step, with the note that it spends or whose change it spends, and what that holds when its turn comes. */
type Spending = { step: PlanStep; note: HeldAmount; held: bigint; snapshot: AmountSnapshot };

/** How many of a list's warnings with one code are spelt out. */
const NAMED = 3;

/** After this long, an equal payment is more likely the next month's than a repeat. */
const RECENT_MS = 20 * DAY_SECONDS * 1000;

const aloneWarning = (): Warning => ({
  code: "alone",
  kind: "link",
  message: t`Change that is committed alone hides only among its batch: a withdrawal of it points to the few withdrawals that made that batch.`,
});

function spendingsOf({ pools }: Session, { amounts }: Known, steps: readonly PlanStep[]): Spending[] {
  const spendings = new Map<number, Spending>();
  for (const step of steps) {
    const earlier = spendings.get(step.changeOf ?? -1);
    const note = earlier?.note ?? amounts.filter(isHeld).find(({ id }) => id === step.note);
    const snapshot = note && pools.snapshot(note.pool);
    if (!note || !snapshot) throw invalidInput(t`This plan is for a note that this owner does not hold.`);
    spendings.set(step.position, {
      step,
      note,
      snapshot,
      held: earlier ? earlier.held - earlier.step.amount : note.held,
    });
  }
  return [...spendings.values()];
}

/** What the recipient gets of the payment that `step` is a part of. A step may be among `steps` twice. */
function totalOf(step: Step, steps: readonly Step[]): bigint {
  const parts = new Map(
    steps.filter(({ payment }) => payment === step.payment).map((part) => [part.position, part]),
  );
  return [...parts.values()].reduce((sum, { amount, fee }) => sum + amount - fee, 0n);
}

const ageOf = ({ state, clock }: AmountSnapshot, index: number): number =>
  clock.now - (clock.sealedAt[placeOf(state, index).batch] ?? clock.now);

/** The worst crowd of some payments. For each deposit, the largest payment from it has the smallest. */
export function paymentCrowd(session: Session, known: Known, steps: readonly PlanStep[]): Crowd | undefined {
  const ascending = spendingsOf(session, known, steps).sort((a, b) => Number(a.step.amount - b.step.amount));
  const largest = new Map(ascending.map((each) => [depositOf(each.note), each]));
  return worstCrowd(
    Array.from(largest, ([{ index, origin }, { step, snapshot }]) => {
      const lists = fitLists(session, snapshot, { origin, amount: step.amount, wideList: true });
      const candidates = candidatesFor(
        snapshot.state,
        step.amount,
        lists instanceof SlotpoolError ? [] : lists,
      );
      return { ...coverAmong(candidates, { index, depositor: origin }), age: ageOf(snapshot, index) };
    }),
  );
}

export const paymentWarnings: FindWarnings = (session, known, header, steps) => {
  const records = stepsOf(known.tracked, header.operation).map(({ record }) => record);
  const own = records.flatMap(({ spends }) => spends?.nullifierHash ?? []);
  const others = known.tracked.filter(({ record }) => record.header.operation !== header.operation);
  const sent = others.filter(({ record: { attempt } }) => attempt && !attempt.isDeclined);
  const isDone = ({ position }: PlanStep): boolean =>
    records.some(
      (record) => record.step.position === position && stateOf(session, record, undefined).state === "done",
    );
  const spendings = spendingsOf(session, known, steps).filter(({ step }) => !isDone(step));
  const everyStep = [...steps, ...records.map(({ step }) => step)];
  const isList = everyStep.some(isLaterPayment);
  const crowd = paymentCrowd(session, known, steps);

  const arrived = others.filter(
    ({ record }) =>
      record.step.kind === "payment" &&
      !record.isReported &&
      Date.now() - record.createdAt < RECENT_MS &&
      stateOf(session, record, undefined).state === "done",
  );

  function warningsFor(spending: Spending): (Warning | false)[] {
    const { step, note, held, snapshot } = spending;
    const { pool } = note;
    const outstanding = others.filter(
      ({ record }) => record.step.pool === step.pool && isOutstanding(snapshot, record),
    );
    const isOfNote = ({ record }: Tracked): boolean =>
      step.changeOf === undefined && record.spends?.nullifierHash === note.nullifierHash;
    const isEqual = ({ record }: Pick<Tracked, "record">): boolean =>
      record.step.to === step.to &&
      totalOf(
        record.step,
        stepsOf(others, record.header.operation).map((each) => each.record.step),
      ) === totalOf(step, everyStep);
    const redirected = outstanding.find((each) => isOfNote(each) && each.record.step.to !== step.to);
    const parts = new Set(everyStep.filter(({ to }) => to === step.to).map(({ position }) => position)).size;
    const rest = held - step.amount;
    const isLast = !steps.some(({ changeOf }) => changeOf === step.position);
    // The pool's commit fee is fixed, so only the relayer's part can be too high.
    const percent = highFeePercent({ ...step, fee: step.fee - pool.commitFee });
    const batch = snapshot.state.batches[placeOf(snapshot.state, note.index).batch];
    // A proof that is sent again from the same note shows nothing new about its recipient.
    const elsewhere = sent.filter((each) => !isOfNote(each));

    return [
      ...(step.to ? addressWarnings(session, "recipient", step.to, own, elsewhere) : []),
      step.to !== undefined &&
        redirected !== undefined && {
          code: "redirect",
          kind: "link",
          message: t`A payment from this note to ${redirected.record.step.to as Address} has already left this device. That one may be paid instead, and whoever saw it can link the two addresses.`,
        },
      outstanding.some((each) => !isOfNote(each) && isEqual(each)) && {
        code: "may-pay-twice",
        kind: "money",
        message: t`An equal payment to this recipient has left this device, and may still arrive. Then both are paid.`,
      },
      arrived.some(({ record }) => record.step.pool === step.pool && isEqual({ record })) && {
        code: "paid-already",
        kind: "money",
        message: t`An equal payment to this recipient was cut short, but has arrived. This would pay it again.`,
      },
      parts > 1 && {
        code: "notes-linked",
        kind: "link",
        message: t`One recipient links ${parts} withdrawals. Anyone can see that they had one owner, and their sum may point to a deposit.`,
      },
      tellingWarning(known, spending),
      step.changeOf === undefined && batch !== undefined && isAlone(batch) && aloneWarning(),
      (step.changeOf !== undefined ||
        (note.parent !== undefined && ageOf(snapshot, note.index) < DAY_SECONDS)) && {
        code: "fresh-change",
        kind: "crowd",
        message: t`It spends change soon after that is committed, which points to the withdrawal that made the change.`,
      },
      percent !== undefined && {
        code: "high-fee",
        kind: "money",
        message: t`The relayer's fee is ${describePercent(percent)}% of what leaves the note.`,
      },
      isLast &&
        rest > 0n &&
        rest <= step.fee - (step.gasMoney?.price ?? 0n) && {
          code: "small-change",
          kind: "money",
          message: t`It leaves ${describeAmount(rest, pool)}, which is below the fees to withdraw it. Notes cannot be merged, so that can only exit, in public.`,
        },
    ];
  }

  const found = spendings.flatMap((spending) =>
    warningsFor(spending).flatMap((warning) =>
      warning ? [{ ...warning, payment: spending.step.payment ?? 0 }] : [],
    ),
  );
  return [
    ...gather(found, isList),
    ...(header.from ? addressWarnings(session, "sender", header.from, own, sent) : []),
    header.wideList === true && {
      code: "wide-list",
      kind: "link",
      message: t`It may name a list that shuts out most deposits of this size. Whoever posted that list may be able to tell which deposit is yours.`,
    },
    !session.store.isLasting() && noRecordWarning(),
    uncheckedWarning(session),
    crowd !== undefined && crowdWarning(crowd),
  ];
};

/** An amount is telling if, alone or with its note's earlier withdrawals, it comes close to one of the owner's deposits. */
function tellingWarning(
  { amounts }: Known,
  { step, note, held, snapshot: { state } }: Spending,
): Warning | false {
  const deposits = amounts.filter(isHeld).filter(({ pool, parent }) => pool === note.pool && !parent);
  const origins = new Set<Address>(deposits.map(({ origin }) => origin));
  const deposited = depositOf(note).held;
  const isTellingAlone = (amount: bigint): boolean =>
    deposits.some((each) => pointsTo(state, amount, each.held, origins));
  const isTelling = (amount: bigint): boolean =>
    isTellingAlone(amount) || pointsTo(state, deposited - held + amount, deposited, origins);
  if (!isTelling(step.amount)) return false;

  let round = roundBelow(step.amount - step.fee);
  while (round > step.fee && (isTelling(round + step.fee) || held - round <= 2n * step.fee))
    round = roundBelow(round);
  const proposal = round > step.fee ? { token: note.pool.token, amount: round } : undefined;
  const cause = isTellingAlone(step.amount)
    ? t`This amount comes close to a deposit of yours that few others share, and so points to it.`
    : t`With this note's earlier withdrawals, this amount comes close to a deposit of yours that few others share, and so points to it.`;
  return {
    code: "telling-amount",
    kind: "link",
    message: proposal
      ? t`${cause} A payment of ${describeAmount(round, note.pool)} would not point to it, and would leave change.`
      : cause,
    proposal,
  };
}

/** One warning for each code. In a list, it says which payments it is about. */
function gather(found: readonly (Warning & { payment: number })[], isList: boolean): Warning[] {
  return [...new Set(found.map(({ code }) => code))].map((code) => {
    const all = found.filter((each) => each.code === code);
    const { payment: _, ...first } = all[0] as (typeof found)[number];
    if (!isList) return first;
    const messages = [...new Set(all.map(({ message }) => message))];
    const named = messages.slice(0, NAMED).map((message) => {
      const numbers = [
        ...new Set(all.filter((each) => each.message === message).map(({ payment }) => payment + 1)),
      ];
      return numbers.length === 1
        ? t`Payment ${numbers.join()}: ${message}`
        : t`Payments ${numbers.join(", ")}: ${message}`;
    });
    const more = messages.length > NAMED ? [t`There are ${messages.length - NAMED} more like these.`] : [];
    return { code, kind: first.kind, message: [...named, ...more].join(" ") };
  });
}

export const exitWarnings: FindWarnings = (_, __, { from }, steps) => [
  {
    code: "public-exit",
    kind: "link",
    message: t`An exit is public. It shows the note's origin and what was left, which is often enough to pick out its earlier withdrawals.`,
  },
  steps.some(({ to }) => to !== from) && {
    code: "not-depositor",
    kind: "link",
    message: t`The money goes to the address that deposited it. Sending the exit from another account lets anyone link the two.`,
  },
];

export const commitWarnings: FindWarnings = (_, __, ___, steps) => [
  {
    code: "ties-batch",
    kind: "link",
    message: t`Sending this ties the account to the few withdrawals whose change is in that batch. Use one that has made no deposit, if you can.`,
  },
  steps.some((step) => step.isAlone) && aloneWarning(),
];
