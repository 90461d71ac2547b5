// Whom some notes pay, by which route, how much arrives, and what the user must accept first.
import type { Remote } from "comlink";
import type { ReactNode } from "react";
import { coinOf } from "../../protocol/coin.ts";
import type { Plan, PlanStep, Via } from "../../sdk/index.ts";
import type { RouteOptions } from "../../sdk/planning.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { type Run, useOwnerQuery, useSend } from "../runtime/owner.ts";
import { type Owner, useRuntime, useStatus } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox, Choice } from "../ui/choice.tsx";
import { Consent } from "../ui/consent.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatCount, formatDuration, formatSteps } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import type { Sender } from "../wallet/config.ts";
import { WithSender } from "../wallet/with-sender.tsx";
import { Amounts, relayerFee } from "./amounts.tsx";
import { useDraft } from "./draft.ts";
import { RecipientField, readRecipient } from "./recipient-field.tsx";

type Props = {
  owner: Owner;
  notes: string[];
  /** Names the question that `makePlan` asks. */
  planKey: unknown[];
  /** Absent while there is no recipient. */
  makePlan?(remote: Remote<WorkerOwner>, route: RouteOptions): Promise<Plan>;
  /** Shown above the figures. */
  notice?: ReactNode;
};

const sentSteps = (plan?: Plan): PlanStep[] => plan?.steps.filter(({ leftOut }) => !leftOut) ?? [];

/** The figures of a route through a relayer, before there is a recipient. Looking at them sends no request. */
function usePreview(owner: Owner, notes: string[], via: Via) {
  return useOwnerQuery(owner, ["preview", notes, via], (remote) => remote.previewWithdrawal({ notes, via }))
    .data;
}

/** `unsent` is the last run, if nothing of it left the device. */
export function NewPayment({
  owner,
  notes,
  unsent,
}: Pick<Props, "owner" | "notes"> & { unsent?: Run }): ReactNode {
  const { deployment } = useRuntime();
  const [draft, setDraft] = useDraft();
  const { address: to, problem } = readRecipient(deployment, draft.recipient);
  const { crowd } = usePreview(owner, notes, "relayer") ?? {};
  // No note is left out for want of a relayer on this route, so its warning is of them all.
  const smallCrowd = usePreview(owner, notes, "account")?.warnings.find(({ kind }) => kind === "crowd");
  const { code, message } = unsent?.error ?? {};

  return (
    <>
      {crowd && (
        <Facts>
          <Fact label="Anonymity set">{formatCount(crowd.leaves, "accepted deposit")}</Fact>
          <Fact label="Other depositors">{formatCount(crowd.otherDepositors)}</Fact>
        </Facts>
      )}
      {smallCrowd && (
        <Notice tone="warning" title="Your deposit is not well hidden yet">
          {smallCrowd.message} A note never expires, so you can wait.
        </Notice>
      )}
      <RecipientField
        text={draft.recipient}
        problem={problem}
        onChange={(recipient) => setDraft((old) => ({ ...old, recipient }))}
      />
      <Payment
        owner={owner}
        notes={notes}
        planKey={["withdrawal", to]}
        makePlan={to && ((remote, route) => remote.planWithdrawal({ to, notes, ...route }))}
        notice={
          code === "aborted" ? (
            <Notice tone="info" title="Withdrawal cancelled">
              Nothing was sent.
            </Notice>
          ) : (
            message && (
              <Notice tone="danger" title="Nothing was sent">
                {message} The money is safe, and you can try again.
              </Notice>
            )
          )
        }
      />
    </>
  );
}

export function Payment({ notice, ...props }: Props): ReactNode {
  const { deployment } = useRuntime();
  const [draft, setDraft] = useDraft();
  const now = sentSteps(usePreview(props.owner, props.notes, "relayer"));
  const batched = sentSteps(usePreview(props.owner, props.notes, "batched"));
  const wait = Math.max(0, ...batched.map(({ relayer }) => relayer?.quote.wait ?? 0));
  const gasMoney = (draft.via === "batched" ? batched : now).find((step) => step.gasMoney)?.gasMoney;

  const choice = (via: Via, title: string, detail: string, steps: PlanStep[] = []): ReactNode => (
    <Choice
      group="route"
      title={title}
      detail={detail}
      aside={formatSteps(deployment, steps, relayerFee)}
      checked={draft.via === via}
      onChoose={() => setDraft((old) => ({ ...old, via }))}
    />
  );

  return (
    <>
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium text-sm">Send through</legend>
        {choice("relayer", "The relayer, now", "For a fee. Needs no wallet.", now)}
        {choice(
          "batched",
          "The relayer, batched",
          wait > 0
            ? `Cheaper, as it shares a transaction. Sent within ${formatDuration(wait)}.`
            : "No cheaper quote stands at present, so it is sent at once.",
          batched,
        )}
        {choice("account", "My own wallet", "Pays the gas, in public.")}
      </fieldset>
      {notice}
      {draft.via !== "account" && gasMoney && (
        <Checkbox checked={draft.gasMoney} onChange={(on) => setDraft((old) => ({ ...old, gasMoney: on }))}>
          Add {formatAmount(gasMoney.amount, coinOf(deployment))} of gas money
          <span className="block text-muted text-sm">An unused address needs it to move its tokens.</span>
        </Checkbox>
      )}
      {draft.via === "account" ? (
        <WithSender purpose="pay the gas">{(sender) => <Review {...props} sender={sender} />}</WithSender>
      ) : (
        <Review {...props} />
      )}
    </>
  );
}

function Review({ owner, notes, planKey, makePlan, sender }: Props & { sender?: Sender }): ReactNode {
  const [{ via, gasMoney }, setDraft] = useDraft();
  const { isQuoting } = useStatus();
  const send = useSend(owner);
  const route = { via, gasMoney, from: sender?.address };
  const {
    data: plan,
    error,
    isOutdated,
  } = useOwnerQuery<Plan>(owner, [...planKey, notes, route], (remote) =>
    makePlan ? makePlan(remote, route) : remote.previewWithdrawal({ notes, ...route }),
  );
  const steps = sentSteps(plan);

  if (!plan && !error) return <Waiting>Working out the figures…</Waiting>;
  if (!plan || steps.length === 0) {
    const reasons = error?.message ?? [...new Set(plan?.steps.map(({ leftOut }) => leftOut))].join(" ");
    const useWallet = !sender && (
      <Button look="link" onClick={() => setDraft((old) => ({ ...old, via: "account" }))}>
        Use my own wallet instead
      </Button>
    );
    return isQuoting && !sender ? (
      <>
        <Waiting>Asking the relayer for its fee…</Waiting>
        {useWallet}
      </>
    ) : (
      <Notice
        tone="danger"
        title={sender ? "This cannot be sent now" : "The relayer cannot be used now"}
        action={useWallet}
      >
        {reasons} The money is safe, and this page keeps trying.
      </Notice>
    );
  }

  const button = (isAccepted: boolean): ReactNode => (
    <Button
      disabled={!isAccepted || isOutdated}
      onClick={() => {
        void send(plan, sender);
        setDraft((old) => ({ ...old, operation: plan.operation }));
      }}
    >
      Prove and withdraw
    </Button>
  );
  return (
    <>
      <Facts>
        <Amounts steps={steps} />
      </Facts>
      {plan.to ? <Consent plan={plan}>{button}</Consent> : button(false)}
    </>
  );
}
