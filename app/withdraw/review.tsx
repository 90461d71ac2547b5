// Whom some notes pay, by which route, how much arrives, and what the user must accept first.

import type { Remote } from "comlink";
import type { ReactNode } from "react";
import { plural, t } from "../../protocol/text.ts";
import type { Plan } from "../../sdk/index.ts";
import type { RouteOptions } from "../../sdk/planning.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { type Run, useOwnerQuery, useSend } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Consent } from "../ui/consent.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatCount } from "../ui/format.ts";
import { MayBeSent, Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import type { Sender } from "../wallet/config.ts";
import { WithSender } from "../wallet/with-sender.tsx";
import { Amounts } from "./amounts.tsx";
import { useDraft } from "./draft.ts";
import { HeldFee, useHeldPlan } from "./held-plan.tsx";
import { useProveAhead } from "./prove-ahead.ts";
import { RecipientField, readRecipient } from "./recipient-field.tsx";
import { NoRelayer, RouteChoice, sentSteps, usePreview } from "./route-choice.tsx";

type Props = {
  owner: Owner;
  notes: string[];
  /** Names the question that `makePlan` asks. */
  planKey: unknown[];
  /** Absent while there is no recipient. */
  makePlan?(remote: Remote<WorkerOwner>, route: RouteOptions): Promise<Plan>;
};

export function NewWithdrawal({ owner, notes }: Pick<Props, "owner" | "notes">): ReactNode {
  const { deployment } = useRuntime();
  const [draft, setDraft] = useDraft();
  const { address: to, problem } = readRecipient(deployment, draft.recipient);
  const { crowd } = usePreview(owner, notes, "relayer") ?? {};
  // The wallet's route leaves no note out for want of a relayer, so its warning covers them all.
  const smallCrowd = usePreview(owner, notes, "account")?.warnings.find(({ kind }) => kind === "crowd");

  return (
    <>
      {crowd && (
        <Facts>
          <Fact label={t`Hides among`}>
            {plural(crowd.leaves, "# accepted deposit", "# accepted deposits")}
          </Fact>
          <Fact label={t`Other depositors`}>{formatCount(crowd.otherDepositors)}</Fact>
        </Facts>
      )}
      {smallCrowd && (
        <Notice tone="warning" title={t`Your deposit is not well hidden yet`}>
          {smallCrowd.message} {t`A note never expires, so you can wait.`}
        </Notice>
      )}
      <RecipientField
        text={draft.recipient}
        problem={problem}
        onChange={(recipient) => setDraft((old) => ({ ...old, recipient }))}
      />
      <RouteAndReview
        owner={owner}
        notes={notes}
        planKey={["withdrawal", to]}
        makePlan={to && ((remote, route) => remote.planWithdrawal({ to, notes, ...route }))}
      />
    </>
  );
}

/** Says why a run ended before anything of it left the device. `cancelled` is the title if the user ended it. */
export function Unsent({ run, cancelled }: { run?: Run; cancelled: string }): ReactNode {
  if (!run?.error) return null;
  if (run.error.sent) return <MayBeSent message={run.error.message} />;
  return run.error.code === "aborted" ? (
    <Notice tone="warning" title={cancelled}>{t`Nothing was sent.`}</Notice>
  ) : (
    <Notice tone="danger" title={t`Nothing was sent`}>
      {run.error.message} {t`The money is safe, and you can try again.`}
    </Notice>
  );
}

export function RouteAndReview(props: Props): ReactNode {
  const [draft, setDraft] = useDraft();
  return (
    <>
      <RouteChoice
        owner={props.owner}
        notes={props.notes}
        route={draft}
        onChange={(change) => setDraft((old) => ({ ...old, ...change }))}
      />

      {draft.via === "account" ? (
        <WithSender choose={t`Choose a wallet to pay the gas`}>
          {(sender) => <Review {...props} sender={sender} />}
        </WithSender>
      ) : (
        <Review {...props} />
      )}
    </>
  );
}

function Review({ owner, notes, planKey, makePlan, sender }: Props & { sender?: Sender }): ReactNode {
  const [{ via, gasMoney }, setDraft] = useDraft();
  const send = useSend(owner);
  const route = { via, gasMoney, from: sender?.address };
  const {
    data: plan,
    error,
    isOutdated,
    isHeld,
  } = useHeldPlan(
    useOwnerQuery<Plan>(owner, [...planKey, notes, route], (remote) =>
      makePlan ? makePlan(remote, route) : remote.previewWithdrawal({ notes, ...route }),
    ),
  );
  useProveAhead(owner, { data: plan, isOutdated });
  const steps = sentSteps(plan);

  if (!plan && !error) return <Waiting>{t`Working out the figures…`}</Waiting>;
  if (!plan || steps.length === 0) {
    const reasons = error?.message ?? [...new Set(plan?.steps.map(({ leftOut }) => leftOut))].join(" ");
    return sender ? (
      <Notice tone="danger" title={t`This cannot be sent now`}>
        {reasons} {t`The money is safe, and this page keeps trying.`}
      </Notice>
    ) : (
      <NoRelayer reason={reasons} onUseWallet={() => setDraft((old) => ({ ...old, via: "account" }))} />
    );
  }

  const button = (isAccepted: boolean): ReactNode => (
    <Button
      disabled={!isAccepted}
      onClick={() => {
        void send(plan, sender);
        setDraft((old) => ({ ...old, operation: plan.operation }));
      }}
    >{t`Prove and withdraw`}</Button>
  );
  return (
    <>
      <Facts>
        <Amounts steps={steps} />
      </Facts>
      {plan.to ? (
        <Consent isOutdated={isOutdated} plan={plan}>
          {button}
        </Consent>
      ) : (
        button(false)
      )}
      {!makePlan && (
        <p className="text-center text-muted text-sm">{t`To go on, enter a valid recipient above.`}</p>
      )}
      {isHeld && <HeldFee />}
    </>
  );
}
