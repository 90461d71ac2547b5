// The history of a phrase or a view key, together with that of the private accounts which this tab has unlocked.
import { type ReactNode, useMemo, useState } from "react";
import { Link } from "wouter";
import { allPools } from "../../protocol/deployment.ts";
import { listOf, t } from "../../protocol/text.ts";
import { type HistoryItem, mergeItems } from "../../sdk/history/item.ts";
import { type UnlockedAccount, useUnlockedAccounts } from "../account/unlocked.ts";
import { OpenViewKey, useViewer } from "../my-notes/view-key.tsx";
import { OpenPhrase } from "../phrase/open-phrase.tsx";
import { useSession } from "../phrase/session.ts";
import { useOwnerQuery } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { ACCOUNT_PATH, offersAccounts } from "../shell/pages.ts";
import { linkButton } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { formatAddress, formatPoolSizes } from "../ui/format.ts";
import { LookUpFailed, Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { Statement } from "./statement.tsx";

export default function HistoryPage(): ReactNode {
  const hasViewKeys = Boolean(useRuntime().deployment.amountPools?.length);
  const [session, setSession] = useSession();
  const [viewer, setViewer] = useViewer();
  const [isOpening, setOpening] = useState(false);
  const toViewKey = hasViewKeys && linkButton(t`I have a view key`, () => setOpening(true));

  if (viewer) {
    return (
      <Screen
        title={t`History, read-only`}
        lead={t`Found from a view key, which shows no notes of fixed sizes.`}
      >
        <History key={viewer.id} owner={viewer} />
        {linkButton(t`Close this view key`, () => setViewer(undefined))}
      </Screen>
    );
  }
  if (isOpening) {
    function open(owner: Owner): void {
      setViewer(owner);
      setOpening(false);
    }
    return <OpenViewKey onOpen={open} onBack={() => setOpening(false)} />;
  }
  if (!session) return <OpenPhrase first="enter">{toViewKey}</OpenPhrase>;
  return (
    <Screen title={t`History`} lead={t`Found on the chain from your recovery phrase, on this device.`}>
      <History key={session.owner.id} owner={session.owner} />
      {session.state === "typed" && linkButton(t`Use another phrase`, () => setSession(undefined))}
      {toViewKey}
    </Screen>
  );
}

const nameOf = ({ contract, address }: UnlockedAccount): string =>
  `${contract.symbol} (${formatAddress(address)})`;

/** The accounts' items, and why any are left out. */
function useAccountItems(
  accounts: UnlockedAccount[],
): { items: HistoryItem[]; problems: string[] } | undefined {
  const { ask } = useRuntime();
  const { data, isOutdated } = useOwnerQuery(
    { id: "history", ask },
    accounts.map(({ id }) => id),
    async () => {
      const problems: string[] = [];
      const lists = accounts.map((account) =>
        account
          .ask((remote) => remote.history())
          .catch(({ message }: Error) => {
            problems.push(t`The account in ${nameOf(account)} is left out. ${message}`);
            return [];
          }),
      );
      return { items: (await Promise.all(lists)).flat(), problems };
    },
  );
  return isOutdated ? undefined : data;
}

function History({ owner }: { owner: Owner }): ReactNode {
  const { deployment } = useRuntime();
  // A view key is someone else's history, which the viewer's own accounts are no part of.
  const accounts = useUnlockedAccounts().filter(() => !owner.isReadOnly);
  const held = useAccountItems(accounts);
  const { data: pooled, error } = useOwnerQuery(owner, ["history"], (remote) =>
    remote.history({ wait: false }),
  );
  const items = useMemo(
    () => pooled && held && mergeItems([...pooled.items, ...held.items], pooled.labels),
    [pooled, held],
  );

  if (error) {
    return <LookUpFailed title={t`The history could not be looked up`} error={error} />;
  }
  if (!pooled || !held || !items) return <Waiting>{t`Searching every pool…`}</Waiting>;
  const isLoading = pooled.unread.some((each) => each.isLoading);
  const failed = allPools(deployment).filter(({ address }) =>
    pooled.unread.some((each) => each.pool === address && !each.isLoading),
  );
  const isDating = pooled.isDating && pooled.items.some(({ date }) => !date);
  const problems = [
    ...(failed.length > 0 ? [t`These pools cannot be read now: ${formatPoolSizes(failed)}.`] : []),
    ...held.problems,
  ];

  return (
    <>
      {problems.length > 0 && (
        <Notice tone="warning" title={t`Something may be missing`}>
          {t`${problems.join(" ")} The totals and the CSV may lack it too. No money is affected, and this page keeps trying.`}
        </Notice>
      )}
      {isLoading && <Waiting>{t`Searching every pool…`}</Waiting>}
      {isDating && <Waiting>{t`Looking up the dates…`}</Waiting>}
      {offersAccounts(deployment) && !owner.isReadOnly && <Accounts accounts={accounts} />}
      {items.length > 0 && <Statement owner={owner} items={items} isRead={!isLoading} isDating={isDating} />}
      {items.length === 0 && !isLoading && (
        <p className="text-muted">
          {t`The chain shows nothing yet. If you expected something, compare what you entered with your backup.`}
        </p>
      )}
    </>
  );
}

function Accounts({ accounts }: { accounts: UnlockedAccount[] }): ReactNode {
  return (
    <p className="wrap-anywhere text-muted text-sm">
      {accounts.length > 0
        ? t`Private accounts included: ${listOf(accounts.map(nameOf))}. Any other is left out until you unlock it.`
        : t`A private account is left out until you unlock it.`}{" "}
      <Link href={ACCOUNT_PATH} className="text-accent underline underline-offset-4">
        {t`Unlock an account`}
      </Link>
    </p>
  );
}
