// What a service's transactions have cost and earned, by day in UTC, and how much more it may lose today.
import { eq, sql } from "drizzle-orm";
import { integer, numeric, pgTable } from "drizzle-orm/pg-core";
import type { Database } from "./database.ts";

/** Amounts are in wei. A service that sends transactions exports this table from its schema. */
export const ledger = pgTable("ledger", {
  /** Days since 1970. */
  day: integer().primaryKey(),
  cost: numeric({ mode: "bigint" }).notNull(),
  income: numeric({ mode: "bigint" }).notNull(),
  /** The most that transactions in flight can lose. If the process dies, theirs stays until the day ends. */
  reserved: numeric({ mode: "bigint" }).notNull(),
});

type Amounts = Record<"cost" | "income" | "reserved", bigint>;

export type Ledger = {
  /** In days since 1970. */
  today(): number;
  /** What is left of today's budget for losses. The day's income adds to it, and promises can overdraw it. */
  budgetLeft(): Promise<bigint>;
  /** Adds to a day's amounts. */
  book(day: number, change: Partial<Amounts>): Promise<unknown>;
  totals(): Promise<Omit<Amounts, "reserved">>;
};

const DAY_MS = 86_400_000;

/** For a service with no database. A restart gives it a new budget for the day. */
export function memoryLedger(dailyLoss: bigint): Ledger {
  const today = (): number => Math.floor(Date.now() / DAY_MS);
  const losses = new Map<number, bigint>();
  const totals = { cost: 0n, income: 0n };
  return {
    today,
    budgetLeft: async () => dailyLoss - (losses.get(today()) ?? 0n),
    async book(day, { cost = 0n, income = 0n, reserved = 0n }) {
      losses.set(day, (losses.get(day) ?? 0n) + cost + reserved - income);
      totals.cost += cost;
      totals.income += income;
    },
    totals: async () => ({ ...totals }),
  };
}

export function createLedger(db: Database, dailyLoss: bigint, now = Date.now): Ledger {
  const today = (): number => Math.floor(now() / DAY_MS);
  const total = (column: "cost" | "income") => sql`coalesce(sum(${ledger[column]}), 0)`.mapWith(BigInt);
  return {
    today,
    async budgetLeft() {
      const [row] = await db.select().from(ledger).where(eq(ledger.day, today()));
      return dailyLoss - (row ? row.cost + row.reserved - row.income : 0n);
    },
    book: (day, { cost = 0n, income = 0n, reserved = 0n }) =>
      db
        .insert(ledger)
        .values({ day, cost, income, reserved })
        .onConflictDoUpdate({
          target: ledger.day,
          set: {
            cost: sql`${ledger.cost} + excluded.cost`,
            income: sql`${ledger.income} + excluded.income`,
            reserved: sql`${ledger.reserved} + excluded.reserved`,
          },
        }),
    totals: async () =>
      (await db.select({ cost: total("cost"), income: total("income") }).from(ledger))[0] as Amounts,
  };
}
