// What needs the user, and then what only needs time. Each item leads to the page that can deal with it.

import type { ReactNode } from "react";
import type { Deployment } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView, Sum } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import type { OwnerView } from "../../workers/client.ts";
import { UnfinishedDeposit } from "../deposit/draft.tsx";
import { isBeingScreened } from "../note/balance.ts";
import { UnfinishedPayments } from "../pay/unfinished.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import { linkButton } from "../ui/button.tsx";
import { formatSteps, formatTotal } from "../ui/format.ts";
import { LeftOut, Notice } from "../ui/notice.tsx";
import { useShowWithdrawal } from "../withdraw/draft.ts";

/** What of a note can only go back to its depositor. A deposit that was not accepted brings its fee along. */
export function toTakeBack(deployment: Deployment, { token, amount, pool, state, reclaims }: NoteView): Sum {
  const refund = BigInt(reclaims.length) * (amount + poolAt(deployment, pool).commitFee);
  return { token, amount: state === "shut-out" ? refund + amount : refund };
}

export function UnderWay({ owner, view }: { owner: Owner; view: OwnerView }): ReactNode {
  const { deployment } = useRuntime();
  const goTo = useGoTo();
  const showWithdrawal = useShowWithdrawal(owner);
  const { notes, operations, problems } = view;

  const total = (sums: Sum[]): string =>
    formatTotal(
      deployment,
      sums.filter(({ amount }) => amount > 0n),
    );
  const totalBack = (some: NoteView[]): string => total(some.map((note) => toTakeBack(deployment, note)));
  const refused = totalBack(notes.filter(({ state }) => state === "refused" || state === "shut-out"));
  const unused = totalBack(notes.filter(({ state }) => state !== "refused" && state !== "shut-out"));
  const stuck = total(notes.filter(({ state }) => state === "overdue"));
  const screened = total(notes.filter(isBeingScreened));
  const withdrawals = operations.filter(
    ({ kind, state, isUnfinished }) => kind === "withdrawal" && (isUnfinished || state === "pending"),
  );

  const toNotes = (label: string): ReactNode => linkButton(label, () => goTo("notes"));
  return (
    <>
      <LeftOut problems={problems} />
      <UnfinishedDeposit owner={owner} />
      <UnfinishedPayments owner={owner} />
      {withdrawals.map(({ id, steps }) => (
        <Notice
          key={id}
          tone="warning"
          title={t`A withdrawal of ${formatSteps(deployment, steps)} is not complete yet`}
          action={linkButton(t`See where it stands`, () => showWithdrawal(id))}
        >
          {t`The chain does not show all of it. It cannot be paid twice.`}
        </Notice>
      ))}
      {refused && (
        <Notice tone="warning" title={t`Screening refused ${refused}`} action={toNotes(t`Take it back`)}>
          {t`The money is safe. It can go back to the address that deposited it, and nowhere else.`}
        </Notice>
      )}
      {unused && (
        <Notice tone="warning" title={t`The pool did not take ${unused}`} action={toNotes(t`Take it back`)}>
          {t`The money is safe. It was not screened in time, or was deposited twice.`}
        </Notice>
      )}
      {stuck && (
        <Notice tone="warning" title={t`Change of ${stuck} is stuck`} action={toNotes(t`Release it`)}>
          {t`The money is safe. The operator has not dealt with it in time, so you can do that yourself.`}
        </Notice>
      )}
      {screened && (
        <Notice
          tone="info"
          title={t`Screening is under way for ${screened}`}
          action={toNotes(t`See its progress`)}
        >
          {t`It joins your balance once it is accepted.`}
        </Notice>
      )}
    </>
  );
}
