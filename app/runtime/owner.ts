// Hooks over an owner. What a page says of a payment comes from `useOwnerView`, and so from the chain. A `Run`
// adds only what this tab is doing about it.
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { proxy, type Remote } from "comlink";
import type { Plan, Progress, SlotpoolError } from "../../sdk/index.ts";
import type { OwnerView, WorkerOwner } from "../../workers/client.ts";
import type { Sending } from "../../workers/sending.ts";
import { type Sender, walletOf } from "../wallet/config.ts";
import { type Ask, OWNER_KEY, type Owner, useRuntime } from "./runtime.ts";
import { type State, useTabState } from "./tab-state.tsx";

type Problem = Pick<SlotpoolError, "code" | "message">;

/** The answer to a question. At first it has neither `data` nor `error`. If it `isOutdated`, it is the previous question's. */
export type Answer<T> = { data?: T; error?: Problem; isOutdated: boolean };

/** Asks again after each change that the client reports. `key` names the question, and holds no bigint. */
export function useOwnerQuery<T, Api = Remote<WorkerOwner>>(
  owner: { id: number | string; ask: Ask<Api> },
  key: readonly unknown[],
  question: (remote: Api) => Promise<T>,
): Answer<T> {
  const { data, isPlaceholderData } = useQuery({
    queryKey: [OWNER_KEY, owner.id, ...key],
    // A query that failed would keep its old data, and an old plan must not be sent.
    queryFn: () =>
      owner.ask(question).then(
        (data) => ({ data }),
        ({ code, message }: SlotpoolError) => ({ error: { code, message } }),
      ),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return { ...data, isOutdated: isPlaceholderData };
}

/** `isSearching` holds while some pool has been neither read nor found unreadable. */
export function useOwnerView(owner: Owner): { view?: OwnerView; error?: Problem; isSearching: boolean } {
  const { data, error, isOutdated } = useOwnerQuery(owner, ["view"], (remote) => remote.view());
  if (isOutdated || !data) return { error: isOutdated ? undefined : error, isSearching: true };
  return { view: data, isSearching: data.pools.some(({ state }) => state === "loading") };
}

/** One call of `send` in this tab. Times are in milliseconds since 1970. */
export type Run<Sent = Plan> = {
  plan: Sent;
  timeline: (Progress & { at: number })[];
  endedAt?: number;
  /** Why it ended early. That says nothing of whether the payment was made. */
  error?: Problem & Pick<SlotpoolError, "sent">;
  /** Sends nothing more. What a wallet or a relayer already has cannot be taken back. */
  stop(): void;
};

/** By operation, its latest run. */
const useRunState = (): State<Record<string, Run>> => useTabState<Record<string, Run>>("runs", {});

export const useRuns = (): Record<string, Run> => useRunState()[0];

export const isRunning = (run: Run<unknown> | undefined): boolean =>
  run !== undefined && run.endedAt === undefined;

/** Gives a function that sends a plan, for a button that waits until the user has accepted the plan's warnings. */
export function useSend(owner: Owner): (plan: Plan, sender?: Sender) => Promise<void> {
  return useSendThrough(owner.ask, useRunState()[1]);
}

/** `useSend` for any kind of plan. It keeps each run in `setRuns`, by its operation. */
export function useSendThrough<Sent extends Pick<Plan, "operation" | "warnings">>(
  ask: Ask<{ send: Sending<Sent>["send"]; stop(operation: string): Promise<void> }>,
  setRuns: State<Record<string, Run<Sent>>>[1],
): (plan: Sent, sender?: Sender) => Promise<void> {
  const { reread } = useRuntime();

  return async (plan, sender) => {
    let run: Run<Sent> = {
      plan,
      timeline: [],
      stop: () => void ask((remote) => remote.stop(plan.operation)).catch(() => {}),
    };
    function update(change: Partial<Run<Sent>>): void {
      if (run.endedAt) return;
      run = { ...run, ...change };
      setRuns((runs) => ({ ...runs, [plan.operation]: run }));
    }

    update({});
    const accept = plan.warnings.map(({ code }) => code);
    const wallet = sender && proxy(walletOf(sender.connector));
    const onProgress = proxy((progress: Progress) =>
      update({ timeline: [...run.timeline, { ...progress, at: Date.now() }] }),
    );
    const error = await ask((remote) => remote.send(plan, accept, wallet, onProgress)).then(
      () => undefined,
      (thrown: SlotpoolError) => thrown,
    );
    // Otherwise a page could show the run as over beside a record from before it.
    await reread();
    update({ endedAt: Date.now(), error });
  };
}
