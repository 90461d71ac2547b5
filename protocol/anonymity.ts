// What the public history says about how well a withdrawal would hide. It is all worked out on the device.
import type { Address } from "viem";
import { countBits, ENTRY_BYTES, hasBit } from "./batch.ts";
import { entriesFrom } from "./lookup.ts";
import { entryAt, isLeaf, type PoolState, perState, placeOf } from "./state.ts";
import { viewOf } from "./words.ts";

/** The crowd that one leaf stands in. One person can deposit from many addresses, so each figure is a ceiling. */
export type Cover = {
  leaves: number;
  otherDepositors: number;
  /** Accepted after it, from other addresses. */
  laterLeaves: number;
};

/** `hasSent` means that a withdrawal names the address as its relayer, as one from a user's own account does. */
export type AddressHistory = { hasDeposited: boolean; wasPaid: boolean; hasSent: boolean };

/**
 * How many addresses have an accepted deposit. They are told apart by their last 64 bits, which spares a large pool a
 * string for each. Two that were made to agree in those would only make the crowd look smaller.
 */
export const countDepositors = perState((state): number => {
  const endings = new BigUint64Array(state.totals.leaves);
  let filled = 0;
  for (const { entries, accepted, change } of state.batches) {
    const view = viewOf(entries.bytes);
    for (let position = 0; position < entries.length; position++)
      if (hasBit((accepted ?? 0) & ~change, position))
        endings[filled++] = view.getBigUint64((position + 1) * ENTRY_BYTES - 8);
  }
  return endings.sort().reduce((sum, ending, at) => sum + Number(ending !== endings[at - 1]), 0);
});

/** The crowd of a leaf in a fixed pool. */
export function coverOf(state: PoolState, leafIndex: number): Cover {
  const { batch, position } = placeOf(state, leafIndex);
  const later = state.batches
    .slice(batch)
    .map(({ accepted }, at) => countBits(at === 0 ? ((accepted ?? 0) >>> position) >>> 1 : (accepted ?? 0)));
  const ownLater = entriesFrom(state, entryAt(state, leafIndex).depositor).filter(
    (index) => index > leafIndex && isLeaf(state, index),
  );
  return {
    leaves: state.totals.leaves,
    otherDepositors: countDepositors(state) - 1,
    laterLeaves: later.reduce((sum, count) => sum + count, 0) - ownLater.length,
  };
}

/** The nullifier hashes of the withdrawals that each address was paid by, and that it sent. */
type Withdrawals = Record<"paid" | "sent", Map<Address, bigint[]>>;

/** A list of payments asks about many addresses, so a state's withdrawals are gone through once. */
const withdrawalsOf = perState((state): Withdrawals => {
  const found: Withdrawals = { paid: new Map(), sent: new Map() };
  const add = (map: Withdrawals["paid"], address: Address, nullifierHash: bigint): unknown =>
    map.get(address)?.push(nullifierHash) ?? map.set(address, [nullifierHash]);
  for (const [nullifierHash, { recipient, relayer }] of state.withdrawals) {
    add(found.paid, recipient, nullifierHash);
    add(found.sent, relayer, nullifierHash);
  }
  return found;
});

/** A refused deposit ties an address to the pool as well as an accepted one does. `except` holds nullifier hashes. */
export function historyOf(
  state: PoolState,
  address: Address,
  except: readonly bigint[] = [],
): AddressHistory {
  const { paid, sent } = withdrawalsOf(state);
  const counts = (hashes: readonly bigint[] = []): boolean => hashes.some((hash) => !except.includes(hash));
  return {
    hasDeposited: entriesFrom(state, address).length > 0,
    wasPaid: counts(paid.get(address)),
    hasSent: counts(sent.get(address)),
  };
}
