// Which of the seats' lists a payment may name.
import type { Address } from "viem";
import { judgeLists, type ListFault } from "../../protocol/any-amount/anonymity.ts";
import type { AmountSnapshot, PostedList } from "../../protocol/snapshot.ts";
import type { Context } from "../context.ts";
import { SlotpoolError } from "../errors.ts";
import { nowIn } from "./note-view.ts";

const FAULTS: Record<ListFault, string> = {
  "lists-origin": "has the note's origin on it",
  "wrong-root": "does not match the addresses that were posted",
  "too-wide": "shuts out over half of the deposits of this size, so naming it could single the note out",
};

/** The lists that a withdrawal of `amount` from `origin` may name now. If there is none, it returns why. */
export function fitLists(
  { hashes }: Context,
  snapshot: AmountSnapshot,
  origin: Address,
  amount: bigint,
): [PostedList, ...PostedList[]] | SlotpoolError {
  const judged = judgeLists(snapshot, hashes.node, { origin, amount, now: nowIn(snapshot) });
  const [first, ...others] = judged.flatMap(({ list, fault }) => (fault ? [] : [list]));
  if (first) return [first, ...others];
  if (judged.every(({ fault }) => fault === "lists-origin")) {
    const seats = judged.map(({ list }) => `seat ${list.seat} (${list.sequencer})`).join(" and ");
    return new SlotpoolError(
      "shut-out",
      `A note is shut out: its origin, ${origin}, is on the list of ${seats}. It can only exit to that address, in public.`,
    );
  }
  const reasons = judged.map(({ list, fault }) => `That of seat ${list.seat} ${FAULTS[fault as ListFault]}.`);
  return new SlotpoolError(
    "no-list",
    `No sequencer's list is safe to withdraw under now. ${reasons.join(" ")} The money is safe.`,
  );
}
