import type { ReactNode } from "react";
import { type AmountReading, type Unit, writeAmount } from "../../protocol/amount.ts";
import { Button } from "../ui/button.tsx";
import { Field, PRIVATE_INPUT } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";

type Props = {
  text: string;
  unit: Unit;
  reading: AmountReading;
  isOptional?: boolean;
  /** Why an amount that can be read will not do. */
  problem?: string;
  action?: ReactNode;
  onChange(text: string): void;
};

export function AmountField({
  text,
  unit,
  reading,
  isOptional,
  problem,
  action,
  onChange,
}: Props): ReactNode {
  return (
    <>
      <Field
        label={`Amount in ${unit.symbol}${isOptional ? " (optional)" : ""}`}
        problem={reading.state === "invalid" ? reading.problem : problem}
        action={action}
      >
        {(control) => (
          <input
            {...control}
            {...PRIVATE_INPUT}
            inputMode="decimal"
            className="field font-sans! font-semibold text-2xl! tabular-nums"
            value={text}
            onChange={({ target }) => onChange(target.value)}
          />
        )}
      </Field>
      {reading.state === "ambiguous" && (
        <>
          <Notice tone="warning" title="Which amount do you mean?">
            In some countries this sign starts the decimals, and in others it marks the thousands.
          </Notice>
          <div className="grid grid-cols-2 gap-2">
            {reading.readings
              .map((amount) => writeAmount(amount, unit))
              .map((plain) => (
                <Button key={plain} look="secondary" onClick={() => onChange(plain)}>
                  {plain} {unit.symbol}
                </Button>
              ))}
          </div>
        </>
      )}
    </>
  );
}
