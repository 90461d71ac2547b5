// The deposit that this tab is making or showing, and the way to one that was left unfinished.

import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Deployment, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { Operation, PoolKind } from "../../sdk/index.ts";
import { poolsOf } from "../../sdk/plan.ts";
import { isRunning, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { formatSteps } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import type { Order } from "./order.ts";

/** The form, as typed. Any one of an asset's pools stands for the asset. Without `kind`, the amount decides it. */
export type Form = {
  asset: Pool;
  amount: string;
  kind?: PoolKind;
  /** The user wants even the fixed notes that are smaller than the fee to withdraw them. */
  keepsSmallNotes?: boolean;
};

export type Draft = {
  form?: Form;
  /** What the form asked for, once it is submitted. */
  order?: Order;
  /** The operation that the page shows. */
  operation?: string;
  /** Every operation that this tab has shown. */
  shown: string[];
};

export const useDraft = (): State<Draft> => useTabState<Draft>("deposit draft", { shown: [] });

/** Gives a function that makes the Deposit page show an operation. */
export function useShowDeposit(): (operation: string) => void {
  const [, setDraft] = useDraft();
  const goTo = useGoTo();
  return (operation) => {
    setDraft((draft) => ({ ...draft, operation, shown: [...draft.shown, operation] }));
    goTo("deposit");
  };
}

/** An empty form for an asset, which prefers its any-amount pool. */
export function blankForm(deployment: Deployment, token: Pool["token"]): Form {
  const pools = poolsOf(deployment, token);
  const any = pools.find(isAmountPool);
  return any ? { asset: any, amount: "", kind: "any" } : { asset: pools[0], amount: "" };
}

/** Gives a function that opens the Deposit page on an empty form, unless this tab is paying for a deposit now. */
export function useStartDeposit(): (token?: Pool["token"]) => void {
  const { deployment } = useRuntime();
  const [{ operation = "" }, setDraft] = useDraft();
  const run = useRuns()[operation];
  const goTo = useGoTo();
  return (token = (deployment.amountPools?.[0] ?? deployment.pools[0])?.token ?? null) => {
    if (!isRunning(run)) setDraft(({ shown }) => ({ shown, form: blankForm(deployment, token) }));
    goTo("deposit");
  };
}

export const isUnfinishedDeposit = ({ kind, isUnfinished }: Operation): boolean =>
  kind === "deposit" && isUnfinished;

/** Points out a deposit that was left part way, before the visitor pays for it all over again. */
export function UnfinishedDeposit({ owner }: { owner: Owner }): ReactNode {
  const { view, isSearching } = useOwnerView(owner);
  const show = useShowDeposit();
  const operation = view?.operations.find(isUnfinishedDeposit);
  if (!operation || isSearching) return null;
  const action = (
    <Button look="link" onClick={() => show(operation.id)}>
      {t`Go on with it`}
    </Button>
  );
  return <UnfinishedNotice owner={owner} operation={operation} action={action} />;
}

type NoticeProps = { owner: Owner; operation: Operation; action?: ReactNode };

export function UnfinishedNotice({ owner, operation, action }: NoticeProps): ReactNode {
  const total = formatSteps(useRuntime().deployment, operation.steps);
  const giveUp = useGiveUp(owner, operation.id);
  const actions = (
    <div className="flex flex-wrap gap-x-6 gap-y-2">
      {action}
      <Button look="link" busy={giveUp.isPending} onClick={() => giveUp.mutate()}>
        {t`Give it up`}
      </Button>
    </div>
  );
  return (
    <Notice tone="warning" title={t`A deposit of ${total} is unfinished`} action={actions}>
      {t`The pools do not show all of it. Going on pays only for what is neither there nor under way.`}{" "}
      {operation.state === "pending" &&
        t`If you give it up, what your wallet was asked for may still arrive.`}{" "}
      {giveUp.error?.message}
    </Notice>
  );
}

/** Gives a deposit up, and takes it off the Deposit page. */
export function useGiveUp(owner: Owner, id: string): UseMutationResult<void, Error, void> {
  const { reread } = useRuntime();
  const [{ operation }] = useDraft();
  const leave = useLeave();
  const run = useRuns()[id];
  return useMutation({
    async mutationFn() {
      run?.stop();
      await owner.ask((remote) => remote.dismiss(id));
      await reread();
    },
    onSuccess: () => operation === id && leave(),
  });
}

/** Gives a function that goes back to a new form, which does not offer the same amount again. */
export function useLeave(): () => void {
  const { deployment } = useRuntime();
  const [, setDraft] = useDraft();
  return () =>
    setDraft(({ form, shown }) => ({
      shown,
      form: form && isAmountPool(form.asset) ? blankForm(deployment, form.asset.token) : undefined,
    }));
}
