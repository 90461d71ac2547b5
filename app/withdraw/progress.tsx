// A withdrawal that was begun, as the chain shows it: while this tab proves and sends, and afterwards.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Address, checksumAddress } from "viem";
import type { Deployment } from "../../protocol/deployment.ts";
import { currentLocale, plural, t } from "../../protocol/text.ts";
import type { Operation, StepView } from "../../sdk/index.ts";
import type { Stage } from "../../sdk/transaction.ts";
import type { OwnerView } from "../../workers/client.ts";
import { NoteList, type NoteRow } from "../note/note-list.tsx";
import { isRunning, type Run } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { useNow } from "../ui/clock.ts";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatSteps, formatTime, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { type Step, Steps } from "../ui/steps.tsx";
import { Amounts, gasMoneyOf } from "./amounts.tsx";
import { BLANK_DRAFT, useDraft } from "./draft.ts";
import { RouteAndReview } from "./review.tsx";

/** A relayer's transaction needs some time to be mined, so it counts as late only after this. */
const LATE_SECONDS = 300;
const HUNDREDTHS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

const titles = (): Record<Operation["state"], string> => ({
  done: t`Withdrawal complete`,
  pending: t`Your withdrawal may be under way`,
  partial: t`Withdrawal partly done`,
  void: t`The withdrawal did not go through`,
  unsent: t`Nothing was sent`,
});

/** The screen while this tab sends. The operation is recorded only once every note is proved. */
export function Running({ operation, run }: { operation?: Operation; run: Run }): ReactNode {
  const { deployment } = useRuntime();
  const now = useNow(100);
  const { plan } = run;
  const steps = operation?.steps ?? plan.steps.map((step): StepView => ({ ...step, state: "unsent" }));
  // Once the last proof is made, sending begins at once.
  const isSending =
    steps.some(({ state }) => state !== "unsent") ||
    plan.steps.every(
      ({ leftOut, position }) => leftOut || stagesOf(run, position).some(({ stage }) => stage === "proved"),
    );
  const sending = plan.from
    ? t`Confirm in your wallet, once for each note. The payment then shows here.`
    : t`The relayer pays the recipient. The payment then shows here.`;

  return (
    <Screen
      title={isSending ? t`Sending your withdrawal` : t`Proving your withdrawal`}
      lead={isSending ? sending : t`This happens on your device. Nothing has been sent yet.`}
    >
      <NoteList rows={steps.map((step) => stepRow(deployment, step, run, now))} />
      <RelayerDeadline steps={steps} via={plan.via} />
      <Summary to={plan.to} steps={steps} operation={operation} />
      <Button look={isSending ? "link" : "secondary"} onClick={run.stop}>
        {isSending ? t`Stop waiting` : t`Cancel`}
      </Button>
    </Screen>
  );
}

type OutcomeProps = { owner: Owner; view: OwnerView; operation: Operation; run?: Run };

/** Shows a withdrawal and goes on following the chain, so a payment that arrives late shows as paid. */
export function Outcome({ owner, view, operation, run }: OutcomeProps): ReactNode {
  const { deployment, reread } = useRuntime();
  const [, setDraft] = useDraft();
  const [isRetrying, setRetrying] = useState(false);
  const { id, state, steps } = operation;
  const paid = steps.filter((step) => step.state === "done");
  const rest = steps.flatMap((step) => (step.state === "done" || !step.note ? [] : [step.note]));
  const canRetry = view.notes.some(
    (note) => rest.includes(note.id) && (note.state === "spendable" || note.state === "withdrawing"),
  );
  const dismissal = useMutation({
    mutationFn: () => owner.ask((remote) => remote.dismiss(id)).then(reread),
    onSuccess: () => setDraft({ ...BLANK_DRAFT, owner, chosen: rest }),
  });
  const error =
    dismissal.error ??
    (["aborted", "unconfirmed", "void"].includes(run?.error?.code ?? "") ? undefined : run?.error);

  function retry(): void {
    // The recipient needs gas money only once.
    const gasMoney = steps.some((step) => step.gasMoney && step.state !== "done");
    setDraft((draft) => ({ ...draft, via: operation.via ?? draft.via, gasMoney }));
    setRetrying(true);
  }

  const arrived =
    steps.length === 1 ? t`The money has not arrived.` : t`${paid.length} of ${steps.length} notes arrived.`;
  const soFar =
    steps.length === 1
      ? t`The chain does not show it yet.`
      : t`${paid.length} of ${steps.length} notes arrived so far.`;
  const lead =
    state === "done"
      ? t`The money has arrived. If anyone asks where it came from, the spent note can make a receipt.`
      : t`${state === "pending" ? soFar : arrived} Keep your phrase or the notes' files for the rest.`;
  return (
    <Screen title={titles()[state]} lead={lead}>
      <NoteList rows={steps.map((step) => stepRow(deployment, step, run, run?.endedAt ?? Date.now()))} />
      {view.problems.length > 0 && (
        <Notice tone="warning" title={t`Some of what you gave was no part of this`}>
          {view.problems.join(" ")}
        </Notice>
      )}
      <RelayerDeadline steps={steps} via={operation.via} />
      {error && state !== "done" && (
        <Notice tone="danger" title={t`The rest has stopped`}>
          {error.message}
        </Notice>
      )}
      <Summary to={operation.to} steps={steps} operation={operation} isBrief={isRetrying} />
      {canRetry && isRetrying && (
        <RouteAndReview
          owner={owner}
          notes={rest}
          planKey={["resume", id]}
          makePlan={(remote, route) => remote.planResume(id, { ...route, resend: true })}
        />
      )}
      {canRetry && !isRetrying && (
        <Button look={state === "pending" ? "secondary" : "primary"} onClick={retry}>
          {paid.length > 0 ? t`Withdraw the rest` : t`Try again`}
        </Button>
      )}
      {state === "pending" && (
        <p className="text-center text-muted text-sm">{t`Giving it up recalls nothing: this recipient may still be paid.`}</p>
      )}
      <div className="flex flex-wrap justify-center gap-x-6 gap-y-2">
        {state === "pending" && (
          <Button look="link" onClick={() => dismissal.mutate()}>{t`Give it up`}</Button>
        )}
        <Button
          look={state === "done" ? "secondary" : "link"}
          onClick={() => setDraft(BLANK_DRAFT)}
        >{t`Withdraw another note`}</Button>
      </div>
    </Screen>
  );
}

/** With `staysOpen`, the tab has more to send, and so must not be closed. */
export function RelayerDeadline({
  steps,
  via,
  staysOpen,
}: Pick<Operation, "steps" | "via"> & { staysOpen?: boolean }): ReactNode {
  const now = useNow(1000) / 1000;
  const sendBy = Math.max(0, ...steps.map((step) => (step.state === "pending" && step.sendBy) || 0));
  if (sendBy === 0) return null;
  if (now > sendBy + LATE_SECONDS) {
    return (
      <Notice
        tone="warning"
        title={t`The relayer is late`}
      >{t`It was to send by ${formatTime(sendBy)}, and may be restarting. The money is safe. You can wait, or try again through your own wallet.`}</Notice>
    );
  }
  return (
    via === "batched" && (
      <Notice tone="info" title={t`The relayer sends it by ${formatTime(sendBy)}`}>
        {t`It goes sooner if enough others join it.`} {!staysOpen && t`You may close this page.`}
      </Notice>
    )
  );
}

type SummaryProps = { to?: Address; steps: StepView[]; operation?: Operation; isBrief?: boolean };

/** Until something is paid, it gives the plan's figures, unless it `isBrief`. From then on it gives the chain's. */
function Summary({ to, steps, operation, isBrief }: SummaryProps): ReactNode {
  const { deployment } = useRuntime();
  const paid = steps.filter(({ state }) => state === "done");
  const planned = steps.filter(({ state, leftOut }) => state !== "void" && !leftOut);
  const gasMoney = gasMoneyOf(paid);
  return (
    <Facts>
      {to && (
        <Fact label={t`Recipient`}>
          <CopyableHex value={checksumAddress(to)} label={t`Copy the recipient's address`} />
        </Fact>
      )}
      {operation && paid.length > 0 ? (
        <>
          <Fact label={plural(paid.length, "# note", "# notes")}>{formatSteps(deployment, paid)}</Fact>
          <Fact label={t`Relayer's fee`}>
            {operation.fees.some(({ amount }) => amount > 0n)
              ? formatTotal(deployment, operation.fees)
              : t`None`}
          </Fact>
          {gasMoney.length > 0 && (
            <Fact label={t`Gas money ordered with that fee`}>{formatTotal(deployment, gasMoney)}</Fact>
          )}
          <Fact label={t`Received`} total>
            {formatTotal(deployment, operation.received)}
          </Fact>
        </>
      ) : (
        !isBrief && planned.length > 0 && <Amounts steps={planned} />
      )}
    </Facts>
  );
}

/** `now` is in milliseconds since 1970. */
function stepRow(deployment: Deployment, step: StepView, run: Run | undefined, now: number): NoteRow {
  const { position, pool, amount } = step;
  const row = (label: string, tone: NoteRow["tone"], details: ReactNode): NoteRow => ({
    key: position,
    pool,
    amount,
    label,
    tone,
    details,
  });
  const text = (words: string): ReactNode => <p className="text-muted text-sm">{words}</p>;
  const stages = run ? stagesOf(run, position) : [];
  const timeline = (
    <Timeline stages={stages} isPaid={step.state === "done"} viaWallet={Boolean(run?.plan.from)} now={now} />
  );
  const isWorkedOn =
    isRunning(run) && run?.plan.steps.some((each) => each.position === position && !each.leftOut);

  if (step.state === "done") {
    const received = formatSteps(deployment, [step], () => step.received);
    const isTimed = !run?.error && stages.some(({ stage }) => stage === "proved");
    return row(t`Paid`, "good", isTimed ? timeline : text(t`The chain shows that it paid ${received}.`));
  }
  if (step.state === "void") return row(t`Not sent`, "danger", text(step.problem));
  if (step.state === "pending" && (!isWorkedOn || step.problem)) {
    const words = t`It has left this device, and the chain does not show it yet. ${step.problem ?? ""} A note pays only once, so it is safe to try again.`;
    return row(t`May be under way`, step.problem ? "warning" : "plain", text(words));
  }
  if (step.state === "pending") return row(step.sendBy ? t`With relayer` : t`Sending`, "plain", timeline);
  if (isWorkedOn) {
    const stage = stages.at(-1)?.stage;
    return row(!stage ? t`Waiting` : stage === "proved" ? t`Proved` : t`Proving`, "plain", timeline);
  }
  return row(
    step.leftOut ? t`Left out` : t`Not sent`,
    "warning",
    text(step.leftOut ?? t`Nothing of it has left this device.`),
  );
}

/** The stages of a note's latest proof. Each relayer that is tried takes one of its own. */
function stagesOf({ timeline }: Run, position: number): Run["timeline"] {
  const own = timeline.filter((entry) => entry.position === position);
  return own.slice(
    Math.max(
      0,
      own.findLastIndex(({ stage }) => stage === "tree"),
    ),
  );
}

type TimelineProps = { stages: Run["timeline"]; isPaid: boolean; viaWallet: boolean; now: number };

function Timeline({ stages, isPaid, viaWallet, now }: TimelineProps): ReactNode {
  const shown: [Stage, string, string][] = [
    ["tree", t`Check the pool`, t`Its record of deposits is rebuilt here, and matched with the chain`],
    ["witness", t`Prepare the proof`, t`From your note and its place in the pool`],
    ["prove", t`Prove`, t`That you own a deposit, without showing which`],
    ["verify", t`Verify`, t`Before the proof leaves this device`],
    viaWallet ? ["sign", t`Send`, t`Through your wallet`] : ["relay", t`Send`, t`Through the relayer`],
  ];
  const steps = shown.map(([stage, title, detail]): Step => {
    const place = stages.findIndex((entry) => entry.stage === stage);
    const began = stages[place];
    if (!began) return { title, detail, state: "ahead" };
    if (began.isAhead) return { title, detail, state: "done", aside: t`Done ahead` };
    const next = stages.slice(place + 1).find((entry) => entry.stage !== "wait");
    const seconds = Math.max((next?.at ?? now) - began.at, 0) / 1000;
    return {
      title,
      detail,
      state: next || isPaid ? "done" : "active",
      aside: t`${seconds.toLocaleString(currentLocale() ?? "en", HUNDREDTHS)} s`,
    };
  });
  return <Steps label={t`Withdrawal stages`} steps={steps} />;
}
