import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Result } from "../../../bench/result.ts";
import { isRefusal, type ResultsApi, type Submission, toSubmission } from "../../../bench/submissions.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import type { DeletionKeys } from "./deletion-keys.ts";
import { publish } from "./publishing.ts";

type Props = { api: ResultsApi; result: Result; deletionKeys: DeletionKeys; onSettled: () => void };

export function Submit({ api, result, deletionKeys, onSettled }: Props): ReactNode {
  const [isPreviewing, setPreviewing] = useState(false);
  const submission = toSubmission(result);
  const { mutate, isPending, error } = useMutation({
    mutationFn: (submission: Submission) => publish(api, deletionKeys, submission, result),
    onSettled,
  });
  if (!submission) return null;
  const isUnknown = !isPending && deletionKeys.of(result) !== undefined;
  const isDuplicate = isRefusal(error) && error.status === 409;

  return (
    <div className="flex flex-col gap-3">
      {isPreviewing && (
        <>
          <p className="text-sm">
            This is all that is sent, and anyone can download it. The service adds the day, and stores no IP
            address.
          </p>
          <textarea
            // biome-ignore lint/a11y/noAutofocus: the key that opened the preview must not land on Submit
            autoFocus
            readOnly
            aria-label="What is sent"
            rows={12}
            value={layOut(submission)}
            className="w-full resize-y rounded-xl bg-well p-4 font-mono text-xs"
          />
          {error && !isUnknown && (
            <Notice
              tone="danger"
              title={isDuplicate ? "The service has this result already" : "The result is not submitted"}
            >
              {error.message}
            </Notice>
          )}
        </>
      )}
      {isUnknown && (
        <Notice tone="warning" title="It is not known whether the result was submitted">
          {error?.message} It may be public. Submitting it again is safe, and you can delete it below.
        </Notice>
      )}
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        {isPreviewing && (
          <div className="w-full sm:w-64">
            <Button busy={isPending} onClick={() => mutate(submission)}>
              Submit this result
            </Button>
          </div>
        )}
        <div className="w-full sm:w-64">
          <Button look="secondary" disabled={isPending} onClick={() => setPreviewing(!isPreviewing)}>
            {isPreviewing
              ? isUnknown
                ? "Close the preview"
                : "Keep it to myself"
              : "Preview and share my result"}
          </Button>
        </div>
      </div>
    </div>
  );
}

/** As JSON, with each list of samples on one line. */
function layOut(submission: Submission): string {
  return JSON.stringify(submission, null, 2).replace(/\[[\d\s.,]+\]/g, (list) =>
    list.replace(/\s/g, "").replaceAll(",", ", "),
  );
}
