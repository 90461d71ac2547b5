// The payment, or list of payments, that this tab is preparing or showing, and the ways to it from other pages.

import type { AmountPool, NoteView, Via } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { useGoTo } from "../shell/go-to.ts";

/** `recipient`, `amount` and `list` are as typed. */
export type Draft = {
  /** Any one of an asset's any-amount pools stands for the asset. */
  asset?: AmountPool;
  isList: boolean;
  recipient: string;
  amount: string;
  /** After Max or a choice of notes, in place of `amount`: the notes that are paid out whole, whatever the fees turn out to be. */
  whole?: string[];
  list: string;
  via: Via;
  gasMoney: boolean;
  /** The user has chosen to pay under a list that shuts out most of the crowd. */
  wideList?: boolean;
  /** The operation that the page shows. */
  operation?: string;
};

/** Each payment starts from this, so that none is sent twice by mistake. */
const BLANK_DRAFT: Draft = {
  isList: false,
  recipient: "",
  amount: "",
  list: "",
  via: "relayer",
  gasMoney: false,
};

const useDraftState = (): State<Draft> => useTabState("payment draft", BLANK_DRAFT);

/** Gives the draft, and a function that changes some of it. */
export function useDraft(): [Draft, (change: Partial<Draft>) => void] {
  const [draft, setDraft] = useDraftState();
  return [draft, (change) => setDraft((old) => ({ ...old, ...change }))];
}

/** Gives a function that goes to the Pay page with an empty form, or with the notes to pay out `whole`. */
export function useStartPayment(): (asset?: AmountPool, whole?: string[]) => void {
  const [, setDraft] = useDraftState();
  const goTo = useGoTo();
  return (asset, whole) => {
    setDraft({ ...BLANK_DRAFT, asset, whole });
    goTo("pay");
  };
}

/** Gives a function that goes to the Pay page, to pay out some any-amount notes of one asset whole. */
export function usePayFromNotes(): (notes: readonly NoteView[]) => void {
  const { deployment } = useRuntime();
  const startPayment = useStartPayment();
  return (notes) => {
    const asset = notes[0] && (poolAt(deployment, notes[0].pool) as AmountPool);
    startPayment(asset, asset && notes.map(({ id }) => id));
  };
}

/** Gives a function that makes the Pay page show one of the phrase's operations. */
export function useShowPayment(): (operation: string) => void {
  const [, update] = useDraft();
  const goTo = useGoTo();
  return (operation) => {
    update({ operation });
    goTo("pay");
  };
}
