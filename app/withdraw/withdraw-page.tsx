// The form of a withdrawal, until some of it has left the device.

import { type ReactNode, useState } from "react";
import { MAX_NOTES } from "../../protocol/amount.ts";
import { encodeNote, readNotes } from "../../protocol/fixed/note.ts";
import { sharedKindOf } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { NoteList } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { viewKeyProblem } from "../phrase/open-phrase.tsx";
import { isRunning, type Run, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { LeftOut, Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { TextOrFile } from "../ui/text-or-file.tsx";
import { BLANK_DRAFT, useDraft } from "./draft.ts";
import { Outcome, Running } from "./progress.tsx";
import { NewWithdrawal, Unsent } from "./review.tsx";

// The two pages are one download, so that the site cannot tell which kind of note a visitor has.
export { PayPage } from "../pay/pay-page.tsx";

/** The states of a note that has no part in a new withdrawal. Any other that cannot be sent is named as left out. */
const SETTLED: NoteView["state"][] = ["spent", "reclaimed", "withdrawing"];

export default function WithdrawPage(): ReactNode {
  const [{ owner, operation }] = useDraft();
  return owner && operation ? <Begun key={operation} owner={owner} id={operation} /> : <WithdrawForm />;
}

function Begun({ owner, id }: { owner: Owner; id: string }): ReactNode {
  const { view, error } = useOwnerView(owner);
  const run = useRuns()[id];
  const operation = view?.operations.find((each) => each.id === id);

  if (run && isRunning(run) && operation?.state !== "done")
    return <Running operation={operation} run={run} />;
  if (!view) {
    return (
      <Screen title={t`Your withdrawal`}>
        <Waiting>{error ? t`${error.message} It may still be under way.` : t`Looking in the pools…`}</Waiting>
      </Screen>
    );
  }
  if (!operation || operation.state === "unsent") return <WithdrawForm unsent={run} />;
  return <Outcome owner={owner} view={view} operation={operation} run={run} />;
}

/** `unsent` is the last run, if nothing of it left the device. */
function WithdrawForm({ unsent }: { unsent?: Run }): ReactNode {
  const [{ owner, chosen }, setDraft] = useDraft();
  const goTo = useGoTo();
  const canPay = Boolean(useRuntime().deployment.amountPools?.length);
  return (
    <Screen title={t`Withdraw`} lead={t`Your notes stay on this device. Only proofs are sent.`}>
      {!chosen?.length && <NoteField />}
      {owner && chosen?.length !== 0 ? (
        <Notes owner={owner} chosen={chosen} unsent={unsent} />
      ) : (
        <Button look="secondary" onClick={() => goTo("notes")}>{t`Choose from My notes`}</Button>
      )}
      {canPay && !owner && (
        <p className="text-center text-muted text-sm">
          {t`This page takes whole notes of fixed sizes.`}{" "}
          <Button look="link" onClick={() => goTo("pay")}>{t`Pay any amount instead`}</Button>
        </p>
      )}
      {Boolean(chosen?.length) && (
        <Button look="link" onClick={() => setDraft(BLANK_DRAFT)}>{t`Withdraw other notes`}</Button>
      )}
    </Screen>
  );
}

function notesIn(text: string): string[] {
  try {
    return readNotes(text).notes.map(encodeNote);
  } catch {
    return [];
  }
}

function NoteField(): ReactNode {
  const { open } = useRuntime();
  const [{ text }, setDraft] = useDraft();
  const [problem, setProblem] = useState<string>();

  function change(next: string, fileProblem?: string): void {
    const isViewKey = sharedKindOf(next) === "viewKey";
    setProblem(isViewKey ? viewKeyProblem() : fileProblem);
    const owner = isViewKey || next.trim() === "" ? undefined : open({ notes: next });
    setDraft((draft) => ({ ...draft, text: next, owner, chosen: undefined, operation: undefined }));
  }

  /** Adds a file's notes to the field. The rest of it may be huge, or another secret. */
  function openFile(file: string): void {
    try {
      const { notes, problems } = readNotes(file);
      const known = notesIn(text);
      const added = notes.map(encodeNote).filter((note) => !known.includes(note));
      const problem = problems.join(" ") || undefined;
      if (added.length === 0) setProblem(problem ?? t`This file adds no note that is not here already.`);
      else change([...(known.length > 0 ? [text.trim()] : []), ...added].join("\n\n"), problem);
    } catch (error) {
      setProblem(sharedKindOf(file) === "viewKey" ? viewKeyProblem() : (error as Error).message);
    }
  }

  return (
    <TextOrFile
      label={t`Your notes`}
      kind="note"
      text={text}
      placeholder={t`Paste one or more exported notes, or drop their files here`}
      problem={problem}
      // Masked until it is clicked, so that a screenshot of the form gives no note away.
      className="not-focus:not-placeholder-shown:[-webkit-text-security:disc]"
      onType={change}
      file={{ onText: openFile, onProblem: setProblem }}
    />
  );
}

function Notes({ owner, chosen, unsent }: { owner: Owner; chosen?: string[]; unsent?: Run }): ReactNode {
  const { view, error, isSearching } = useOwnerView(owner);
  if (error) {
    return (
      <Notice tone="danger" title={t`No note can be used`}>
        {error.message}
      </Notice>
    );
  }
  if (!view || isSearching) return <Waiting>{t`Looking in the pools…`}</Waiting>;

  const notes = view.notes.filter(({ id }) => chosen?.includes(id) ?? true);
  const open = notes.filter(({ state }) => !SETTLED.includes(state));
  const isSpendable = ({ state }: NoteView): boolean => state === "spendable";
  const taken = open.length > MAX_NOTES ? open.filter(isSpendable).slice(0, MAX_NOTES) : open;
  const problems = [
    ...view.problems,
    ...(taken.length < open.length ? [t`At most ${MAX_NOTES} spendable notes are taken at a time.`] : []),
  ];
  return (
    <>
      {taken.some(isSpendable) && <Unsent run={unsent} cancelled={t`Withdrawal cancelled`} />}
      <LeftOut problems={problems} />
      <NoteList rows={notes.map((note) => noteRow(owner, note))} />
      {!chosen && taken.some(isSpendable) && (
        <p className="text-muted text-sm">{t`If someone gave you a note, they can withdraw it until you do, and will see where it is paid.`}</p>
      )}
      {taken.some(isSpendable) && <NewWithdrawal owner={owner} notes={taken.map(({ id }) => id)} />}
    </>
  );
}
