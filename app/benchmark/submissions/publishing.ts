// Submitting and deleting, in an order that never leaves a public result without its deletion key.
import type { Result } from "../../../bench/result.ts";
import {
  createDeletionKey,
  isRefusal,
  type ResultsApi,
  type Submission,
} from "../../../bench/submissions.ts";
import { settingOf, subjectOf } from "../../../bench/titles.ts";
import { plural } from "../../../protocol/text.ts";
import type { DeletionKeys, KeptDeletionKey } from "./deletion-keys.ts";

/** Longer than any server or proxy holds a request. */
const IN_TRANSIT_MS = 3_600_000;

/** If it rejects and the run still has a key, the result may be public. */
export async function publish(
  api: ResultsApi,
  deletionKeys: DeletionKeys,
  submission: Submission,
  { day, runs }: Pick<Result, "day" | "runs">,
): Promise<void> {
  const { suite, seed, rows } = submission;
  const earlier = deletionKeys.of(submission);
  const distinct = (titles: string[]): string => [...new Set(titles)].join("; ");
  const about = `${distinct(rows.map(subjectOf))} · ${distinct(rows.map(settingOf))} · ${plural(runs, "# warm run", "# warm runs")}`;
  const deletionKey = { ...(earlier ?? createDeletionKey()), suite, seed, day, about, sentAt: Date.now() };
  if (!deletionKeys.keep({ ...deletionKey, isUnconfirmed: true })) {
    throw new Error(
      "This browser would not store the key that deletes the result, so nothing was sent. Allow this site to store data, and try again.",
    );
  }
  try {
    await api.submit(submission, deletionKey);
  } catch (error) {
    // The refusal of a repeat says nothing about the attempt before it.
    if (isRefusal(error) && !earlier) deletionKeys.drop(deletionKey);
    throw error;
  }
  deletionKeys.keep({ ...deletionKey, isUnconfirmed: false });
}

/** `awaited` means that the service lacks the result but may yet receive it, so its key stays. */
export type Removal = "deleted" | "absent" | "awaited";

export async function unpublish(
  api: ResultsApi,
  deletionKeys: DeletionKeys,
  deletionKey: KeptDeletionKey,
): Promise<Removal> {
  const { isUnconfirmed, sentAt = 0 } = deletionKey;
  const removal = await api.remove(deletionKey);
  if (removal === "absent" && isUnconfirmed && Date.now() < sentAt + IN_TRANSIT_MS) return "awaited";
  deletionKeys.drop(deletionKey);
  return removal;
}
