// The items of a history, in words.
import type { Deployment } from "../../protocol/deployment.ts";
import { currentLocale, t } from "../../protocol/text.ts";
import type { HistoryItem } from "../../sdk/index.ts";
import { unitOf } from "../../sdk/plan.ts";
import { formatAmount } from "../ui/format.ts";

export function kindNames(): Record<HistoryItem["kind"], string> {
  return {
    deposit: t`Deposit`,
    received: t`Received`,
    payment: t`Payment`,
    withdrawal: t`Withdrawal`,
    exit: t`Public exit`,
    reclaim: t`Taken back`,
    opening: t`Account opened`,
  };
}

export function describeState(state: HistoryItem["state"]): string {
  return {
    done: t`Done`,
    pending: t`Under way`,
    refused: t`Refused`,
    expired: t`Expired`,
    reclaimed: t`Not accepted, and taken back`,
    uncovered: t`Not paid: the balance was too small`,
    dropped: t`Refused`,
    frozen: t`Expired`,
    cancelled: t`Cancelled`,
  }[state];
}

export function describeSystem(system: HistoryItem["system"]): string {
  return { any: t`Any amount`, fixed: t`Fixed sizes`, account: t`Private account` }[system];
}

export function formatDate(date: string | undefined): string {
  if (!date) return t`Date not known`;
  return new Date(date).toLocaleDateString(currentLocale(), { dateStyle: "medium", timeZone: "UTC" });
}

export function formatChange(deployment: Deployment, token: HistoryItem["token"], change: bigint): string {
  const sign = change > 0n ? "+" : change < 0n ? "−" : "";
  return sign + formatAmount(change < 0n ? -change : change, unitOf(deployment, token));
}
