// A deposit that was begun, as the chain shows it: while this tab pays, while it is unfinished, and once it has arrived.

import { type ReactNode, useState } from "react";
import { isAmountPool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView, Operation, StepView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import type { Stage } from "../../sdk/transaction.ts";
import type { OwnerView } from "../../workers/client.ts";
import { NoteList, type NoteRow } from "../note/note-list.tsx";
import { noteRow } from "../note/note-row.tsx";
import { useStartPayment } from "../pay/draft.ts";
import type { Run } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { useWithdrawNotes } from "../withdraw/draft.ts";
import { useGiveUp } from "./draft.tsx";
import { PayButton, RunError } from "./pay-button.tsx";

type StageText = { title: string; wait: string };

function describeStage(stage: Stage): StageText {
  const texts: Partial<Record<Stage, StageText>> = {
    earlier: {
      title: t`Waiting for an earlier transaction`,
      wait: t`Your account has one pending. It may be a deposit, so nothing is sent until it is mined…`,
    },
    reset: { title: t`Confirm in your wallet`, wait: t`An older approval has to be set to zero first…` },
    approve: { title: t`Confirm in your wallet`, wait: t`Approve the exact amount for the pool…` },
    approving: { title: t`Your approval is on its way`, wait: t`Waiting for it to be mined…` },
    sign: { title: t`Confirm in your wallet`, wait: t`Waiting for your wallet…` },
    wait: { title: t`Your deposit is on its way`, wait: t`Waiting for it to reach the pool…` },
  };
  return (
    texts[stage] ?? { title: t`Preparing your deposit`, wait: t`Checking the pool's keys and your account…` }
  );
}

type Props = { owner: Owner; view: OwnerView; operation: Operation; onLeave(): void };

/** The screen while this tab sends. The operation is recorded only once the account has been checked. */
export function Paying({
  owner,
  view,
  operation,
  run,
}: Pick<Props, "owner" | "view"> & { operation?: Operation; run: Run }): ReactNode {
  const steps = operation?.steps ?? run.plan.steps.map((step): StepView => ({ ...step, state: "unsent" }));
  const { stage = "check", position } = run.timeline.at(-1) ?? {};
  const { title, wait } = describeStage(stage);
  const rows = steps.map((step) =>
    stage === "sign" && step.position === position && step.state === "pending"
      ? textRow(step, t`To confirm`, t`Your wallet has the request. Confirm it or reject it there.`)
      : stepRow(owner, view, step),
  );
  return (
    <Screen title={title} lead={leadOf(view, steps)}>
      <NoteList rows={rows} />
      <Waiting>{wait}</Waiting>
      <Button look="link" onClick={run.stop}>
        {t`Stop for now`}
      </Button>
    </Screen>
  );
}

/** The screen of an unfinished deposit. Its main button pays only for what is neither in the pool nor under way. */
export function Finish({
  owner,
  view,
  operation: { id, steps },
  run,
  onLeave,
}: Props & { run?: Run }): ReactNode {
  const [isResending, setResending] = useState(false);
  const hasUnpaid = steps.some(({ state }) => state === "unsent" || state === "void");
  const giveUp = useGiveUp(owner, id);

  return (
    <Screen
      title={hasUnpaid ? t`Finish your deposit` : t`Your deposit may be under way`}
      lead={leadOf(view, steps)}
    >
      <NoteList rows={steps.map((step) => stepRow(owner, view, step))} />
      {(hasUnpaid || isResending) && run?.error?.code !== "unconfirmed" && <RunError run={run} />}
      {(hasUnpaid || isResending) && (
        <PayButton
          key={String(hasUnpaid)}
          owner={owner}
          planKey={["resume", id, hasUnpaid]}
          makePlan={(remote, from) => remote.planResume(id, { from, resend: !hasUnpaid })}
          {...(!hasUnpaid && { look: "secondary", label: (total) => t`Resend ${total}` })}
        />
      )}
      {giveUp.error && (
        <Notice tone="danger" title={t`The deposit was not given up`}>
          {giveUp.error.message}
        </Notice>
      )}
      <div className="flex flex-wrap justify-center gap-x-6 gap-y-2">
        {!hasUnpaid && !isResending && (
          <Button look="link" onClick={() => setResending(true)}>
            {t`My wallet has nothing pending`}
          </Button>
        )}
        <Button look="link" onClick={() => giveUp.mutateAsync().then(onLeave, () => {})}>
          {t`Give up the rest`}
        </Button>
      </div>
    </Screen>
  );
}

/** The screen once every note has reached its pool. */
export function Arrived({ owner, view, operation: { steps }, onLeave }: Props): ReactNode {
  const goTo = useGoTo();
  const withdraw = useWithdrawNotes(owner);
  const startPayment = useStartPayment();
  const pool = poolAt(useRuntime().deployment, (steps[0] as StepView).pool);
  const notes = view.notes.filter(({ id }) => steps.some(({ note }) => note === id));
  const states = new Set(notes.map(({ state }) => state));
  const isSettled = [...states].every((state) => state === "spent" || state === "reclaimed");

  return (
    <Screen title={titleOf(states)}>
      <NoteList rows={steps.map((step) => stepRow(owner, view, step))} />
      {states.has("spendable") &&
        (isAmountPool(pool) ? (
          <Button onClick={() => startPayment(pool)}>{t`Make a payment`}</Button>
        ) : (
          <Button onClick={() => withdraw(notes)}>{t`Withdraw`}</Button>
        ))}
      <div className="flex flex-wrap justify-center gap-x-6 gap-y-2">
        <Button look="link" onClick={() => goTo("notes")}>
          {t`See all my notes`}
        </Button>
        <Button look={isSettled ? "primary" : "link"} onClick={onLeave}>
          {t`Make another deposit`}
        </Button>
      </div>
    </Screen>
  );
}

/** Names what most needs the visitor's attention. */
function titleOf(states: ReadonlySet<NoteView["state"]>): string {
  if (states.has("refused") || states.has("expired")) return t`Take your deposit back`;
  if (states.has("shut-out")) return t`Your deposit was shut out`;
  if (states.has("queued")) return t`Your deposit is in the pool`;
  if (states.has("spendable")) return t`Your deposit is ready`;
  if (states.has("unreadable") || states.has("withdrawing")) return t`Your deposit has arrived`;
  if (states.has("spent")) return t`Your deposit was withdrawn`;
  return states.has("reclaimed") ? t`Your deposit is back` : t`Your deposit has arrived`;
}

function leadOf({ request }: OwnerView, steps: readonly StepView[]): string {
  if (request) return t`If you close this page, open the same link in this browser to go on.`;
  const arrived = steps.filter(({ state }) => state === "done").length;
  return `${t`Notes in the pool: ${arrived} of ${steps.length}.`} ${t`If you close this page, open your phrase in this browser to go on.`}`;
}

function stepRow(owner: Owner, { notes, request }: OwnerView, step: StepView): NoteRow {
  switch (step.state) {
    case "done": {
      const note = notes.find(({ id }) => id === step.note);
      return note
        ? noteRow(owner, note, { showsJourney: true })
        : textRow(step, t`Paid`, t`The pool has it.`);
    }
    case "unsent":
      return textRow(step, t`Not paid`, t`This note has not been paid for yet.`);
    case "void":
      return {
        ...textRow(step, t`Not paid`, `${step.problem} ${t`The money is still in your wallet.`}`),
        tone: "warning",
      };
    case "pending":
      return {
        ...textRow(
          step,
          t`May be under way`,
          [
            t`Your wallet was asked for it, and the pool does not show it yet.`,
            step.problem,
            request
              ? t`If it arrives, it appears here, even if you give it up.`
              : t`If it arrives, it appears here and in My notes, even if you give it up.`,
          ].join(" "),
        ),
        tone: step.problem ? "warning" : "plain",
      };
  }
}

function textRow({ position, pool, amount }: StepView, label: string, text: string): NoteRow {
  return {
    key: position,
    pool,
    amount,
    label,
    tone: "plain",
    details: <p className="text-muted text-sm">{text}</p>,
  };
}
