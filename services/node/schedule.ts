// Which batch the nodes settle next, which of its actions they drop, and whose turn it is.
import { partiesOf } from "../../protocol/accounts/action.ts";
import { mustDrop } from "../../protocol/accounts/settlement.ts";
import type { AccountsSnapshot, AccountsState } from "../../protocol/accounts/state.ts";
import { withBit } from "../../protocol/batch.ts";
import { type ActiveList, exclusionOf } from "../screening/lists.ts";

/** What proving a batch and getting it mined are allowed, unless that is over a quarter of the deadline. */
const SETTLE_SECONDS = 120;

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
 * The oldest batch that can be finished in time. Under a backlog, the oldest of all would expire while it was proved,
 * and so would each after it. One that is not the oldest can be sent only between the expiry of the batch before it and
 * its own, so that window must be wide enough, or else the widest there is.
 */
export function dueBatch(snapshot: AccountsSnapshot): number | undefined {
  const needed = Math.min(SETTLE_SECONDS, snapshot.contract.commitDeadline / 4);
  const waiting = waitingBatches(snapshot);
  const windowOf = (batch: number): number =>
    batch === waiting[0]
      ? needed
      : Math.min(needed, expiryOf(snapshot, batch) - expiryOf(snapshot, batch - 1));
  const inTime = waiting.filter(
    (batch) => expiryOf(snapshot, batch) - snapshot.clock.now >= needed && windowOf(batch) > 0,
  );
  return inTime.toSorted((a, b) => windowOf(b) - windowOf(a))[0] ?? waiting[0];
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
