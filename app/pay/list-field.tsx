// A list of payments as it is pasted or loaded as CSV, and under it the payments that it was read as.

import { type ReactNode, useMemo, useState } from "react";
import type { Unit } from "../../protocol/amount.ts";
import { type ListedPayment, MAX_PAYMENT_LIST_LENGTH, readPaymentList } from "../../protocol/payment-list.ts";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Choice } from "../ui/choice.tsx";
import { TextOrFile } from "../ui/text-or-file.tsx";
import { PaymentTable } from "./payment-table.tsx";

/** A blank list has neither. */
type ListReading = { payments?: ListedPayment[]; problem?: string };

export function usePaymentList(list: string, unit: Unit): ListReading {
  const { deployment } = useRuntime();
  return useMemo(() => {
    try {
      return list.trim() === "" ? {} : { payments: readPaymentList(list, unit, deployment) };
    } catch (error) {
      return { problem: (error as Error).message };
    }
  }, [list, unit, deployment]);
}

/** The choice between the form of one payment and the form of a list. */
export function OneOrList({
  isList,
  onChange,
}: {
  isList: boolean;
  onChange(isList: boolean): void;
}): ReactNode {
  return (
    <fieldset className="flex flex-wrap gap-2">
      <legend className="sr-only">{t`What to pay`}</legend>
      <Choice group="form" title={t`One payment`} checked={!isList} onChoose={() => onChange(false)} />
      <Choice group="form" title={t`A list`} checked={isList} onChoose={() => onChange(true)} />
    </fieldset>
  );
}

type Props = ListReading & { list: string; unit: Unit; onChange(list: string): void };

export function ListField({ list, unit, payments, problem, onChange }: Props): ReactNode {
  const [fileProblem, setFileProblem] = useState<string>();

  function change(text: string, failure?: string): void {
    setFileProblem(failure);
    onChange(text);
  }

  return (
    <>
      <TextOrFile
        label={t`Payments in ${unit.symbol}`}
        kind="CSV"
        text={list}
        placeholder={t`One row for each payment: the recipient's address, and what it must get. You can paste them from a spreadsheet.`}
        problem={fileProblem ?? problem}
        onType={change}
        file={{
          maxLength: MAX_PAYMENT_LIST_LENGTH,
          onText: change,
          onProblem: (failure) => change("", failure),
        }}
      />
      {payments && (
        <PaymentTable unit={unit} rows={payments.map((each, at) => ({ ...each, number: at + 1 }))} />
      )}
    </>
  );
}
