// How one operation of an account stands. The chain says that, and a run adds only what this tab is doing about it.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { plural } from "../../protocol/text.ts";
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

/** What an operation is called, and the title of its good end. */
const WORDS: Record<Order["kind"], [name: string, done: string]> = {
  open: ["Opening the account", "Your account is open"],
  deposit: ["Topping up", "Top-up complete"],
  transfer: ["Sending", "Payment complete"],
  withdrawal: ["Withdrawing", "Withdrawal complete"],
  seal: ["Starting the deadline", "The deadline has started"],
  reclaim: ["Taking your money back", "It is back"],
  settle: ["Settling your withdrawal alone", "Withdrawal complete"],
  cancel: ["Cancelling the withdrawal", "The withdrawal is cancelled"],
  collect: ["Collecting your money", "It is in your wallet"],
  "collect-fees": ["Collecting your fees", "It is in your wallet"],
};

function nameOf({ kind, amount, payments }: Order, contract: AccountsContract): string {
  const sum = amount > 0n ? ` ${kind === "open" ? "with " : ""}${formatAmount(amount, contract)}` : "";
  return WORDS[kind][0] + sum + (payments.length > 1 ? ` in ${payments.length} payments` : "");
}

type Phase = { title: string; detail?: string; stages: Report["stage"][] };

function phasesOf({ kind, amount }: Order, { token }: AccountsContract): Phase[] {
  const isPaidIn = kind === "open" || kind === "deposit";
  const phases: (Phase | false)[] = [
    { title: "Check the wallet and the chain", stages: ["check", "earlier"] },
    isPaidIn &&
      token !== null &&
      amount > 0n && {
        title: "Approve the amount in your wallet",
        stages: ["reset", "approve", "approving"],
      },
    kind === "settle" && {
      title: "Download the proving key",
      detail: "About 18 MB, once.",
      stages: ["keys"],
    },
    kind === "settle" && {
      title: "Make the proof",
      detail: "On this device. Keep this tab open.",
      stages: ["witness", "prove", "verify"],
    },
    { title: "Confirm in your wallet", stages: ["sign"] },
    { title: "Wait for the chain", stages: ["wait"] },
    (isPaidIn || kind === "transfer" || kind === "withdrawal") && {
      title: "Wait for the three nodes",
      detail: "They settle it with one proof, which they make together. This goes on if you leave the page.",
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
  const outcome =
    isVoid || failed.length === entries.length ? "This was not carried out" : "Only some payments arrived";
  const ending = isVoid || failed.length > 0 ? outcome : WORDS[order.kind][1];

  return (
    <>
      <Screen
        title={isOver || isVoid ? ending : nameOf(order, contract)}
        lead={(isOver || isVoid) && `The account holds ${formatAmount(view.balance, contract)}.`}
      >
        <Steps label="Progress" steps={steps} />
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
          <Notice tone="danger" title="No money is lost">
            {order.payments.length > 1
              ? `Not paid: ${plural(failed.length, "# payment", "# payments")}, whose money stays in your account.`
              : describeState(failed[0])}
          </Notice>
        )}
        {operation?.state === "void" && (
          <Notice tone="danger" title="No money is lost">
            {operation.problem} You can start again from the account.
          </Notice>
        )}
        {isUnknown && (
          <Notice tone="warning" title="This may be under way">
            {run?.error?.code === "unconfirmed" ? run.error.message : operation.problem} Your wallet was asked
            to send it, and it may still arrive. The money is safe either way. Look in your wallet before you
            send it again.
          </Notice>
        )}
        {isOver || isVoid ? (
          <Button
            look={view.remedies.length > 0 ? "secondary" : "primary"}
            busy={dismissal.isPending}
            onClick={() => dismissal.mutate()}
          >
            Back to the account
          </Button>
        ) : isOnChain || isUnknown ? (
          <Button look="secondary" onClick={() => show("overview")}>
            Back to the account
          </Button>
        ) : (
          <Button look="link" onClick={run?.stop}>
            Stop waiting
          </Button>
        )}
        {isUnknown && (
          <Button look="link" onClick={() => dismissal.mutate()}>
            My wallet did not send it: give it up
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
        title={`${nameOf(each, view.contract)} ${each.state === "done" ? "has reached the chain" : "may be under way"}`}
        action={
          <Button look="link" onClick={() => update({ operation: each.operation })}>
            See how it stands
          </Button>
        }
      >
        You began it on {formatMoment(each.createdAt / 1000)}. Look at it before you send it again.
      </Notice>
    ));
}
