// What a plan costs, what the owner must accept first, and the button that sends it.

import type { Remote } from "comlink";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { coinOf } from "../../protocol/coin.ts";
import { allPools, isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { AccountPlan, Warning } from "../../sdk/index.ts";
import type { WorkerAccount } from "../../workers/account.ts";
import { Faucet } from "../deposit/faucet.tsx";
import { type Answer, useOwnerQuery } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Consent } from "../ui/consent.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount } from "../ui/format.ts";
import { MayBeSent, Notice } from "../ui/notice.tsx";
import type { Sender } from "../wallet/config.ts";
import { WalletPrompts } from "../wallet/extras.tsx";
import { WithSender } from "../wallet/with-sender.tsx";
import { type Account, type AccountProps, useAccountRuns, useDraft, useSendPlan } from "./account.ts";

type PlanAnswer = Answer<AccountPlan | undefined>;

/** `key` names all that the plan depends on. `makePlan` gives `undefined` while there is too little to plan. */
export function usePlan(
  account: Account,
  key: unknown[],
  makePlan: (remote: Remote<WorkerAccount>) => Promise<AccountPlan> | undefined,
): PlanAnswer {
  return useOwnerQuery(account, ["plan", ...key], async (remote) => makePlan(remote));
}

type Props = AccountProps & {
  answer: PlanAnswer;
  /** Names the button, from the plan's amount and its number of payments. */
  label(sum: string | undefined, count: number): string;
  /** The form shows the answer's error at one of its fields. */
  isErrorShown?: boolean;
  isPaidIn?: boolean;
  children?: ReactNode;
};

export function Review({ answer, label, isErrorShown, isPaidIn, children, ...props }: Props): ReactNode {
  const { deployment } = useRuntime();
  const { contract, available, balance } = props.view;
  const { data: plan, error } = answer;
  const { token } = contract;
  const hasFaucet =
    isPaidIn && isLocal(deployment) && allPools(deployment).some((pool) => pool.token === token);
  const count = plan?.payments.length ?? 0;
  const amount = plan?.amount ? formatAmount(plan.amount, contract) : undefined;
  /** A withdrawal of more than is available is paid only if the queued transfers are not. */
  const afterwards = (moved: bigint): bigint =>
    isPaidIn ? available + moved : (moved > available ? balance : available) - moved;

  return (
    <section data-review tabIndex={-1} aria-label={t`Review`} className="flex flex-col gap-5 outline-none">
      <Unsent {...props} />
      {error && !isErrorShown && (
        <Notice tone="danger" title={t`This cannot be sent`}>
          {error.message} {t`Nothing was sent.`}
        </Notice>
      )}
      {plan && (
        <Facts>
          {amount && <Fact label={count > 0 ? t`Hidden amount` : t`Public amount`}>{amount}</Fact>}
          <Fact label={t`Nodes' fee, from your wallet`}>
            {t`${formatAmount(plan.fee, coinOf(deployment))} plus gas`}
          </Fact>
          <Fact label={t`Balance afterwards`} total>
            {formatAmount(afterwards(plan.amount), contract)}
          </Fact>
        </Facts>
      )}
      {children}
      <WithSender choose={t`Choose a wallet to confirm this`} chosen={(wallet) => t`Confirm with ${wallet}`}>
        {(sender) => (
          <>
            {token && hasFaucet && <Faucet token={token} sender={sender} />}
            <SendButton {...props} answer={answer} sender={sender}>
              {label(amount, count)}
            </SendButton>
          </>
        )}
      </WithSender>
      {count > 1 && (
        <p className="text-center text-muted text-sm">{t`Your wallet asks once, for the whole list.`}</p>
      )}
      {plan && isPaidIn && token && amount && (
        <WalletPrompts look="sentence" charges={[{ pool: contract, price: plan.amount }]} />
      )}
    </section>
  );
}

/** Enter in one of these fields moves on to the next, and from the last to the review. It never sends. */
export function Fields({ children }: { children: ReactNode }): ReactNode {
  function moveOn(event: KeyboardEvent<HTMLElement>): void {
    const { key, target, currentTarget, nativeEvent } = event;
    if (key !== "Enter" || nativeEvent.isComposing || !(target instanceof HTMLInputElement)) return;
    event.preventDefault();
    const fields = [...currentTarget.querySelectorAll("input")];
    (fields[fields.indexOf(target) + 1] ?? document.querySelector<HTMLElement>("[data-review]"))?.focus();
  }
  return (
    <fieldset className="flex min-w-0 flex-col gap-5" onKeyDown={moveOn}>
      {children}
    </fieldset>
  );
}

type SendButtonProps = AccountProps & {
  answer: PlanAnswer;
  sender: Sender;
  look?: "primary" | "secondary";
  children: ReactNode;
};

export function SendButton({ answer, sender, look, children, ...props }: SendButtonProps): ReactNode {
  const send = useSendPlan(props);
  // Each poll makes a new plan, and two of those would be two payments. The progress replaces this button.
  const isPressed = useRef(false);
  const { data: plan, isOutdated } = answer;
  if (!plan)
    return (
      <Button look={look} disabled>
        {children}
      </Button>
    );
  return (
    <Consent isOutdated={isOutdated} plan={{ ...plan, warnings: byCode(plan.warnings) }}>
      {(isAccepted) => (
        <Button
          look={look}
          disabled={!isAccepted}
          onClick={() => {
            if (!isPressed.current) send(plan, sender);
            isPressed.current = true;
          }}
        >
          {children}
        </Button>
      )}
    </Consent>
  );
}

/** Merges the warnings that share a code, as a list's payments can. One checkbox accepts each code. */
function byCode(warnings: readonly Warning[]): Warning[] {
  const merged = new Map<Warning["code"], Warning>();
  for (const warning of warnings) {
    const message = [merged.get(warning.code)?.message, warning.message].filter(Boolean).join(" ");
    merged.set(warning.code, { ...warning, message });
  }
  return [...merged.values()];
}

/** Why the last run ended before anything of it left the device. */
export function Unsent({ view }: AccountProps): ReactNode {
  const { operation = "" } = useDraft(view).draft;
  const error = useAccountRuns()[0][operation]?.error;
  if (!error || error.code === "aborted") return null;
  // A remedy that the chain shows leaves no operation, even if it moved nothing.
  if (error.code === "void")
    return (
      <Notice tone="warning" title={t`No money moved`}>
        {error.message}
      </Notice>
    );
  if (error.code === "records-deleted") return <MayBeSent message={error.message} />;
  return (
    <Notice tone="danger" title={t`Nothing was sent`}>
      {error.message} {t`Your money is where it was, and you can try again.`}
    </Notice>
  );
}

export function BackToAccount({ view }: Pick<AccountProps, "view">): ReactNode {
  const { show } = useDraft(view);
  return (
    <Button look="link" onClick={() => show("overview")}>
      {t`Back to the account`}
    </Button>
  );
}
