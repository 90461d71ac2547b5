// Home with a phrase open: the balances, what is under way, and what can be done.
import { ArrowDownToLine, ArrowUpRight, Coins, HandCoins, History, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { useStartDeposit } from "../deposit/draft.tsx";
import { amountNotesOf, isInBalance } from "../note/balance.ts";
import { useStartPayment } from "../pay/draft.ts";
import { WithPhrase } from "../phrase/with-phrase.tsx";
import { useOwnerView } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { defaultPool, HISTORY_PATH } from "../shell/pages.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { LookUpFailed } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { useWithdrawNotes } from "../withdraw/draft.ts";
import { AccountBalances, PoolBalances } from "./balances.tsx";
import { UnderWay } from "./under-way.tsx";

export default function Overview({ onBack }: { onBack?(): void }): ReactNode {
  const hasPools = defaultPool(useRuntime().deployment) !== undefined;
  const back = onBack && (
    <Button look="link" onClick={onBack}>
      {t`Back`}
    </Button>
  );
  return (
    <WithPhrase first="enter" wayOut={back}>
      {({ owner }) => (
        <Screen title={t`Your money`}>
          {hasPools && <InPools owner={owner} />}
          <AccountBalances />
        </Screen>
      )}
    </WithPhrase>
  );
}

function InPools({ owner }: { owner: Owner }): ReactNode {
  const { view, error } = useOwnerView(owner);
  if (error) {
    return <LookUpFailed title={t`Your balances could not be looked up`} error={error} />;
  }
  if (!view) return <Waiting>{t`Searching every pool…`}</Waiting>;
  return (
    <>
      <PoolBalances view={view} />
      <UnderWay owner={owner} view={view} />
      <Actions owner={owner} notes={view.notes} />
    </>
  );
}

type Action = { label: string; icon: LucideIcon; act(): void };

/** The main action spends what there is, and with nothing to spend it is a deposit. */
function Actions({ owner, notes }: { owner: Owner; notes: NoteView[] }): ReactNode {
  const { amountPools = [] } = useRuntime().deployment;
  const [startDeposit, startPayment, withdraw] = [
    useStartDeposit(),
    useStartPayment(),
    useWithdrawNotes(owner),
  ];
  const goTo = useGoTo();
  const [, navigate] = useLocation();
  const funded = amountPools.find(({ token }) => amountNotesOf(notes, token).some(isInBalance));
  const fixed = notes.filter(({ kind, state }) => kind === "fixed" && state === "spendable");

  const [main, ...others] = [
    funded && { label: t`Make a payment`, icon: ArrowUpRight, act: () => startPayment(funded) },
    fixed.length > 0 && {
      label: t`Withdraw fixed sizes`,
      icon: Coins,
      // Notes that go out together are linked, so with several the user chooses among them.
      act: () => (fixed.length === 1 ? withdraw(fixed) : goTo("notes")),
    },
    { label: t`Make a deposit`, icon: ArrowDownToLine, act: () => startDeposit() },
    amountPools.length > 0 && { label: t`Ask to be paid`, icon: HandCoins, act: () => goTo("request") },
    { label: t`See your history`, icon: History, act: () => navigate(HISTORY_PATH) },
  ].filter(Boolean) as [Action, ...Action[]];

  return (
    <div className="flex flex-col gap-2">
      <Button icon={main.icon} onClick={main.act}>
        {main.label}
      </Button>
      <div className="flex flex-wrap gap-2 text-sm *:grow *:basis-[13em]">
        {others.map(({ label, icon, act }) => (
          <Button key={label} look="secondary" icon={icon} onClick={act}>
            {label}
          </Button>
        ))}
      </div>
    </div>
  );
}
