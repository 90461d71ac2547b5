// The form of one payment: the recipient, and what the recipient must get.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { MAX_NOTES, readAmount, writeAmount } from "../../protocol/amount.ts";
import { t } from "../../protocol/text.ts";
import type { NoteChoice } from "../../sdk/index.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { isInBalance } from "../note/balance.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { RecipientField, readRecipient } from "../withdraw/recipient-field.tsx";
import { useDraft } from "./draft.ts";
import { paymentsOf } from "./payments.ts";
import { amountProblem, type Funds, Review, usePlan } from "./review.tsx";

export function OnePayment({ notice, ...funds }: Funds & { notice: ReactNode }): ReactNode {
  const { owner, pool, notes } = funds;
  const { deployment } = useRuntime();
  const [{ recipient, amount: typed, whole, via }, update] = useDraft();
  const { address: to, problem } = readRecipient(deployment, recipient);
  const reading = readAmount(typed, pool);
  const choice: NoteChoice | undefined = whole
    ? { notes: whole }
    : reading.state === "read"
      ? { token: pool.token, amount: reading.amount, pool: "any" }
      : undefined;

  const answer = usePlan(
    owner,
    [pool.token, to, whole ?? typed],
    (remote, route, isReady) =>
      choice &&
      remote
        .previewWithdrawal({ ...choice, ...route })
        .then(async (preview) =>
          to && isReady
            ? { ...(await remote.planWithdrawal({ to, ...choice, ...route })), crowd: preview.crowd }
            : preview,
        ),
  );
  const most = whole && answer.data && paymentsOf(answer.data.steps)[0]?.amount;

  /** Leaves out the notes that are below the fees. If all are, the plan says so. */
  const max = useMutation({
    async mutationFn() {
      const largest = notes.filter(isInBalance).sort((a, b) => Number(b.amount - a.amount));
      const ids = largest.slice(0, MAX_NOTES).map(({ id }) => id);
      const previews = await Promise.allSettled(
        ids.map((id) =>
          owner.ask((remote) => remote.previewWithdrawal({ notes: [id], via, gasMoney: false })),
        ),
      );
      const worthwhile = ids.filter((_, at) => previews[at]?.status === "fulfilled");
      update({ amount: "", whole: worthwhile.length > 0 ? worthwhile : ids });
    },
  });

  return (
    <>
      <RecipientField text={recipient} problem={problem} onChange={(text) => update({ recipient: text })} />
      <AmountField
        text={most ? writeAmount(most, pool) : typed}
        unit={pool}
        reading={reading}
        problem={amountProblem(answer)}
        action={notes.some(isInBalance) && <Button look="link" onClick={() => max.mutate()}>{t`Max`}</Button>}
        onChange={(amount) => update({ amount, whole: undefined })}
      />
      <Review
        {...funds}
        answer={answer}
        notice={notice}
        onProposal={(amount) => update({ amount: writeAmount(amount, pool), whole: undefined })}
      />
    </>
  );
}
