import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Result } from "../../../bench/result.ts";
import { isRefusal, type ResultsApi } from "../../../bench/submissions.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { DeletionKeys, KeptDeletionKey } from "./deletion-keys.ts";
import { type Removal, unpublish } from "./publishing.ts";

const REMOVALS: Record<Removal, string> = {
  deleted: "Your result is deleted.",
  absent: "The service no longer holds that result.",
  awaited: "The service does not hold that result. It could still arrive, so its key stays here for now.",
};

const moment = new Intl.DateTimeFormat("en", { dateStyle: "medium", timeStyle: "medium" });

type Props = {
  api: ResultsApi;
  deletionKeys: DeletionKeys;
  suite: Result["suite"];
  /** The key of the run that the page shows. */
  shown: KeptDeletionKey | undefined;
  onSettled: () => void;
};

export function OwnResults({ api, deletionKeys, suite, shown, onSettled }: Props): ReactNode {
  const {
    mutate,
    isPending,
    data: removal,
    error,
  } = useMutation({
    mutationFn: (deletionKey: KeptDeletionKey) => unpublish(api, deletionKeys, deletionKey),
    onSettled,
  });
  const own = deletionKeys.all().filter((deletionKey) => deletionKey.suite === suite);
  return (
    <>
      {own.length > 0 && (
        <ul
          aria-label="Your submitted results"
          className="flex flex-col gap-3 rounded-xl bg-well p-4 text-sm"
        >
          {own.map((deletionKey) => {
            const { id, day, sentAt, about, isUnconfirmed } = deletionKey;
            return (
              <li key={id} className="flex items-center justify-between gap-4">
                <span id={`result-${id}`}>
                  {sentAt ? `Sent on ${moment.format(sentAt)}` : `Your result of ${day}`}
                  {id === shown?.id && ", from the run above"}
                  {isUnconfirmed && ", and not confirmed"}{" "}
                  <span className="font-mono text-muted text-xs">{id.slice(0, 8)}</span>
                  {about && <span className="block text-muted">{about}</span>}
                </span>
                <Button
                  look="link"
                  icon={Trash2}
                  aria-describedby={`result-${id}`}
                  disabled={isPending}
                  onClick={() => mutate(deletionKey)}
                >
                  Delete
                </Button>
              </li>
            );
          })}
        </ul>
      )}
      {error && (
        <Notice
          tone={isRefusal(error) ? "danger" : "warning"}
          title={
            isRefusal(error) ? "The result was not deleted" : "It is not known whether the result was deleted"
          }
        >
          {error.message} Its key is kept, so you can try again.
        </Notice>
      )}
      {removal && (
        <p role="status" className="text-muted text-sm">
          {REMOVALS[removal]}
        </p>
      )}
    </>
  );
}
