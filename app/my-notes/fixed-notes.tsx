// The notes of the fixed pools: what they add up to, and what can be done with each.

import { type ReactNode, useState } from "react";
import { MAX_NOTES } from "../../protocol/amount.ts";
import { plural, t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import type { NoteRow } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatTotal } from "../ui/format.ts";
import { useWithdrawNotes } from "../withdraw/draft.ts";
import { ExportNote } from "./export-note.tsx";
import { NoteGroups } from "./note-groups.tsx";

const otherStates = (): [label: string, states: NoteView["state"][]][] => [
  [t`Queued`, ["queued"]],
  [t`Withdrawing`, ["withdrawing"]],
  [t`To reclaim`, ["refused", "expired"]],
  [t`Cannot be read`, ["unreadable"]],
  [t`Withdrawn`, ["spent"]],
  [t`Reclaimed`, ["reclaimed"]],
];

export function FixedNotes({ owner, notes }: { owner: Owner; notes: NoteView[] }): ReactNode {
  const withdraw = useWithdrawNotes(owner);
  const [ticked, setTicked] = useState<string[]>([]);
  const spendable = notes.filter(({ state }) => state === "spendable");
  const chosen = spendable.filter(({ id }) => ticked.includes(id));
  const together = chosen.length > 0 ? chosen : spendable.slice(0, MAX_NOTES);

  function rowOf(note: NoteView): NoteRow {
    const name = t`Note ${notes.indexOf(note) + 1}`;
    const isChosen = chosen.includes(note);
    const actions = (
      <>
        {note.state === "spendable" && <Button onClick={() => withdraw([note])}>{t`Withdraw`}</Button>}
        <ExportNote owner={owner} note={note} />
      </>
    );
    const choice = note.state === "spendable" && spendable.length > 1 && (
      <input
        type="checkbox"
        className="size-5"
        aria-label={name}
        checked={isChosen}
        disabled={!isChosen && chosen.length === MAX_NOTES}
        onChange={() => setTicked(isChosen ? ticked.filter((id) => id !== note.id) : [...ticked, note.id])}
      />
    );
    return { ...noteRow(owner, note, { actions }), name, choice };
  }

  return (
    <>
      <Balance notes={notes} />
      <NoteGroups notes={notes} rowOf={rowOf} />
      {spendable.length > 1 && (
        <>
          <Button look="secondary" onClick={() => withdraw(together)}>
            {chosen.length > 0
              ? plural(chosen.length, "Withdraw # ticked note", "Withdraw # ticked notes")
              : t`Withdraw ${together.length} notes together`}
          </Button>
          <p className="text-center text-muted text-sm">{t`To withdraw only some, tick them. At most ${MAX_NOTES} go together.`}</p>
        </>
      )}
    </>
  );
}

function Balance({ notes }: { notes: NoteView[] }): ReactNode {
  const { deployment } = useRuntime();
  /** A deposit that goes back brings its fee along. */
  const refundedFee = ({ state, pool }: NoteView): bigint =>
    ["refused", "expired", "reclaimed"].includes(state) ? poolAt(deployment, pool).commitFee : 0n;
  const totalOf = (states: NoteView["state"][]): string =>
    formatTotal(
      deployment,
      notes
        .filter(({ state }) => states.includes(state))
        .map((note) => ({ token: note.token, amount: note.amount + refundedFee(note) })),
    );
  return (
    <Facts>
      <Fact label={t`Spendable`}>
        <strong className="font-semibold text-2xl tracking-tight">
          {totalOf(["spendable"]) || (totalOf(["unreadable"]) ? t`Not known` : t`Nothing`)}
        </strong>
      </Fact>
      {otherStates()
        .filter(([, states]) => totalOf(states))
        .map(([label, states]) => (
          <Fact key={label} label={label}>
            {totalOf(states)}
          </Fact>
        ))}
    </Facts>
  );
}
