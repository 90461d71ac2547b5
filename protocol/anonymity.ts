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

type Addresses = {
  events: number;
  depositors: Set<Address>;
  paid: Map<Address, bigint[]>;
  sent: Map<Address, bigint[]>;
};

/** A list of payments asks about many addresses, so the history is gone through once. */
const addresses = new WeakMap<PoolState, Addresses>();

function addressesOf(state: PoolState): Addresses {
  const events = state.totals.deposits + state.withdrawals.size;
  const known = addresses.get(state);
  if (known?.events === events) return known;
  const found: Addresses = { events, depositors: new Set(), paid: new Map(), sent: new Map() };
  const add = (map: Addresses["paid"], address: Address, nullifierHash: bigint): unknown =>
    map.get(address)?.push(nullifierHash) ?? map.set(address, [nullifierHash]);
  for (const { entries } of state.batches)
    for (const { depositor } of entries) found.depositors.add(depositor);
  for (const [nullifierHash, { recipient, relayer }] of state.withdrawals) {
    add(found.paid, recipient, nullifierHash);
    add(found.sent, relayer, nullifierHash);
  }
  addresses.set(state, found);
  return found;
}

/** A refused deposit ties an address to the pool as well as an accepted one does. `except` holds nullifier hashes. */
export function historyOf(
  state: PoolState,
  address: Address,
  except: readonly bigint[] = [],
): AddressHistory {
  const { depositors, paid, sent } = addressesOf(state);
  const counts = (hashes: readonly bigint[] = []): boolean => hashes.some((hash) => !except.includes(hash));
  return {
    hasDeposited: depositors.has(address),
    wasPaid: counts(paid.get(address)),
    hasSent: counts(sent.get(address)),
  };
}
