// A job is a withdrawal that the relayer has promised to send. Jobs are stored, so that a restart loses none.
import { and, asc, count, eq, inArray, isNull, lt, sql } from "drizzle-orm";
import type { Address } from "viem";
import * as z from "zod/mini";
import { type Job, submissionSchema } from "../../../protocol/api.ts";
import type { Database } from "../../database.ts";
import { type JobOutcome, jobs } from "../schema.ts";
import { isSameOffer, isSamePayment, isSameVersion, type Relayed, versionOf } from "./payment.ts";
import { MAX_QUOTE_SECONDS } from "./quotes.ts";

export type StoredJob = Omit<typeof jobs.$inferSelect, "withdrawal"> & { withdrawal: Relayed };

export type NewJob = Omit<StoredJob, "outcome" | "settledAt" | "nonce">;

export type JobStore = {
  /** Returns the job with this id, or else the job that holds this note: one that is waiting or paid. */
  findEarlier(job: NewJob): Promise<StoredJob | undefined>;
  /** Returns all the jobs that are kept for this job's note. */
  ofNote(job: NewJob): Promise<StoredJob[]>;
  /**
   * Stores a job unless `findEarlier` finds one, as one step even among processes. Returns whichever is stored. An
   * earlier job that the new one replaces takes on its proof, fee and time.
   */
  addOnce(job: NewJob): Promise<StoredJob>;
  /** Returns the job as the API shows it. */
  find(id: string): Promise<Job | undefined>;
  /** Returns a pool's jobs, the most urgent first. */
  list(pool: Address, which: "waiting" | "all"): Promise<StoredJob[]>;
  count(): Promise<Record<Job["state"], number>>;
  /** Records that a transaction is about to be signed for these jobs. */
  markSigned(ids: string[], nonce: number): Promise<unknown>;
  /** Stores a job's outcome. With `null`, the job waits again. */
  settle(id: string, outcome: JobOutcome | null, now: number): Promise<unknown>;
  /** Stores that a job has failed, unless a later submission has replaced its withdrawal since it was read. */
  fail(job: StoredJob, reason: string, now: number): Promise<unknown>;
  /**
   * Deletes the jobs that ended over `keepSeconds` ago. A job outlasts its quote too: while that is valid, a repeat of
   * the submission would make a second job.
   */
  prune(keepSeconds: number, now: number): Promise<unknown>;
};

const withdrawalSchema = submissionSchema.shape.withdrawal;

/** Whether a job makes the same payment as one that waits, at a higher fee or under another list. */
export function replaces({ id, withdrawal }: NewJob, earlier: StoredJob): boolean {
  const old = earlier.withdrawal;
  if (earlier.outcome || id === earlier.id) return false;
  if (isSameOffer(withdrawal, old)) return !isSameVersion(withdrawal, old);
  return isSamePayment(withdrawal, old) && withdrawal.refund === old.refund && withdrawal.fee > old.fee;
}

function decodeJob(row: typeof jobs.$inferSelect): StoredJob {
  return { ...row, withdrawal: withdrawalSchema.parse(row.withdrawal) };
}

async function ofNote(db: Database, { pool, withdrawal }: NewJob): Promise<StoredJob[]> {
  const isOfNote = sql`${jobs.withdrawal}->>'nullifierHash' = ${String(withdrawal.nullifierHash)}`;
  return (
    await db
      .select()
      .from(jobs)
      .where(and(eq(jobs.pool, pool), isOfNote))
  ).map(decodeJob);
}

async function findEarlier(db: Database, job: NewJob): Promise<StoredJob | undefined> {
  const kept = await ofNote(db, job);
  return kept.find(({ id }) => id === job.id) ?? kept.find(({ outcome }) => outcome?.state !== "failed");
}

export function createJobStore(db: Database): JobStore {
  return {
    findEarlier: (job) => findEarlier(db, job),
    ofNote: (job) => ofNote(db, job),
    addOnce: (job) =>
      db.transaction(async (tx) => {
        const note = `slotpool job ${job.pool} ${job.withdrawal.nullifierHash}`;
        await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${note}, 0))`);
        const earlier = await findEarlier(tx, job);
        const row = { ...job, withdrawal: z.encode(withdrawalSchema, job.withdrawal) };
        if (!earlier) {
          await tx.insert(jobs).values(row);
          return { ...job, outcome: null, settledAt: null, nonce: null };
        }
        if (!replaces(job, earlier)) return earlier;
        const { id } = earlier;
        // The writer may have failed the job for its old withdrawal just now.
        await tx
          .update(jobs)
          .set({ ...row, id, outcome: null, settledAt: null })
          .where(eq(jobs.id, id));
        return { ...earlier, ...job, id };
      }),
    async find(id) {
      const [job] = await db.select().from(jobs).where(eq(jobs.id, id));
      return job && (job.outcome ?? { state: "waiting", sendBy: job.sendBy });
    },
    async list(pool, which) {
      const wanted = and(eq(jobs.pool, pool), which === "waiting" ? isNull(jobs.outcome) : undefined);
      return (await db.select().from(jobs).where(wanted).orderBy(asc(jobs.sendBy))).map(decodeJob);
    },
    async count() {
      const state = sql<Job["state"]>`coalesce(${jobs.outcome}->>'state', 'waiting')`;
      const rows = await db.select({ state, number: count() }).from(jobs).groupBy(state);
      return {
        waiting: 0,
        paid: 0,
        failed: 0,
        ...Object.fromEntries(rows.map((row) => [row.state, row.number])),
      };
    },
    markSigned: (ids, nonce) =>
      db
        .update(jobs)
        .set({ nonce: sql`greatest(${jobs.nonce}, ${nonce})` })
        .where(inArray(jobs.id, ids)),
    settle: (id, outcome, now) =>
      db
        .update(jobs)
        .set({ outcome, settledAt: outcome && Math.ceil(now) })
        .where(eq(jobs.id, id)),
    fail: ({ id, withdrawal }, reason, now) =>
      db
        .update(jobs)
        .set({ outcome: { state: "failed", reason }, settledAt: Math.ceil(now) })
        .where(
          and(
            eq(jobs.id, id),
            sql`${jobs.withdrawal} @> ${JSON.stringify(versionOf(withdrawal))}::text::jsonb`,
          ),
        ),
    prune: (keepSeconds, now) =>
      db.delete(jobs).where(lt(jobs.settledAt, Math.floor(now) - Math.max(keepSeconds, MAX_QUOTE_SECONDS))),
  };
}
