// The form of one payment: the recipient, and what the recipient must get.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { MAX_NOTES, readAmount, writeAmount } from "../../protocol/amount.ts";
import { plural, t } from "../../protocol/text.ts";
import type { NoteChoice } from "../../sdk/index.ts";
import { AmountField } from "../deposit/amount-field.tsx";
import { isInBalance, largestFirst } from "../note/balance.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { RecipientField, readRecipient } from "../withdraw/recipient-field.tsx";
import { useDraft } from "./draft.ts";
import { useMoveOn } from "./move-on.ts";
import { paymentsOf } from "./payments.ts";
import { amountProblem, type Funds, Review, usePlan } from "./review.tsx";

/** `isFirst` is false if the user has switched to it from the form of a list, and then it leaves the focus alone. */
export function OnePayment({ isFirst, ...funds }: Funds & { isFirst: boolean }): ReactNode {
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

  const { form, onKeyDown } = useMoveOn(answer);
  const hint = !to
    ? t`To go on, enter a valid recipient above.`
    : !choice || amountProblem(answer)
      ? t`To go on, enter an amount above that can be paid.`
      : undefined;

  /** Pays out the whole balance. It leaves out the notes that are below the fees. If all are, the plan says so. */
  const max = useMutation({
    async mutationFn() {
      const ids = largestFirst(notes)
        .slice(0, MAX_NOTES)
        .map(({ id }) => id);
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
    <div ref={form} className="flex flex-col gap-5">
      <RecipientField
        autoFocus={isFirst && recipient === ""}
        movesOnPaste
        text={recipient}
        problem={problem}
        onChange={(text) => update({ recipient: text })}
      />
      <fieldset className="flex min-w-0 flex-col gap-5" onKeyDown={onKeyDown}>
        <AmountField
          text={most ? writeAmount(most, pool) : typed}
          unit={pool}
          reading={reading}
          problem={amountProblem(answer)}
          action={
            notes.some(isInBalance) && <Button look="link" onClick={() => max.mutate()}>{t`Max`}</Button>
          }
          onChange={(amount) => update({ amount, whole: undefined })}
        />
      </fieldset>
      {whole && (
        <p className="text-muted text-sm">
          {plural(
            whole.length,
            "This pays out # whole note, less the fees.",
            "This pays out # whole notes, less the fees.",
          )}
        </p>
      )}
      <Review
        {...funds}
        answer={answer}
        hint={hint}
        onProposal={(amount) => update({ amount: writeAmount(amount, pool), whole: undefined })}
      />
    </div>
  );
}
