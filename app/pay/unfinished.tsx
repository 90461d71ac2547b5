import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { isRunning, useOwnerView, useRuns } from "../runtime/owner.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatSteps } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { useShowPayment } from "./draft.ts";
import { paymentsOf } from "./payments.ts";

/** Points out each payment or list that is part way, before the visitor pays it all over again. */
export function UnfinishedPayments({ owner }: { owner: Owner }): ReactNode {
  const { deployment } = useRuntime();
  const { view, isSearching } = useOwnerView(owner);
  const runs = useRuns();
  const show = useShowPayment();
  if (!view || isSearching) return null;

  return view.operations
    .filter(({ id, kind, isUnfinished }) => kind === "payment" && (isUnfinished || isRunning(runs[id])))
    .map(({ id, steps }) => {
      const { length } = paymentsOf(steps);
      const total = formatSteps(deployment, steps, ({ amount, fee }) => amount - fee);

      const isSending = isRunning(runs[id]);
      const [sending, unfinished] =
        length === 1
          ? [t`A payment of ${total} is being sent`, t`A payment of ${total} is unfinished`]
          : [
              t`A list of ${length} payments, ${total} in all, is being sent`,
              t`A list of ${length} payments, ${total} in all, is unfinished`,
            ];
      return (
        <Notice
          key={id}
          tone={isSending ? "info" : "warning"}
          title={isSending ? sending : unfinished}
          action={<Button look="link" onClick={() => show(id)}>{t`See where it stands`}</Button>}
        >
          {isSending
            ? t`Keep this tab open until it is done.`
            : t`Do not enter it again. Going on with it pays only what has not arrived.`}
        </Notice>
      );
    });
}
