// Hooks over a private account that the worker has open, and what this tab is doing with it.
import type { Remote } from "comlink";
import { type ReactNode, useMemo } from "react";
import type { AccountPlan } from "../../sdk/index.ts";
import type { AccountOverview, AccountRequest, WorkerAccount } from "../../workers/account.ts";
import { type Run, useSendThrough } from "../runtime/owner.ts";
import { type Ask, useRuntime } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import type { Sender } from "../wallet/config.ts";

export type Account = { id: string; ask: Ask<Remote<WorkerAccount>> };

/** An account, and how it stands on the chain. */
export type AccountProps = { account: Account; view: AccountOverview };

/** `assets` is the choice of asset, and `waysOut` lead to another account. */
export type ScreenProps = AccountProps & { assets?: ReactNode; waysOut: ReactNode };

let opened = 0;

export function useAccount(request: AccountRequest): Account {
  const { ask } = useRuntime();
  const text = JSON.stringify(request);
  return useMemo(() => {
    const remote = ask((client) => client.openAccount(JSON.parse(text)));
    remote.catch(() => {});
    return { id: `account ${opened++}`, ask: (question) => ask(async () => question(await remote)) };
  }, [ask, text]);
}

/** `recipient`, `amount` and `list` are as typed. */
export type Draft = {
  screen: "overview" | "open" | "deposit" | "send" | "withdraw" | "export";
  isList: boolean;
  recipient: string;
  amount: string;
  list: string;
  /** The operation that the page shows. */
  operation?: string;
};

/** Each form starts from this, so that nothing is sent twice by mistake. */
const BLANK_DRAFT: Draft = { screen: "overview", isList: false, recipient: "", amount: "", list: "" };

type Drafting = { draft: Draft; update(change: Partial<Draft>): void; show(screen: Draft["screen"]): void };

/** Each account has a draft of its own. `show` goes to a screen with a blank one. */
export function useDraft({ contract, address }: AccountOverview): Drafting {
  const [draft, setDraft] = useTabState(`account draft ${contract.address} ${address}`, BLANK_DRAFT);
  return {
    draft,
    update: (change) => setDraft((old) => ({ ...old, ...change })),
    show: (screen) => setDraft({ ...BLANK_DRAFT, screen }),
  };
}

export type AccountRun = Run<AccountPlan>;

/** By operation, its latest run. */
export const useAccountRuns = (): State<Record<string, AccountRun>> =>
  useTabState<Record<string, AccountRun>>("account runs", {});

/** Gives a function that sends a plan, and makes the page show its progress. */
export function useSendPlan({ account, view }: AccountProps): (plan: AccountPlan, sender: Sender) => void {
  const send = useSendThrough<AccountPlan>(account.ask, useAccountRuns()[1]);
  const { update, show } = useDraft(view);
  return (plan, sender) => {
    void send(plan, sender);
    // A remedy can be sent from a payment's progress. If it is declined, that payment's filled form must not come back.
    if (!["open", "deposit", "transfer", "withdrawal"].includes(plan.kind)) show("overview");
    update({ operation: plan.operation });
  };
}
