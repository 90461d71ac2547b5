// Balances by asset. Money that cannot be read is said to be unknown, and is never counted as none.
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView, PoolView } from "../../sdk/index.ts";
import { sumOf } from "../../sdk/plan.ts";
import type { OwnerView } from "../../workers/client.ts";
import { type UnlockedAccount, useUnlockedAccounts } from "../account/unlocked.ts";
import { isBeingScreened, isInBalance, isWaitingChange } from "../note/balance.ts";
import { useOwnerQuery } from "../runtime/owner.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { ACCOUNT_PATH, offersAccounts } from "../shell/pages.ts";
import { Button } from "../ui/button.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAddress, formatAmount, formatPoolSizes } from "../ui/format.ts";
import { Waiting } from "../ui/spinner.tsx";
import { toTakeBack } from "./under-way.tsx";

const isUnreadable = ({ state }: PoolView): boolean => state === "failed" || state === "behind";

export function PoolBalances({ view: { pools, notes } }: { view: OwnerView }): ReactNode {
  const assets = [...new Map(pools.map(({ pool }) => [pool.token, pool])).values()]
    .map((asset) => ({
      asset,
      pools: pools.filter(({ pool }) => pool.token === asset.token),
      notes: notes.filter(({ token, state }) => token === asset.token && state !== "unknown"),
    }))
    .filter((each) => each.notes.length > 0 || each.pools.some(isUnreadable));
  const isSearching = pools.some(({ state }) => state === "loading");
  return (
    <>
      {assets.map((each) => (
        <AssetBalance key={each.asset.token} {...each} />
      ))}
      {isSearching && <Waiting>{t`Searching every pool…`}</Waiting>}
      {!isSearching && assets.length === 0 && (
        <p className="text-muted">{t`This phrase has no money in the pools yet. A deposit shows here once it is mined.`}</p>
      )}
    </>
  );
}

/** Any one of an asset's pools stands for it. */
type AssetProps = { asset: Pool; pools: PoolView[]; notes: NoteView[] };

function AssetBalance({ asset, pools, notes }: AssetProps): ReactNode {
  const { deployment } = useRuntime();
  const held = notes.filter(isInBalance);
  const balance = sumOf(held);
  const fixed = sumOf(held.filter(({ kind }) => kind === "fixed"));
  const unreadable = pools.filter(isUnreadable).map(({ pool }) => pool);
  const sizes = formatPoolSizes(unreadable);
  const parts: [label: string, amount: bigint][] = [
    [t`Of which in fixed sizes`, fixed < balance ? fixed : 0n],
    [t`Of which change on its way`, sumOf(notes.filter(isWaitingChange))],
    [t`Waiting for screening`, sumOf(notes.filter(isBeingScreened))],
    [t`In a payment under way`, sumOf(notes.filter(({ state }) => state === "withdrawing"))],
    [t`To take back`, sumOf(notes.map((note) => toTakeBack(deployment, note)))],
  ];

  function figure(): string {
    const known = formatAmount(balance, asset);
    if (pools.every(({ state }) => state === "current")) return known;
    return balance > 0n ? t`At least ${known}` : t`Not known`;
  }

  return (
    <Facts>
      <Balance label={t`${asset.symbol} balance`}>{figure()}</Balance>
      {parts.map(
        ([label, amount]) =>
          amount > 0n && (
            <Fact key={label} label={label}>
              {formatAmount(amount, asset)}
            </Fact>
          ),
      )}
      {unreadable.length > 0 && (
        <Fact label={t`Cannot be read now`}>
          {unreadable.length === 1 ? t`The ${sizes} pool` : t`The ${sizes} pools`}
        </Fact>
      )}
    </Facts>
  );
}

function Balance({ label, children }: { label: string; children: string }): ReactNode {
  // An amount this large may need two lines, and then breaks best before its unit.
  const figure = children.replaceAll("\u00a0", " ");
  return (
    <div>
      <dt className="text-muted">{label}</dt>
      <dd className="wrap-anywhere font-semibold text-3xl tabular-nums tracking-tight">{figure}</dd>
    </div>
  );
}

/** The private accounts that this tab has unlocked, and the way to them. */
export function AccountBalances(): ReactNode {
  const accounts = useUnlockedAccounts();
  const [, navigate] = useLocation();
  if (!offersAccounts(useRuntime().deployment)) return null;
  return (
    <>
      {accounts.map((account) => (
        <AccountBalance key={account.id} account={account} />
      ))}
      <Button look="link" onClick={() => navigate(ACCOUNT_PATH)}>
        {accounts.length > 0 ? t`Go to your private account` : t`Unlock or open a private account`}
      </Button>
    </>
  );
}

function AccountBalance({ account }: { account: UnlockedAccount }): ReactNode {
  const { contract, address } = account;
  const { data: view, error } = useOwnerQuery(account, ["view"], (remote) => remote.view());
  return (
    <Facts>
      <Balance label={t`Private account of ${formatAddress(address)}`}>
        {view ? formatAmount(view.balance, contract) : error ? t`Not known` : "…"}
      </Balance>
      {view && view.available < view.balance && (
        <Fact label={t`Of which on its way out`}>
          {formatAmount(view.balance - view.available, contract)}
        </Fact>
      )}
      {error && <Fact label={t`Cannot be read now`}>{error.message}</Fact>}
    </Facts>
  );
}
