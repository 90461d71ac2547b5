import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { placeOf } from "../../protocol/state.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { useStatus } from "../runtime/runtime.ts";
import { BatchCells } from "../ui/batch-cells.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatCount, formatDuration, formatMoment } from "../ui/format.ts";
import { type Step, Steps } from "../ui/steps.tsx";

/** A note that its pool has a deposit for. */
export type DepositedNote = Extract<NoteView, { index: number }>;

/** A deposit's way from the queue into the tree, and its place in its batch. */
export function NoteJourney({ pool, note }: { pool: Pool; note: DepositedNote }): ReactNode {
  const { batch, position } = placeOf({ batchSize: note.batch.size }, note.index);
  return (
    <>
      <Steps label={t`Your deposit's progress`} steps={stepsOf(pool, note)} />
      <div className="flex flex-col gap-3 rounded-xl bg-well p-4">
        <p className="flex justify-between gap-3 text-sm">
          <span className="font-medium">{t`Batch ${batch}`}</span>
          <span className="text-muted">{t`${note.batch.deposits.length} of ${note.batch.size} places taken, with yours outlined`}</span>
        </p>
        <BatchCells batch={note.batch} own={position} />
      </div>
    </>
  );
}

function stepsOf(pool: Pool, note: DepositedNote): Step[] {
  type Progress = Omit<Step, "title">;
  const ahead: Progress = { state: "ahead" };
  const done: Progress = { state: "done" };
  const steps = (queued: Progress, screened: Progress, spendable: Progress): Step[] => [
    { title: t`Queued`, ...queued },
    { title: t`Screened`, ...screened },
    { title: t`Spendable`, ...spendable },
  ];

  switch (note.state) {
    case "queued": {
      const filling = t`The batch closes when it is full, or after about ${formatDuration(pool.maxWait)}.`;
      const screening = t`The operator is checking the depositors and proving the batch.`;
      return note.sealed
        ? steps(done, { state: "active", detail: screening }, ahead)
        : steps({ state: "active", detail: filling }, ahead, ahead);
    }
    case "spendable":
    case "withdrawing":
    case "shut-out":
    case "delivered":
    case "spent":
      return steps(done, done, done);
    default:
      return steps(done, { state: "failed" }, ahead);
  }
}

/** Where a queued deposit stands, and the time by which the contract settles it one way or the other. */
export function QueuePlace({ pool, note }: { pool: Pool; note: NoteView & { state: "queued" } }): ReactNode {
  const now = useStatus().pools.find((each) => each.pool.address === pool.address)?.figures?.now ?? 0;
  return (
    <Facts>
      <Fact label={t`Place in the queue`}>{formatCount(note.ahead + 1)}</Fact>
      {note.sealed ? (
        <Fact label={t`Spendable or reclaimable by`}>{formatMoment(note.expiresAt)}</Fact>
      ) : (
        <>
          <Fact label={t`Anyone can close its batch from`}>{formatMoment(note.sealableAt)}</Fact>
          <Fact label={t`Spendable or reclaimable by, if closed at once`}>
            {formatMoment(Math.max(note.sealableAt, now) + pool.commitDeadline)}
          </Fact>
        </>
      )}
    </Facts>
  );
}
