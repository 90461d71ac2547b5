import { Eye, Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "../../ui/button.tsx";
import { Card } from "../../ui/card.tsx";
import { FileChooser } from "../../ui/file-picker.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatBytes } from "../figures.ts";
import { outcomeOf } from "../outcome.ts";
import { Beneath } from "../table.tsx";
import { tabOf } from "../tabs.ts";
import { Comparison } from "./comparison.tsx";
import { type KeptRun, type KeptRuns, LIMIT, MAX_NAME_LENGTH } from "./kept-runs.ts";
import { readResultFile } from "./result-file.ts";
import { describeDevice, marksOf, titleOf } from "./run-titles.ts";

const UNSTORED = {
  limit: "Kept runs fill the limit, and none was dropped. Delete one to make room.",
  browser: "This browser's storage is full or blocked.",
};

type Props = { kept: KeptRuns; runs: KeptRun[]; takesDrops: boolean; onOpen: (run: KeptRun) => void };

/** Every benchmark's kept runs, and a comparison of those that are ticked. */
export function RunList({ kept, runs, takesDrops, onOpen }: Props): ReactNode {
  const [ticked, setTicked] = useState<string[]>([]);
  const [deleted, setDeleted] = useState<KeptRun>();
  const [problems, setProblems] = useState<string[]>([]);
  const [first, ...others] = ticked.flatMap((id) => runs.filter((run) => run.id === id));
  const unstored = runs.find((run) => run.unstored)?.unstored;

  async function importFiles(files: File[]): Promise<void> {
    const refusals: string[] = [];
    for (const file of files.slice(0, LIMIT.runs)) {
      try {
        const outcome = outcomeOf(await readResultFile(file));
        const name = file.name.replace(/\.json$/i, "").slice(0, MAX_NAME_LENGTH);
        const { id } = kept.add(outcome, { name, isImported: true });
        setTicked((ticked) => [...ticked, id]);
      } catch (error) {
        refusals.push(`${file.name}: ${(error as Error).message}`);
      }
    }
    if (files.length > LIMIT.runs) refusals.push(`Only the first ${LIMIT.runs} files were read.`);
    setProblems([...new Set(refusals)]);
  }

  return (
    <>
      <Card>
        <header className="flex flex-wrap items-baseline justify-between gap-3">
          <h2 className="font-semibold">Kept runs</h2>
          <FileChooser takesDrops={takesDrops} onFiles={importFiles}>
            Import JSON
          </FileChooser>
        </header>
        {problems.length > 0 && (
          <Notice tone="danger" title="Not imported">
            {problems.map((problem) => (
              <span key={problem} className="block">
                {problem}
              </span>
            ))}
          </Notice>
        )}
        {unstored && (
          <Notice tone="warning" title="Not every run is stored">
            {UNSTORED[unstored]} A run that is marked “not stored” lasts until you leave this page, so open
            and export it.
          </Notice>
        )}
        {runs.length > 0 && (
          <ul aria-label="Kept runs" className="divide-y divide-line border-line border-y">
            {runs.map((run) => (
              <Item
                key={run.id}
                run={run}
                isTicked={ticked.includes(run.id)}
                onTick={(isTicked) =>
                  setTicked(isTicked ? [...ticked, run.id] : ticked.filter((id) => id !== run.id))
                }
                onOpen={() => onOpen(run)}
                onName={(name) => kept.put({ ...run, name })}
                onDelete={() => {
                  kept.remove(run);
                  setDeleted(run);
                }}
              />
            ))}
          </ul>
        )}
        {deleted && (
          <p role="status" className="wrap-anywhere text-sm">
            Deleted <bdi>{titleOf(deleted)}</bdi>.{" "}
            <Button
              key={deleted.id}
              look="link"
              autoFocus
              onClick={() => {
                kept.put(deleted);
                setDeleted(undefined);
              }}
            >
              Undo
            </Button>
          </p>
        )}
        <p className="text-muted text-sm">
          {runs.length > 1
            ? "Tick two or more runs to compare them."
            : "Import another device's result to compare it with yours."}{" "}
          This browser keeps up to {LIMIT.runs} runs, in {formatBytes(LIMIT.bytes)}. Beyond that, the oldest
          unnamed run gives way. A named run stays until you delete it.
        </p>
      </Card>
      {first && others.length > 0 && <Comparison runs={[first, ...others]} />}
    </>
  );
}

type ItemProps = {
  run: KeptRun;
  isTicked: boolean;
  onTick: (isTicked: boolean) => void;
  onOpen: () => void;
  onName: (name: string) => void;
  onDelete: () => void;
};

function Item({ run, isTicked, onTick, onOpen, onName, onDelete }: ItemProps): ReactNode {
  const [isNaming, setNaming] = useState(false);
  const nameButton = useRef<HTMLButtonElement>(null);
  const title = titleOf(run);
  const { suite, day, device } = run.result;
  const marks = [...marksOf(run), ...(run.unstored ? ["not stored"] : [])];

  function stopNaming(): void {
    setNaming(false);
    nameButton.current?.focus();
  }

  return (
    <li className="flex flex-wrap items-center gap-x-6 gap-y-2 py-3 text-sm">
      <label className="flex min-w-0 grow basis-64 cursor-pointer items-center gap-3">
        <input
          type="checkbox"
          className="size-4 shrink-0"
          checked={isTicked}
          onChange={({ target }) => onTick(target.checked)}
        />
        <span className="wrap-anywhere min-w-0 font-medium">
          <bdi>{title}</bdi>{" "}
          {marks.map((mark) => (
            <span
              key={mark}
              className="mr-1 inline-block rounded-full bg-well px-2 py-0.5 font-normal text-xs"
            >
              {mark}
            </span>
          ))}
          <Beneath>{[tabOf(suite).title, day, describeDevice(device)].join(" · ")}</Beneath>
        </span>
      </label>
      <div className="flex flex-wrap gap-x-5 pl-7">
        <Button look="link" icon={Eye} aria-label={`Open ${title}`} onClick={onOpen}>
          Open
        </Button>
        <Button
          ref={nameButton}
          look="link"
          icon={Pencil}
          aria-label={`Name ${title}`}
          onClick={() => setNaming(!isNaming)}
        >
          Name
        </Button>
        <Button look="link" icon={Trash2} aria-label={`Delete ${title}`} onClick={onDelete}>
          Delete
        </Button>
      </div>
      {isNaming && (
        <form
          className="flex w-full items-center gap-4"
          onKeyDown={({ key }) => key === "Escape" && stopNaming()}
          onSubmit={(event) => {
            event.preventDefault();
            onName(String(new FormData(event.currentTarget).get("name")).trim());
            stopNaming();
          }}
        >
          <input
            // biome-ignore lint/a11y/noAutofocus: the visitor has just asked to type here
            autoFocus
            name="name"
            aria-label="The run's name"
            autoComplete="off"
            maxLength={MAX_NAME_LENGTH}
            defaultValue={run.name}
            className="field min-w-0"
          />
          <Button look="link" type="submit">
            Save
          </Button>
        </form>
      )}
    </li>
  );
}
