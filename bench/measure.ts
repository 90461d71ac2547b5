// The loop that times every suite: it prepares a plan's cells, and then runs them in turns.
import type { Cell } from "./cell.ts";
import type { Plan } from "./plan.ts";
import type { Facts, Row, Stage } from "./result.ts";

/** Marks where a stage begins. A stage ends where the next begins, or at `undefined`. */
export type Mark = (stage: Stage | undefined) => void;

/** A cell that is ready to run. */
export type Trial = {
  /** One run on fresh random inputs. It gives whether its proof was right, or `undefined` if it made none. */
  run(mark: Mark): Promise<boolean | undefined>;
  /** How many times a run does its operation. The samples are for one. */
  repeats?: number;
  release?(): Promise<void> | void;
};

/** Adds to a cell's row what has been learnt of it. */
export type AddFacts = (facts: Facts) => void;

export type Suite<Kind extends Cell = Cell> = {
  /** Gets a cell ready to run. It adds facts as it learns them, so that a failure keeps the earlier ones. */
  prepare(cell: Kind, mark: Mark, addFacts: AddFacts): Promise<Trial>;
  proveIncludesWitness: boolean;
};

/** `rows` hold every sample so far. `run` is 0 for the cold run, and absent while a cell gets ready. */
export type Progress = { rows: Row[]; cell: Cell; stage: Stage; run?: number; done: number; total: number };

type Options = {
  /** In milliseconds. */
  now: () => number;
  onProgress?: (progress: Progress) => void;
};

type Times = Partial<Record<Stage, number>>;

/** Runs the cells in turns, so that a change in the device's speed falls on all of them. A failure stops one cell. */
export async function measure(plan: Plan, suite: Suite, { now, onProgress }: Options): Promise<Row[]> {
  const rows = plan.cells.map(
    (cell): Row => ({ ...cell, verified: false, witnessMs: [], proveMs: [], verifyMs: [] }),
  );
  const total = rows.length * (plan.runs + 2);
  let done = 0;

  /** Runs one step of a row, and gives the time of each stage that it marked. */
  async function step(
    row: Row,
    run: number | undefined,
    work: (mark: Mark) => Promise<void>,
  ): Promise<Times | undefined> {
    const times: Times = {};
    let current: { stage: Stage; since: number } | undefined;
    const mark: Mark = (stage) => {
      if (current) times[current.stage] = Math.round((now() - current.since) * 10) / 10;
      if (stage) onProgress?.({ rows, cell: row, stage, run, done, total });
      current = stage && { stage, since: now() };
    };
    try {
      if (row.failure) return undefined;
      await work(mark);
      mark(undefined);
      return times;
    } catch (error) {
      row.failure = describeFailure(error);
      row.failedStage = current?.stage;
      row.verified = false;
      return undefined;
    } finally {
      done++;
    }
  }

  const trials = new Map<Row, Trial>();
  for (const [at, row] of rows.entries()) {
    const times = await step(row, undefined, async (mark) => {
      trials.set(
        row,
        await suite.prepare(plan.cells[at] as Cell, mark, (facts) => Object.assign(row, facts)),
      );
    });
    Object.assign(row, { downloadMs: times?.download, setupMs: times?.setup });
  }

  const order = shuffle(rows, plan.seed);
  for (let run = 0; run <= plan.runs; run++) {
    for (const row of order) {
      const times = await step(row, run, async (mark) => {
        const verified = await trials.get(row)?.run(mark);
        if (verified === false)
          throw new Error(plan.suite === "engines" ? "Its answer was wrong." : "A proof did not verify.");
        row.verified = verified ?? false;
      });
      if (times?.prove) times.prove /= trials.get(row)?.repeats ?? 1;
      if (times) record(row, times, run === 0, suite.proveIncludesWitness);
    }
    order.push(...order.splice(0, 1));
  }
  for (const trial of trials.values()) await trial.release?.();
  return rows;
}

function describeFailure(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError) return `Its WebAssembly trapped (${error.message}).`;
  return error instanceof Error ? error.message : String(error);
}

function record(row: Row, { witness, prove, verify }: Times, isCold: boolean, addWitness: boolean): void {
  const proving = prove !== undefined && addWitness ? Math.round((prove + (witness ?? 0)) * 10) / 10 : prove;
  if (isCold) {
    row.coldMs = proving;
    return;
  }
  if (witness !== undefined) row.witnessMs.push(witness);
  if (proving !== undefined) row.proveMs.push(proving);
  if (verify !== undefined) row.verifyMs.push(verify);
}

function shuffle<T>(items: readonly T[], seed: number): T[] {
  // Lehmer's generator. The order need only be the same for the same seed.
  let state = (seed % 2147483646) + 1;
  const draw = (): number => {
    state = (state * 48271) % 2147483647;
    return state;
  };
  return items
    .map((item) => ({ item, key: draw() }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}
