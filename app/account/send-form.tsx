// The form of a transfer: one payment, or a list that is reviewed whole and goes out in one transaction.

import type { ReactNode } from "react";
import { checksumAddress } from "viem";
import { isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { ListField, OneOrList, usePaymentList } from "../pay/list-field.tsx";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { formatAmount } from "../ui/format.ts";
import { RecipientField, readRecipient } from "../withdraw/recipient-field.tsx";
import { type AccountProps, useDraft } from "./account.ts";
import { useAmount } from "./forms.tsx";
import { Unfinished } from "./progress.tsx";
import { BackToAccount, Fields, Review, usePlan } from "./review.tsx";

export function SendForm({ account, view }: AccountProps): ReactNode {
  const { draft, update } = useDraft(view);
  const Form = draft.isList ? ListOfPayments : OnePayment;
  return (
    <Screen
      title={t`Send`}
      lead={t`You have ${formatAmount(view.available, view.contract)}. Everyone sees whom you pay, but not how much. The recipient needs an account here.`}
    >
      <Unfinished account={account} view={view} />
      <OneOrList isList={draft.isList} onChange={(isList) => update({ isList })} />
      <Form account={account} view={view} />
      <BackToAccount view={view} />
    </Screen>
  );
}

function sendLabel(sum: string | undefined, count: number): string {
  if (!sum) return t`Send`;
  return count > 1 ? t`Send ${sum} in ${count} payments` : t`Send ${sum}`;
}

/** The local chain's demo accounts, which are there to be paid. */
function useDemoPayees(): string[] {
  const { deployment } = useRuntime();
  const payees = isLocal(deployment) ? (deployment.demo?.payees ?? []) : [];
  return payees.map((payee) => checksumAddress(payee));
}

function OnePayment(props: AccountProps): ReactNode {
  const { account, view } = props;
  const { deployment } = useRuntime();
  const { draft, update } = useDraft(view);
  const { address: to, problem } = readRecipient(deployment, draft.recipient);
  const { amount, field } = useAmount(view);
  const answer = usePlan(account, ["transfer", to, field.text], (remote) =>
    to && amount !== undefined ? remote.planTransfer({ payments: [{ to, amount }] }) : undefined,
  );
  const { code, message } = answer.error ?? {};
  const ofRecipient = code === "no-account" || to === view.address ? message : undefined;
  const ofAmount = code === "funds" ? message : undefined;
  const payees = useDemoPayees();
  const payee = payees[(payees.indexOf(draft.recipient) + 1) % payees.length];

  return (
    <>
      <Fields>
        <RecipientField
          text={draft.recipient}
          problem={problem ?? ofRecipient}
          action={
            payee !== undefined && (
              <Button look="link" onClick={() => update({ recipient: payee })}>
                {t`Use a demo payee`}
              </Button>
            )
          }
          onChange={(recipient) => update({ recipient })}
        />
        <AmountField {...field} problem={ofAmount} />
      </Fields>
      <Review {...props} answer={answer} label={sendLabel} isErrorShown={Boolean(ofRecipient ?? ofAmount)} />
    </>
  );
}

function ListOfPayments(props: AccountProps): ReactNode {
  const { account, view } = props;
  const { draft, update } = useDraft(view);
  const { payments, problem } = usePaymentList(draft.list, view.contract);
  const answer = usePlan(
    account,
    ["list", draft.list],
    (remote) => payments && remote.planTransfer({ payments }),
  );
  const demoList = useDemoPayees()
    .map((payee, at) => `${payee}, 0.${at + 1}5`)
    .join("\n");
  return (
    <>
      <ListField
        list={draft.list}
        unit={view.contract}
        payments={payments}
        problem={problem}
        onChange={(list) => update({ list })}
      />
      {draft.list === "" && demoList && (
        <Button look="link" onClick={() => update({ list: demoList })}>
          {t`Use the demo payees`}
        </Button>
      )}
      <Review {...props} answer={answer} label={sendLabel} />
    </>
  );
}
