// What the public history says about how well a withdrawal would hide. It is all worked out on the device.
import type { Address } from "viem";
import { type Batch, hasBit, isChange } from "./batch.ts";
import { type PoolState, placeOf } from "./state.ts";

/** The crowd that one leaf stands in. One person can deposit from many addresses, so each figure is a ceiling. */
export type Cover = {
  leaves: number;
  otherDepositors: number;
  /** Accepted after it, from other addresses. */
  laterLeaves: number;
};

/** `hasSent` means that a withdrawal names the address as its relayer, as one from a user's own account does. */
export type AddressHistory = { hasDeposited: boolean; wasPaid: boolean; hasSent: boolean };

/** A commit is never undone in place, so each state's depositors need to be gathered only once. */
const gathered = new WeakMap<PoolState, { batches: number; depositors: Set<Address> }>();

/** The addresses that have an accepted deposit. */
export function depositorsOf(state: PoolState): ReadonlySet<Address> {
  const { batches, depositors } = gathered.get(state) ?? { batches: 0, depositors: new Set<Address>() };
  for (const { entries, accepted } of state.batches.slice(batches, state.nextBatch)) {
    for (const [position, entry] of entries.entries()) {
      if (hasBit(accepted ?? 0, position) && !isChange(entry)) depositors.add(entry.depositor);
    }
  }
  gathered.set(state, { batches: state.nextBatch, depositors });
  return depositors;
}

export function coverOf(state: PoolState, leafIndex: number): Cover {
  const place = placeOf(state, leafIndex);
  const own = state.batches[place.batch] as Batch;
  const owner = own.entries[place.position]?.depositor;
  let laterLeaves = 0;
  for (const batch of state.batches.slice(place.batch)) {
    laterLeaves += batch.entries.filter(
      ({ depositor }, position) =>
        hasBit(batch.accepted ?? 0, position) &&
        depositor !== owner &&
        (batch !== own || position > place.position),
    ).length;
  }
  return {
    leaves: state.totals.leaves,
    otherDepositors: depositorsOf(state).size - 1,
    laterLeaves,
  };
}

/** A refused deposit ties an address to the pool as well as an accepted one does. `except` holds nullifier hashes. */
export function historyOf(
  { batches, withdrawals }: PoolState,
  address: Address,
  except: readonly bigint[] = [],
): AddressHistory {
  const payouts = [...withdrawals].flatMap(([nullifierHash, payout]) =>
    except.includes(nullifierHash) ? [] : [payout],
  );
  return {
    hasDeposited: batches.some(({ entries }) => entries.some(({ depositor }) => depositor === address)),
    wasPaid: payouts.some(({ recipient }) => recipient === address),
    hasSent: payouts.some(({ relayer }) => relayer === address),
  };
}
