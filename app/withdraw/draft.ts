// The withdrawal that this tab is preparing or showing, and the ways to it from other pages.
import type { NoteView, Via } from "../../sdk/index.ts";
import type { Owner } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { useGoTo } from "../shell/go-to.ts";

export type Draft = {
  /** The notes' field, as typed. */
  text: string;
  owner?: Owner;
  /** The notes that were chosen on another page. Without it, they are all of the owner's, which `text` holds. */
  chosen?: string[];
  recipient: string;
  via: Via;
  gasMoney: boolean;
  /** The operation that the page shows. */
  operation?: string;
};

/** Each withdrawal starts from this. The last recipient goes, since paying it again would link the two. */
export const BLANK_DRAFT: Draft = { text: "", recipient: "", via: "relayer", gasMoney: true };

export const useDraft = (): State<Draft> => useTabState("withdrawal draft", BLANK_DRAFT);

/** Gives a function that goes to the Withdraw page with some of the owner's notes in its form. */
export function useWithdrawNotes(owner: Owner): (notes: readonly Pick<NoteView, "id">[]) => void {
  const [, setDraft] = useDraft();
  const goTo = useGoTo();
  return (notes) => {
    setDraft({ ...BLANK_DRAFT, owner, chosen: notes.map(({ id }) => id) });
    goTo("withdraw");
  };
}

/** Gives a function that makes the Withdraw page show one of the owner's operations. */
export function useShowWithdrawal(owner: Owner): (operation: string) => void {
  const [, setDraft] = useDraft();
  const goTo = useGoTo();
  return (operation) => {
    setDraft((draft) => ({
      ...(draft.owner === owner ? draft : { ...BLANK_DRAFT, chosen: [] }),
      owner,
      operation,
    }));
    goTo("withdraw");
  };
}
