// An account's balance and history, beside what everyone else sees of them.

import { ArrowDownToLine, ArrowUpRight, Eye, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { checksumAddress, numberToHex } from "viem";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { formatAmount } from "../ui/format.ts";
import { useFocusOnArrival } from "../ui/in-view.ts";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { type AccountProps, type ScreenProps, useDraft } from "./account.ts";
import { History } from "./history.tsx";
import { Unfinished } from "./progress.tsx";
import { Remedies } from "./remedies.tsx";
import { Unsent } from "./review.tsx";
import { Trust } from "./trust.tsx";
import { useAccountKey } from "./unlocked.ts";

export function Overview({
  assets,
  waysOut,
  isReadOnly,
  ...props
}: ScreenProps & { isReadOnly?: boolean }): ReactNode {
  const { view } = props;
  const { address, contract, balance, available, status, hidden } = view;
  const { show } = useDraft(view);
  const [key] = useAccountKey();
  const heading = useFocusOnArrival(address);

  return (
    <>
      <Card>
        <div className="grid gap-x-8 gap-y-5 md:grid-cols-[3fr_2fr]">
          <div className="flex min-w-0 flex-col gap-5">
            <header>
              <div className="flex flex-wrap items-baseline justify-between gap-x-3 text-muted text-sm">
                <h1 ref={heading} tabIndex={-1} className="font-semibold text-base text-ink outline-none">
                  {isReadOnly
                    ? t`A private account in ${contract.symbol}`
                    : t`Your private account in ${contract.symbol}`}
                </h1>
                <CopyableHex value={checksumAddress(address)} label={t`Copy the account's address`} />
              </div>
              <dl className="mt-3">
                <div>
                  <dt className="text-muted text-sm">{t`Balance`}</dt>
                  <dd
                    translate="no"
                    className="wrap-anywhere font-semibold text-3xl tabular-nums tracking-tight sm:text-4xl"
                  >
                    {formatAmount(balance, contract)}
                  </dd>
                </div>
              </dl>
              {available < balance && (
                <p className="mt-1 text-muted text-sm">
                  {t`${formatAmount(balance - available, contract)} of it is on its way out.`}
                </p>
              )}
            </header>
            {isReadOnly ? (
              <Notice tone="info" title={t`Read-only view`}>
                {t`An account key spends nothing. If the account is yours, connect its wallet to use it.`}
              </Notice>
            ) : (
              <Actions {...props} />
            )}
            {assets}
          </div>
          <div className="flex min-w-0 flex-col gap-2 rounded-xl bg-well p-4 text-muted text-sm">
            <h2 className="flex items-center gap-2 font-semibold text-ink">
              <Eye aria-hidden className="size-4" />
              {t`What everyone else sees`}
            </h2>
            {hidden ? (
              <>
                <p>{t`In place of the balance, the chain holds this:`}</p>
                <p translate="no" className="break-all font-mono text-ink text-xs">
                  {numberToHex(hidden.cipher, { size: 32 })}
                </p>
              </>
            ) : (
              <p>{t`This address has no open account.`}</p>
            )}
            <p>
              {t`Top-ups and withdrawals are public, and so is who pays whom. The amount of a payment is not.`}
            </p>
          </div>
        </div>
        {status.state !== "current" && (
          <Notice tone="warning" title={t`This may be out of date`}>
            {status.problem} {t`Nothing can be sent until this page has caught up.`}
          </Notice>
        )}
        {key && !isReadOnly && (
          <Notice tone="info" title={t`This tab reads the account with its key`}>
            {t`It forgets the key when you close it. If you have no copy and no phrase, export the key and keep it: without one, your money depends on all three nodes.`}
          </Notice>
        )}
        {!isReadOnly && (
          <>
            <Unsent {...props} />
            <Unfinished {...props} />
          </>
        )}
      </Card>
      {!isReadOnly && <Remedies {...props} />}
      <History view={view} />
      <div className="flex flex-wrap justify-center gap-x-8 gap-y-2 print:hidden">
        {!isReadOnly && hidden && (
          <Button look="link" onClick={() => show("export")}>
            {t`Export the key for an accountant`}
          </Button>
        )}
        {waysOut}
      </div>
      <Trust isWide />
    </>
  );
}

function Actions({ view }: AccountProps): ReactNode {
  const { show } = useDraft(view);
  const isEmpty = view.balance === 0n;
  switch (view.state) {
    case "none":
      return <Button onClick={() => show("open")}>{t`Open an account in ${view.contract.symbol}`}</Button>;
    case "opening":
      return <Waiting>{t`The nodes are opening the account…`}</Waiting>;
    case "frozen":
      return (
        <Notice tone="warning" title={t`The account is frozen`}>
          {t`It can neither pay nor be paid until you settle or cancel your withdrawal, below. The money is safe.`}
        </Notice>
      );
    case "open":
      return (
        <div className="grid gap-2 sm:grid-cols-3">
          <Button icon={ArrowUpRight} disabled={view.available === 0n} onClick={() => show("send")}>
            {t`Send`}
          </Button>
          <Button look={isEmpty ? "primary" : "secondary"} icon={Plus} onClick={() => show("deposit")}>
            {t`Top up`}
          </Button>
          <Button look="secondary" icon={ArrowDownToLine} disabled={isEmpty} onClick={() => show("withdraw")}>
            {t`Withdraw`}
          </Button>
        </div>
      );
  }
}
