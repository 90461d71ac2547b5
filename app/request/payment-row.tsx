// A requested payment, as its payer sees it.

import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import type { DepositedNote } from "../note/note-journey.tsx";
import type { NoteRow } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { Reclaim } from "../note/reclaim.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Notice } from "../ui/notice.tsx";

/** The row of an ordinary deposit, with a name of its own and other details while it is queued. */
export function paymentRow(owner: Owner, note: NoteView): NoteRow {
  const row = { ...noteRow(owner, note), name: t`Payment` };
  return note.state === "queued" ? { ...row, details: <Queued owner={owner} note={note} /> } : row;
}

function Queued({ owner, note }: { owner: Owner; note: DepositedNote }): ReactNode {
  const { deployment } = useRuntime();
  return (
    <>
      <Notice tone="info" title={t`It waits to be screened`}>
        {t`The money is safe in the pool. It reaches the payee once it has passed screening, and otherwise you can take it back. You may close this page, and open the same link later.`}
      </Notice>
      <Reclaim owner={owner} pool={poolAt(deployment, note.pool)} note={note} />
    </>
  );
}
