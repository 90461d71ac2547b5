import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import type { Owner } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";

export type SpentNotes = { owner: Owner; notes: string[] };

/** The notes that the Receipt page is for. */
export const useSpentNotes = (): State<SpentNotes | undefined> =>
  useTabState<SpentNotes | undefined>("receipt notes", undefined);

/** Gives a function that goes to the Receipt page with some of the owner's spent notes. */
export function useMakeReceipts(owner: Owner): (notes: string[]) => void {
  const [, setSpent] = useSpentNotes();
  const goTo = useGoTo();
  return (notes) => {
    setSpent({ owner, notes });
    goTo("receipt");
  };
}

export function ReceiptButton({ owner, note }: { owner: Owner; note: string }): ReactNode {
  const makeReceipts = useMakeReceipts(owner);
  return (
    <Button look="secondary" onClick={() => makeReceipts([note])}>
      {t`Make a receipt`}
    </Button>
  );
}
