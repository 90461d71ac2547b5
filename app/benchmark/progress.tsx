import type { ReactNode } from "react";
import type { Stage } from "../../bench/result.ts";
import type { RunProgress } from "../../bench/run.ts";
import { describeCell } from "../../bench/titles.ts";
import { Button } from "../ui/button.tsx";
import { Waiting } from "../ui/spinner.tsx";
import type { Building } from "./builder.ts";
import type { Activity } from "./runner.ts";

const STAGE_WORDS: Record<Stage, string> = {
  download: "downloading",
  setup: "making the key",
  witness: "computing the witness",
  prove: "proving",
  verify: "verifying",
};

export function Progress({ activity, onCancel }: { activity: Activity; onCancel: () => void }): ReactNode {
  return (
    <>
      {activity.state === "starting" && <Waiting>Starting…</Waiting>}
      {activity.state === "building" && <BuildProgress building={activity.building} />}
      {activity.state === "measuring" && <Measuring progress={activity.progress} />}
      <div className="w-full sm:w-64">
        <Button look="secondary" autoFocus onClick={onCancel}>
          Cancel
        </Button>
      </div>
    </>
  );
}

export function BuildProgress({ building: { doing, done, total } }: { building: Building }): ReactNode {
  return (
    <Bar title="Building the circuits" aside={`${done} of ${total}`} done={done} total={total}>
      {doing && `${doing}. `}The local stack does this once, and keeps them.
    </Bar>
  );
}

/** A run's progress. It has no spinner and no chart, since drawing them would take time from the prover. */
function Measuring({
  progress: { cell, stage, run, done, total, result },
}: {
  progress: RunProgress;
}): ReactNode {
  const round =
    run === undefined ? "Getting ready" : run === 0 ? "Cold run" : `Warm run ${run} of ${result.runs}`;
  return (
    <Bar title="Measuring" aside={round} done={done} total={total}>
      <span className="block min-h-10 text-ink sm:min-h-0">
        {describeCell(cell)}:{" "}
        {result.suite === "engines" && stage === "prove" ? "running" : STAGE_WORDS[stage]}
      </span>
      Keep this tab in front, and the device otherwise idle.
    </Bar>
  );
}

type BarProps = { title: string; aside: string; done: number; total: number; children: ReactNode };

function Bar({ title, aside, done, total, children }: BarProps): ReactNode {
  return (
    <div className="flex flex-col gap-2 text-sm">
      <p role="status" className="flex justify-between gap-4">
        <span className="font-medium">{title}</span> <span className="text-muted tabular-nums">{aside}</span>
      </p>
      <progress
        aria-label={title}
        value={done}
        max={total}
        className="h-2 w-full appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-accent"
      />
      <p className="wrap-anywhere text-muted">{children}</p>
    </div>
  );
}
