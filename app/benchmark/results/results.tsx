import { Download } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { conclusions } from "../../../bench/conclusions.ts";
import { resultToCsv } from "../../../bench/csv.ts";
import { exportResult } from "../../../bench/export.ts";
import type { Result } from "../../../bench/result.ts";
import { settingOf } from "../../../bench/titles.ts";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { Notice } from "../../ui/notice.tsx";
import { saveFile } from "../../ui/save-file.ts";
import type { KeptRun } from "../kept/kept-runs.ts";
import { describeDevice, titleOf } from "../kept/run-titles.ts";
import { Options } from "../options.tsx";
import type { Tab } from "../tabs.ts";
import { Group } from "./group.tsx";
import { measuresOf } from "./measures.ts";

/** `asked` is absent on a page that has just opened, and has an id if a kept run was chosen. */
type Props = { tab: Tab; run: KeptRun; asked: { id?: string } | undefined };

export function Results({ tab, run, asked }: Props): ReactNode {
  const { result, isImported } = run;
  const { rows, device, compiler } = result;
  const measures = measuresOf(result.suite).filter(({ samples }) =>
    rows.some((row) => samples(row).length > 0),
  );
  const [measure, setMeasure] = useState(measures[0]);
  const sentences = conclusions(result);

  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    // After a run, the button that had the focus is gone.
    const isFocusLost = asked && document.activeElement === document.body;
    if (isFocusLost || asked?.id === run.id) heading.current?.focus();
  }, [asked, run.id]);

  return (
    <Card>
      <header className="flex flex-wrap items-start justify-between gap-3">
        <div className="wrap-anywhere min-w-0">
          <h2 ref={heading} tabIndex={-1} className="font-semibold outline-none">
            {isImported ? "Imported results" : "Your results"}
          </h2>
          <p className="text-muted text-sm">
            <bdi>{titleOf(run)}</bdi> · {describeDevice(device)} · <bdi>{compiler}</bdi>
          </p>
        </div>
        <Exports result={result} />
      </header>
      <Doubts run={run} />
      {measures.length > 1 && (
        <Options
          legend="Chart"
          type="radio"
          options={measures.map((value) => ({ value, title: value.title }))}
          chosen={[measure]}
          onChange={([chosen]) => setMeasure(chosen)}
        />
      )}
      {[...new Set(rows.map(settingOf))].map((setting) => (
        <Group
          key={setting}
          setting={setting}
          subject={tab.subject}
          measure={measure}
          isImported={isImported}
          rows={rows.filter((row) => settingOf(row) === setting)}
        />
      ))}
      <p className="text-muted text-sm">
        Times are medians of the warm runs, with 95% intervals. {tab.proving}{" "}
        {tab.paperConditions &&
          `The paper used another machine and method, so compare ratios, not milliseconds. ${tab.paperConditions}`}{" "}
        {["hashes", "withdraw"].includes(result.suite) && (
          <>
            A browser cannot measure the prover's memory; <code>slotpool bench</code> does.
          </>
        )}
      </p>
      {sentences.length > 0 && (
        <div role="status" className="flex flex-col gap-2 rounded-xl bg-accent-soft p-4 font-medium">
          {sentences.map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
        </div>
      )}
    </Card>
  );
}

function Exports({ result }: { result: Result }): ReactNode {
  const name = `slotpool-${result.suite}-${result.day}`;
  return (
    <div className="flex gap-5">
      <Button
        look="link"
        icon={Download}
        onClick={() =>
          saveFile(`${name}.json`, "application/json", JSON.stringify(exportResult(result), null, 2))
        }
      >
        Export JSON
      </Button>
      <Button
        look="link"
        icon={Download}
        onClick={() => saveFile(`${name}.csv`, "text/csv", resultToCsv(result))}
      >
        Export CSV
      </Button>
    </div>
  );
}

function Doubts({ run: { ending, result, isImported } }: { run: KeptRun }): ReactNode {
  return (
    <>
      {isImported && (
        <Notice tone="info" title="This run comes from a file">
          Nobody has checked its times, and it cannot be submitted as this device's.
        </Notice>
      )}
      {(ending === "interrupted" || ending === "cancelled") && (
        <Notice tone="info" title={`The run was ${ending}`}>
          It is partial. Every sample until then is kept.
        </Notice>
      )}
      {ending === "crashed" && (
        <Notice tone="danger" title="The run crashed">
          Every sample until then is kept. Try again with a smaller depth or fewer circuits.
        </Notice>
      )}
      {result.flags.hidden && (
        <Notice tone="warning" title="This tab was hidden during the run">
          Browsers slow hidden tabs down, so the times may be too long. Run it again with the tab in front.
        </Notice>
      )}
      {result.flags.drifted && (
        <Notice tone="warning" title="The device's speed changed during the run">
          It may have grown hot or been busy. The circuits took turns, so their ratios suffer less than their
          times.
        </Notice>
      )}
    </>
  );
}
