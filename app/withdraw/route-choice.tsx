// The ways in which money can leave a pool, each with its fee.

import type { ReactNode } from "react";
import { coinOf } from "../../protocol/coin.ts";
import { t } from "../../protocol/text.ts";
import type { Plan, PlanStep, Via } from "../../sdk/index.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { useOwnerQuery } from "../runtime/owner.ts";
import { type Owner, useRuntime, useStatus } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox, Choice } from "../ui/choice.tsx";
import { formatAmount, formatDuration, formatSteps } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { relayerFee } from "./amounts.tsx";

/** Without `gasMoney`, none is offered. */
type Route = { via: Via; gasMoney?: boolean };

export const sentSteps = (plan?: Plan): PlanStep[] => plan?.steps.filter(({ leftOut }) => !leftOut) ?? [];

type Preview = Awaited<ReturnType<WorkerOwner["previewWithdrawal"]>>;

/** The figures of withdrawing some notes, before there is a recipient. Looking at them sends no request. */
export function usePreview(owner: Owner, notes: string[], via: Via): Preview | undefined {
  return useOwnerQuery(owner, ["preview", notes, via], (remote) => remote.previewWithdrawal({ notes, via }))
    .data;
}

type Props = {
  owner: Owner;
  /** The fees that are shown are those of withdrawing these. */
  notes: string[];
  route: Route;
  /** Whether each of several payments takes these fees. */
  isPerPayment?: boolean;
  onChange(change: Partial<Route>): void;
};

export function RouteChoice({ owner, notes, route, isPerPayment, onChange }: Props): ReactNode {
  const { deployment } = useRuntime();
  const now = sentSteps(usePreview(owner, notes, "relayer"));
  const batched = sentSteps(usePreview(owner, notes, "batched"));
  const wait = Math.max(0, ...batched.map(({ relayer }) => relayer?.quote.wait ?? 0));
  const gasMoney = (route.via === "batched" ? batched : now).find((step) => step.gasMoney)?.gasMoney;

  const feeOf = (steps: PlanStep[]): string => {
    const fee = formatSteps(deployment, steps, relayerFee);
    return isPerPayment ? t`${fee} each` : fee;
  };
  const gas = gasMoney && formatAmount(gasMoney.amount, coinOf(deployment));
  const choice = (via: Via, title: string, detail: string, steps: PlanStep[] = []): ReactNode => (
    <Choice
      group="route"
      title={title}
      detail={detail}
      aside={steps.length > 0 && feeOf(steps)}
      checked={route.via === via}
      onChoose={() => onChange({ via })}
    />
  );

  return (
    <>
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-2 font-medium text-sm">{t`Send through`}</legend>
        {choice(
          "relayer",
          t`The relayer, now`,
          t`A service that sends it for you, for a fee. Needs no wallet.`,
          now,
        )}
        {choice(
          "batched",
          t`The relayer, batched`,
          wait === 0 && batched.length > 0
            ? t`No cheaper quote stands at present, so it is sent at once.`
            : wait > 0
              ? t`Cheaper, as it shares a transaction. Sent within ${formatDuration(wait)}.`
              : t`Cheaper, as it shares a transaction.`,
          batched,
        )}
        {choice("account", t`My own wallet`, t`Pays the gas, in public.`)}
      </fieldset>
      {route.via !== "account" && route.gasMoney !== undefined && gas && (
        <Checkbox checked={route.gasMoney} onChange={(isOn) => onChange({ gasMoney: isOn })}>
          {isPerPayment ? t`Add ${gas} of gas money each` : t`Add ${gas} of gas money`}
          <span className="block text-muted text-sm">{t`An unused address needs it to move its tokens.`}</span>
        </Checkbox>
      )}
    </>
  );
}

type NoRelayerProps = { reason: string; onUseWallet(): void };

/** Stands in for the figures while no relayer gives a quote. */
export function NoRelayer({ reason, onUseWallet }: NoRelayerProps): ReactNode {
  const { isQuoting } = useStatus();
  const useWallet = <Button look="link" onClick={onUseWallet}>{t`Use my own wallet instead`}</Button>;
  return isQuoting ? (
    <>
      <Waiting>{t`Asking the relayer for its fee…`}</Waiting>
      {useWallet}
    </>
  ) : (
    <Notice tone="danger" title={t`The relayer cannot be used now`} action={useWallet}>
      {reason} {t`The money is safe, and this page keeps trying.`}
    </Notice>
  );
}
