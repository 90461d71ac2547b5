// The decision to accept or refuse each deposit of a batch, and the stored record of those decisions.
import { and, desc, eq, ne, sql } from "drizzle-orm";
import { numberToHex } from "viem";
import type { ListLabel, Refusal } from "../../../protocol/api.ts";
import {
  AMOUNT_BATCH_SIZE,
  BATCH_SIZE,
  type Entry,
  hasBit,
  isChange,
  withBit,
} from "../../../protocol/batch.ts";
import { isAmountPool, type Pool } from "../../../protocol/deployment.ts";
import { entriesWith } from "../../../protocol/lookup.ts";
import { isLeaf, type PoolState } from "../../../protocol/state.ts";
import type { Database } from "../../database.ts";
import { type ActiveList, exclusionOf, labelsOf } from "../../screening/lists.ts";
import { decisions, type Verdict } from "../schema.ts";

/** `lists` names the lists that caused a refusal or, for any other verdict, all the lists that were checked. */
export type Decision = Entry & { verdict: Verdict; lists: ListLabel[] };

/**
 * Decides each entry of a batch. Change is always accepted, and a deposit is refused if the lists exclude its depositor.
 * In a fixed pool it is also refused if its commitment is already a leaf: a note pays once, so the second deposit would
 * be lost. A refused entry does not count as a leaf, or a denied address could censor a deposit by copying its
 * commitment first. `ahead` are the commits that will come between `state` and this one.
 */
export function screen(
  entries: readonly Entry[],
  { state, ahead }: { state: PoolState; ahead: readonly { entries: readonly Entry[]; accepted: number }[] },
  lists: readonly ActiveList[],
): Decision[] {
  const mayRepeat = entries.every(({ amount }) => amount !== undefined);
  const taken = new Set<bigint>();
  for (const commit of ahead) {
    for (const [position, { commitment }] of commit.entries.entries())
      if (hasBit(commit.accepted, position)) taken.add(commitment);
  }
  const isTaken = (commitment: bigint): boolean =>
    taken.has(commitment) || entriesWith(state, commitment).some((index) => isLeaf(state, index));

  return entries.map((entry) => {
    if (isChange(entry)) return { ...entry, verdict: "accepted", lists: [] };
    const exclusion = exclusionOf(entry.depositor, lists);
    if (exclusion) return { ...entry, ...exclusion };
    const verdict = !mayRepeat && isTaken(entry.commitment) ? "repeated" : "accepted";
    taken.add(entry.commitment);
    return { ...entry, verdict, lists: labelsOf(lists) };
  });
}

/** Returns the bit mask that `commit` takes, with a bit set for each accepted entry. */
export function acceptedBits(made: readonly Decision[]): number {
  return made.reduce(
    (bits, { verdict }, position) => (verdict === "accepted" ? withBit(bits, position) : bits),
    0,
  );
}

export type DecisionStore = {
  /** Stores a batch's decisions. If it is screened again, after a failure or a reorg, the new ones replace the old. */
  record(batch: number, made: readonly Decision[]): Promise<unknown>;
  /** Returns the latest refusals. Every visitor gets the same ones, so that a request shows no one's deposit. */
  refusals(): Promise<Refusal[]>;
};

const REFUSALS_SERVED = 500;

export function createDecisionStore(db: Database, pool: Pool): DecisionStore {
  const batchSize = isAmountPool(pool) ? AMOUNT_BATCH_SIZE : BATCH_SIZE;
  const { index, depositor, verdict, lists } = decisions;
  const replaced = Object.fromEntries(
    ["commitment", "depositor", "verdict", "lists"].map((column) => [
      column,
      sql`excluded.${sql.identifier(column)}`,
    ]),
  );
  return {
    record: (batch, made) =>
      db
        .insert(decisions)
        .values(
          made.map((decision, position) => ({
            ...decision,
            pool: pool.address,
            index: batch * batchSize + position,
            commitment: numberToHex(decision.commitment, { size: 32 }),
          })),
        )
        .onConflictDoUpdate({ target: [decisions.pool, index], set: { ...replaced, decidedAt: sql`now()` } }),
    refusals: async () =>
      (await db
        .select({ index, depositor, verdict, lists })
        .from(decisions)
        .where(and(eq(decisions.pool, pool.address), ne(verdict, "accepted")))
        .orderBy(desc(index))
        .limit(REFUSALS_SERVED)) as Refusal[],
  };
}
