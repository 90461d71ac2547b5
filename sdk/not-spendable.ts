// Why a note that was asked for cannot be spent.

import { t } from "../protocol/text.ts";
import type { NoteView } from "./note-view.ts";

type State = Exclude<NoteView["state"], "spendable">;

export function notSpendable(state: State): string {
  return {
    queued: t`A note is queued, not spendable.`,
    refused: t`A note is refused, not spendable.`,
    expired: t`A note is expired, not spendable.`,
    reclaimed: t`A note is reclaimed, not spendable.`,
    overdue: t`A note is overdue, not spendable.`,
    "shut-out": t`A note is shut-out, not spendable.`,
    delivered: t`A note is delivered, not spendable.`,
    withdrawing: t`A note is withdrawing, not spendable.`,
    spent: t`A note is spent, not spendable.`,
    unknown: t`A note is unknown, not spendable.`,
    unreadable: t`A note is unreadable, not spendable.`,
  }[state];
}

/** The message for a note that was spendable when its plan was made. */
export function noLongerSpendable(state: State): string {
  const messages: Partial<Record<State, string>> = {
    refused: t`A note is refused, and no longer spendable.`,
    expired: t`A note is expired, and no longer spendable.`,
    reclaimed: t`A note is reclaimed, and no longer spendable.`,
    spent: t`A note is spent, and no longer spendable.`,
  };
  return messages[state] ?? notSpendable(state);
}
