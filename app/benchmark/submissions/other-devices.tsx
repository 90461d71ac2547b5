import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Result } from "../../../bench/result.ts";
import { type DownloadFormat, type ResultsApi, resultsApi } from "../../../bench/submissions.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Heading } from "../../ui/heading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { saveFile } from "../../ui/save-file.ts";
import { Waiting } from "../../ui/spinner.tsx";
import type { Tab } from "../tabs.ts";
import { useDeletionKeys } from "./deletion-keys.ts";
import { Medians } from "./medians.tsx";
import { OwnResults } from "./own-results.tsx";
import { Submit } from "./submit.tsx";

const LINK = "font-medium text-accent underline underline-offset-4";

type Props = { tab: Tab; resultsUrl: string; result: Result | undefined };

export function OtherDevices({ tab, resultsUrl, result }: Props): ReactNode {
  const api = resultsApi(resultsUrl);
  const deletionKeys = useDeletionKeys(resultsUrl);
  const { data: summary, error, refetch } = useQuery({ queryKey: ["summary"], queryFn: api.summary });
  const shown = result && deletionKeys.of(result);
  const isSubmitted = shown !== undefined && !shown.isUnconfirmed;
  const reload = (): void => void refetch();

  return (
    <Card>
      <Heading title="Other devices" aside="Self-reported: nobody has checked these times" />
      {result && !isSubmitted && (
        <Submit key={result.seed} api={api} result={result} deletionKeys={deletionKeys} onSettled={reload} />
      )}
      {isSubmitted && (
        <Notice tone="success" title="Your result is submitted">
          You can delete it below, from this browser, at any time.
        </Notice>
      )}
      {error ? (
        <Notice
          tone="danger"
          title="Other devices' results could not be loaded"
          action={
            <Button look="link" onClick={() => refetch()}>
              Try again
            </Button>
          }
        >
          {error.message}
        </Notice>
      ) : summary ? (
        <Medians tab={tab} summary={summary} result={result} />
      ) : (
        <Waiting>Loading…</Waiting>
      )}
      <OwnResults api={api} deletionKeys={deletionKeys} suite={tab.suite} shown={shown} onSettled={reload} />
      <Downloads api={api} />
    </Card>
  );
}

/** The page fetches each file itself. Following the link would put a refusal's JSON in the page's place. */
function Downloads({ api }: { api: ResultsApi }): ReactNode {
  const { mutate, isPending, error } = useMutation({
    async mutationFn(format: DownloadFormat) {
      const type = format === "json" ? "application/json" : "text/csv";
      saveFile(`slotpool-submitted-results.${format}`, type, await api.download(format));
    },
  });
  const link = (format: DownloadFormat): ReactNode => (
    <a
      href={api.downloadUrl(format)}
      className={LINK}
      onClick={(event) => {
        event.preventDefault();
        if (!isPending) mutate(format);
      }}
    >
      {format.toUpperCase()}
    </a>
  );
  return (
    <>
      <p className="text-muted text-sm">
        Download every result as {link("json")} or {link("csv")}.
      </p>
      {isPending && <Waiting>Downloading…</Waiting>}
      {error && (
        <Notice tone="danger" title="The results were not downloaded">
          {error.message}
        </Notice>
      )}
    </>
  );
}
