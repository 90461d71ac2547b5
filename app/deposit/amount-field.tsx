import type { ReactNode } from "react";
import { type AmountReading, type Unit, writeAmount } from "../../protocol/amount.ts";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Field, PRIVATE_INPUT } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";

type Props = {
  text: string;
  unit: Unit;
  reading: AmountReading;
  isOptional?: boolean;
  autoFocus?: boolean;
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
  autoFocus,
  problem,
  action,
  onChange,
}: Props): ReactNode {
  return (
    <>
      <Field
        label={isOptional ? t`Amount in ${unit.symbol} (optional)` : t`Amount in ${unit.symbol}`}
        problem={reading.state === "invalid" ? reading.problem : problem}
        action={action}
      >
        {(control) => (
          <input
            {...control}
            {...PRIVATE_INPUT}
            // biome-ignore lint/a11y/noAutofocus: it is what the visitor came to the screen for
            autoFocus={autoFocus}
            inputMode="decimal"
            className="field font-sans! font-semibold text-2xl! tabular-nums"
            value={text}
            onFocus={({ target }) => autoFocus && target.select()}
            onChange={({ target }) => onChange(target.value)}
          />
        )}
      </Field>
      {reading.state === "ambiguous" && (
        <>
          <Notice tone="warning" title={t`Which amount do you mean?`}>
            {t`In some countries this sign starts the decimals, and in others it marks the thousands.`}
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
