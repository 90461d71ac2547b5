// The form of a list of payments, which is pasted or loaded as CSV, and reviewed as a whole.
import { type ReactNode, useMemo, useState } from "react";
import { MAX_PAYMENT_LIST_LENGTH, readPaymentList } from "../../protocol/payment-list.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { TextOrFile } from "../ui/text-or-file.tsx";
import { useDraft } from "./draft.ts";
import { PaymentTable } from "./payment-table.tsx";
import { amountProblem, type Funds, Review, usePlan } from "./review.tsx";

export function ListOfPayments({ notice, ...funds }: Funds & { notice: ReactNode }): ReactNode {
  const { owner, pool } = funds;
  const { deployment } = useRuntime();
  const [{ list }, update] = useDraft();
  const [fileProblem, setFileProblem] = useState<string>();
  const { payments, problem } = useMemo(() => {
    try {
      return list.trim() === "" ? {} : { payments: readPaymentList(list, pool, deployment) };
    } catch (error) {
      return { problem: (error as Error).message };
    }
  }, [list, pool, deployment]);

  const answer = usePlan(owner, [pool.token, list], (remote, route, isReady) =>
    payments && isReady ? remote.planPayments({ token: pool.token, payments, ...route }) : undefined,
  );

  function change(text: string, failure?: string): void {
    setFileProblem(failure);
    update({ list: text });
  }

  return (
    <>
      <TextOrFile
        label={`Payments in ${pool.symbol}`}
        kind="CSV"
        text={list}
        placeholder="One row for each payment: the recipient's address, and what it must get. You can paste them from a spreadsheet."
        problem={fileProblem ?? problem ?? amountProblem(answer)}
        onType={change}
        file={{
          maxLength: MAX_PAYMENT_LIST_LENGTH,
          onText: change,
          onProblem: (failure) => change("", failure),
        }}
      />
      {payments && (
        <PaymentTable unit={pool} rows={payments.map((each, at) => ({ ...each, number: at + 1 }))} />
      )}
      <Review {...funds} answer={answer} notice={notice} />
    </>
  );
}
