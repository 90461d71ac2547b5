// The sequencer's tables. Their names in SQL are released: a change needs a migration (`npm run migrations`).
import { sql } from "drizzle-orm";
import {
  bigint,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  text,
  timestamp,
  uuid,
} from "drizzle-orm/pg-core";
import type { Address, Hex } from "viem";
import type { Job, Listing, ListLabel, Quote, Refusal } from "../../protocol/api.ts";
import type { Removal } from "../screening/lists.ts";
import type { Edition } from "../screening/read-list.ts";

export { ledger } from "../ledger.ts";

export type Verdict = Refusal["verdict"] | "accepted";
export type JobOutcome = Exclude<Job, { state: "waiting" }>;

/** Each pool's logs, as the chain holds them, up to its cursor. */
export const logs = pgTable(
  "logs",
  {
    pool: text().$type<Address>().notNull(),
    block: bigint({ mode: "number" }).notNull(),
    logIndex: integer("log_index").notNull(),
    blockHash: text("block_hash").$type<Hex>().notNull(),
    transaction: text().$type<Hex>().notNull(),
    topic: text().$type<Hex>().notNull(),
    data: text().$type<Hex>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.pool, table.block, table.logIndex] })],
);

/** The last block at which a pool's logs were checked against its contract. */
export const cursors = pgTable("cursors", {
  pool: text().$type<Address>().primaryKey(),
  block: bigint({ mode: "number" }).notNull(),
  blockHash: text("block_hash").$type<Hex>().notNull(),
});

/** Withdrawals that the relayer has taken on. */
export const jobs = pgTable("jobs", {
  id: uuid().primaryKey(),
  pool: text().$type<Address>().notNull(),
  /** Encoded as in the API. */
  withdrawal: jsonb().notNull(),
  /** The time by which the quote promised to send it. Times are in seconds since 1970. */
  sendBy: bigint("send_by", { mode: "number" }).notNull(),
  speed: text().$type<Quote["speed"]>().notNull().default("now"),
  /** The highest nonce at which it was signed. Until that is used, it may be paid. */
  nonce: bigint({ mode: "number" }),
  /** The outcome and its time are `null` while the job waits. */
  outcome: jsonb().$type<JobOutcome>(),
  settledAt: bigint("settled_at", { mode: "number" }),
});

/** What this sequencer decided of each deposit that it screened. Another sequencer's commit may have come first. */
export const decisions = pgTable(
  "decisions",
  {
    pool: text().$type<Address>().notNull(),
    index: integer().notNull(),
    commitment: text().$type<Hex>().notNull(),
    depositor: text().$type<Address>().notNull(),
    verdict: text().$type<Verdict>().notNull(),
    lists: jsonb().$type<ListLabel[]>().notNull(),
    decidedAt: timestamp("decided_at", { withTimezone: true }).notNull().defaultNow(),
  },
  (table) => [
    primaryKey({ columns: [table.pool, table.index] }),
    index("refusals").on(table.pool, table.index).where(sql`verdict <> 'accepted'`),
  ],
);

/** Why the latest addresses are on this seat's list in each any-amount pool. */
export const listings = pgTable("listings", {
  pool: text().$type<Address>().primaryKey(),
  latest: jsonb().$type<Listing[]>().notNull(),
});

/** Each list's last good edition, by the hash of its path or URL. */
export const editions = pgTable("editions", {
  id: text().primaryKey(),
  edition: jsonb().$type<Omit<Edition, "addresses" | "freshAt">>().notNull(),
  /** Separated by commas, and stored uncompressed: PGlite would take over a second to write a large list as JSON. */
  addresses: text().notNull().default(""),
  /** It has a column of its own, so that a reload that finds no change writes nothing else. */
  freshAt: doublePrecision("fresh_at").notNull().default(0),
  removals: jsonb().$type<Removal[]>().notNull().default([]),
});

/** The writer's `RelayerConfig`, in a single row, from which replicas read it. */
export const relayerConfigs = pgTable("terms", {
  relayer: text().$type<Address>().primaryKey(),
  chainId: bigint("chain_id", { mode: "number" }).notNull(),
  quoteSecret: text("quote_secret").notNull(),
  /** Encoded by relayer/settings.ts. */
  settings: jsonb().notNull(),
});
