// The forms that move money between the wallet and its account, in public: open, top up and withdraw.

import type { ReactNode } from "react";
import { readAmount, writeAmount } from "../../protocol/amount.ts";
import { t } from "../../protocol/text.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { formatAddress, formatAmount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { WalletBalance } from "../wallet/extras.tsx";
import { type AccountProps, type ScreenProps, useDraft } from "./account.ts";
import { Unfinished } from "./progress.tsx";
import { BackToAccount, Fields, Review, usePlan } from "./review.tsx";
import { Trust } from "./trust.tsx";

type AmountProps = Parameters<typeof AmountField>[0];

/** The draft's amount, and the props of its field. */
export function useAmount(view: AccountProps["view"]): {
  amount?: bigint;
  field: AmountProps;
} {
  const { draft, update } = useDraft(view);
  const reading = readAmount(draft.amount, view.contract);
  return {
    amount: reading.state === "read" ? reading.amount : undefined,
    field: { text: draft.amount, unit: view.contract, reading, onChange: (amount) => update({ amount }) },
  };
}

/** The field of an amount that is paid in, and under it what the wallet holds. */
function AmountFromWallet({
  view: { contract },
  ...field
}: AmountProps & Pick<AccountProps, "view">): ReactNode {
  return (
    <Fields>
      <AmountField {...field} />
      <WalletBalance key={contract.address} asset={contract} into={contract} onMax={field.onChange} />
    </Fields>
  );
}

export function OpenForm({ assets, waysOut, ...props }: ScreenProps): ReactNode {
  const { account, view } = props;
  const { amount, field } = useAmount(view);
  const answer = usePlan(account, ["open", field.text], (remote) =>
    amount !== undefined || field.reading.state === "blank" ? remote.planOpen({ amount }) : undefined,
  );
  return (
    <>
      <Screen
        title={t`Open your account`}
        lead={t`Once it is open, others can pay it. You can make a first deposit now, whose amount is public.`}
      >
        <Unfinished {...props} />
        {assets}
        <AmountFromWallet {...field} view={view} isOptional />
        <Review
          {...props}
          answer={answer}
          label={(sum) => (sum ? t`Open the account with ${sum}` : t`Open the account`)}
          isPaidIn
        />
        {view.history.length > 0 ? <BackToAccount view={view} /> : waysOut}
      </Screen>
      <Trust />
    </>
  );
}

export function TopUpForm({ account, view }: AccountProps): ReactNode {
  const { amount, field } = useAmount(view);
  const answer = usePlan(account, ["deposit", field.text], (remote) =>
    amount === undefined ? undefined : remote.planDeposit({ amount }),
  );
  return (
    <Screen
      title={t`Top up`}
      lead={t`The money comes from your wallet, and everyone sees how much. A round amount says least about the payments that follow.`}
    >
      <Unfinished account={account} view={view} />
      <AmountFromWallet {...field} view={view} />
      <Review
        account={account}
        view={view}
        answer={answer}
        label={(sum) => (sum ? t`Top up ${sum}` : t`Top up`)}
        isPaidIn
      />
      <BackToAccount view={view} />
    </Screen>
  );
}

export function WithdrawForm({ account, view }: AccountProps): ReactNode {
  const { address, available, balance, contract, history } = view;
  const { amount, field } = useAmount(view);
  const answer = usePlan(account, ["withdrawal", field.text], (remote) =>
    amount === undefined ? undefined : remote.planWithdrawal({ amount }),
  );
  const problem = answer.error?.code === "funds" ? answer.error.message : undefined;
  const transfers = history.filter(({ party, state }) => party && state === "settled");
  const isTelling = transfers.some((transfer) => amount === transfer.amount || amount === available);

  return (
    <Screen
      title={t`Withdraw`}
      lead={t`You have ${formatAmount(available, contract)}. It goes to your wallet, ${formatAddress(address)}, and everyone sees how much.`}
    >
      <Unfinished account={account} view={view} />
      <Fields>
        <AmountField
          {...field}
          problem={problem}
          action={
            available > 0n && (
              <Button look="link" onClick={() => field.onChange(writeAmount(available, contract))}>
                {t`Max`}
              </Button>
            )
          }
        />
      </Fields>
      {history.some(({ kind, state }) => kind === "sent" && state === "queued") && (
        <Button look="link" onClick={() => field.onChange(writeAmount(balance, contract))}>
          {t`The nodes are gone: ask for all ${formatAmount(balance, contract)}`}
        </Button>
      )}
      <Review
        account={account}
        view={view}
        answer={answer}
        label={(sum) => (sum ? t`Withdraw ${sum}` : t`Withdraw`)}
        isErrorShown={problem !== undefined}
      >
        {answer.data && isTelling && (
          <Notice tone="warning" title={t`This amount can give a hidden one away`}>
            {amount === available
              ? t`From all that went in and came out, others can work out what your payments add up to.`
              : t`It equals one of your hidden payments.`}{" "}
            {t`A smaller, round amount says less.`}
          </Notice>
        )}
      </Review>
      <BackToAccount view={view} />
    </Screen>
  );
}
