// The button that pays for a deposit, or for what is left of one.

import type { Remote } from "comlink";
import type { ReactNode } from "react";
import type { Address } from "viem";
import { isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { Plan, WarningCode } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import type { WorkerOwner } from "../../workers/client.ts";
import { type Run, useOwnerQuery, useSend } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Consent } from "../ui/consent.tsx";
import { formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import type { Sender } from "../wallet/config.ts";
import { WalletPrompts } from "../wallet/extras.tsx";
import { WithSender } from "../wallet/with-sender.tsx";
import { Faucet } from "./faucet.tsx";

type Props = {
  owner: Owner;
  /** Names the question that `makePlan` asks. */
  planKey: unknown[];
  makePlan(remote: Remote<WorkerOwner>, from: Address): Promise<Plan>;
  look?: "primary" | "secondary";
  /** The button's words, given what it pays. */
  label?(total: string): string;
  /** A warning that the user has accepted on the way here. */
  accepted?: WarningCode;
  onSent?(operation: string): void;
};

export function PayButton(props: Props): ReactNode {
  return (
    <WithSender choose={t`Choose a wallet to pay from`}>
      {(sender) => <PayFrom {...props} sender={sender} />}
    </WithSender>
  );
}

function PayFrom(props: Props & { sender: Sender }): ReactNode {
  const { owner, planKey, makePlan, look, label, accepted, onSent, sender } = props;
  const { deployment } = useRuntime();
  const send = useSend(owner);
  const {
    data: plan,
    error,
    isOutdated,
  } = useOwnerQuery(owner, [...planKey, sender.address], (remote) => makePlan(remote, sender.address));

  if (error) {
    const isFinal = error.code === "invalid-input";
    return (
      <Notice tone="warning" title={isFinal ? t`This cannot be paid` : t`Nothing can be paid just now`}>
        {error.message} {!isFinal && t`This page keeps trying.`}
      </Notice>
    );
  }
  if (!plan) return <Waiting>{t`Preparing the payment…`}</Waiting>;

  const holdUp = plan.warnings.find(({ code }) => code === "held-up");
  if (holdUp) {
    return (
      <Notice tone="warning" title={t`Deposits are paused`}>
        {holdUp.message} {t`The button to pay comes back here once deposits resume.`}
      </Notice>
    );
  }

  const token = plan.paid[0]?.token;
  const total = formatTotal(deployment, plan.paid);
  return (
    <>
      {token && isLocal(deployment) && <Faucet key={sender.address} token={token} sender={sender} />}
      <Consent
        isOutdated={isOutdated}
        plan={{ ...plan, warnings: plan.warnings.filter(({ code }) => code !== accepted) }}
      >
        {(isAccepted) => (
          <Button
            look={look}
            disabled={!isAccepted}
            onClick={() => {
              void send(plan, sender);
              onSent?.(plan.operation);
            }}
          >
            {label?.(total) ?? t`Deposit ${total}`}
          </Button>
        )}
      </Consent>
      <WalletPrompts
        look="sentence"
        charges={plan.steps.map(({ pool, amount, fee }) => ({
          pool: poolAt(deployment, pool),
          price: amount + fee,
        }))}
        isRepeat={plan.steps.some(({ repeats }) => repeats)}
      />
    </>
  );
}

/** Why the last run stopped short of notes that are still unpaid. A note's own row tells of one that was sent. */
export function RunError({ run }: { run?: Run }): ReactNode {
  if (!run?.error || ["aborted", "void"].includes(run.error.code)) return null;
  return (
    <Notice tone="danger" title={t`The deposit has stopped`}>
      {run.error.message} {t`Another try pays only for what is neither in the pool nor under way.`}
    </Notice>
  );
}
