// A transaction that the user's own wallet sends for a note, in public: a reclaim, a seal, a late commit or an exit.

import type { Remote } from "comlink";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import type { Plan, Progress } from "../../sdk/index.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { isRunning, type Run, useOwnerQuery, useOwnerView, useRuns, useSend } from "../runtime/owner.ts";
import type { Owner } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Consent } from "../ui/consent.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import type { Sender } from "../wallet/config.ts";
import { WithSender } from "../wallet/with-sender.tsx";

type Props = {
  owner: Owner;
  note: string;
  kind: Plan["kind"];
  /** The title of an error. */
  failure: string;
  /** Whatever else `makePlan` depends on. */
  planKey?: unknown;
  makePlan(remote: Remote<WorkerOwner>, request: { from: string; notes: string[] }): Promise<Plan>;
  labelOf(plan: Plan): string;
};

export const PROVING_STAGES: Progress["stage"][] = ["tree", "witness", "prove", "verify", "proved"];

/** This tab's last run of one kind for a note. */
export function useRunFor(kind: Plan["kind"], note: string): Run | undefined {
  return Object.values(useRuns()).findLast(({ plan }) => plan.kind === kind && plan.steps[0]?.note === note);
}

export function PublicAction(props: Props): ReactNode {
  const { owner, note, kind, failure } = props;
  const run = useRunFor(kind, note);
  const pending = useOwnerView(owner)
    .view?.operations.filter((operation) => operation.kind === kind && operation.isUnfinished)
    .flatMap(({ steps }) => steps.filter((step) => step.state === "pending"))
    .find((step) => step.note === note);

  if (run && isRunning(run)) {
    const stage = run.timeline.at(-1)?.stage ?? "check";
    const isProving = PROVING_STAGES.includes(stage);
    const other = isProving ? t`Proving, on this device…` : t`Waiting for the chain…`;
    return (
      <>
        <Waiting>{stage === "sign" ? t`Confirm in your wallet…` : other}</Waiting>
        <Button look="link" onClick={run.stop}>
          {isProving ? t`Cancel` : t`Stop waiting`}
        </Button>
      </>
    );
  }
  return (
    <>
      {pending && (
        <Notice tone="info" title={t`A transaction for this may be under way`}>
          {pending.problem} {t`The money is safe, and sending another can cost only its gas.`}
        </Notice>
      )}
      {!pending && run?.error && run.error.code !== "aborted" && (
        <Notice tone="danger" title={failure}>
          {run.error.message} {t`The money is safe in the pool, and you can try again.`}
        </Notice>
      )}
      <WithSender choose={t`Choose a wallet to pay the gas`}>
        {(sender) => <SendButton {...props} sender={sender} isRepeat={pending !== undefined} />}
      </WithSender>
    </>
  );
}

function SendButton({
  owner,
  note,
  kind,
  planKey,
  makePlan,
  labelOf,
  sender,
  isRepeat,
}: Props & { sender: Sender; isRepeat: boolean }): ReactNode {
  const send = useSend(owner);
  const request = { from: sender.address, notes: [note] };
  const {
    data: plan,
    error,
    isOutdated,
  } = useOwnerQuery<Plan>(owner, [kind, planKey, request], (remote) => makePlan(remote, request));
  if (!plan) return <Waiting>{error?.message ?? t`Checking the pool…`}</Waiting>;
  return (
    <Consent isOutdated={isOutdated} plan={plan}>
      {(isAccepted) => (
        <Button
          look={isRepeat || plan.warnings.length > 0 ? "secondary" : "primary"}
          disabled={!isAccepted}
          onClick={() => send(plan, sender)}
        >
          {labelOf(plan)}
        </Button>
      )}
    </Consent>
  );
}
