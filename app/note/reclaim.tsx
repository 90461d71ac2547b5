// What a depositor can do, with no sequencer's help, for a deposit that has not become a leaf: reclaim it, or seal
// its batch. Both are public, so from any other wallet than the depositor's they take consent to the link.

import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { listOf, t } from "../../protocol/text.ts";
import type { Plan } from "../../sdk/index.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { formatAddress, formatDuration, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { DepositedNote } from "./note-journey.tsx";
import { useIsSealOverdue } from "./pool-clock.ts";
import { PublicAction } from "./public-action.tsx";

type Props = { owner: Owner; pool: Pool; note: DepositedNote };

export function Reclaim(props: Props): ReactNode {
  const { note } = props;
  if (note.reclaims.length === 0)
    return note.state === "queued" && !note.sealed && <Seal {...props} sealableAt={note.sealableAt} />;
  // Anyone can deposit a copy of a note, so the visitor's own may be any of these, or none.
  const isRepeated = note.reclaims.some(({ index }) => index !== note.index);
  const depositors = [...new Set(note.reclaims.map(({ depositor }) => formatAddress(depositor)))];
  return (
    <>
      {isRepeated && (
        <Notice
          tone="warning"
          title={t`This note was deposited more than once`}
        >{t`A deposit that was not accepted can be reclaimed, and goes back to the address that made it: ${listOf(depositors)}. Anyone can deposit a copy. If an address is not yours, you lose nothing by leaving its deposit alone.`}</Notice>
      )}
      <Action {...props} failure={t`Could not reclaim`} />
    </>
  );
}

function Seal({ sealableAt, ...props }: Props & { sealableAt: number }): ReactNode {
  const { pool } = props;
  if (!useIsSealOverdue(pool, sealableAt)) return null;
  return (
    <>
      <Notice
        tone="info"
        title={t`You can seal this batch yourself`}
      >{t`The operator has not done so yet, and it costs only gas. It is then either committed within ${formatDuration(pool.commitDeadline)}, or you can reclaim your deposit.`}</Notice>
      <Action {...props} failure={t`Could not seal the batch`} />
    </>
  );
}

function Action({ owner, note, failure }: Props & { failure: string }): ReactNode {
  const { deployment } = useRuntime();

  function labelOf({ steps, received }: Plan): string {
    if (steps.every(({ kind }) => kind === "seal")) return t`Seal the batch`;
    const depositors = note.reclaims
      .filter(({ index }) => steps.some((step) => step.index === index))
      .map(({ depositor }) => formatAddress(depositor));
    const [total, to] = [formatTotal(deployment, received), listOf([...new Set(depositors)])];
    return steps.some(({ kind }) => kind === "seal")
      ? t`Reclaim ${total} to ${to}, and seal the batch`
      : t`Reclaim ${total} to ${to}`;
  }

  return (
    <PublicAction
      owner={owner}
      note={note.id}
      kind="reclaim"
      failure={failure}
      labelOf={labelOf}
      makePlan={(remote, request) => remote.planReclaim(request)}
    />
  );
}
