// The way into a private account: a wallet says whose it is, and a phrase or a key reads it.

import { type ReactNode, useEffect, useState } from "react";
import { useConnection } from "wagmi";
import { t } from "../../protocol/text.ts";
import type { AccountsContract } from "../../sdk/index.ts";
import type { AccountRequest } from "../../workers/account.ts";
import { AssetChoice } from "../deposit/asset-choice.tsx";
import { OpenPhrase } from "../phrase/open-phrase.tsx";
import { useSession } from "../phrase/session.ts";
import { useOwnerQuery } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { useTabState } from "../runtime/tab-state.tsx";
import { Button, linkButton } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { WithSender } from "../wallet/with-sender.tsx";
import { useAccount } from "./account.ts";
import { CurrentScreen } from "./current-screen.tsx";
import { EnterKey, RecoverKey } from "./key.tsx";
import { Trust } from "./trust.tsx";
import { useAccountKey, useKeepUnlocked } from "./unlocked.ts";
import { type Contracts, WithAccounts } from "./with-accounts.tsx";

export default function AccountPage(): ReactNode {
  return <WithAccounts>{(contracts) => <Entrance contracts={contracts} />}</WithAccounts>;
}

function Entrance({ contracts }: { contracts: Contracts }): ReactNode {
  const { address } = useConnection();
  const [session, setSession] = useSession();
  const [key, setKey] = useAccountKey();
  const [way, setWay] = useState<"phrase" | "key" | "recovery">();
  const [chosen, choose] = useTabState<AccountsContract | undefined>("account asset", undefined);
  const held = useHeldAccounts(contracts, address);
  const contract = chosen ?? contracts.find((each) => held?.includes(each.address)) ?? contracts[0];
  const isOpen = held?.includes(contract.address);

  const assets = <AssetChoice pools={contracts} chosen={contract} onChoose={(each) => choose(each)} />;
  const back = linkButton(t`Back`, () => setWay(undefined));
  const toKey = linkButton(t`I have an account key`, () => setWay("key"));
  const toRecovery = linkButton(t`Recover the key with my wallet`, () => setWay("recovery"));
  function openKey(text: string): void {
    setKey(text);
    setWay(undefined);
  }

  if (key)
    return <Opened request={{ key }} waysOut={linkButton(t`Leave this view`, () => setKey(undefined))} />;
  if (way === "key") return <EnterKey onKey={openKey}>{back}</EnterKey>;
  if (address && way === "recovery")
    return (
      <RecoverKey contract={contract} onKey={openKey}>
        {back}
      </RecoverKey>
    );
  if (address && held && session) {
    const otherPhrase = linkButton(t`Use another phrase`, () => {
      setSession(undefined);
      setWay("phrase");
    });
    return (
      <Opened
        request={{ address, token: contract.token, phrase: session.phrase.words.join(" ") }}
        assets={assets}
        waysOut={toKey}
        otherWays={
          <>
            {otherPhrase}
            {toRecovery}
          </>
        }
      />
    );
  }
  if (address && held && way === "phrase") {
    return (
      <OpenPhrase
        first={held.length > 0 ? "enter" : "choose"}
        title={t`One backup for your account`}
        lead={t`Twelve words show your balance on any device, and get it out if the nodes stop. Only your wallet can spend it. If you have a phrase for the pools, use that one.`}
      >
        {isOpen && toRecovery}
        {back}
      </OpenPhrase>
    );
  }
  return (
    <>
      <Screen
        title={t`A private account`}
        lead={t`Pay salaries and suppliers without showing how much. Everyone sees who pays whom, but not the amounts or your balance.`}
      >
        {assets}
        <WithSender choose={t`Choose a wallet to own the account`} chosen={(wallet) => t`Owned by ${wallet}`}>
          {() =>
            held ? (
              <Button onClick={() => setWay("phrase")}>
                {isOpen ? t`Unlock my ${contract.symbol} account` : t`Open an account in ${contract.symbol}`}
              </Button>
            ) : (
              <Waiting>{t`Looking for your account…`}</Waiting>
            )
          }
        </WithSender>
        {isOpen && linkButton(t`I have lost my phrase`, () => setWay("recovery"))}
        {toKey}
      </Screen>
      <Trust />
    </>
  );
}

/** The contracts in which an address is seen to have an account. One that cannot be read says so once it is chosen. */
function useHeldAccounts(contracts: Contracts, address: string | undefined): string[] | undefined {
  const { ask } = useRuntime();
  const { data, isOutdated } = useOwnerQuery({ id: "accounts", ask }, [address], async (client) => {
    if (!address) return undefined;
    const found = await Promise.all(
      contracts.map(({ token }) => client.findAccount({ address, token }).catch(() => undefined)),
    );
    return contracts.filter((_, at) => found[at]?.isOpen).map((contract) => contract.address);
  });
  return isOutdated ? undefined : data;
}

/** `otherWays` are offered if the phrase is not the account's. */
type OpenedProps = { request: AccountRequest; assets?: ReactNode; waysOut: ReactNode; otherWays?: ReactNode };

function Opened({ request, assets, waysOut, otherWays }: OpenedProps): ReactNode {
  const account = useAccount(request);
  const answer = useOwnerQuery(account, ["view"], (remote) => remote.view());
  const { data: view, error } = answer.isOutdated ? ({} as typeof answer) : answer;
  useKeepUnlocked(account, view);
  const [session, setSession] = useSession();
  // A phrase that reads an account has no wrong word, so its backup is good.
  const isProven = "phrase" in request && view !== undefined && view.state !== "none";
  useEffect(() => {
    if (isProven && session?.state === "typed") setSession({ ...session, state: "confirmed" });
  });

  if (view) return <CurrentScreen account={account} view={view} assets={assets} waysOut={waysOut} />;
  const isWrong = error?.code === "wrong-key";
  return (
    <Screen title={isWrong ? t`This does not unlock the account` : t`Your account`}>
      {assets}
      {error ? (
        <Notice tone="danger" title={isWrong ? t`It has another phrase` : t`The account cannot be read`}>
          {error.message} {isWrong ? t`Nothing was sent, and the money is safe.` : t`This page keeps trying.`}
        </Notice>
      ) : (
        <Waiting>{t`Reading the account from the chain, on this device…`}</Waiting>
      )}
      {isWrong && otherWays}
      {waysOut}
    </Screen>
  );
}
