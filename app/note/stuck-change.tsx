// What its owner can do for change that no sequencer commits: seal its batch, and after the deadline commit it.

import { type ReactNode, useState } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { isRunning, useOwnerView } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Checkbox } from "../ui/choice.tsx";
import { formatDuration, formatMoment } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { DepositedNote } from "./note-journey.tsx";
import { useIsSealOverdue, usePoolTime } from "./pool-clock.ts";
import { PublicAction, useRunFor } from "./public-action.tsx";

type Props = { owner: Owner; pool: Pool; note: DepositedNote };

/** Shows nothing while the sequencers do their work. One seal or commit serves all the change in a batch. */
export function StuckChange({ owner, notes }: { owner: Owner; notes: readonly NoteView[] }): ReactNode {
  const { deployment } = useRuntime();
  const batches = new Map(
    notes.flatMap((note) =>
      note.isChange && (note.state === "queued" || note.state === "overdue")
        ? [[`${note.pool} ${note.batch.number}`, note] as const]
        : [],
    ),
  );
  return Array.from(batches, ([key, note]) => {
    const props = { owner, pool: poolAt(deployment, note.pool), note };
    if (note.state === "overdue") return <LateCommit key={key} {...props} />;
    return note.sealed ? (
      <Sealed key={key} {...props} expiresAt={note.expiresAt} />
    ) : (
      <Seal key={key} {...props} sealableAt={note.sealableAt} />
    );
  });
}

function Seal({ owner, pool, note, sealableAt }: Props & { sealableAt: number }): ReactNode {
  if (!useIsSealOverdue(pool, sealableAt)) return null;
  return (
    <>
      <Notice
        tone="warning"
        title={t`The operator has not sealed the batch with your change`}
      >{t`The money is safe. You can seal it yourself, for gas only. If it is then not committed within ${formatDuration(pool.commitDeadline)}, you can do that here too.`}</Notice>
      <PublicAction
        owner={owner}
        note={note.id}
        kind="commit"
        failure={t`Could not seal the batch`}
        makePlan={(remote, request) => remote.planCommit(request)}
        labelOf={() => t`Seal the batch`}
      />
    </>
  );
}

function Sealed({ expiresAt, ...props }: Props & { expiresAt: number }): ReactNode {
  const { owner, pool, note } = props;
  const now = usePoolTime(pool);
  const isOwnSeal = useOwnerView(owner).view?.operations.some(({ steps }) =>
    steps.some((step) => step.kind === "seal" && step.note === note.id),
  );
  if (now > expiresAt) return <LateCommit {...props} />;
  // A sequencer that is at work needs only a small part of the time that it has.
  if (!isOwnSeal && now < expiresAt - pool.commitDeadline / 2) return null;
  return (
    <Notice
      tone="info"
      title={t`Your change waits for the operator`}
    >{t`The money is safe. If it is not committed by ${formatMoment(expiresAt)}, you can do so here.`}</Notice>
  );
}

/** Offers to commit change that is overdue, or that has been committed only alone. */
export function LateCommit({ owner, note }: Props): ReactNode {
  const [isAlone, setAlone] = useState(false);
  const run = useRunFor("commit", note.id);
  const steps = useOwnerView(owner).view?.operations.flatMap((operation) => operation.steps) ?? [];
  const isSpendable = note.state === "spendable";
  // A commit that another has overtaken is reverted, or else fails when the wallet estimates its gas.
  const mayHaveLostRace =
    steps.some((step) => step.kind === "commit" && step.note === note.id && step.state === "void") ||
    (run?.plan.steps[0]?.kind === "commit" && run.error?.code === "wallet");

  return (
    <>
      {isSpendable ? (
        <Notice
          tone="warning"
          title={t`This change was committed alone`}
        >{t`A payment from it points to the few withdrawals that made its batch. If you can still commit it the usual way, it hides among the whole pool again.`}</Notice>
      ) : (
        <Notice
          tone="warning"
          title={t`Your change is stuck, and you can commit it yourself`}
        >{t`The operator did not do so in time. The money is safe. Your browser downloads one more key and makes a proof, and your wallet pays the gas.`}</Notice>
      )}
      {(mayHaveLostRace || isAlone) && !isSpendable && (
        <Checkbox checked={isAlone} disabled={isRunning(run)} onChange={setAlone}>
          {t`Commit it alone, as a last resort`}
          <span className="block text-muted text-sm">{t`For when another commit gets in ahead of yours each time. Nobody can overtake this one.`}</span>
        </Checkbox>
      )}
      <PublicAction
        owner={owner}
        note={note.id}
        kind="commit"
        failure={t`Could not commit the change`}
        planKey={isAlone}
        makePlan={(remote, request) => remote.planCommit({ ...request, alone: isAlone })}
        labelOf={({ steps: [step] }) => (step?.isAlone ? t`Prove and commit alone` : t`Prove and commit`)}
      />
    </>
  );
}
