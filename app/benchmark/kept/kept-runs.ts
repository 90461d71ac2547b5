// The runs that this browser keeps. Each has a key of its own, so that two tabs never overwrite each other's.
import * as z from "zod/mini";
import { type Stored, stored } from "../../runtime/stored.ts";
import { ENDINGS, type Outcome } from "../outcome.ts";
import { resultSchema } from "./result-file.ts";

/** A browser gives a site about 5 MB of this storage, and the pool's pages must find room in it. */
export const LIMIT = { runs: 30, bytes: 1_000_000 };
export const MAX_NAME_LENGTH = 60;

const PREFIX = "slotpool-bench-kept ";

const keptSchema = z.object({
  id: z.string(),
  /** When it ended or was imported, in milliseconds since 1970. */
  at: z.number(),
  /** Empty until the visitor gives one. */
  name: z.string(),
  isImported: z.boolean(),
  ending: z.enum(ENDINGS),
  result: resultSchema,
});

export type KeptRun = z.output<typeof keptSchema> & {
  /** Why it, or its last change, is only in this page's memory: named runs fill the limit, or the browser refused. */
  unstored?: "limit" | "browser";
};

export type KeptRuns = {
  /** The newest first. */
  all(): KeptRun[];
  add(outcome: Outcome, details?: Partial<Pick<KeptRun, "name" | "isImported">>): KeptRun;
  /** Stores a changed run, or brings back a deleted one. */
  put(run: KeptRun): void;
  remove(run: KeptRun): void;
  subscribe(listener: () => void): () => void;
};

const slotOf = (id: string): Stored<KeptRun> => stored("localStorage", PREFIX + id, keptSchema.parse);
const newestFirst = (a: KeptRun, b: KeptRun): number => b.at - a.at;

/** The runs in storage. One that this page cannot read, as from a newer release, is skipped and left there. */
function readStored(): KeptRun[] {
  try {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .flatMap((key) => slotOf(key.slice(PREFIX.length)).read() ?? []);
  } catch {
    return [];
  }
}

function isWithinLimit(runs: KeptRun[]): boolean {
  return runs.length <= LIMIT.runs && JSON.stringify(runs).length <= LIMIT.bytes;
}

/** Stores a run, or returns why it could not. The oldest unnamed runs are dropped to make room, but not for an import. */
function store(run: KeptRun): KeptRun["unstored"] {
  const others = readStored().filter(({ id }) => id !== run.id);
  const named = others.filter(({ name }) => name);
  // A file can be imported again, and a run that was measured here cannot.
  if (!isWithinLimit([run, ...(run.isImported ? others : named)])) return "limit";
  const slot = slotOf(run.id);
  if (!slot.write(run) || !slot.read()) return "browser";
  const unnamed = others.filter(({ name }) => !name).sort(newestFirst);
  while (!isWithinLimit([run, ...named, ...unnamed])) slotOf((unnamed.pop() as KeptRun).id).write(undefined);
  return undefined;
}

export function createKeptRuns(): KeptRuns {
  const listeners = new Set<() => void>();
  const inMemory = new Map<string, KeptRun>();
  let all: KeptRun[] = [];

  function refresh(): void {
    all = [...inMemory.values(), ...readStored().filter(({ id }) => !inMemory.has(id))].sort(newestFirst);
    for (const listener of listeners) listener();
  }

  function save({ unstored: _, ...run }: KeptRun): void {
    const unstored = store(run);
    if (unstored) inMemory.set(run.id, { ...run, unstored });
    else inMemory.delete(run.id);
  }

  function put(run: KeptRun): void {
    save(run);
    refresh();
  }

  refresh();
  window.addEventListener("storage", ({ key }) => (key === null || key.startsWith(PREFIX)) && refresh());
  // A page that Back brings out of the browser's cache has missed those events.
  window.addEventListener("pageshow", ({ persisted }) => persisted && refresh());

  return {
    all: () => all,
    add(outcome, details) {
      const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
      // Later than every other, even within one millisecond or after the clock is set back.
      const at = Math.max(Date.now(), (all[0]?.at ?? 0) + 1);
      const run = { id, at, name: "", isImported: false, ...outcome, ...details };
      put(run);
      return run;
    },
    put,
    remove({ id }) {
      inMemory.delete(id);
      slotOf(id).write(undefined);
      // There may be room for these now.
      for (const run of [...inMemory.values()]) save(run);
      refresh();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
