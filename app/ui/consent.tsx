import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import type { AccountPlan, Plan, Warning } from "../../sdk/index.ts";
import { Checkbox } from "./choice.tsx";

type Props = {
  plan: Plan | AccountPlan;
  /** Gives what a warning offers in place of being accepted. */
  wayOut?(warning: Warning): ReactNode;
  children(isAccepted: boolean): ReactNode;
};

/**
 * A checkbox for each of a plan's warnings of a link or of money, and under them the button that waits for them.
 * A small crowd is accepted by going on. Every consent lapses when a recipient, the sender, the notes or a
 * payment's amount change.
 */
export function Consent(props: Props): ReactNode {
  return <Checkboxes key={JSON.stringify(termsOf(props.plan))} {...props} />;
}

function termsOf(plan: Props["plan"]): unknown[] {
  if (!("steps" in plan))
    return [plan.from, String(plan.amount), plan.payments.map(({ to, amount }) => [to, String(amount)])];
  const { to, from, steps } = plan;
  const terms = steps.map((step) => [
    ...[step.pool, step.note, step.index, !step.leftOut, step.to, step.isAlone],
    step.kind === "payment" && String(step.amount - step.fee),
  ]);
  return [to, from, terms];
}

const feesOf = (plan: Props["plan"]): bigint[] =>
  ("steps" in plan ? plan.steps : [plan]).map(({ fee }) => fee);

function Checkboxes({ plan, wayOut, children }: Props): ReactNode {
  /** By code, the plan that the user saw when they accepted the warning. */
  const [accepted, setAccepted] = useState<Partial<Record<Warning["code"], Props["plan"]>>>({});
  const warnings = plan.warnings.filter(({ kind }) => kind !== "crowd");

  function isAccepted({ code }: Warning): boolean {
    const seen = accepted[code];
    if (!seen) return false;
    // Quotes change under the button.
    const hasFeeRisen = feesOf(plan).some((fee, at) => fee > (feesOf(seen)[at] ?? 0n));
    return !(code === "high-fee" && hasFeeRisen);
  }

  return (
    <>
      {warnings.map((warning) => (
        <ConsentBox
          key={warning.code}
          checked={isAccepted(warning)}
          wayOut={wayOut?.(warning)}
          onChange={(checked) => setAccepted({ ...accepted, [warning.code]: checked ? plan : undefined })}
        >
          {warning.message}{" "}
          <strong className="block font-semibold">
            {warning.kind === "link" ? t`I accept this link.` : t`I accept this.`}
          </strong>
        </ConsentBox>
      ))}
      {children(warnings.every(isAccepted))}
    </>
  );
}

export function ConsentBox({
  children,
  wayOut,
  ...checkbox
}: Parameters<typeof Checkbox>[0] & { wayOut?: ReactNode }): ReactNode {
  return (
    <div className="wrap-anywhere flex flex-col gap-3 rounded-xl bg-warning-soft p-4 text-sm">
      <Checkbox {...checkbox}>{children}</Checkbox>
      {wayOut}
    </div>
  );
}
