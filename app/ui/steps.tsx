import { ArrowRight, Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { Spinner } from "./spinner.tsx";

/** A step that is "due" waits for the user. */
type StepState = "done" | "due" | "active" | "failed" | "ahead";
export type Step = { title: string; state: StepState; detail?: ReactNode; aside?: ReactNode };

const MARKS: Record<StepState, { icon: ReactNode; colors: string; spoken(): string }> = {
  done: { icon: <Check aria-hidden size={14} />, colors: "bg-accent text-on-accent", spoken: () => t`done` },
  due: {
    icon: <ArrowRight aria-hidden size={14} />,
    colors: "bg-accent-soft text-accent",
    spoken: () => t`your turn`,
  },
  active: { icon: <Spinner />, colors: "bg-accent-soft text-accent", spoken: () => t`in progress` },
  failed: { icon: <X aria-hidden size={14} />, colors: "bg-danger text-card", spoken: () => t`failed` },
  ahead: { icon: null, colors: "border-2 border-line", spoken: () => t`not reached` },
};

export function Steps({ label, steps }: { label: string; steps: Step[] }): ReactNode {
  return (
    <ol aria-label={label}>
      {steps.map(({ title, state, detail, aside }) => (
        <li
          key={title}
          aria-current={state === "active" || state === "due" ? "step" : undefined}
          className="group relative flex gap-3 pb-4 last:pb-0"
        >
          <span
            className={`absolute top-7 bottom-1 left-2.75 w-0.5 rounded group-last:hidden ${state === "done" ? "bg-accent" : "bg-line"}`}
          />
          <span className={`grid size-6 shrink-0 place-items-center rounded-full ${MARKS[state].colors}`}>
            {MARKS[state].icon}
          </span>
          <div className="flex min-w-0 grow flex-wrap items-baseline justify-between gap-x-3">
            <p className={`min-w-0 grow basis-[9em] ${state === "ahead" ? "text-muted" : "font-medium"}`}>
              {title}
              <span className="sr-only">: {MARKS[state].spoken()}</span>
            </p>
            {aside && <span className="text-muted text-sm tabular-nums">{aside}</span>}
            {detail && <p className="w-full text-muted text-sm">{detail}</p>}
          </div>
        </li>
      ))}
    </ol>
  );
}
