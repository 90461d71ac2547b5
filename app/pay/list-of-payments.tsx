// The form of a list of payments, which is pasted or loaded as CSV, and reviewed as a whole.

import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { useDraft } from "./draft.ts";
import { ListField, usePaymentList } from "./list-field.tsx";
import { amountProblem, type Funds, Review, usePlan } from "./review.tsx";

export function ListOfPayments(funds: Funds): ReactNode {
  const { owner, pool } = funds;
  const [{ list }, update] = useDraft();
  const { payments, problem } = usePaymentList(list, pool);
  const answer = usePlan(owner, [pool.token, list], (remote, route, isReady) =>
    payments && isReady ? remote.planPayments({ token: pool.token, payments, ...route }) : undefined,
  );

  return (
    <>
      <ListField
        list={list}
        unit={pool}
        payments={payments}
        problem={problem ?? amountProblem(answer)}
        onChange={(text) => update({ list: text })}
      />
      <Review
        {...funds}
        answer={answer}
        hint={(problem ?? amountProblem(answer)) && t`To go on, correct the list above.`}
      />
    </>
  );
}
