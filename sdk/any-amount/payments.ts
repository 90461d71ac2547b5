// Plans payments from any-amount pools. The user says what each recipient must get, and this chooses the notes. A
// step may spend the change of an earlier one, and then waits for that to be committed.
import type { Address } from "viem";
import { describeAmount, MAX_NOTES, MAX_PAYMENTS } from "../../protocol/amount.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import { isFull } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import { invalidInput, SlotpoolError } from "../errors.ts";
import type { StepRecord } from "../journal.ts";
import { notSpendable } from "../not-spendable.ts";
import type { NoteView } from "../note-view.ts";
import type { Known } from "../operations.ts";
import { type PlanStep, sumOf, type Via } from "../plan.ts";
import { findPrice, type Price } from "../relaying.ts";
import type { Session } from "../session.ts";
import { pinnedNote } from "./effects.ts";
import { type HeldAmount, isHeld } from "./keyring.ts";
import { fitLists, namedFor } from "./lists.ts";
import { viewAmountNote } from "./note-view.ts";

type Route = { via: Via; gasMoney: boolean; wideList?: boolean };

/** What a recipient must get. A preview has no recipient yet. */
type Payment = { to?: Address; amount: bigint };

/** A note, or the change that the step at `changeOf` will leave of it. */
type Source = { note: HeldAmount; held: bigint; changeOf?: number; isWaiting: boolean };

/** A payment to find notes for. With a `position` it is a step being resumed, and takes one note: `pinned`, if that is given. */
type Want = Payment & { payment: number; hasGasMoney: boolean; position?: number; pinned?: HeldAmount };

/** Gas may be dearer by the time that change is committed, so a step that waits may pay a relayer this much more. */
const HEADROOM_PERCENT = 25n;

/** The steps that make these payments from the owner's notes in some pools of one asset. */
export function paymentSteps(
  session: Session,
  known: Known,
  pools: readonly AmountPool[],
  payments: readonly Payment[],
  route: Route,
): PlanStep[] {
  if (payments.length === 0 || payments.length > MAX_PAYMENTS)
    throw invalidInput(t`A list has 1 to ${MAX_PAYMENTS} payments.`);
  const wants = payments.map(({ to, amount }, payment) => ({
    to,
    amount,
    payment,
    hasGasMoney: route.gasMoney,
  }));
  const pool = pools.find((each) => known.amounts.some((note) => note.pool === each)) ?? pools[0];
  if (!pool) throw invalidInput(t`This deployment has no any-amount pool for this asset.`);

  for (const { amount, payment } of wants) {
    if (typeof amount !== "bigint" || amount <= 0n)
      throw invalidInput(
        wants.length === 1
          ? t`The amount must be above 0.`
          : t`The amount of payment ${payment + 1} must be above 0.`,
      );
    const { fee } = priceOf(session, pool, amount, { ...route, gasMoney: false }, 0n);
    if (amount < fee)
      throw invalidInput(
        wants.length === 1
          ? t`The amount is below the fees of ${describeAmount(fee, pool)} that it takes to pay it.`
          : t`The amount of payment ${payment + 1} is below the fees of ${describeAmount(fee, pool)} that it takes to pay it.`,
      );
  }
  return fund(session, known, pools, wants, route);
}

/** The steps that pay all of these notes, less the fees. */
export function wholeNoteSteps(
  session: Session,
  known: Known,
  notes: readonly HeldAmount[],
  to: Address | undefined,
  route: Route,
): PlanStep[] {
  if (notes.length > MAX_NOTES) throw invalidInput(t`A withdrawal takes at most ${MAX_NOTES} notes.`);
  const firstToken = notes.findIndex(({ pool }) => pool.token);
  return notes.map((note, position) => {
    const { pool, held, origin } = note;
    const view = viewAmountNote(session, note, known.tracked);
    const lists = fitLists(session, session.pools.current(pool), {
      origin,
      amount: held,
      wideList: route.wideList,
    });
    if (view.state !== "spendable" && !canPay(view) && view.state !== "shut-out")
      throw invalidInput(notSpendable(view.state));
    if (lists instanceof SlotpoolError) throw lists;
    const price = priceOf(
      session,
      pool,
      held,
      { ...route, gasMoney: route.gasMoney && position === firstToken },
      0n,
    );
    if (price.fee >= held) {
      throw new SlotpoolError(
        "funds",
        t`A note of ${describeAmount(held, pool)} is below the fees of ${describeAmount(price.fee, pool)}. Notes cannot be merged, so it can only exit.`,
      );
    }
    return {
      kind: "payment",
      position,
      payment: 0,
      pool: pool.address,
      note: note.id,
      to,
      amount: held,
      ...price,
    };
  });
}

/**
 * The steps for what an operation still lacks. Each keeps its place, recipient and amount, so that no mixture of older
 * and newer plans can pay more. One whose proof may still be sent keeps its note, which can pay only once.
 */
export function resumedSteps(
  session: Session,
  known: Known,
  pools: readonly AmountPool[],
  records: readonly StepRecord[],
  { via, gasMoney, wideList }: Pick<Route, "via"> & Partial<Route>,
): PlanStep[] {
  const pins = records.map((record) => pinnedNote(session, known.amounts.filter(isHeld), record));
  const wants = records.flatMap(({ step }, at): Want[] => {
    const pinned = pins[at];
    // Its note may be the change of a step that a reorg has undone, and so must not hold that step up.
    if (pinned instanceof SlotpoolError) return [];
    const { position, payment = 0, to, amount, fee } = step;
    const hasGasMoney = gasMoney !== false && step.gasMoney !== undefined;
    return [{ position, payment, to, amount: amount - fee, hasGasMoney, pinned }];
  });
  if (wants.length === 0) throw pins[0];
  // A pinned note must be spent as it is, before any other step can use its change.
  const ordered = [...wants.filter(({ pinned }) => pinned), ...wants.filter(({ pinned }) => !pinned)];
  return fund(session, known, pools, ordered, { via, wideList });
}

/** Whether a payment can be planned from a note. Change is never refused, so it counts while it waits for its commit. */
function canPay({ state, isChange }: NoteView): boolean {
  return state === "spendable" || (isChange && (state === "queued" || state === "overdue"));
}

/** All the fees of one step: the relayer's, with `headroom` percent on top, and that for the commit of its change. */
function priceOf(
  session: Session,
  pool: AmountPool,
  amount: bigint,
  { via, gasMoney }: Route,
  headroom: bigint,
): Price {
  const heldBack = isFull(session.pools.current(pool).state) ? 0n : pool.commitFee;
  if (via === "account") return { fee: heldBack };
  const price = findPrice(session, pool, amount, via, gasMoney);
  if ("problem" in price)
    throw new SlotpoolError("no-relayer", t`No relayer takes a payment now. ${price.problem}`);
  return { ...price, fee: price.fee + (price.fee * headroom) / 100n + heldBack };
}

/** Chooses the notes for these payments, and gives their steps. Throws, with the reason, if the notes cannot pay them. */
function fund(
  session: Session,
  known: Known,
  pools: readonly AmountPool[],
  wants: readonly Want[],
  { via, wideList }: Omit<Route, "gasMoney">,
): PlanStep[] {
  const notes = known.amounts
    .filter(isHeld)
    .filter(({ pool, held }) => pools.includes(pool) && held > 0n)
    .map((note) => ({ note, view: viewAmountNote(session, note, known.tracked) }));
  const sources = notes
    .filter(({ note, view }) => canPay(view) || wants.some(({ pinned }) => pinned === note))
    .map(({ note, view }) => ({
      note,
      held: note.held,
      isWaiting: view.state === "queued" || view.state === "overdue",
    }));
  const records = known.tracked.map(({ record }) => record);
  const failures: SlotpoolError[] = [];

  function allocate(headroom: bigint): PlanStep[] | undefined {
    const left: Source[] = sources.map((source) => ({ ...source }));
    const steps: PlanStep[] = [];
    for (const want of wants) {
      for (let [missing, parts] = [want.amount, 0]; missing > 0n; parts++) {
        const route = { via, gasMoney: want.hasGasMoney && parts === 0 };
        const offers = left.flatMap((source) => offerOf(source, want, missing, route, headroom) ?? []);
        const offer = choose(offers, want, missing);
        if (!offer || parts === MAX_NOTES) return undefined;

        const { source, price, takes } = offer;
        const position = want.position ?? steps.length;
        const from = source.changeOf === undefined ? { note: source.note.id } : { changeOf: source.changeOf };
        const amount = takes + price.fee;
        steps.push({
          kind: "payment",
          position,
          payment: want.payment,
          pool: source.note.pool.address,
          ...from,
          to: want.to,
          amount,
          ...price,
        });
        Object.assign(source, { held: source.held - amount, changeOf: position, isWaiting: true });
        missing -= takes;
      }
    }
    return steps;
  }

  type Offer = { source: Source; price: Price; takes: bigint };

  /** What a source can give towards a payment. */
  function offerOf(
    source: Source,
    { pinned }: Want,
    missing: bigint,
    route: Route,
    headroom: bigint,
  ): Offer | undefined {
    const { pool, origin } = source.note;
    if (pinned && (source.note !== pinned || source.changeOf !== undefined)) return undefined;
    const snapshot = session.pools.current(pool);
    const price = priceOf(session, pool, missing, route, source.isWaiting ? headroom : 0n);
    const room = source.held - price.fee;
    const takes = room < missing ? room : missing;
    if (takes <= 0n) return undefined;
    const named = source.changeOf === undefined ? namedFor(records, source.note.nullifierHash) : [];
    const lists = fitLists(session, snapshot, { origin, amount: takes + price.fee, named, wideList });
    if (lists instanceof SlotpoolError) return void failures.push(lists);
    if (takes === room || !isFull(snapshot.state)) return { source, price, takes };
    return void failures.push(
      new SlotpoolError(
        "funds",
        t`The pool is full and takes no change, so only whole notes can be withdrawn.`,
      ),
    );
  }

  /** The smallest note that covers the payment, if possible one that need not wait. Or else the largest, for a part. */
  function choose(
    offers: readonly Offer[],
    { to, amount, position }: Want,
    missing: bigint,
  ): Offer | undefined {
    // An earlier proof of this very payment may still be sent. From the same note, only one of the two can pay.
    const isRepeat = ({ source }: Offer): boolean =>
      source.changeOf === undefined &&
      known.tracked.some(
        ({ record: { step, spends } }) =>
          spends?.nullifierHash === source.note.nullifierHash &&
          step.to === to &&
          step.amount - step.fee === amount,
      );
    const [covering] = offers
      .filter(({ takes }) => takes === missing)
      .sort(
        (a, b) =>
          Number(isRepeat(b)) - Number(isRepeat(a)) ||
          Number(a.source.isWaiting) - Number(b.source.isWaiting) ||
          Number(a.source.held - b.source.held),
      );
    return (
      covering ??
      (position === undefined ? offers.toSorted((a, b) => Number(b.takes - a.takes))[0] : undefined)
    );
  }

  const steps = allocate(HEADROOM_PERCENT) ?? allocate(0n);
  if (steps) return steps;
  for (const pool of pools) session.pools.current(pool);
  const isCovered = sumOf(sources.map(({ held }) => ({ amount: held }))) >= sumOf(wants);
  throw (isCovered && failures[0]) || explainShortfall(session, notes, wants, pools[0] as AmountPool);
}

function explainShortfall(
  session: Session,
  notes: readonly { note: HeldAmount; view: NoteView }[],
  wants: readonly Want[],
  unit: AmountPool,
): SlotpoolError {
  const heldBy = (test: (view: NoteView) => boolean): bigint =>
    sumOf(notes.filter(({ view }) => test(view)).map(({ view }) => view));
  const wanted = sumOf(wants);
  const [balance, shutOut] = [heldBy(canPay), notes.find(({ view }) => view.state === "shut-out")?.note];
  if (shutOut && balance < wanted && balance + heldBy(({ state }) => state === "shut-out") >= wanted) {
    const lists = fitLists(session, session.pools.current(shutOut.pool), {
      origin: shutOut.origin,
      amount: shutOut.held,
    });
    if (lists instanceof SlotpoolError) return lists;
  }
  const describe = (amount: bigint): string => describeAmount(amount, unit);
  const waiting = heldBy((view) => view.state === "queued" && !view.isChange);
  const underWay = heldBy(({ state }) => state === "withdrawing");
  const shut = heldBy(({ state }) => state === "shut-out");
  const others = [
    waiting > 0n && t`Another ${describe(waiting)} waits to be accepted.`,
    underWay > 0n && t`Another ${describe(underWay)} is in a payment that is under way.`,
    shut > 0n && t`Another ${describe(shut)} is shut out.`,
  ].filter(Boolean);
  const [asked, has] = [describe(wanted), describe(balance)];
  const cause =
    wanted > balance
      ? t`${asked} is above the balance of ${has}.`
      : wants.some(({ position }) => position !== undefined)
        ? t`The notes, which hold ${has}, no longer cover the ${asked} that is left and its fees. Give the rest up, and pay it anew.`
        : t`With its fees, ${asked} is above the balance of ${has}.`;
  return new SlotpoolError("funds", [cause, ...others].join(" "));
}
