// A note as its pool sees it: its state, what that means for its money, and what can be done about it.

import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { useShowPayment } from "../pay/draft.ts";
import { ReceiptButton } from "../receipt/receipt-button.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatAddress, formatAmount, formatDuration } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { useShowWithdrawal } from "../withdraw/draft.ts";
import { Exit, ShutOut } from "./exit.tsx";
import { NoteJourney, QueuePlace } from "./note-journey.tsx";
import type { NoteRow } from "./note-list.tsx";
import { describeReason } from "./reason.ts";
import { Reclaim } from "./reclaim.tsx";

const badges = (): Record<NoteView["state"], Pick<NoteRow, "label" | "tone">> => ({
  unreadable: { label: t`Cannot be read`, tone: "warning" },
  unknown: { label: t`Not found`, tone: "warning" },
  queued: { label: t`Queued`, tone: "plain" },
  overdue: { label: t`Stuck`, tone: "warning" },
  "shut-out": { label: t`Shut out`, tone: "danger" },
  delivered: { label: t`Delivered`, tone: "good" },
  spendable: { label: t`Spendable`, tone: "good" },
  withdrawing: { label: t`Withdrawing`, tone: "warning" },
  spent: { label: t`Spent`, tone: "plain" },
  refused: { label: t`Refused`, tone: "warning" },
  expired: { label: t`Expired`, tone: "warning" },
  reclaimed: { label: t`Reclaimed`, tone: "plain" },
});

export const badgeOf = (note: NoteView): Pick<NoteRow, "label" | "tone"> => ({
  ...badges()[note.state],
  // Money that waits to be reclaimed must not be folded away, whatever the note's state.
  ...(note.reclaims.length > 0 && { tone: "warning" }),
});

/** A queued note always shows its journey. `actions` come last. */
type Options = { showsJourney?: boolean; actions?: ReactNode };

export function noteRow(owner: Owner, note: NoteView, options: Options = {}): NoteRow {
  return {
    key: note.id,
    pool: note.pool,
    amount: note.amount,
    ...badgeOf(note),
    ...(note.state === "queued" && { label: t`Queued, no. ${note.ahead + 1}` }),
    ...(note.state === "queued" && note.isChange && { label: t`On its way` }),
    details: <Details owner={owner} note={note} {...options} />,
  };
}

function Details({
  owner,
  note,
  showsJourney,
  actions,
}: Options & { owner: Owner; note: NoteView }): ReactNode {
  const pool = poolAt(useRuntime().deployment, note.pool);
  const isDeposit = "index" in note && !note.isChange;
  return (
    <>
      {isDeposit && (showsJourney || note.state === "queued") && <NoteJourney pool={pool} note={note} />}
      <StateNotice owner={owner} pool={pool} note={note} />
      {isDeposit && note.state === "queued" && <QueuePlace pool={pool} note={note} />}
      {!owner.isReadOnly && (
        <>
          {isDeposit && <Reclaim owner={owner} pool={pool} note={note} />}
          {note.kind === "any" && "index" in note && <Exit owner={owner} note={note} />}
          {note.state === "spent" && <ReceiptButton owner={owner} note={note.id} />}
          {actions}
        </>
      )}
    </>
  );
}

function StateNotice({ owner, pool, note }: { owner: Owner; pool: Pool; note: NoteView }): ReactNode {
  const [showWithdrawal, showPayment] = [useShowWithdrawal(owner), useShowPayment()];
  const paid = formatAmount(note.amount + pool.commitFee, pool);
  switch (note.state) {
    case "unreadable":
      return (
        <Notice tone="warning" title={t`This page cannot tell what has happened to this note`}>
          {note.problem} {t`It keeps trying.`}
        </Notice>
      );
    case "unknown":
      return (
        <Notice
          tone="warning"
          title={t`The pool has no deposit for this note`}
        >{t`If you have just sent it, wait here and it will appear. If the deposit was never sent, or failed, the money is still in your wallet.`}</Notice>
      );
    case "overdue":
      return (
        <Notice
          tone="warning"
          title={t`The operator has not processed this change`}
        >{t`The money is safe in the pool. It can be spent once anyone has committed it.`}</Notice>
      );
    case "shut-out":
      return <ShutOut note={note} />;
    case "delivered":
      return (
        <Notice
          tone="success"
          title={t`This payment was accepted`}
        >{t`It now belongs to whoever asked for it. This page cannot see what becomes of it.`}</Notice>
      );
    case "queued":
      return note.isChange ? (
        <Notice
          tone="info"
          title={t`This change is on its way back to you`}
        >{t`It can be spent once the operator has processed it, which usually takes up to about ${formatDuration(pool.maxWait)}. Nobody can refuse it, and you may close this page.`}</Notice>
      ) : (
        <Notice
          tone="info"
          title={t`This deposit is still queued`}
        >{t`The money is safe in the pool, and can be withdrawn once its batch is screened. You may close this page and come back later.`}</Notice>
      );
    case "refused":
      return (
        <Notice
          tone="warning"
          title={t`This deposit was refused`}
        >{t`Screening did not accept it, so it cannot be withdrawn. ${describeReason(note.refusal)} The money is safe: reclaim it, and all ${paid} go back to ${formatAddress(note.depositor)}.`}</Notice>
      );
    case "expired":
      return (
        <Notice
          tone="warning"
          title={t`This deposit has expired`}
        >{t`The operator did not screen it in time, so it cannot be withdrawn. The money is safe: reclaim it, and all ${paid} go back to ${formatAddress(note.depositor)}.`}</Notice>
      );
    case "reclaimed":
      return (
        <Notice
          tone="success"
          title={t`This deposit was reclaimed`}
        >{t`All ${paid} went back to ${formatAddress(note.depositor)}. The note holds nothing now.`}</Notice>
      );
    case "spendable":
      return (
        <Notice tone="success" title={t`This note holds ${formatAmount(note.amount, pool)}`}>
          {t`It never expires. The more deposits that follow yours, the harder it is to trace.`}{" "}
          {note.kind === "any" && t`Its origin is ${formatAddress(note.depositor)}.`}
        </Notice>
      );
    case "withdrawing":
      return (
        <Notice
          tone="info"
          title={t`A withdrawal to ${formatAddress(note.to)} may be under way`}
          action={
            <Button
              look="link"
              onClick={() => (note.kind === "any" ? showPayment : showWithdrawal)(note.operation)}
            >{t`See this withdrawal`}</Button>
          }
        >{t`It has left this device, and the chain does not show it yet.`}</Notice>
      );
    case "spent":
      return (
        <Notice
          tone="info"
          title={t`This note is already spent`}
        >{t`It paid ${formatAmount(note.received, pool)} to ${formatAddress(note.to)}. A note pays only once.`}</Notice>
      );
  }
}
