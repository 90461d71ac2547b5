// A note as its pool sees it: its state, what that means for its money, and what can be done about it.
import type { ReactNode } from "react";
import type { Refusal } from "../../protocol/api.ts";
import type { Pool } from "../../protocol/deployment.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { ReceiptButton } from "../receipt/receipt-button.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatAddress, formatAmount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { useShowWithdrawal } from "../withdraw/draft.ts";
import { NoteJourney, QueuePlace } from "./note-journey.tsx";
import type { NoteRow } from "./note-list.tsx";
import { Reclaim } from "./reclaim.tsx";

const BADGES: Record<NoteView["state"], Pick<NoteRow, "label" | "tone">> = {
  unreadable: { label: "Cannot be read", tone: "warning" },
  unknown: { label: "Not found", tone: "warning" },
  queued: { label: "Queued", tone: "plain" },
  overdue: { label: "Stuck", tone: "warning" },
  "shut-out": { label: "Shut out", tone: "danger" },
  delivered: { label: "Delivered", tone: "good" },
  spendable: { label: "Spendable", tone: "good" },
  withdrawing: { label: "Withdrawing", tone: "warning" },
  spent: { label: "Spent", tone: "plain" },
  refused: { label: "Refused", tone: "warning" },
  expired: { label: "Expired", tone: "warning" },
  reclaimed: { label: "Reclaimed", tone: "plain" },
};

const REASONS: Record<Refusal["verdict"], string> = {
  denied: "The depositing address is on a deny list",
  "not-allowed": "The depositing address is on none of the allow lists",
  repeated: "The same note had already been accepted",
};

/** A queued note always shows its journey. `actions` come last. */
type Options = { showsJourney?: boolean; actions?: ReactNode };

export function noteRow(owner: Owner, note: NoteView, options: Options = {}): NoteRow {
  return {
    key: note.id,
    pool: note.pool,
    amount: note.amount,
    ...BADGES[note.state],
    ...(note.state === "queued" && { label: `Queued, no. ${note.ahead + 1}` }),
    // Money that waits to be reclaimed must not be folded away, whatever the note's state.
    ...(note.reclaims.length > 0 && { tone: "warning" }),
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
  const isDeposited = "index" in note;
  return (
    <>
      {isDeposited && (showsJourney || note.state === "queued") && <NoteJourney pool={pool} note={note} />}
      <StateNotice owner={owner} pool={pool} note={note} />
      {note.state === "queued" && <QueuePlace pool={pool} note={note} />}
      {isDeposited && <Reclaim owner={owner} pool={pool} note={note} />}
      {note.state === "spent" && <ReceiptButton owner={owner} note={note.id} />}
      {actions}
    </>
  );
}

function StateNotice({ owner, pool, note }: { owner: Owner; pool: Pool; note: NoteView }): ReactNode {
  const showWithdrawal = useShowWithdrawal(owner);
  const paid = formatAmount(note.amount + pool.commitFee, pool);
  switch (note.state) {
    case "unreadable":
      return (
        <Notice tone="warning" title="This page cannot tell what has happened to this note">
          {note.problem} It keeps trying.
        </Notice>
      );
    case "unknown":
      return (
        <Notice tone="warning" title="The pool has no deposit for this note">
          If you have just sent it, wait here and it will appear. If the deposit was never sent, or failed,
          the money is still in your wallet.
        </Notice>
      );
    case "queued":
      return (
        <Notice tone="info" title="This deposit is still queued">
          The money is safe in the pool, and can be withdrawn once its batch is screened. You may close this
          page and come back later.
        </Notice>
      );
    case "refused":
      return (
        <Notice tone="warning" title="This deposit was refused">
          The sequencer did not accept it, so it cannot be withdrawn. {describeRefusal(note.refusal)} The
          money is safe: reclaim it, and all {paid} go back to {formatAddress(note.depositor)}.
        </Notice>
      );
    case "expired":
      return (
        <Notice tone="warning" title="This deposit has expired">
          No sequencer committed its batch in time, so it cannot be withdrawn. The money is safe: reclaim it,
          and all {paid} go back to {formatAddress(note.depositor)}.
        </Notice>
      );
    case "reclaimed":
      return (
        <Notice tone="success" title="This deposit was reclaimed">
          All {paid} went back to {formatAddress(note.depositor)}. The note holds nothing now.
        </Notice>
      );
    case "spendable":
      return (
        <Notice tone="success" title={`This note holds ${formatAmount(note.amount, pool)}`}>
          It never expires. The more deposits that follow yours, the harder it is to trace.
        </Notice>
      );
    case "withdrawing":
      return (
        <Notice
          tone="info"
          title={`A withdrawal to ${formatAddress(note.to)} may be under way`}
          action={
            <Button look="link" onClick={() => showWithdrawal(note.operation)}>
              See this withdrawal
            </Button>
          }
        >
          It has left this device, and the chain does not show it yet.
        </Notice>
      );
    case "spent":
      return (
        <Notice tone="info" title="This note is already spent">
          It paid {formatAmount(note.received, pool)} to {formatAddress(note.to)}. A note pays only once.
        </Notice>
      );
  }
}

function describeRefusal(refusal: Refusal | null | undefined): string {
  if (refusal === undefined) return "";
  if (refusal === null) return "The sequencers that this page asks give no reason.";
  const lists = refusal.lists.map(
    ({ name, date, sha256 }) => `${name} of ${date} (SHA-256 ${sha256.slice(0, 12)}…)`,
  );
  return `Its reason: “${REASONS[refusal.verdict]}${refusal.verdict === "repeated" ? "" : `: ${lists.join(", ")}`}.”`;
}
