// Who belongs on a seat's list in an any-amount pool: the depositors who have an accepted deposit there, and who fail
// screening today. The reasons are stored, so that replicas can serve them too.
import { isDeepStrictEqual } from "node:util";
import { eq } from "drizzle-orm";
import type { Address } from "viem";
import type { Listing } from "../../../protocol/api.ts";
import { hasBit, isChange, unpack } from "../../../protocol/batch.ts";
import type { PoolState } from "../../../protocol/state.ts";
import type { Database } from "../../database.ts";
import { type ActiveList, type Exclusion, exclusionOf } from "../../screening/lists.ts";
import { listings } from "../schema.ts";

export type Exclusions = ReadonlyMap<Address, Exclusion>;

/**
 * Returns a function that finds the depositors to shut out. It reads only the batches that are new, screens everyone
 * again only when a list has changed, and gives the same map for as long as the answer stands.
 */
export function followExclusions(): (state: PoolState, lists: readonly ActiveList[]) => Exclusions {
  let depositors = new Set<Address>();
  let excluded: Exclusions = new Map();
  let seen: { batches: number; root?: bigint; lists: readonly ActiveList[] } = { batches: 0, lists: [] };

  return ({ batches, nextBatch }, lists) => {
    // A commit's root covers every deposit that was accepted by then, so it shows whether a reorg has changed any.
    const isUndone = batches[seen.batches - 1]?.root !== seen.root || nextBatch < seen.batches;
    if (isUndone) depositors = new Set();
    const newcomers: Address[] = [];
    for (const { entries, accepted } of batches.slice(isUndone ? 0 : seen.batches, nextBatch)) {
      for (const [position, entry] of unpack(entries).entries()) {
        if (!hasBit(accepted ?? 0, position) || isChange(entry) || depositors.has(entry.depositor)) continue;
        depositors.add(entry.depositor);
        newcomers.push(entry.depositor);
      }
    }

    const isAnew = isUndone || !isSameLists(lists, seen.lists);
    const found = new Map<Address, Exclusion>();
    for (const depositor of isAnew ? depositors : newcomers) {
      const exclusion = exclusionOf(depositor, lists);
      if (exclusion) found.set(depositor, exclusion);
    }
    if (isAnew) excluded = found;
    else if (found.size > 0) excluded = new Map([...excluded, ...found]);
    seen = { batches: nextBatch, root: batches[nextBatch - 1]?.root, lists };
    return excluded;
  };
}

function isSameLists(a: readonly ActiveList[], b: readonly ActiveList[]): boolean {
  return (
    a.length === b.length &&
    a.every(
      ({ addresses, label }, at) => addresses === b[at]?.addresses && isDeepStrictEqual(label, b[at].label),
    )
  );
}

export type ListingStore = {
  /** Stores the reasons for the addresses that came last to the list, or are about to. */
  replace(excluded: Exclusions, listed: ReadonlySet<Address>): Promise<unknown>;
  /** The newest first. Every visitor gets the same ones, so that a request shows no one's deposit. */
  latest(): Promise<Listing[]>;
};

const LISTINGS_SERVED = 500;

export function createListingStore(db: Database, pool: Address): ListingStore {
  return {
    replace(excluded, listed) {
      const latest = [...new Set([...listed, ...excluded.keys()])]
        .filter((depositor) => excluded.has(depositor))
        .slice(-LISTINGS_SERVED)
        .reverse()
        .map((depositor) => ({ depositor, ...(excluded.get(depositor) as Exclusion) }));
      return db
        .insert(listings)
        .values({ pool, latest })
        .onConflictDoUpdate({ target: listings.pool, set: { latest } });
    },
    latest: async () => (await db.select().from(listings).where(eq(listings.pool, pool)))[0]?.latest ?? [],
  };
}
