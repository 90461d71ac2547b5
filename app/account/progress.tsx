// How one operation of an account stands. The chain says that, and a run adds only what this tab is doing about it.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { plural, t } from "../../protocol/text.ts";
import type { Order } from "../../sdk/accounts/planning.ts";
import type { AccountOperation, AccountsContract, Progress as Report } from "../../sdk/index.ts";
import { PaymentTable } from "../pay/payment-table.tsx";
import { isRunning } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { useNow } from "../ui/clock.ts";
import { formatAmount, formatDuration, formatMoment } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { type Step, Steps } from "../ui/steps.tsx";
import { type AccountProps, type AccountRun, useAccountRuns, useDraft } from "./account.ts";
import { describeState } from "./history.tsx";
import { Remedies } from "./remedies.tsx";

/** What an operation is called, and its title once it has succeeded. */
function titlesOf(
  { kind, amount, payments }: Order,
  contract: AccountsContract,
): [name: string, done: string] {
  const sum = formatAmount(amount, contract);
  const hasSum = amount > 0n;
  switch (kind) {
    case "open":
      return [hasSum ? t`Opening the account with ${sum}` : t`Opening the account`, t`Your account is open`];
    case "deposit":
      return [t`Topping up ${sum}`, t`Top-up complete`];
    case "transfer":
      return [
        payments.length > 1 ? t`Sending ${sum} in ${payments.length} payments` : t`Sending ${sum}`,
        t`Payment complete`,
      ];
    case "withdrawal":
      return [t`Withdrawing ${sum}`, t`Withdrawal complete`];
    case "seal":
      return [t`Starting the deadline`, t`The deadline has started`];
    case "reclaim":
      return [hasSum ? t`Taking back ${sum}` : t`Taking your money back`, t`It is back`];
    case "settle":
      return [t`Settling your withdrawal alone`, t`Withdrawal complete`];
    case "cancel":
      return [t`Cancelling the withdrawal`, t`The withdrawal is cancelled`];
    case "collect":
      return [hasSum ? t`Collecting ${sum}` : t`Collecting your money`, t`It is in your wallet`];
    case "collect-fees":
      return [t`Collecting your fees`, t`It is in your wallet`];
  }
}

type Phase = { title: string; detail?: string; stages: Report["stage"][] };

function phasesOf({ kind, amount }: Order, { token }: AccountsContract): Phase[] {
  const isPaidIn = kind === "open" || kind === "deposit";
  const phases: (Phase | false)[] = [
    { title: t`Check the wallet and the chain`, stages: ["check", "earlier"] },
    isPaidIn &&
      token !== null &&
      amount > 0n && {
        title: t`Approve the amount in your wallet`,
        stages: ["reset", "approve", "approving"],
      },
    kind === "settle" && {
      title: t`Download the proving key`,
      detail: t`About 18 MB, once.`,
      stages: ["keys"],
    },
    kind === "settle" && {
      title: t`Make the proof`,
      detail: t`On this device. Keep this tab open.`,
      stages: ["witness", "prove", "verify"],
    },
    { title: t`Confirm in your wallet`, stages: ["sign"] },
    { title: t`Wait for the chain`, stages: ["wait"] },
    (isPaidIn || kind === "transfer" || kind === "withdrawal") && {
      title: t`Wait for the three nodes`,
      detail: t`They settle it with one proof, which they make together. This goes on if you leave the page.`,
      stages: ["settle"],
    },
  ];
  return phases.filter((phase) => phase !== false);
}

type Props = AccountProps & { order: Order; operation?: AccountOperation; run?: AccountRun };

export function Progress({ account, view, order, operation, run }: Props): ReactNode {
  const { contract, history } = view;
  const { reread } = useRuntime();
  const { show } = useDraft(view);
  const now = useNow(1000);
  // A remedy that has been carried out leaves no operation.
  const isOnChain = operation ? operation.state === "done" : !isRunning(run);
  const indices =
    operation?.state === "done"
      ? operation.indices
      : isOnChain && order.kind === "settle"
        ? [order.index]
        : [];
  const entries = history.filter(({ index }) => indices.includes(index));
  const isOver = isOnChain && entries.every(({ state }) => state !== "queued");
  const failed = entries.filter(({ state }) => state !== "queued" && state !== "settled");
  const isVoid = operation?.state === "void";
  const isUnknown = operation?.state === "pending" && !isRunning(run);

  const phases = phasesOf(order, contract);
  const last = isRunning(run) ? run?.timeline.at(-1) : undefined;
  const stage = isOnChain ? "settle" : isRunning(run) ? (last?.stage ?? "check") : "wait";
  const found = phases.findIndex(({ stages }) => stages.includes(stage));
  const current = isOver && failed.length === 0 ? phases.length : found < 0 ? phases.length - 1 : found;
  const steps = phases.map(({ title, detail, stages }, at): Step => {
    if (at !== current) return { title, state: at < current ? "done" : "ahead" };
    if (isOver || isVoid) return { title, state: "failed" };
    const since = run?.timeline.find((each) => stages.includes(each.stage))?.at;
    const aside = since !== undefined && now - since >= 2000 && formatDuration((now - since) / 1000);
    return { title, detail, aside, state: "active" };
  });

  const dismissal = useMutation({
    async mutationFn() {
      await account.ask((remote) => remote.dismiss(order.operation));
      await reread();
    },
    onSettled: () => show("overview"),
  });
  const [name, done] = titlesOf(order, contract);
  const outcome =
    isVoid || failed.length === entries.length ? t`This was not carried out` : t`Only some payments arrived`;
  const ending = isVoid || failed.length > 0 ? outcome : done;

  return (
    <>
      <Screen
        title={isOver || isVoid ? ending : name}
        lead={(isOver || isVoid) && t`The account holds ${formatAmount(view.balance, contract)}.`}
      >
        <Steps label={t`Progress`} steps={steps} />
        {order.payments.length > 0 && (
          <PaymentTable
            unit={contract}
            rows={order.payments.map((payment, at) => {
              const entry = entries[at];
              return { ...payment, number: at + 1, remark: entry && describeState(entry) };
            })}
          />
        )}
        {failed[0] && (
          <Notice tone="danger" title={t`No money is lost`}>
            {order.payments.length > 1
              ? plural(
                  failed.length,
                  "Not paid: # payment, whose money stays in your account.",
                  "Not paid: # payments, whose money stays in your account.",
                )
              : describeState(failed[0])}
          </Notice>
        )}
        {operation?.state === "void" && (
          <Notice tone="danger" title={t`No money is lost`}>
            {operation.problem} {t`You can start again from the account.`}
          </Notice>
        )}
        {isUnknown && (
          <Notice tone="warning" title={t`This may be under way`}>
            {run?.error?.code === "unconfirmed" ? run.error.message : operation.problem}{" "}
            {t`Your wallet was asked to send it, and it may still arrive. The money is safe either way. Look in your wallet before you send it again.`}
          </Notice>
        )}
        {isOver || isVoid ? (
          <Button
            look={view.remedies.length > 0 ? "secondary" : "primary"}
            busy={dismissal.isPending}
            onClick={() => dismissal.mutate()}
          >
            {t`Back to the account`}
          </Button>
        ) : isOnChain || isUnknown ? (
          <Button look="secondary" onClick={() => show("overview")}>
            {t`Back to the account`}
          </Button>
        ) : (
          <Button look="link" onClick={run?.stop}>
            {t`Stop waiting`}
          </Button>
        )}
        {isUnknown && (
          <Button look="link" onClick={() => dismissal.mutate()}>
            {t`My wallet did not send it: give it up`}
          </Button>
        )}
      </Screen>
      {isOnChain && (
        <div key={order.operation} className="mx-auto flex w-full max-w-xl flex-col gap-4 empty:hidden">
          <Remedies account={account} view={view} />
        </div>
      )}
    </>
  );
}

/** Points out what this device began and has not seen to its end, before the owner sends it all over again. */
export function Unfinished({ view }: AccountProps): ReactNode {
  const { update } = useDraft(view);
  const [runs] = useAccountRuns();
  return view.operations
    .filter(
      ({ isUnfinished, state, operation }) =>
        isUnfinished && !(state === "done" && isRunning(runs[operation])),
    )
    .map((each) => (
      <Notice
        key={each.operation}
        tone={each.state === "done" ? "info" : "warning"}
        title={
          each.state === "done"
            ? t`${titlesOf(each, view.contract)[0]}: this has reached the chain`
            : t`${titlesOf(each, view.contract)[0]}: this may be under way`
        }
        action={
          <Button look="link" onClick={() => update({ operation: each.operation })}>
            {t`See how it stands`}
          </Button>
        }
      >
        {t`You began it on ${formatMoment(each.createdAt / 1000)}. Look at it before you send it again.`}
      </Notice>
    ));
}
