// Payments that were begun, as the chain shows them: while this tab proves and sends, and afterwards.

import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import type { AmountPool, NoteView, Operation, Plan, StepView } from "../../sdk/index.ts";
import { poolAt, sumOf } from "../../sdk/plan.ts";
import { HistoryLink } from "../my-notes/history-link.tsx";
import { amountNotesOf, isInBalance } from "../note/balance.ts";
import { Badge, type NoteRow } from "../note/note-list.tsx";
import { PROVING_STAGES } from "../note/public-action.tsx";
import { StuckChange } from "../note/stuck-change.tsx";
import { isRunning, type Run } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatDuration, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { gasMoneyOf } from "../withdraw/amounts.tsx";
import { RelayerDeadline } from "../withdraw/progress.tsx";
import { useDraft, useStartPayment } from "./draft.ts";
import { PaymentTable } from "./payment-table.tsx";
import { type Payment, paymentsOf } from "./payments.ts";
import { type Funds, Review, usePlan } from "./review.tsx";

/** It has an `operation`, a `run` or both. A run records its operation only once it has begun. */
type Props = { owner: Owner; notes: NoteView[]; operation?: Operation; run?: Run };

type Standing = Pick<NoteRow, "label" | "tone"> & { detail?: string; awaitsChange?: boolean };

const isPaid = ({ steps }: Payment<StepView>): boolean => steps.every(({ state }) => state === "done");

export function Progress({ owner, notes: all, operation, run }: Props): ReactNode {
  const { deployment } = useRuntime();
  const { via, steps: planned }: Operation | Plan = operation ?? (run as Run).plan;
  const steps = planned.map((step): StepView => ({ state: "unsent", ...step }));
  const pool = poolAt(deployment, (steps[0] as StepView).pool) as AmountPool;
  const funds = { owner, pool, notes: amountNotesOf(all, pool.token) };
  const active = isRunning(run) && operation?.state !== "done" ? run : undefined;
  const payments = paymentsOf(steps).map((payment) => ({ ...payment, ...standingOf(payment, pool, active) }));
  const isList = payments.length > 1;
  const gasMoney = gasMoneyOf(steps.filter(({ state }) => state === "done"));
  const hasUnsent = steps.some(({ state }) => state === "unsent");
  const arrived = isList && t`${payments.filter(isPaid).length} of ${payments.length} payments arrived.`;

  return (
    <Screen {...headingOf(active ? "sending" : (operation?.state ?? "unsent"), arrived)}>
      {active && hasUnsent && (
        <Notice
          tone="info"
          title={t`Keep this tab open`}
        >{t`This device proves each payment in its turn. If the tab closes, nothing is lost: open your phrase in this browser again, and go on.`}</Notice>
      )}
      <PaymentTable unit={pool} rows={payments.map((each) => ({ ...each, remark: <Remark {...each} /> }))} />
      {active && <Waiting>{describeWait(payments, pool)}</Waiting>}
      <RelayerDeadline steps={steps} via={via} staysOpen={hasUnsent} />
      {hasUnsent && <StuckChange owner={owner} notes={funds.notes} />}
      {operation && operation.received.length > 0 && (
        <Facts>
          <Fact label={t`Received`}>{formatTotal(deployment, operation.received)}</Fact>
          <Fact label={t`Fees`}>{formatTotal(deployment, operation.fees)}</Fact>
          {gasMoney.length > 0 && (
            <Fact label={t`Gas money ordered with these fees`}>{formatTotal(deployment, gasMoney)}</Fact>
          )}
          {operation.state === "done" && (
            <Fact label={t`Your balance`} total>
              {formatAmount(sumOf(funds.notes.filter(isInBalance)), pool)}
            </Fact>
          )}
        </Facts>
      )}
      {active && (
        <Button look="secondary" onClick={active.stop}>
          {steps.every(({ state }) => state === "unsent")
            ? t`Cancel`
            : hasUnsent
              ? t`Stop sending`
              : t`Stop waiting`}
        </Button>
      )}
      {!active && operation && <NextActions {...funds} operation={operation} run={run} />}
    </Screen>
  );
}

/** `arrived` counts the payments of a list. */
function headingOf(
  state: Operation["state"] | "sending",
  arrived: string | false,
): { title: string; lead: string } {
  const safe = t`What has not arrived is safe in the pool.`;
  switch (state) {
    case "sending":
      return arrived
        ? { title: t`Sending your payments`, lead: arrived }
        : { title: t`Sending your payment`, lead: t`It shows as paid once the chain has it.` };
    case "done":
      return {
        title: arrived ? t`Payments complete` : t`Payment complete`,
        lead: t`The money has arrived. If anyone asks where it came from, History can make a receipt.`,
      };
    case "pending":
      return arrived
        ? { title: t`Your list is unfinished`, lead: t`${arrived} More may be under way.` }
        : { title: t`Your payment may be under way`, lead: t`This page keeps looking for it on the chain.` };
    case "partial":
      return arrived
        ? { title: t`Your list is unfinished`, lead: `${arrived} ${safe}` }
        : { title: t`Payment partly done`, lead: safe };
    default:
      return {
        title: t`Nothing was paid`,
        lead: t`The chain shows that what was sent can no longer happen.`,
      };
  }
}

/** `run` is this tab's, while it lasts. */
function standingOf(payment: Payment<StepView>, pool: AmountPool, run: Run | undefined): Standing {
  const open = payment.steps.filter(({ state }) => state !== "done");
  // What may be under way matters most, since it must not be paid anew.
  const step = open.find(({ state }) => state === "pending") ?? open[0];
  if (!step) return { label: t`Paid`, tone: "good" };

  const { detail = "", ...standing } = standingOfStep(step, run);
  const part = payment.steps.reduce((sum, each) => (each.state === "done" ? sum + each.received : sum), 0n);
  return {
    ...standing,
    detail: part > 0n ? t`${formatAmount(part, pool)} of it has arrived. ${detail}` : detail,
  };
}

function standingOfStep(step: StepView, run: Run | undefined): Standing {
  const planned = run?.plan.steps.find(({ position }) => position === step.position);
  const stage = run?.timeline.findLast(({ position }) => position === step.position)?.stage;
  if (stage && PROVING_STAGES.includes(stage)) return { label: t`Proving`, tone: "plain" };
  if (stage === "sign") return { label: t`Confirm in your wallet`, tone: "plain" };
  if (step.state === "pending") {
    if (planned && !step.problem) return { label: step.sendBy ? t`With relayer` : t`Sending`, tone: "plain" };
    const detail = t`It has left this device, and the chain does not show it yet. ${step.problem ?? ""}`;
    return { label: t`May be under way`, tone: step.problem ? "warning" : "plain", detail };
  }
  if (stage === "change" || (!stage && planned?.changeOf !== undefined))
    return { label: t`Waiting for its change`, tone: "plain", awaitsChange: true };
  if (planned && !stage) return { label: t`Waiting`, tone: "plain" };
  if (step.state === "void") return { label: t`Not paid`, tone: "danger", detail: step.problem };
  return { label: t`Not sent`, tone: "warning" };
}

function Remark({ label, tone, detail }: Standing): ReactNode {
  return (
    <>
      <Badge label={label} tone={tone} />
      {detail && <p className="wrap-anywhere mt-1 text-muted">{detail}</p>}
    </>
  );
}

function describeWait(payments: readonly Standing[], { maxWait }: AmountPool): string {
  const { length } = payments.filter(({ awaitsChange }) => awaitsChange);
  if (length === 0) return t`This usually takes a few moments.`;
  const [each, all] = [formatDuration(maxWait), formatDuration(length * maxWait)];
  return length === 1
    ? t`Change usually comes back within about ${each}.`
    : t`Change usually comes back within about ${each}, so the ${length} that wait may take ${all} or more.`;
}

/** What can be done once this tab has stopped sending. */
function NextActions({ operation, run, ...funds }: Funds & { operation: Operation; run?: Run }): ReactNode {
  const { reread } = useRuntime();
  const [, update] = useDraft();
  const startPayment = useStartPayment();
  const [isResuming, setResuming] = useState(false);
  const { id, kind, state, via = "relayer" } = operation;
  const dismissal = useMutation({
    mutationFn: () => funds.owner.ask((remote) => remote.dismiss(id)).then(reread),
    onSuccess: () => startPayment(funds.pool),
  });
  const error =
    dismissal.error ?? (["aborted", "unconfirmed"].includes(run?.error?.code ?? "") ? undefined : run?.error);

  if (state === "done") {
    return (
      <>
        <Button look="secondary" onClick={() => startPayment(funds.pool)}>{t`Make another payment`}</Button>
        <HistoryLink />
      </>
    );
  }
  return (
    <>
      {error && (
        <Notice tone="warning" title={t`Sending has stopped`}>
          {error.message}
        </Notice>
      )}
      {isResuming && <Resume {...funds} id={id} />}
      {!isResuming && kind === "payment" && (
        <Button
          onClick={() => {
            update({ via });
            setResuming(true);
          }}
        >{t`Go on with it`}</Button>
      )}
      <p className="text-center text-muted text-sm">
        {state === "pending"
          ? t`Going on pays nothing twice. Giving up recalls nothing: what is under way may still be paid.`
          : t`Going on pays nothing twice. Giving up leaves the rest in your balance.`}
      </p>
      <div className="flex flex-wrap justify-center gap-x-6 gap-y-2">
        <Button look="link" onClick={() => dismissal.mutate()}>{t`Give it up`}</Button>
        <Button look="link" onClick={() => startPayment(funds.pool)}>{t`Leave it for later`}</Button>
      </div>
    </>
  );
}

function Resume({ id, ...funds }: Funds & { id: string }): ReactNode {
  const answer = usePlan(funds.owner, ["resume", id], (remote, { via, from }, isReady) =>
    isReady ? remote.planResume(id, { via, from }) : undefined,
  );
  return <Review {...funds} answer={answer} isResumed />;
}
