// An account's history as its owner sees it, row by row beside what the chain shows to everyone.

import { ArrowDownLeft, ArrowDownToLine, ArrowUpRight, Lock, type LucideIcon, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { checksumAddress, numberToHex } from "viem";
import { t } from "../../protocol/text.ts";
import type { HistoryEntry } from "../../sdk/index.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { formatAddress, formatAmount, formatMoment } from "../ui/format.ts";
import type { AccountProps } from "./account.ts";

type View = AccountProps["view"];

const FIRST_SHOWN = 20;

const KINDS: Record<HistoryEntry["kind"], { title(): string; Icon: LucideIcon; isIncoming: boolean }> = {
  open: { title: () => t`Account opening`, Icon: Plus, isIncoming: true },
  deposit: { title: () => t`Top-up`, Icon: Plus, isIncoming: true },
  sent: { title: () => t`Payment sent`, Icon: ArrowUpRight, isIncoming: false },
  received: { title: () => t`Payment received`, Icon: ArrowDownLeft, isIncoming: true },
  withdrawal: { title: () => t`Withdrawal`, Icon: ArrowDownToLine, isIncoming: false },
};

/** What has become of an action, and of its money. */
export function describeState(entry: HistoryEntry): string {
  const hasDeposit = (entry.kind === "open" || entry.kind === "deposit") && Boolean(entry.amount);
  const money = (isReclaimable: boolean): string => {
    if (!hasDeposit) return t`No money moved.`;
    return isReclaimable ? t`The deposit can be taken back.` : t`The deposit was taken back.`;
  };
  switch (entry.state) {
    case "queued":
      return entry.sealed
        ? t`Waiting for the nodes, until ${formatMoment(entry.expiresAt)} at most`
        : t`Waiting for the nodes`;
    case "settled":
      return t`Settled ${formatMoment(entry.time)}`;
    case "uncovered":
      return t`Not paid: it was more than the balance when its turn came. No money moved.`;
    case "dropped":
      return t`Dropped by the nodes, most likely because an address is on their deny list. ${money(entry.isReclaimable)}`;
    case "expired":
      return t`Expired: the nodes did not settle it in time. ${money(entry.isReclaimable)}`;
    case "frozen":
      return t`The nodes did not settle it in time. The owner can settle it alone.`;
    case "cancelled":
      return t`Cancelled. No money moved.`;
  }
}

export function History({ view }: { view: View }): ReactNode {
  const [isWhole, setWhole] = useState(false);
  const entries = view.history.toReversed();
  return (
    <Card>
      <div className="grid items-baseline gap-x-8 md:grid-cols-[3fr_2fr]">
        <h2 className="font-semibold">{t`History`}</h2>
        <p aria-hidden className="px-4 font-medium text-muted text-sm max-md:hidden">
          {t`What everyone else sees`}
        </p>
      </div>
      <ul aria-label={t`History`} className="-my-2 divide-y divide-line">
        {entries.slice(0, isWhole ? undefined : FIRST_SHOWN).map((entry) => (
          <li
            key={entry.index}
            className="grid items-center gap-x-8 gap-y-2 py-3 text-sm md:grid-cols-[3fr_2fr]"
          >
            <OwnSide entry={entry} view={view} />
            <PublicSide entry={entry} view={view} />
          </li>
        ))}
      </ul>
      {!isWhole && entries.length > FIRST_SHOWN && (
        <Button look="link" onClick={() => setWhole(true)}>
          {t`Show all ${entries.length}`}
        </Button>
      )}
    </Card>
  );
}

function OwnSide({ entry, view: { contract } }: { entry: HistoryEntry; view: View }): ReactNode {
  const { kind, party, amount, state, balance } = entry;
  const { title, Icon, isIncoming } = KINDS[kind];
  const isOpen = state === "queued" || state === "frozen";
  const look =
    state === "settled" ? (isIncoming ? "text-accent" : "") : `text-muted ${isOpen ? "" : "line-through"}`;
  return (
    <div className="flex min-w-0 items-center gap-3">
      <span className="grid size-9 shrink-0 place-items-center rounded-full bg-accent-soft text-accent max-sm:hidden">
        <Icon aria-hidden className="size-4" />
      </span>
      <div className="min-w-0 grow">
        <p className="flex flex-wrap justify-between gap-x-3 font-medium">
          <span>
            {title()} {party && <CopyableHex value={checksumAddress(party)} label={t`Copy the address`} />}
          </span>
          {amount !== undefined && amount > 0n && (
            <span translate="no" className={`wrap-anywhere tabular-nums ${look}`}>
              {isIncoming ? "+" : "−"}
              {formatAmount(amount, contract)}
            </span>
          )}
        </p>
        <p className="flex flex-wrap justify-between gap-x-3 text-muted text-xs">
          <span className={state === "settled" ? "" : "font-medium text-warning"}>
            {describeState(entry)}
          </span>
          {balance !== undefined && (
            <span className="wrap-anywhere tabular-nums">{t`Balance ${formatAmount(balance, contract)}`}</span>
          )}
        </p>
      </div>
    </div>
  );
}

function PublicSide({ entry, view: { address, contract } }: { entry: HistoryEntry; view: View }): ReactNode {
  const { kind, party = address, amount = 0n, sealedAmount, state } = entry;
  const [owner, other] = [formatAddress(address), formatAddress(party)];
  const parties = {
    open: t`${owner} opens an account`,
    deposit: t`${owner} deposits`,
    sent: t`${owner} pays ${other}`,
    received: t`${other} pays ${owner}`,
    withdrawal: t`${owner} withdraws`,
  };
  const states = {
    queued: t`Queued`,
    uncovered: t`Not paid`,
    dropped: t`Dropped`,
    expired: t`Expired`,
    frozen: t`Expired`,
    cancelled: t`Cancelled`,
  };
  return (
    <div className="min-w-0 rounded-xl bg-well px-4 py-2 text-muted text-xs">
      <p className="font-medium md:sr-only">{t`Everyone else sees`}</p>
      <p>
        {parties[kind]}
        {state !== "settled" && ` (${states[state]})`}
      </p>
      {sealedAmount === undefined ? (
        <p className="wrap-anywhere font-medium text-ink tabular-nums">{formatAmount(amount, contract)}</p>
      ) : (
        <p className="flex items-center gap-1.5 text-ink">
          <Lock aria-hidden className="size-3 shrink-0" />
          <span className="sr-only">{t`Encrypted amount:`}</span>
          <span translate="no" className="w-0 grow truncate font-mono">
            {numberToHex(sealedAmount, { size: 32 })}
          </span>
        </p>
      )}
    </div>
  );
}
