// Which batch the nodes settle next, which of its actions they drop, and whose turn it is.
import { partiesOf } from "../../protocol/accounts/action.ts";
import { mustDrop } from "../../protocol/accounts/settlement.ts";
import type { AccountsSnapshot, AccountsState } from "../../protocol/accounts/state.ts";
import { withBit } from "../../protocol/batch.ts";
import { type ActiveList, exclusionOf } from "../screening/lists.ts";

/** The time that is allowed for proving a batch and getting it mined, unless that is over a quarter of the deadline. */
const SETTLE_SECONDS = 60;

function expiryOf({ contract, clock }: AccountsSnapshot, batch: number): number {
  return (clock.sealedAt.get(batch) ?? 0) + contract.commitDeadline;
}

/** The sealed batches that can still be settled, the oldest first. */
export function waitingBatches(snapshot: AccountsSnapshot): number[] {
  const { nextBatch, openBatch } = snapshot.state;
  const sealed = Array.from({ length: openBatch - nextBatch }, (_, at) => nextBatch + at);
  return sealed.filter((batch) => snapshot.clock.now <= expiryOf(snapshot, batch));
}

/**
 * The oldest batch that can be finished in time, or else the oldest. Under a backlog, the oldest would expire while it
 * was proved, and so would each after it. A later one can be sent only once those before it have expired.
 */
export function dueBatch(snapshot: AccountsSnapshot): number | undefined {
  const needed = Math.min(SETTLE_SECONDS, snapshot.contract.commitDeadline / 4);
  const waiting = waitingBatches(snapshot);
  return waiting.find((batch) => expiryOf(snapshot, batch) - snapshot.clock.now >= needed) ?? waiting[0];
}

/** One bit for each action that the contract or these lists rule out. No list stops a withdrawal. */
export function screenBatch(state: AccountsState, batch: number, lists: readonly ActiveList[]): number {
  return (state.batches[batch]?.actions ?? []).reduce(
    (bits, action, position) =>
      action.kind !== "withdrawal" && partiesOf(action).some((party) => exclusionOf(party, lists))
        ? withBit(bits, position)
        : bits,
    mustDrop(state, batch),
  );
}

/** The nodes in the order in which they are asked to seal or to send a batch. */
export function turnsFor(batch: number): number[] {
  return [0, 1, 2].map((turn) => (batch + turn) % 3);
}
