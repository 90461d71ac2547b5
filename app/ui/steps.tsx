import { ArrowRight, Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { Spinner } from "./spinner.tsx";

/** A step that is "due" waits for the user. */
export type StepState = "done" | "due" | "active" | "failed" | "ahead";
export type Step = { title: string; state: StepState; detail?: ReactNode; aside?: ReactNode };

const MARKS: Record<StepState, { icon: ReactNode; colors: string; spoken: string }> = {
  done: { icon: <Check aria-hidden size={14} />, colors: "bg-accent text-on-accent", spoken: "done" },
  due: {
    icon: <ArrowRight aria-hidden size={14} />,
    colors: "bg-accent-soft text-accent",
    spoken: "your turn",
  },
  active: { icon: <Spinner />, colors: "bg-accent-soft text-accent", spoken: "in progress" },
  failed: { icon: <X aria-hidden size={14} />, colors: "bg-danger text-card", spoken: "failed" },
  ahead: { icon: null, colors: "border-2 border-line", spoken: "not reached" },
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
            className={`absolute top-7 bottom-1 left-[11px] w-0.5 rounded group-last:hidden ${state === "done" ? "bg-accent" : "bg-line"}`}
          />
          <span className={`grid size-6 shrink-0 place-items-center rounded-full ${MARKS[state].colors}`}>
            {MARKS[state].icon}
          </span>
          <div className="min-w-0 grow">
            <p className={state === "ahead" ? "text-muted" : "font-medium"}>
              {title}
              <span className="sr-only">: {MARKS[state].spoken}</span>
            </p>
            {detail && <p className="text-muted text-sm">{detail}</p>}
          </div>
          {aside && <span className="shrink-0 pt-0.5 text-muted text-sm tabular-nums">{aside}</span>}
        </li>
      ))}
    </ol>
  );
}
