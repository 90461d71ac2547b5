// How an any-amount pool's events add up.
import { type Address, encodePacked, type Hex, keccak256, zeroAddress } from "viem";
import { AMOUNT_BATCH_SIZE, countBits } from "../batch.ts";
import type { AmountPool } from "../deployment.ts";
import {
  addEntry,
  applyQueueEvent,
  emptyState,
  entryAt,
  type HistoryWords,
  impossible,
  type Payout,
  type PoolState,
  payoutOf,
  queueHistoryWords,
} from "../state.ts";
import type { AmountEvent, ListEdit, Spent } from "./events.ts";

/** A note holds less than this, in the asset's smallest unit. */
export const NOTE_BOUND = 2n ** 93n;

export type AmountPayout = Payout & Spent;

/** An edit of some seat's list, and all the edits before it. `edits` counts them all. */
export type ListHistory = ListEdit & { edits: number; earlier?: ListHistory };

export type AmountState = PoolState<AmountPayout> & {
  /** By seat, the last edit that named an address. */
  listEdits: Readonly<Record<number, ListHistory>>;
  /** What all unspent notes and unsettled deposits hold, without fees. */
  held: bigint;
  /** The entries whose commit fee the pool still holds. */
  unsettled: number;
};

export function emptyAmountState(): AmountState {
  return { ...emptyState<AmountPayout>(AMOUNT_BATCH_SIZE), listEdits: {}, held: 0n, unsettled: 0 };
}

/** Advances `state` by the next event. */
export function applyAmountEvent(state: AmountState, event: AmountEvent): void {
  switch (event.kind) {
    case "Deposited": {
      const { commitment, depositor, amount } = event;
      // Otherwise an indexer could pass change off as a deposit of nothing, or move bits between the tag's halves.
      if (depositor === zeroAddress || amount >= NOTE_BOUND) throw impossible(event);
      addEntry(state, event, { commitment, depositor, amount });
      state.held += amount;
      state.unsettled++;
      return;
    }
    case "Withdrawn": {
      const { amount, listRoot, change, index } = event;
      const payout = { ...payoutOf(state, event), amount, listRoot, change, index };
      if (change === 0n && index !== 0) throw impossible(event);
      if (change !== 0n) {
        addEntry(state, event, { commitment: change, depositor: zeroAddress, amount: 0n });
        state.unsettled++;
      }
      state.withdrawals.set(event.nullifierHash, payout);
      state.held -= amount;
      return;
    }
    case "CommittedLate": {
      const { batch: number, accepted, root } = event;
      const batch = state.batches[number];
      if (!batch || number >= state.openBatch || batch.accepted !== null) throw impossible(event);
      if (batch.late || accepted === 0 || accepted !== batch.change) throw impossible(event);
      if (event.isAlone) {
        state.batches[number] = { ...batch, aloneRoot: root };
        return;
      }
      state.batches[number] = { ...batch, late: accepted, root };
      state.lateBatches = [...state.lateBatches, number];
      state.root = root;
      state.unsettled -= countBits(accepted);
      return;
    }
    case "ListPosted": {
      const { seat, added, removed } = event;
      if (added.length + removed.length === 0) return;
      const earlier = state.listEdits[seat];
      const edit = { seat, added, removed, edits: (earlier?.edits ?? 0) + 1, earlier };
      state.listEdits = { ...state.listEdits, [seat]: edit };
      return;
    }
    default:
      applyQueueEvent(state, event);
      if (event.kind === "Committed") state.unsettled -= countBits(event.accepted);
      if (event.kind === "Reclaimed") {
        state.held -= entryAt(state, event.index).amount as bigint;
        state.unsettled--;
      }
  }
}

export function amountHistoryWords(event: AmountEvent): HistoryWords {
  const hashOf = (addresses: Address[]): Hex => keccak256(encodePacked(["address[]"], [addresses]));
  switch (event.kind) {
    case "Deposited":
      return undefined;
    case "Withdrawn": {
      const { nullifierHash, amount, listRoot, recipient, relayer, fee, change } = event;
      return [nullifierHash, amount, listRoot, recipient, relayer, fee, change];
    }
    case "CommittedLate":
      return [event.batch, event.accepted, Number(event.isAlone), event.root];
    case "ListPosted":
      return [event.seat, event.root, event.postedAt, hashOf(event.added), hashOf(event.removed)];
    default:
      return queueHistoryWords(event);
  }
}

/** What the pool must hold: every unspent note, every unsettled deposit with its fee, and the fee of all queued change. */
export function amountOwed({ held, unsettled }: AmountState, pool: Pick<AmountPool, "commitFee">): bigint {
  return held + BigInt(unsettled) * pool.commitFee;
}

/** The fees of a withdrawal: the relayer's, and what was held back for the commit of its change. */
export function feesOf({ fee, change }: AmountPayout, pool: Pick<AmountPool, "commitFee">): bigint {
  return change === 0n ? fee : fee + pool.commitFee;
}
