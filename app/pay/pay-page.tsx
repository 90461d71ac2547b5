// Pays exact amounts from a phrase's any-amount balance. It shows the form until something has left the device.

import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import type { AmountPool, NoteView } from "../../sdk/index.ts";
import { AssetChoice } from "../deposit/asset-choice.tsx";
import { useStartDeposit } from "../deposit/draft.tsx";
import { amountNotesOf, isInBalance } from "../note/balance.ts";
import { BalanceFacts } from "../note/balance-facts.tsx";
import { StuckChange } from "../note/stuck-change.tsx";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { isRunning, type Run, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { Unsent } from "../withdraw/review.tsx";
import { useDraft } from "./draft.ts";
import { ListField, OneOrList, usePaymentList } from "./list-field.tsx";
import { OnePayment } from "./one-payment.tsx";
import { Progress } from "./progress.tsx";
import { amountProblem, type Funds, Review, usePlan } from "./review.tsx";
import { UnfinishedPayments } from "./unfinished.tsx";

export function PayPage(): ReactNode {
  return <WithPhrase first="enter">{({ owner }) => <Pay owner={owner} />}</WithPhrase>;
}

function Pay({ owner }: { owner: Owner }): ReactNode {
  const [{ operation: id = "" }] = useDraft();
  const { view, error, isSearching } = useOwnerView(owner);
  const run = useRuns()[id];
  const operation = view?.operations.find((each) => each.id === id);

  if (run && isRunning(run))
    return <Progress owner={owner} notes={view?.notes ?? []} operation={operation} run={run} />;
  if (!view || isSearching) {
    return (
      <Screen title={t`Pay`}>
        <Waiting>{error ? t`${error.message} This page keeps trying.` : t`Looking in the pools…`}</Waiting>
      </Screen>
    );
  }
  if (operation && operation.state !== "unsent")
    return <Progress owner={owner} notes={view.notes} operation={operation} run={run} />;
  return <PayForm owner={owner} notes={view.notes} unsent={run} />;
}

/** `unsent` is the last run, if nothing of it left the device. */
function PayForm({ owner, notes, unsent }: { owner: Owner; notes: NoteView[]; unsent?: Run }): ReactNode {
  const { amountPools = [] } = useRuntime().deployment;
  const [{ asset, isList }, update] = useDraft();
  const [hasSwitched, setSwitched] = useState(false);
  const held = amountPools.filter(({ token }) => amountNotesOf(notes, token).length > 0);
  const hasBalance = ({ token }: AmountPool): boolean => amountNotesOf(notes, token).some(isInBalance);
  const pool = asset ?? held.find(hasBalance) ?? held[0];
  if (!pool) return <NoBalance hasFixedNotes={notes.some(({ state }) => state === "spendable")} />;

  const funds = { owner, pool, notes: amountNotesOf(notes, pool.token) };

  return (
    <Screen
      title={t`Pay`}
      lead={t`The recipient gets exactly the amount that you give. The fees come on top, and the change stays yours.`}
    >
      <Unsent run={unsent} cancelled={t`Payment cancelled`} />
      <UnfinishedPayments owner={owner} />
      {held.length > 1 && (
        <AssetChoice
          pools={held}
          chosen={pool}
          onChoose={(chosen) => update({ asset: chosen, amount: "", whole: undefined, gasMoney: false })}
        />
      )}
      <BalanceFacts pool={pool} notes={funds.notes} />
      <StuckChange owner={owner} notes={funds.notes} />
      <OneOrList
        isList={isList}
        onChange={(next) => {
          setSwitched(true);
          update({ isList: next });
        }}
      />
      {isList ? <ListOfPayments {...funds} /> : <OnePayment {...funds} isFirst={!hasSwitched} />}
    </Screen>
  );
}

/** The list is pasted or loaded as CSV, and reviewed as a whole. */
function ListOfPayments(funds: Funds): ReactNode {
  const { owner, pool } = funds;
  const [{ list }, update] = useDraft();
  const { payments, problem } = usePaymentList(list, pool);
  const answer = usePlan(owner, [pool.token, list], (remote, route, isReady) =>
    payments && isReady ? remote.planPayments({ token: pool.token, payments, ...route }) : undefined,
  );

  return (
    <>
      <ListField
        list={list}
        unit={pool}
        payments={payments}
        problem={problem ?? amountProblem(answer)}
        onChange={(text) => update({ list: text })}
      />
      <Review
        {...funds}
        answer={answer}
        hint={(problem ?? amountProblem(answer)) && t`To go on, correct the list above.`}
      />
    </>
  );
}

function NoBalance({ hasFixedNotes }: { hasFixedNotes: boolean }): ReactNode {
  const goTo = useGoTo();
  const startDeposit = useStartDeposit();
  return (
    <Screen
      title={t`Nothing to pay from yet`}
      lead={t`Payments of any amount come from a deposit into an any-amount pool, and none was found for this phrase.`}
    >
      <Button onClick={() => startDeposit()}>{t`Make a deposit`}</Button>
      {hasFixedNotes && (
        <Button look="secondary" onClick={() => goTo("notes")}>{t`Withdraw my notes of fixed sizes`}</Button>
      )}
    </Screen>
  );
}
