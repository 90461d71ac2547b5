// Many fixed notes, folded into one row for each size and state. The past ones are folded away together.
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { plural, t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { isPast } from "../note/balance.ts";
import { Badge, NoteList, type NoteRow, needsAttention } from "../note/note-list.tsx";
import { badgeOf } from "../note/note-row.tsx";
import { useRuntime } from "../runtime/runtime.ts";
import { formatAmount } from "../ui/format.ts";

/** Up to this many notes are not grouped: they fit on a phone's screen, and folding would only add a click. */
const FEW_NOTES = 8;

type Props = { notes: NoteView[]; rowOf(note: NoteView): NoteRow };

export function NoteGroups({ notes, rowOf }: Props): ReactNode {
  if (notes.length <= FEW_NOTES) return <NoteList rows={notes.map(rowOf)} />;
  const isOver = (note: NoteView): boolean => isPast(note) && note.reclaims.length === 0;
  const past = notes.filter(isOver);
  return (
    <div className="divide-y divide-line border-line border-y">
      <Groups notes={notes.filter((note) => !isOver(note))} rowOf={rowOf} />
      {past.length > 0 && (
        <Fold title={plural(past.length, "# past note", "# past notes")}>
          <Groups notes={past} rowOf={rowOf} />
        </Fold>
      )}
    </div>
  );
}

function Groups({ notes, rowOf }: Props): ReactNode {
  const { deployment } = useRuntime();
  const keyOf = (note: NoteView): string => `${note.pool} ${note.state} ${badgeOf(note).tone}`;
  return Array.from(new Map(notes.map((note) => [keyOf(note), note])), ([key, sample]) => {
    const group = notes.filter((note) => keyOf(note) === key);
    const title = t`${group.length} × ${formatAmount(sample.amount, poolAt(deployment, sample.pool))}`;
    return (
      <Fold key={key} title={title} badge={badgeOf(sample)}>
        <NoteList title={title} rows={group.map(rowOf)} />
      </Fold>
    );
  });
}

type FoldProps = { title: string; badge?: Pick<NoteRow, "label" | "tone">; children: ReactNode };

function Fold({ title, badge, children }: FoldProps): ReactNode {
  return (
    <details open={badge && needsAttention(badge)}>
      <summary className="flex cursor-pointer list-none flex-wrap items-center gap-x-2.5 rounded py-3">
        <span className="wrap-anywhere grow font-medium tabular-nums">{title}</span>
        {badge && <Badge {...badge} />}
        <ChevronDown aria-hidden className="size-4 shrink-0 text-muted [[open]>summary>&]:rotate-180" />
      </summary>
      <div className="pb-3 sm:pl-3">{children}</div>
    </details>
  );
}
