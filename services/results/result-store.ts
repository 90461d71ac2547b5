// The submitted results, in the database.
import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { and, asc, eq, gt, sql } from "drizzle-orm";
import { DEFAULT_RUNS } from "../../bench/plan.ts";
import { createDeletionKey, type DeletionKey, type Submission } from "../../bench/submissions.ts";
import { type OpenDatabase, openDatabase, type Storage } from "../database.ts";
import { results } from "./schema.ts";

/** The public part of a result. `submission` is JSON. */
export type StoredResult = { id: string; day: string; submission: string };

export type ResultStore = Omit<OpenDatabase, "db"> & {
  /** Whether this run is stored already. */
  has(submission: Submission): Promise<boolean>;
  /** Whether a key's id is unused, holds this very submission under the key's token, or holds something else. */
  lookUp(deletionKey: DeletionKey, submission: Submission): Promise<"free" | "same" | "taken">;
  /** Stores each submission under the key at its place in `deletionKeys`, or else under a new one. */
  add(submissions: readonly Submission[], deletionKeys?: readonly DeletionKey[]): Promise<DeletionKey[]>;
  /** Deletes a result and returns it, if the token is that result's. */
  remove(deletionKey: DeletionKey): Promise<StoredResult | undefined>;
  /** Every result, in the order of the ids. No page is empty. */
  pages(): AsyncGenerator<StoredResult[]>;
  /** Returns a text that changes whenever a result is added or removed. */
  version(): Promise<string>;
};

const PAGE_SIZE = 250;
const PUBLIC_COLUMNS = { id: results.id, day: results.day, submission: results.submission };

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/**
 * Returns a hash that identifies a run. It covers only the sorted samples, so that a relabelled copy is recognised.
 * With few samples it covers the whole submission, because two runs could then share them.
 */
function fingerprintOf(submission: Submission): string {
  const samples = submission.rows.flatMap((row) => [...row.witnessMs, ...row.proveMs, ...row.verifyMs]);
  const hasEnoughSamples = new Set(samples).size >= DEFAULT_RUNS;
  return sha256(JSON.stringify(hasEnoughSamples ? samples.sort((a, b) => a - b) : submission));
}

export async function openResultStore(storage: Storage): Promise<ResultStore> {
  const { db, ...database } = await openDatabase(storage, "results");
  return {
    has: async (submission) =>
      (await db.$count(results, eq(results.fingerprint, fingerprintOf(submission)))) > 0,
    async lookUp({ id, token }, submission) {
      const [held] = await db.select().from(results).where(eq(results.id, id));
      if (!held) return "free";
      const isSame = held.tokenSha256 === sha256(token) && held.fingerprint === fingerprintOf(submission);
      return isSame ? "same" : "taken";
    },
    async add(submissions, deletionKeys = []) {
      const day = new Date().toISOString().slice(0, 10);
      const added = submissions.map((submission, at) => ({
        submission,
        deletionKey: deletionKeys[at] ?? createDeletionKey(),
      }));
      await db.insert(results).values(
        added.map(({ submission, deletionKey }) => ({
          id: deletionKey.id,
          day,
          fingerprint: fingerprintOf(submission),
          tokenSha256: sha256(deletionKey.token),
          submission: JSON.stringify(submission),
        })),
      );
      return added.map(({ deletionKey }) => deletionKey);
    },
    async remove({ id, token }) {
      const [removed] = await db
        .delete(results)
        .where(and(eq(results.id, id), eq(results.tokenSha256, sha256(token))))
        .returning(PUBLIC_COLUMNS);
      return removed;
    },
    async *pages() {
      for (let after: string | undefined; ; ) {
        const page: StoredResult[] = await db
          .select(PUBLIC_COLUMNS)
          .from(results)
          .where(after === undefined ? undefined : gt(results.id, after))
          .orderBy(asc(results.id))
          .limit(PAGE_SIZE);
        if (page.length === 0) return;
        yield page;
        after = page.at(-1)?.id;
        // PGlite runs on this thread and never waits, so other requests get their turn here.
        await setImmediate();
      }
    },
    version: async () =>
      JSON.stringify(
        await db
          .select({ sum: sql`sum(hashtext(${results.id}::text || ${results.fingerprint}))` })
          .from(results),
      ),
    ...database,
  };
}
