// How a fixed pool's events add up.
import type { FixedPool } from "../deployment.ts";
import {
  addEntry,
  applyQueueEvent,
  type HistoryWords,
  type PoolState,
  payoutOf,
  queueHistoryWords,
} from "../state.ts";
import type { FixedEvent } from "./events.ts";

/** Advances `state` by the next event. */
export function applyEvent(state: PoolState, event: FixedEvent): void {
  switch (event.kind) {
    case "Deposited":
      addEntry(state, event, { commitment: event.commitment, depositor: event.depositor });
      return;
    case "Withdrawn":
      state.withdrawals.set(event.nullifierHash, payoutOf(state, event));
      return;
    default:
      applyQueueEvent(state, event);
  }
}

export function historyWords(event: FixedEvent): HistoryWords {
  if (event.kind === "Withdrawn") return [event.nullifierHash, event.recipient, event.relayer, event.fee];
  return event.kind === "Deposited" ? undefined : queueHistoryWords(event);
}

/** What the pool must hold to pay every unspent leaf and return every unsettled deposit. */
export function owed(state: PoolState, pool: Pick<FixedPool, "denomination" | "commitFee">): bigint {
  const { deposits, leaves, reclaims } = state.totals;
  return (
    BigInt(leaves - state.withdrawals.size) * pool.denomination +
    BigInt(deposits - leaves - reclaims) * (pool.denomination + pool.commitFee)
  );
}
