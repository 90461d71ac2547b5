// A private account's actions, as the items of a history.
import { type ActionBatch, placeOfAction } from "../../protocol/accounts/state.ts";
import { type AccountSession, type HistoryEntry, viewAccount } from "../accounts/view.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import { dateOf, dayAt } from "../chain/days.ts";
import type { HistoryItem } from "./item.ts";

const KINDS: Record<HistoryEntry["kind"], HistoryItem["kind"]> = {
  ...{ open: "deposit", deposit: "deposit", sent: "payment" },
  ...{ received: "received", withdrawal: "withdrawal" },
};

/** An action is dated, and changes the balance, when it is settled. One that never was has no date. */
export function accountItems(session: AccountSession, reading: AccountsReading): HistoryItem[] {
  const { contract, owner } = session;
  return viewAccount(session, reading).history.map((entry): HistoryItem => {
    const { index, kind, state, amount, party = owner } = entry;
    const { settlement, sealedIn } = reading.state.batches[placeOfAction(index).batch] as ActionBatch;
    const time = "time" in entry ? entry.time : settlement?.time;
    const moved = state === "settled" ? (amount ?? 0n) : 0n;
    const paysFee = kind !== "received" && (state === "queued" || settlement !== undefined);
    return {
      // Both sides of a transfer may be in one history.
      reference: `${kind === "received" ? "I" : "A"}-${contract.address.slice(2, 8).toUpperCase()}-${index}`,
      kind: kind === "open" && amount === 0n ? "opening" : KINDS[kind],
      state: state === "settled" ? "done" : state === "queued" ? "pending" : state,
      ...{ system: "account", contract: contract.address, token: contract.token, party, amount },
      date: time === undefined ? undefined : dateOf(dayAt(time)),
      block: sealedIn,
      ...{ fee: paysFee ? contract.actionFee : 0n, feeToken: null },
      balanceChange: kind === "sent" || kind === "withdrawal" ? -moved : moved,
    };
  });
}
