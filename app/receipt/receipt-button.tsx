import type { ReactNode } from "react";
import type { Owner } from "../runtime/runtime.ts";
import { type State, useTabState } from "../runtime/tab-state.tsx";
import { useGoTo } from "../shell/go-to.ts";
import { Button } from "../ui/button.tsx";

export type SpentNote = { owner: Owner; note: string };

/** The note that the Receipt page is for. */
export const useSpentNote = (): State<SpentNote | undefined> =>
  useTabState<SpentNote | undefined>("receipt note", undefined);

export function ReceiptButton(spent: SpentNote): ReactNode {
  const [, setSpent] = useSpentNote();
  const goTo = useGoTo();
  return (
    <Button
      look="secondary"
      onClick={() => {
        setSpent(spent);
        goTo("receipt");
      }}
    >
      Make a receipt
    </Button>
  );
}
