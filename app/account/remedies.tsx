// What an owner can do without the nodes: start a deadline, wait it out, and then take the money.

import type { ReactNode } from "react";
import { coinOf } from "../../protocol/coin.ts";
import { t } from "../../protocol/text.ts";
import type { HistoryEntry, Remedy } from "../../sdk/index.ts";
import { useIsSealOverdueAt } from "../note/pool-clock.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Card } from "../ui/card.tsx";
import { useTrueSeconds } from "../ui/clock.ts";
import { formatAmount, formatDuration, formatMoment } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";
import { type Step, Steps } from "../ui/steps.tsx";
import { WithSender } from "../wallet/with-sender.tsx";
import { type AccountProps, useAccountRuns } from "./account.ts";
import { SendButton, usePlan } from "./review.tsx";

/** For this long after a batch is sealed, the nodes are taken to be at work on it. */
const PATIENCE_SECONDS = 90;

export function Remedies(props: AccountProps): ReactNode {
  const waiting = props.view.history.filter(
    ({ kind, state }) => kind !== "received" && (state === "queued" || state === "frozen"),
  );
  const entry = waiting.find(({ kind }) => kind === "withdrawal") ?? waiting[0];
  return (
    <>
      {entry && <WithoutNodes key={entry.index} {...props} entry={entry} />}
      <Owed {...props} />
    </>
  );
}

/** Shows nothing while the nodes are on time with the action. */
function WithoutNodes({ entry, ...props }: AccountProps & { entry: HistoryEntry }): ReactNode {
  const { contract, now, remedies, history } = props.view;
  const time = Math.max(now, useTrueSeconds());
  const queued = entry.state === "queued" ? entry : undefined;
  const sealableAt = queued && !queued.sealed ? queued.sealableAt : undefined;
  const expiresAt = queued?.sealed ? queued.expiresAt : undefined;
  const isSealOverdue = useIsSealOverdueAt(time, contract.maxWait, sealableAt ?? Number.POSITIVE_INFINITY);
  const isSealedAlone = Object.values(useAccountRuns()[0]).some(
    ({ plan }) =>
      plan.kind === "seal" &&
      plan.contract === contract.address &&
      history.some(({ index, state }) => index === plan.index && state === "queued"),
  );
  const isSettlementOverdue =
    expiresAt !== undefined &&
    (isSealedAlone || time > expiresAt - contract.commitDeadline + PATIENCE_SECONDS);
  if (queued && !isSealOverdue && !isSettlementOverdue) return null;

  const isWithdrawal = entry.kind === "withdrawal";
  const current = queued ? Number(queued.sealed) : 2;
  const steps: Omit<Step, "state">[] = [
    { title: t`Start the deadline`, detail: t`This gives the nodes a last date to settle your request.` },
    {
      title: t`Wait for the deadline`,
      detail: expiresAt
        ? t`It ends on ${formatMoment(expiresAt)}, in about ${formatDuration(Math.max(expiresAt - time, 0))}. Until then the nodes can still settle. You can close this page and come back.`
        : t`The nodes get ${formatDuration(contract.commitDeadline)} to come back.`,
    },
    isWithdrawal
      ? {
          title: t`Settle your withdrawal of ${formatAmount(entry.amount ?? 0n, contract)} alone`,
          detail: t`This device downloads a key of about 18 MB and makes the proof. You get the nodes' fee back.`,
        }
      : {
          title: t`Take back what you paid in`,
          detail: t`Deposits and fees come back, and a payment stays in your account. A withdrawal can get your whole balance out in the same way.`,
        },
  ];
  const seal = remedies.find(({ kind }) => kind === "seal");

  return (
    <Card>
      <Heading
        title={t`The nodes have not settled your request`}
        aside={t`Your money is safe, and does not need them`}
      />
      <Steps
        label={t`Without the nodes`}
        steps={steps.map((step, at) => ({
          ...step,
          state: at < current ? "done" : at > current ? "ahead" : queued?.sealed ? "active" : "due",
          detail: at >= current && step.detail,
        }))}
      />
      {current === 0 && seal && <RemedyButtons {...props} offers={[[seal, t`Start the deadline`]]} />}
      {current === 2 && (
        <RemedyButtons
          {...props}
          offers={[
            [{ kind: "settle", index: entry.index }, t`Settle it alone`],
            [{ kind: "cancel", index: entry.index }, t`Cancel it, and keep the money in the account`],
          ]}
        />
      )}
    </Card>
  );
}

/** Offers the sums that the contract keeps for the owner's wallet, one at a time. */
function Owed(props: AccountProps): ReactNode {
  const coin = coinOf(useRuntime().deployment);
  const { contract, credit, history, remedies } = props.view;
  const owed = remedies.flatMap((remedy): { remedy: Remedy; label: string; why: string }[] => {
    const entry = history.find(({ index }) => index === remedy.index);
    const why = t`It could not be paid to your address at once, so the contract keeps it for you.`;
    if (remedy.kind === "collect")
      return [{ remedy, why, label: t`Collect ${formatAmount(credit.amount, contract)}` }];
    if (remedy.kind === "collect-fees")
      return [{ remedy, why, label: t`Collect ${formatAmount(credit.fees, coin)} of fees` }];
    if (remedy.kind !== "reclaim" || !entry) return [];
    const deposit = entry.kind !== "sent" && entry.amount;
    return [
      {
        remedy,
        label: deposit
          ? t`Take back ${formatAmount(deposit, contract)}`
          : t`Take back the fee of ${formatAmount(contract.actionFee, coin)}`,
        why:
          entry.state === "dropped"
            ? t`The nodes dropped your deposit. It can go back only to the wallet that it came from.`
            : t`The nodes let a request of yours expire, so what you paid with it goes back to your wallet.`,
      },
    ];
  });
  const [first] = owed;
  if (!first) return null;
  return (
    <Card>
      <Heading
        title={t`Money waits for you`}
        aside={owed.length > 1 && t`The first of ${owed.length} sums`}
      />
      <p className="text-muted text-sm">
        {first.why} {t`This costs only gas, and there is no deadline.`}
      </p>
      <RemedyButtons {...props} offers={[[first.remedy, first.label]]} />
    </Card>
  );
}

/** The first offer is the main one. */
function RemedyButtons({
  offers,
  ...props
}: AccountProps & { offers: [Remedy, label: string][] }): ReactNode {
  return (
    <WithSender choose={t`Choose a wallet to pay the gas`} chosen={(wallet) => t`Gas from ${wallet}`}>
      {(sender) =>
        offers.map(([remedy, label], at) => (
          <RemedyButton
            key={`${remedy.kind} ${remedy.index}`}
            {...props}
            remedy={remedy}
            sender={sender}
            look={at === 0 ? "primary" : "secondary"}
          >
            {label}
          </RemedyButton>
        ))
      }
    </WithSender>
  );
}

function RemedyButton({
  remedy,
  ...props
}: Omit<Parameters<typeof SendButton>[0], "answer"> & { remedy: Remedy }): ReactNode {
  const answer = usePlan(props.account, [remedy], (remote) => remote.planRemedy(remedy));
  return <SendButton {...props} answer={answer} />;
}
