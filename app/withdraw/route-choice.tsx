// The ways in which money can leave a pool, each with its fee.
import type { ReactNode } from "react";
import { coinOf } from "../../protocol/coin.ts";
import type { Plan, PlanStep, Via } from "../../sdk/index.ts";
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

/** The figures of withdrawing some notes, before there is a recipient. Looking at them sends no request. */
export function usePreview(owner: Owner, notes: string[], via: Via) {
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

  const each = isPerPayment ? " each" : "";
  const choice = (via: Via, title: string, detail: string, steps: PlanStep[] = []): ReactNode => (
    <Choice
      group="route"
      title={title}
      detail={detail}
      aside={steps.length > 0 && formatSteps(deployment, steps, relayerFee) + each}
      checked={route.via === via}
      onChoose={() => onChange({ via })}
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
          wait === 0 && batched.length > 0
            ? "No cheaper quote stands at present, so it is sent at once."
            : `Cheaper, as it shares a transaction.${wait > 0 ? ` Sent within ${formatDuration(wait)}.` : ""}`,
          batched,
        )}
        {choice("account", "My own wallet", "Pays the gas, in public.")}
      </fieldset>
      {route.via !== "account" && route.gasMoney !== undefined && gasMoney && (
        <Checkbox checked={route.gasMoney} onChange={(isOn) => onChange({ gasMoney: isOn })}>
          Add {formatAmount(gasMoney.amount, coinOf(deployment))} of gas money{each}
          <span className="block text-muted text-sm">An unused address needs it to move its tokens.</span>
        </Checkbox>
      )}
    </>
  );
}

type NoRelayerProps = { reason: string; onUseWallet(): void };

/** Stands in for the figures while no relayer gives a quote. */
export function NoRelayer({ reason, onUseWallet }: NoRelayerProps): ReactNode {
  const { isQuoting } = useStatus();
  const useWallet = (
    <Button look="link" onClick={onUseWallet}>
      Use my own wallet instead
    </Button>
  );
  return isQuoting ? (
    <>
      <Waiting>Asking the relayer for its fee…</Waiting>
      {useWallet}
    </>
  ) : (
    <Notice tone="danger" title="The relayer cannot be used now" action={useWallet}>
      {reason} The money is safe, and this page keeps trying.
    </Notice>
  );
}
