// The notes of the fixed pools: what they add up to, and what can be done with each.

import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { MAX_NOTES } from "../../protocol/amount.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { NoteList } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";
import { useWithdrawNotes } from "../withdraw/draft.ts";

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
  const spendable = notes.filter(({ state }) => state === "spendable").slice(0, MAX_NOTES);
  return (
    <>
      <Balance notes={notes} />
      <NoteList
        rows={notes.map((note) => noteRow(owner, note, { actions: <Actions owner={owner} note={note} /> }))}
      />
      {spendable.length > 1 && (
        <Button
          look="secondary"
          onClick={() => withdraw(spendable)}
        >{t`Withdraw ${spendable.length} notes together`}</Button>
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

function Actions({ owner, note }: { owner: Owner; note: NoteView }): ReactNode {
  const { deployment } = useRuntime();
  const withdraw = useWithdrawNotes(owner);
  const pool = poolAt(deployment, note.pool);
  const exporting = useMutation({
    async mutationFn() {
      const text = `Slotpool note

Whoever has this note can withdraw its deposit. Keep this file private.
To withdraw, give it to the Withdraw page.

Amount: ${formatAmount(note.amount, pool)}
Chain:  ${deployment.chainName} (${deployment.chainId})
Pool:   ${pool.address}

${await owner.ask((remote) => remote.exportNote(note.id))}
`;
      // Browsers keep the names of downloads, so the name tells nothing of the note.
      saveFile("slotpool-note.txt", "text/plain", text);
    },
  });
  return (
    <>
      {note.state === "spendable" && <Button onClick={() => withdraw([note])}>{t`Withdraw`}</Button>}
      <Button look="link" icon={Download} onClick={() => exporting.mutate()}>{t`Export this note`}</Button>
      {exporting.isSuccess && (
        <Notice
          tone="info"
          title={t`The file is as good as the money`}
        >{t`Whoever has it can withdraw this one note, and so can you, until one of you does.`}</Notice>
      )}
      {exporting.error && (
        <Notice tone="danger" title={t`The note was not exported`}>
          {exporting.error.message} {t`No money is affected.`}
        </Notice>
      )}
    </>
  );
}
