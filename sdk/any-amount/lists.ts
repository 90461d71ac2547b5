// Which of the seats' lists a payment may name.
import type { Address } from "viem";
import { judgeLists, type ListFault } from "../../protocol/any-amount/anonymity.ts";
import type { ListVersion } from "../../protocol/any-amount/lists.ts";
import type { AmountSnapshot, PostedList } from "../../protocol/snapshot.ts";
import { listOf, t } from "../../protocol/text.ts";
import { nowIn } from "../clock.ts";
import type { Context } from "../context.ts";
import { SlotpoolError } from "../errors.ts";
import type { StepRecord } from "../journal.ts";

function describeFault({ seat }: PostedList, fault: ListFault): string {
  return {
    "lists-origin": t`The list of seat ${seat} has the note's origin on it.`,
    "wrong-root": t`The list of seat ${seat} does not match the addresses that were posted.`,
    "too-wide": t`The list of seat ${seat} shuts out too many of the deposits of this size, so naming it could single the note out.`,
  }[fault];
}

/**
 * The lists that a withdrawal of `amount` from `origin` may name now. If there is none, it returns why. `named` are
 * those that the note's earlier proofs named. With `wideList`, lists that are too wide serve if no other does.
 */
export function fitLists(
  { hashes }: Context,
  snapshot: AmountSnapshot,
  {
    origin,
    amount,
    named,
    wideList,
  }: { origin: Address; amount: bigint; named?: ListVersion[]; wideList?: boolean },
): [PostedList, ...PostedList[]] | SlotpoolError {
  const judged = judgeLists(snapshot, hashes.node, { origin, amount, named, now: nowIn(snapshot) });
  const withFault = (wanted: ListFault | undefined): PostedList[] =>
    judged.flatMap(({ list, fault }) => (fault === wanted ? [list] : []));
  const [fit, wide] = [withFault(undefined), withFault("too-wide")];
  const [first, ...others] = fit.length === 0 && wideList ? wide : fit;
  if (first) return [first, ...others];
  if (judged.every(({ fault }) => fault === "lists-origin")) {
    const seats = listOf(judged.map(({ list }) => t`seat ${list.seat} (${list.sequencer})`));
    return new SlotpoolError(
      "shut-out",
      t`A note is shut out: its origin, ${origin}, is on the list of ${seats}. It can only exit to that address, in public.`,
    );
  }
  const reasons = judged.map(({ list, fault }) => describeFault(list, fault as ListFault));
  return new SlotpoolError(
    wide.length > 0 ? "wide-list" : "no-list",
    t`No operator's list is safe to withdraw under now. ${reasons.join(" ")} The money is safe.`,
  );
}

/** The lists that this device has named in proofs for a note. */
export function namedFor(records: readonly StepRecord[], nullifierHash: bigint): ListVersion[] {
  return records.flatMap(({ named = [] }) => named.filter((each) => each.nullifierHash === nullifierHash));
}
