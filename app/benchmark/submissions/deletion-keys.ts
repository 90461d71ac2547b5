import { useReducer } from "react";
import * as z from "zod/mini";
import type { Result } from "../../../bench/result.ts";
import { deletionKeySchema } from "../../../bench/submissions.ts";
import { stored } from "../../runtime/stored.ts";

/** The suite and the seed tell which run a key is for. Keys of earlier releases lack the optional fields. */
const keptSchema = z.extend(deletionKeySchema, {
  suite: z.string(),
  seed: z.number(),
  day: z.string(),
  /** When it was last sent, in milliseconds since 1970. */
  sentAt: z.optional(z.number()),
  /** What was measured, in words. */
  about: z.optional(z.string()),
  /** True from before it is sent until the service says that it holds the result. */
  isUnconfirmed: z.optional(z.boolean()),
});

export type KeptDeletionKey = z.output<typeof keptSchema>;

export type DeletionKeys = {
  all(): KeptDeletionKey[];
  of(run: Pick<Result, "suite" | "seed">): KeptDeletionKey | undefined;
  /** Adds a key, or replaces the one with its id. Returns false if the browser would not store it. */
  keep(deletionKey: KeptDeletionKey): boolean;
  drop(deletionKey: KeptDeletionKey): void;
};

/** The tokens that delete this browser's results. Each is shown only to the service that it was made for. */
export function useDeletionKeys(resultsUrl: string): DeletionKeys {
  const store = stored("localStorage", `slotpool-bench-receipts ${resultsUrl}`, z.array(keptSchema).parse);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  // Always from storage, since another tab may have changed them.
  const all = (): KeptDeletionKey[] => store.read() ?? [];

  function replace({ id }: KeptDeletionKey, by: KeptDeletionKey[]): boolean {
    const isStored = store.write([...all().filter((kept) => kept.id !== id), ...by]);
    redraw();
    return isStored;
  }

  return {
    all,
    of: ({ suite, seed }) => all().find((kept) => kept.suite === suite && kept.seed === seed),
    keep: (deletionKey) => replace(deletionKey, [deletionKey]),
    drop: (deletionKey) => void replace(deletionKey, []),
  };
}
