// One asset in the any-amount pools: its balance first, and then the notes and the latest payments.

import type { ReactNode } from "react";
import { checksumAddress } from "viem";
import { t } from "../../protocol/text.ts";
import type { AmountPool, NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { isInBalance, isPast } from "../note/balance.ts";
import { BalanceFacts } from "../note/balance-facts.tsx";
import { NoteList, type NoteRow } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { LateCommit, StuckChange } from "../note/stuck-change.tsx";
import { usePayFromNotes, useStartPayment } from "../pay/draft.ts";
import { ReceiptButton } from "../receipt/receipt-button.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAddress, formatAmount } from "../ui/format.ts";

type Props = { owner: Owner; pool: AmountPool; notes: NoteView[] };
type SpentNote = NoteView & { state: "spent" };

/** How many past notes are shown. The History page has the rest. */
const LATEST = 5;

export function AssetNotes({ owner, pool, notes }: Props): ReactNode {
  const { deployment } = useRuntime();
  const [startPayment, payFrom] = [useStartPayment(), usePayFromNotes()];

  function rowOf(note: NoteView): NoteRow {
    const actions = note.state === "spendable" && (
      <>
        {note.isAlone && <LateCommit owner={owner} pool={poolAt(deployment, note.pool)} note={note} />}
        <Button look="link" onClick={() => payFrom([note])}>{t`Pay out all of this note`}</Button>
      </>
    );
    const row = { ...noteRow(owner, note, { actions }), name: note.isChange ? t`Change` : t`Deposit` };
    if (note.state !== "spent") return row;
    return {
      ...row,
      name: formatAddress(note.to),
      amount: note.received,
      label: note.isExit ? t`Exited` : t`Paid`,
      details: <Payout owner={owner} pool={pool} note={note} />,
    };
  }

  const list = (title: string, some: NoteView[]): ReactNode =>
    some.length > 0 && (
      <div className="flex flex-col gap-2">
        <h2 className="font-medium text-muted text-sm">{title}</h2>
        <NoteList title={title} rows={some.toReversed().map(rowOf)} isFolded />
      </div>
    );

  return (
    <>
      <BalanceFacts pool={pool} notes={notes} />
      {!owner.isReadOnly && <StuckChange owner={owner} notes={notes} />}
      {!owner.isReadOnly && notes.some(isInBalance) && (
        <Button onClick={() => startPayment(pool)}>{t`Pay in ${pool.symbol}`}</Button>
      )}
      {list(
        t`${pool.symbol} notes`,
        notes.filter((note) => !isPast(note)),
      )}
      {list(t`${pool.symbol} history`, notes.filter(isPast).slice(-LATEST))}
    </>
  );
}

function Payout({ owner, pool, note }: Omit<Props, "notes"> & { note: SpentNote }): ReactNode {
  const { amount, to, received, fee, change = 0n, isChange, isExit } = note;
  return (
    <>
      <Facts>
        <Fact label={isExit ? t`Sent in public to its origin` : t`Recipient`}>
          <CopyableHex value={checksumAddress(to)} label={t`Copy the recipient's address`} />
        </Fact>
        <Fact label={isChange ? t`From change of` : t`From a deposit of`}>{formatAmount(amount, pool)}</Fact>
        <Fact label={t`Received`}>{formatAmount(received, pool)}</Fact>
        {!isExit && <Fact label={t`Fees`}>{formatAmount(fee, pool)}</Fact>}
        {!isExit && <Fact label={t`Change`}>{formatAmount(change, pool)}</Fact>}
      </Facts>
      {!owner.isReadOnly && !isExit && <ReceiptButton owner={owner} note={note.id} />}
    </>
  );
}
