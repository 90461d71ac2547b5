import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import type { Address } from "viem";
import { t } from "../../protocol/text.ts";
import { poolAt } from "../../sdk/plan.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { formatAmount } from "../ui/format.ts";

const TONES = {
  plain: "bg-well text-muted",
  good: "bg-accent-soft text-accent",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};

/** A note's state in a word or two, and what else there is to say or do about it. */
export type NoteRow = {
  key: string | number;
  /** By default its number in the list. */
  name?: string;
  pool: Address;
  amount: bigint;
  label: string;
  tone: keyof typeof TONES;
  details: ReactNode;
  /** A checkbox that stands before the row. */
  choice?: ReactNode;
};

export const needsAttention = ({ tone }: Pick<NoteRow, "tone">): boolean =>
  tone === "warning" || tone === "danger";

type Props = { title?: string; rows: NoteRow[]; isFolded?: boolean };

/** Rows that unfold. Those that need attention start unfolded, and so does a lone row unless the list `isFolded`. */
export function NoteList({ title = t`Notes`, rows, isFolded }: Props): ReactNode {
  const { deployment } = useRuntime();
  return (
    <ol aria-label={title} className="divide-y divide-line border-line border-y">
      {rows.map(({ key, name, pool, amount, label, tone, details, choice }, at) => (
        <li key={key} className="relative">
          {choice && <div className="absolute top-3.5 left-0 flex">{choice}</div>}
          <details open={(rows.length === 1 && !isFolded) || needsAttention({ tone })} className="group/note">
            <summary
              className={`flex cursor-pointer list-none flex-wrap items-center gap-x-2.5 rounded py-3 text-sm ${choice ? "ml-8" : ""}`}
            >
              <span className="shrink-0 text-muted">{name ?? t`Note ${at + 1}`}</span>
              <span className="wrap-anywhere grow font-medium tabular-nums">
                {formatAmount(amount, poolAt(deployment, pool))}
              </span>
              <Badge label={label} tone={tone} />
              <ChevronDown aria-hidden className="size-4 shrink-0 text-muted group-open/note:rotate-180" />
            </summary>
            <div className="flex flex-col gap-4 pb-4">{details}</div>
          </details>
        </li>
      ))}
    </ol>
  );
}

export function Badge({ label, tone }: Pick<NoteRow, "label" | "tone">): ReactNode {
  return (
    <span className={`inline-block rounded-full px-2.5 py-1 text-center font-medium text-xs ${TONES[tone]}`}>
      {label}
    </span>
  );
}
