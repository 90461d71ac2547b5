// What some payments cost and leave, by which route they go, and what the user must accept first.

import type { Remote } from "comlink";
import type { ReactNode } from "react";
import { useConnection } from "wagmi";
import { plural, t } from "../../protocol/text.ts";
import type { AmountPool, Crowd, NoteView, Plan, RouteOptions, Warning } from "../../sdk/index.ts";
import { sumOf } from "../../sdk/plan.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { isInBalance, isWaitingChange, largestFirst } from "../note/balance.ts";
import { type Answer, useOwnerQuery, useSend } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Consent } from "../ui/consent.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatDuration, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { Sender } from "../wallet/config.ts";
import { WithSender } from "../wallet/with-sender.tsx";
import { type HeldAnswer, HeldFee, useHeldPlan } from "../withdraw/held-plan.tsx";
import { useProveAhead } from "../withdraw/prove-ahead.ts";
import { NoRelayer, RouteChoice } from "../withdraw/route-choice.tsx";
import { useDraft } from "./draft.ts";
import { paymentsOf } from "./payments.ts";

/** An owner's any-amount notes of one asset, which `pool` stands for. */
export type Funds = { owner: Owner; pool: AmountPool; notes: NoteView[] };

type PaymentPlan = Plan & { crowd?: Crowd };

/** `isReady` tells whether the route has all that a plan needs. The answer is `undefined` while there is too little to plan. */
type MakePlan = (
  remote: Remote<WorkerOwner>,
  route: RouteOptions,
  isReady: boolean,
) => Promise<PaymentPlan> | undefined;

/** Plans on the draft's route. `key` names all else that the plan depends on. */
export function usePlan(
  owner: Owner,
  key: unknown[],
  makePlan: MakePlan,
): HeldAnswer<PaymentPlan | undefined> {
  const [{ via, gasMoney, wideList }] = useDraft();
  const { address } = useConnection();
  const route = { via, gasMoney, wideList, from: via === "account" ? address : undefined };
  return useHeldPlan(
    useOwnerQuery(owner, ["payment", ...key, route], async (remote) =>
      makePlan(remote, route, via !== "account" || address !== undefined),
    ),
  );
}

/** Why the amount that was asked for cannot be paid, which is said at its field. */
export const amountProblem = ({ error }: Answer<unknown>): string | undefined =>
  error?.code === "funds" || error?.code === "invalid-input" ? error.message : undefined;

type Props = Funds & {
  answer: HeldAnswer<PaymentPlan | undefined>;
  /** An operation that goes on keeps the gas money that it had, and has no field to show a problem at. */
  isResumed?: boolean;
  /** Takes the round amount that is proposed in place of a telling one. */
  onProposal?(amount: bigint): void;
  /** What keeps the button disabled, if that is far above it. */
  hint?: string;
};

export function Review(props: Props): ReactNode {
  const { owner, notes, answer, isResumed, hint } = props;
  const [{ via, gasMoney, isList }, update] = useDraft();
  const largest = largestFirst(notes).slice(0, 1);
  return (
    <>
      <RouteChoice
        owner={owner}
        notes={largest.map(({ id }) => id)}
        route={isResumed ? { via } : { via, gasMoney }}
        isPerPayment={isList || isResumed}
        onChange={update}
      />

      {answer.error && (isResumed || !amountProblem(answer)) && <Obstacle {...answer.error} />}
      {answer.data && <Figures {...props} plan={answer.data} />}
      <div data-send className="flex flex-col gap-5">
        {via === "account" ? (
          <WithSender choose={t`Choose a wallet to pay the gas`}>
            {(sender) => <Send {...props} sender={sender} />}
          </WithSender>
        ) : (
          <Send {...props} />
        )}
      </div>
      {hint && <p className="wrap-anywhere text-center text-muted text-sm">{hint}</p>}
      {answer.isHeld && <HeldFee />}
    </>
  );
}

function Obstacle({ code, message }: NonNullable<Answer<unknown>["error"]>): ReactNode {
  const [, update] = useDraft();
  const goTo = useGoTo();
  if (code === "no-relayer")
    return <NoRelayer reason={message} onUseWallet={() => update({ via: "account" })} />;
  const allowWide = code === "wide-list" && (
    <Button
      look="link"
      onClick={() => update({ wideList: true })}
    >{t`Pay all the same, with less privacy`}</Button>
  );
  const toNotes = (code === "shut-out" || code === "no-list") && (
    <Button look="link" onClick={() => goTo("notes")}>{t`See it in My notes`}</Button>
  );
  return (
    <Notice tone="danger" title={t`This cannot be paid now`} action={allowWide || toNotes}>
      {message}
    </Notice>
  );
}

function Figures({ pool, notes, plan }: Funds & { plan: PaymentPlan }): ReactNode {
  const { deployment } = useRuntime();
  const { steps, crowd, warnings } = plan;
  const used = notes.filter(({ id }) => steps.some(({ note }) => note === id));
  const untouched = notes.filter((note) => isInBalance(note) && !used.includes(note));
  const change = sumOf(used) - sumOf(steps);
  const waiting = steps.filter(
    ({ note, changeOf }) =>
      changeOf !== undefined || used.some((each) => each.id === note && isWaitingChange(each)),
  );
  const isUpperBound = waiting.length > 0 && plan.via !== "account";
  const wait = formatDuration(pool.maxWait);
  const gasMoneyPrice = steps.reduce((sum, { gasMoney }) => sum + (gasMoney?.price ?? 0n), 0n);
  const isList = paymentsOf(steps).length > 1;
  const hints = warnings.filter(({ kind }) => kind === "crowd");

  return (
    <>
      <Facts>
        <Fact label={isList ? t`Recipients get` : t`Recipient gets`}>
          {formatTotal(deployment, plan.received)}
        </Fact>
        <Fact label={isUpperBound ? t`Fees, at most` : t`Fees`}>
          {formatAmount(sumOf(plan.fees) - gasMoneyPrice, pool)}
        </Fact>
        {gasMoneyPrice > 0n && (
          <Fact label={t`Price of the gas money`}>{formatAmount(gasMoneyPrice, pool)}</Fact>
        )}
        <Fact label={isUpperBound ? t`You pay, at most` : t`You pay`} total>
          {formatTotal(deployment, plan.paid)}
        </Fact>
        <Fact label={isUpperBound ? t`Change that stays, at least` : t`Change that stays`}>
          {formatAmount(change, pool)}
        </Fact>
        {untouched.length > 0 && (
          <Fact label={isUpperBound ? t`Balance afterwards, at least` : t`Balance afterwards`}>
            {formatAmount(change + sumOf(untouched), pool)}
          </Fact>
        )}
        {crowd && (
          <Fact label={t`Hides among`}>
            {plural(crowd.leaves, "# deposit", "# deposits")},{" "}
            {plural(crowd.otherDepositors, "# other depositor", "# other depositors")}
          </Fact>
        )}
      </Facts>
      {waiting.length > 0 && (
        <Notice tone="info" title={t`Keep this tab open while it is sent`}>
          {isList
            ? t`Of these payments, ${paymentsOf(waiting).length} must wait for the change of an earlier one.`
            : t`This payment must wait for the change of an earlier one.`}{" "}
          {t`Each wait usually takes up to about ${wait}.`}{" "}
          {isUpperBound && t`Fees may rise meanwhile, and what is not needed of them stays yours.`}
        </Notice>
      )}
      {hints.length > 0 && (
        <Notice tone="warning" title={t`Your deposit is not well hidden yet`}>
          {hints.map(({ message }) => message).join(" ")} {t`A note never expires, so you can wait.`}
        </Notice>
      )}
    </>
  );
}

function Send({
  owner,
  pool,
  answer,
  isResumed,
  onProposal,
  sender,
}: Props & { sender?: Sender }): ReactNode {
  const [, update] = useDraft();
  const send = useSend(owner);
  useProveAhead(owner, answer);
  const { data: plan, isOutdated } = answer;
  if (!plan?.operation) return <Button disabled>{t`Prove and pay`}</Button>;

  const { length } = paymentsOf(plan.steps);
  const wayOut = ({ proposal }: Warning): ReactNode =>
    proposal &&
    onProposal && (
      <Button
        onClick={() => onProposal(proposal.amount)}
      >{t`Change the amount to ${formatAmount(proposal.amount, pool)}`}</Button>
    );
  return (
    <Consent isOutdated={isOutdated} plan={plan} wayOut={wayOut}>
      {(isAccepted) => (
        <Button
          name="pay"
          disabled={!isAccepted}
          onClick={() => {
            void send(plan, sender);
            update({ operation: plan.operation });
          }}
        >
          {isResumed ? t`Prove and pay the rest` : length > 1 ? t`Prove and pay the list` : t`Prove and pay`}
        </Button>
      )}
    </Consent>
  );
}
