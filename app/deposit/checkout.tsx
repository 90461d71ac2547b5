// The steps from a typed amount to its payment. The backup comes before the wallet, and an earlier deposit before a new one.

import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import type { Operation } from "../../sdk/index.ts";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { isRunning, type Run, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { ConsentBox } from "../ui/consent.tsx";
import { formatMoment, formatSteps } from "../ui/format.ts";
import { LookUpFailed, Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { Costs } from "./costs.tsx";
import { isUnfinishedDeposit, UnfinishedNotice, useDraft, useLeave, useShowDeposit } from "./draft.tsx";
import type { Order } from "./order.ts";
import { PayButton, RunError } from "./pay-button.tsx";
import { Arrived, Finish, Paying } from "./progress.tsx";
import { DepositTerms } from "./terms.tsx";

/** How long a finished deposit is pointed out, since its visitor may come back without knowing that it arrived. */
const RECENT_MS = 24 * 3600_000;

export default function Checkout(): ReactNode {
  return (
    <WithPhrase first="choose" wayOut={<ChangeAmount />}>
      {({ owner }) => <CurrentStep owner={owner} />}
    </WithPhrase>
  );
}

function ChangeAmount(): ReactNode {
  const [, setDraft] = useDraft();
  return (
    <Button look="link" onClick={() => setDraft(({ form, shown }) => ({ form, shown }))}>
      {t`Change the amount`}
    </Button>
  );
}

function CurrentStep({ owner }: { owner: Owner }): ReactNode {
  const [{ order, operation: id = "" }] = useDraft();
  const { view, error, isSearching } = useOwnerView(owner);
  const leave = useLeave();
  const run = useRuns()[id];
  const operation = view?.operations.find((each) => each.id === id);

  if (!view || isSearching) {
    return (
      <Screen title={t`Review your deposit`}>
        {error ? (
          <LookUpFailed title={t`Your deposits could not be looked up`} error={error} />
        ) : (
          <Waiting>{t`Looking for earlier deposits, so that nothing is paid twice…`}</Waiting>
        )}
        {!id && <ChangeAmount />}
      </Screen>
    );
  }
  // Whatever the wallet said, the pools have the last word.
  const common = { owner, view, onLeave: leave };
  if (operation?.state === "done") return <Arrived {...common} operation={operation} />;
  if (run && isRunning(run)) return <Paying {...common} operation={operation} run={run} />;
  if (operation && (operation.state !== "unsent" || !order))
    return <Finish {...common} operation={operation} run={run} />;
  if (order) return <Review owner={owner} order={order} operations={view.operations} run={run} />;
  return (
    <Screen title={t`Review your deposit`} lead={t`The phrase that is open has no such deposit.`}>
      <ChangeAmount />
    </Screen>
  );
}

type ReviewProps = { owner: Owner; order: Order; operations: Operation[]; run?: Run };

function Review({ owner, order, operations, run }: ReviewProps): ReactNode {
  const { deployment } = useRuntime();
  const [{ shown }] = useDraft();
  const show = useShowDeposit();
  const unfinished = operations.find(isUnfinishedDeposit);
  // If it arrives while this screen is up, the main button must not turn into one that pays anew.
  const [watched, setWatched] = useState<string>();
  if (unfinished && watched !== unfinished.id) setWatched(unfinished.id);
  const last = operations.findLast(({ kind, state }) => kind === "deposit" && state === "done");
  const isUnseen = last && !shown.includes(last.id) && Date.now() - last.createdAt < RECENT_MS;
  const earlier =
    unfinished ??
    operations.find(({ id, state }) => id === watched && state === "done") ??
    (isUnseen ? last : undefined);
  /** The earlier deposit on top of which the user has agreed to pay. */
  const [accepted, setAccepted] = useState<string>();

  const { kind, token, amount, notes } = order;
  const payment = (
    <>
      <Costs notes={notes} />
      <DepositTerms order={order} />
      <RunError run={run} />
      <PayButton
        owner={owner}
        planKey={["deposit", kind, token, String(amount)]}
        makePlan={(remote, from) => remote.planDeposit({ token, amount, from, pool: kind })}
        onSent={show}
        look={earlier ? "secondary" : "primary"}
        accepted={unfinished && "unfinished-deposit"}
      />
    </>
  );

  return (
    <Screen
      title={t`Review your deposit`}
      lead={t`Its notes come from your recovery phrase, so there is nothing new to save.`}
    >
      {earlier && (
        <>
          {unfinished ? (
            <UnfinishedNotice owner={owner} operation={unfinished} />
          ) : (
            <Notice
              tone="success"
              title={t`Your deposit of ${formatSteps(deployment, earlier.steps)} has arrived`}
            >
              {earlier.createdAt > 0 && t`You began it on ${formatMoment(earlier.createdAt / 1000)}.`}{" "}
              {t`There is nothing left to pay for it.`}
            </Notice>
          )}
          <Button onClick={() => show(earlier.id)}>
            {unfinished ? t`Go on with it` : t`See that deposit`}
          </Button>
          <ConsentBox
            checked={accepted === earlier.id}
            onChange={(on) => setAccepted(on ? earlier.id : undefined)}
          >
            {t`Make a new deposit on top of that one`}
          </ConsentBox>
        </>
      )}
      {(!earlier || accepted === earlier.id) && payment}
      <ChangeAmount />
    </Screen>
  );
}
