// The screening lists' last good editions, in the sequencer's database.
import { setTimeout } from "node:timers/promises";
import { eq, sql } from "drizzle-orm";
import type { Address } from "viem";
import type { Database } from "../../database.ts";
import type { EditionStore } from "../../screening/lists.ts";
import { editions } from "../schema.ts";

export function editionStore(db: Database): EditionStore {
  return {
    async load(id) {
      const [stored] = await db.select().from(editions).where(eq(editions.id, id));
      if (!stored) return undefined;
      const addresses = (stored.addresses ? stored.addresses.split(",") : []) as Address[];
      return {
        edition: { ...stored.edition, addresses, freshAt: stored.freshAt },
        removals: stored.removals,
      };
    },
    async replace(id, { addresses, freshAt, ...edition }, removals) {
      // PGlite runs on this thread too, so waiting requests get their turn before it writes.
      await setTimeout(0);
      const set = { edition, freshAt, removals };
      await db
        .insert(editions)
        .values({ id, ...set, addresses: addresses.join() })
        .onConflictDoUpdate({ target: editions.id, set: { ...set, addresses: sql`excluded.addresses` } });
    },
    update: (id, change) => db.update(editions).set(change).where(eq(editions.id, id)),
  };
}
