// The way out of an any-amount pool that no list can close: all of a note goes back to its origin, in public.

import { type ReactNode, useState } from "react";
import { checksumAddress } from "viem";
import { listOf, t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { useOwnerView } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAddress, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { DepositedNote } from "./note-journey.tsx";
import { PublicAction } from "./public-action.tsx";
import { describeReason } from "./reason.ts";

export function ShutOut({ note }: { note: NoteView & { state: "shut-out" } }): ReactNode {
  const seats = note.seats.map(({ seat, sequencer }) => t`seat ${seat} (${formatAddress(sequencer)})`);
  return (
    <Notice
      tone="warning"
      title={t`This note is shut out`}
    >{t`Its origin, ${formatAddress(note.depositor)}, is on the screening list of ${listOf(seats)}, so it cannot pay anyone in private. ${describeReason(note.listing)} The money is safe: it can exit to its origin, or stay until the address comes off a list.`}</Notice>
  );
}

/** A note's exit, which is offered unasked only if the note is shut out. */
export function Exit({ owner, note }: { owner: Owner; note: DepositedNote }): ReactNode {
  const { deployment } = useRuntime();
  const [isAsked, setAsked] = useState(false);
  const operations = useOwnerView(owner).view?.operations ?? [];
  const isExiting =
    note.state === "withdrawing" &&
    operations.some(({ id, kind }) => id === note.operation && kind === "exit");

  if (note.state !== "spendable" && note.state !== "shut-out" && !isExiting) return null;
  if (note.state === "spendable" && !isAsked) {
    return (
      <Button look="link" onClick={() => setAsked(true)}>{t`Send it back to its origin, in public`}</Button>
    );
  }
  return (
    <>
      {note.state === "spendable" && (
        <p className="text-muted text-sm">{t`This is an exit. It is for a note that is too small for the fees, or for a time when no operator's list is safe to pay under. It costs only gas.`}</p>
      )}
      <Facts>
        <Fact label={t`An exit shows everyone`}>{formatTotal(deployment, [note])}</Fact>
        <Fact label={t`Going to its origin`}>
          <CopyableHex value={checksumAddress(note.depositor)} label={t`Copy the origin's address`} />
        </Fact>
      </Facts>
      <PublicAction
        owner={owner}
        note={note.id}
        kind="exit"
        failure={t`Could not send the exit`}
        makePlan={(remote, request) => remote.planExit(request)}
        labelOf={() => t`Exit in public`}
      />
    </>
  );
}
