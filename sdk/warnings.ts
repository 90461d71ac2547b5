// What a user must accept before an operation is sent. It is all worked out on the device, when the plan is made
// and again when it is sent. A check that cannot be made gives a warning.
import type { Address } from "viem";
import { coverOf, historyOf } from "../protocol/anonymity.ts";
import { allPools, type Pool } from "../protocol/deployment.ts";
import { findEntry, placeOf } from "../protocol/state.ts";
import { currentLocale, t } from "../protocol/text.ts";
import type { HeldNote } from "./keyring.ts";
import { statusOf } from "./note-view.ts";
import { type Known, stepsOf, type Tracked, viewOperations } from "./operations.ts";
import { FEW_LEAVES, type Header, type PlanStep, poolAt, type Step, type Warning } from "./plan.ts";
import type { Session } from "./session.ts";

/** The deposits that some notes hide among. One person can deposit from many addresses, so each count is a ceiling. */
export type Crowd = {
  leaves: number;
  otherDepositors: number;
  /** Accepted after the note, from other addresses. */
  laterLeaves: number;
  /** Seconds since the note's batch was sealed. */
  age: number;
};

// Rules of thumb. Clearing them is no guarantee.
const FEW_DEPOSITORS = 20;
const FEW_LATER_LEAVES = 10;
export const DAY_SECONDS = 24 * 3600;

const HIGH_FEE_PERCENT = 3n;
/** The relayer sets the price of gas money too, so without a bound it could hide any fee there. */
const GAS_MONEY_PERCENT = 5n;

/** Gives the warnings of one kind of operation, with `false` for each that does not apply. */
export type FindWarnings = (
  session: Session,
  known: Known,
  header: Header,
  steps: readonly PlanStep[],
) => (Warning | false)[];

export const depositWarnings: FindWarnings = (session, { tracked }, header, steps) => {
  const others = session.keyring.amounts ? viewOperations(session, tracked) : [];
  return [
    others.some(
      ({ id, kind, isUnfinished }) => kind === "deposit" && isUnfinished && id !== header.operation,
    ) && {
      code: "unfinished-deposit",
      kind: "money",
      message: t`An earlier deposit is unfinished, and this one would be paid on top of it.`,
    },
    steps.some(({ repeats }) => repeats) && {
      code: "may-pay-twice",
      kind: "money",
      message: t`A wallet was already asked for this payment. If it still sends the first request, you pay twice.`,
    },
    steps.map((step) => holdUpWarning(session, poolAt(session.deployment, step.pool))).find(Boolean) ?? false,
  ];
};

/** Warns if every sequencer is down or says that it would not commit a deposit now. */
function holdUpWarning({ sequencers }: Session, pool: Pool): Warning | false {
  const answers = sequencers.quotes(pool);
  if (
    answers.length === 0 ||
    sequencers.isAsking(pool) ||
    answers.some((each) => !each.holdUp && !each.problem)
  )
    return false;
  const holdUp = answers.find((each) => each.holdUp)?.holdUp;
  const message = {
    gas: t`Gas costs more than the pool's fee covers, so a deposit made now may not be accepted. You could reclaim it, but would lose the gas.`,
    fault: t`The pool's operator has a fault to fix, so a deposit made now may not be accepted. You could reclaim it, but would lose the gas.`,
    none: t`The pool's operator does not answer, so a deposit made now may not be accepted. You could reclaim it, but would lose the gas.`,
  }[holdUp ?? "none"];
  return {
    code: holdUp ? "held-up" : "no-sequencer",
    kind: "money",
    message,
  };
}

export const reclaimWarnings: FindWarnings = ({ deployment, pools }, _, { from }, steps) => {
  const depositorOf = ({ pool, index = -1 }: Step): Address | undefined =>
    findEntry(pools.current(poolAt(deployment, pool)).state, index)?.depositor;
  return [
    steps.some((step) => depositorOf(step) !== from) && {
      code: "not-depositor",
      kind: "link",
      message: t`Another address made this deposit. Acting for it lets anyone link the sending account to that address.`,
    },
  ];
};

export const withdrawalWarnings: FindWarnings = (session, { notes, tracked }, header, steps) => {
  const sent = steps.filter(({ leftOut }) => !leftOut);
  const held = notes.filter(({ id }) => sent.some(({ note }) => note === id));
  const own = [...held, ...stepsOf(tracked, header.operation).flatMap((each) => each.held ?? [])];
  const attempts = tracked.filter(({ record }) => record.step.kind === "withdrawal" && record.attempt);
  const elsewhere = attempts.find(
    (each) => held.includes(each.held as HeldNote) && each.record.header.to !== header.to,
  );
  const others = tracked.filter(
    ({ held, record: { attempt } }) => attempt && !attempt.isDeclined && !own.includes(held as HeldNote),
  );
  // A note that was left out at first was no part of the consent to the others.
  const planned = stepsOf(tracked, header.operation).filter(({ record }) => !record.step.leftOut);
  const linked = new Set([...held, ...planned.map((each) => each.held)]).size;
  const addsLink = sent.length > 1 || (linked > 1 && linked > planned.length);
  const percent = Math.max(...sent.map((step) => highFeePercent(step) ?? 0));
  const reasons = new Set(steps.flatMap(({ leftOut }) => leftOut ?? []));
  const crowd = crowdOf(session, held);
  const hashes = own.map(({ nullifierHash }) => nullifierHash);

  return [
    ...(header.to ? addressWarnings(session, "recipient", header.to, hashes, others) : []),
    ...(header.from ? addressWarnings(session, "sender", header.from, hashes, others) : []),
    uncheckedWarning(session),
    header.to !== undefined &&
      elsewhere !== undefined && {
        code: "redirect",
        kind: "link",
        message: t`A withdrawal of this note to ${elsewhere.record.header.to as Address} has already left this device. That one may be paid instead, and whoever saw it can link the two addresses.`,
      },
    addsLink && {
      code: "notes-linked",
      kind: "link",
      message: t`One recipient links these ${linked} notes. Anyone can see that they had one owner, and their sum may point to the deposit.`,
    },
    crowd !== undefined && crowdWarning(crowd),
    percent > 0 && {
      code: "high-fee",
      kind: "money",
      message:
        sent.length === 1
          ? t`The fee is ${describePercent(percent)}% of the note.`
          : t`The highest fee is ${describePercent(percent)}% of the note.`,
    },
    reasons.size > 0 && {
      code: "left-out",
      kind: "money",
      message: t`This leaves out ${steps.length - sent.length} of the ${steps.length} notes. ${[...reasons].join(" ")}`,
    },
  ];
};

export function uncheckedWarning({ deployment, pools }: Session): Warning | false {
  return (
    allPools(deployment).some((pool) => pools.status(pool).state !== "current") && {
      code: "links-unchecked",
      kind: "link",
      message: t`A pool cannot be read, so a link to its deposits and withdrawals cannot be ruled out.`,
    }
  );
}

/**
 * The links that an address's earlier use would make. `except` are the nullifier hashes of this operation, and `others`
 * what this device has sent for other notes.
 */
export function addressWarnings(
  { deployment, pools }: Session,
  role: "recipient" | "sender",
  address: Address,
  except: readonly bigint[],
  others: readonly Tracked[],
): (Warning | false)[] {
  const histories = allPools(deployment).flatMap((pool) => {
    const state = pools.latest(pool)?.snapshot.state;
    return state ? [historyOf(state, address, except)] : [];
  });
  const hasSigned = (kind: Step["kind"]): boolean =>
    others.some(({ record }) => record.step.kind === kind && record.attempt?.from === address);
  const wasPaid =
    histories.some((each) => each.wasPaid) ||
    others.some(({ record }) => (record.step.to ?? record.header.to) === address);
  const hasSent = histories.some((each) => each.hasSent) || hasSigned("withdrawal") || hasSigned("payment");
  const messages = {
    recipient: {
      deposited: t`The recipient has deposited here, so anyone could link this withdrawal to its deposits.`,
      wasPaid: t`The recipient has been paid by a withdrawal here before, so anyone could link the two.`,
      hasSent: t`The recipient has sent a withdrawal here before, so anyone could link the two.`,
    },
    sender: {
      deposited: t`The sender has deposited here, so anyone could link this withdrawal to its deposits.`,
      wasPaid: t`The sender has been paid by a withdrawal here before, so anyone could link the two.`,
      hasSent: t`The sender has sent a withdrawal here before, so anyone could link the two.`,
    },
  }[role];
  return [
    (histories.some(({ hasDeposited }) => hasDeposited) || hasSigned("deposit")) && {
      code: `${role}-deposited`,
      kind: "link",
      message: messages.deposited,
    },
    (wasPaid || hasSent) && {
      code: `${role}-used`,
      kind: "link",
      message: wasPaid ? messages.wasPaid : messages.hasSent,
    },
  ];
}

/** The crowd of the spendable ones among some notes. The worst figures count, since one recipient ties them together. */
export function crowdOf({ pools }: Session, notes: readonly HeldNote[]): Crowd | undefined {
  const crowds = notes.flatMap((held): Crowd[] => {
    const snapshot = pools.latest(held.pool)?.snapshot;
    const status = snapshot && statusOf(snapshot, held);
    if (!snapshot || status?.state !== "spendable") return [];
    const sealedAt = snapshot.clock.sealedAt[placeOf(snapshot.state, status.index).batch] as number;
    return [{ ...coverOf(snapshot.state, status.index), age: snapshot.clock.now - sealedAt }];
  });
  return worstCrowd(crowds);
}

export function worstCrowd(crowds: readonly Crowd[]): Crowd | undefined {
  if (crowds.length === 0) return undefined;
  const least = (figure: keyof Crowd): number => Math.min(...crowds.map((crowd) => crowd[figure]));
  return {
    leaves: least("leaves"),
    otherDepositors: least("otherDepositors"),
    laterLeaves: least("laterLeaves"),
    age: least("age"),
  };
}

export function crowdWarning({ leaves, otherDepositors, laterLeaves, age }: Crowd): Warning | false {
  const reasons = [
    (leaves < FEW_LEAVES || otherDepositors < FEW_DEPOSITORS) &&
      t`The pool is small (accepted deposits: ${leaves}, other depositors: ${otherDepositors}).`,
    laterLeaves < FEW_LATER_LEAVES && t`Few deposits have followed this one (${laterLeaves}).`,
    age < DAY_SECONDS && t`Less than a day has passed.`,
  ].filter(Boolean);
  return (
    reasons.length > 0 && {
      code: "small-crowd",
      kind: "crowd",
      message: t`An observer could guess the deposit. ${reasons.join(" ")}`,
    }
  );
}

export const describePercent = (percent: number): string => percent.toLocaleString(currentLocale() ?? "en");

/** The share of its note that a fee takes, rounded up to a tenth of a percent, if that needs consent. */
export function highFeePercent({
  amount,
  fee,
  gasMoney,
}: Pick<Step, "amount" | "fee" | "gasMoney">): number | undefined {
  const price = gasMoney?.price ?? 0n;
  const counted = price * 100n > amount * GAS_MONEY_PERCENT ? fee : fee - price;
  return counted * 100n > amount * HIGH_FEE_PERCENT
    ? Number((counted * 1000n + amount - 1n) / amount) / 10
    : undefined;
}
