// How well a withdrawal from an any-amount pool would hide. Amounts are public at both ends, so it hides only among
// the deposits that are at least as large, and not on its list. It is all worked out on the device.
import type { Address } from "viem";
import type { Cover } from "../anonymity.ts";
import { type Batch, hasBit, unpack } from "../batch.ts";
import type { AmountSnapshot, PostedList } from "../snapshot.ts";
import { perState } from "../state.ts";
import type { NodeHash } from "../tree.ts";
import { type ListVersion, listedBy, listTree, usableLists } from "./lists.ts";
import type { AmountState } from "./state.ts";

type Deposit = { index: number; depositor: Address; amount: bigint };

/** An amount is close to a deposit if it is within this share of it. */
const CLOSE_PERCENT = 2n;
/** A deposit's size is telling unless at least this many of other people's deposits are close to it. */
const ENOUGH_ALIKE = 5;

/** A list may shut out twice as many deposits as the narrowest one does, and this many more. */
const SPARE_LISTINGS = 5;
/** A list holds only depositors, so one with this many more addresses than the pool has deposits is false. */
const SPARE_ADDRESSES = 1000;

/** By a committed batch, which later states share, so that each is unpacked once. */
const unpacked = new WeakMap<Batch, Deposit[]>();

/** The pool's accepted deposits, without change, in the order of their indexes. */
export const acceptedDeposits = perState(({ batches, nextBatch, batchSize }): readonly Deposit[] =>
  batches.slice(0, nextBatch).flatMap((batch, number) => depositsIn(batch, number * batchSize)),
);

function depositsIn(batch: Batch, firstIndex: number): Deposit[] {
  const bits = (batch.accepted ?? 0) & ~batch.change;
  const deposits =
    unpacked.get(batch) ??
    unpack(batch.entries).flatMap(({ depositor, amount = 0n }, position) =>
      hasBit(bits, position) ? [{ index: firstIndex + position, depositor, amount }] : [],
    );
  unpacked.set(batch, deposits);
  return deposits;
}

/** The deposits that a withdrawal of `amount` could have come from, if it names all these lists. */
export function candidatesFor(state: AmountState, amount: bigint, lists: readonly ListVersion[]): Deposit[] {
  const sets = lists.map(({ seat, edits }) => listedBy(state, seat, edits));
  return acceptedDeposits(state).filter(
    (deposit) => deposit.amount >= amount && !sets.some((listed) => listed.has(deposit.depositor)),
  );
}

/** The crowd among `candidates` of the deposit `own`. */
export function coverAmong(candidates: readonly Deposit[], own: Omit<Deposit, "amount">): Cover {
  const others = candidates.filter(({ depositor }) => depositor !== own.depositor);
  return {
    leaves: candidates.length,
    otherDepositors: new Set(others.map(({ depositor }) => depositor)).size,
    laterLeaves: others.filter(({ index }) => index > own.index).length,
  };
}

/** Why a withdrawal must not name a list. */
export type ListFault = "wrong-root" | "lists-origin" | "too-wide";

/**
 * The lists that are usable at `now`, each with why a withdrawal of `amount` from `origin` must not name it. A hostile
 * sequencer could list everyone but one person, so a list is too wide if it shuts out over half of the crowd. It could
 * first pad the crowd with deposits of its own, so a list is also too wide if it shuts out far more than another does.
 * And it could hold a proof back and post another list, so those `named` for this note before count together with it.
 */
export function judgeLists(
  snapshot: AmountSnapshot,
  hash: NodeHash,
  {
    origin,
    amount,
    now,
    named = [],
  }: { origin: Address; amount: bigint; now: number; named?: readonly ListVersion[] },
): { list: PostedList; fault?: ListFault }[] {
  const { state } = snapshot;
  const judged = usableLists(snapshot, now).map((list): { list: PostedList; fault?: ListFault } => {
    const listed = listedBy(state, list.seat);
    // Hashing a list of any length would let one sequencer stall every client.
    if (listed.size > state.totals.deposits + SPARE_ADDRESSES || listTree(hash, listed).root !== list.root)
      return { list, fault: "wrong-root" };
    return listed.has(origin) ? { list, fault: "lists-origin" } : { list };
  });
  if (Object.keys(state.listEdits).length === 0) return judged;

  const crowd = candidatesFor(state, amount, []).length;
  const shutOut = judged.map(({ list, fault }) =>
    fault ? Number.POSITIVE_INFINITY : crowd - candidatesFor(state, amount, [list, ...named]).length,
  );
  const most = Math.min(crowd / 2, 2 * Math.min(...shutOut) + SPARE_LISTINGS);
  return judged.map(({ list, fault }, at) => ({
    list,
    fault: fault ?? ((shutOut[at] as number) > most ? "too-wide" : undefined),
  }));
}

/** Whether withdrawals that add up to `total` would point to this deposit. `own` are the owner's addresses. */
export function pointsTo(
  state: AmountState,
  total: bigint,
  deposited: bigint,
  own: ReadonlySet<Address>,
): boolean {
  const margin = (deposited * CLOSE_PERCENT) / 100n;
  if (total > deposited || total < deposited - margin) return false;
  const alike = acceptedDeposits(state).filter(
    ({ depositor, amount }) => amount >= total && amount <= deposited + margin && !own.has(depositor),
  );
  return alike.length < ENOUGH_ALIKE;
}

/** The largest amount with one significant digit that is below `amount`, which must be positive. */
export function roundBelow(amount: bigint): bigint {
  const unit = 10n ** BigInt(String(amount - 1n).length - 1);
  return ((amount - 1n) / unit) * unit;
}
