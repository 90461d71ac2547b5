import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import type { AccountPlan, Plan, Warning } from "../../sdk/index.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Checkbox } from "./choice.tsx";
import { type Cost, costOf, exceeds, isDearer } from "./cost.ts";
import { formatTotal } from "./format.ts";

type Props = {
  plan: Plan | AccountPlan;
  /** The user has changed the order, and the plan for the new one has not come yet. */
  isOutdated: boolean;
  /** Gives what a warning offers in place of being accepted. */
  wayOut?(warning: Warning): ReactNode;
  children(isAccepted: boolean): ReactNode;
};

/**
 * A checkbox for each of a plan's warnings of a link or of money, and under them the button that waits for them.
 * A small crowd is accepted by going on. Every consent lapses when a recipient, the sender, the notes or a
 * payment's amount change. A plan that has become dearer by itself takes one more consent.
 */
export function Consent(props: Props): ReactNode {
  const cost = costOf(props.plan);
  /** The least that this order has been shown to cost. */
  const [least, setLeast] = useState<Cost>();
  if (props.isOutdated) {
    if (least) setLeast(undefined);
  } else if (!least || (exceeds(least.fees, cost.fees) && !isDearer(cost, least))) setLeast(cost);
  const risenFrom = least && isDearer(cost, least) ? least : undefined;
  return <Checkboxes key={JSON.stringify(termsOf(props.plan))} {...props} risenFrom={risenFrom} />;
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

type Subject = Warning["code"] | "rise";

function Checkboxes({
  plan,
  isOutdated,
  risenFrom,
  wayOut,
  children,
}: Props & { risenFrom?: Cost }): ReactNode {
  const { deployment } = useRuntime();
  /** What the plan cost when the user ticked each box. */
  const [accepted, setAccepted] = useState<Partial<Record<Subject, Cost>>>({});
  const cost = costOf(plan);
  const warnings = plan.warnings.filter(({ kind }) => kind !== "crowd");
  // The consent to a high fee lapses with each rise, and so asks already.
  const rise = warnings.some(({ code }) => code === "high-fee") ? undefined : risenFrom;

  function isAccepted(subject: Subject): boolean {
    const seen = accepted[subject];
    return seen !== undefined && !(["high-fee", "rise"].includes(subject) && isDearer(cost, seen));
  }
  const boxOf = (subject: Subject): { checked: boolean; onChange(checked: boolean): void } => ({
    checked: isAccepted(subject),
    onChange: (checked) => setAccepted({ ...accepted, [subject]: checked ? cost : undefined }),
  });

  function describeRise({ fees, received }: Cost): string {
    const total = (sums: Cost["fees"]): string => formatTotal(deployment, sums);
    return exceeds(cost.fees, fees)
      ? t`The fee has just risen from ${total(fees)} to ${total(cost.fees)}.`
      : t`What arrives has just fallen from ${total(received)} to ${total(cost.received)}.`;
  }

  const isAllAccepted = warnings.every(({ code }) => isAccepted(code)) && (!rise || isAccepted("rise"));
  return (
    <>
      {warnings.map((warning) => (
        <ConsentBox key={warning.code} {...boxOf(warning.code)} wayOut={wayOut?.(warning)}>
          {warning.message}{" "}
          <strong className="block font-semibold">
            {warning.kind === "link" ? t`I accept this link.` : t`I accept this.`}
          </strong>
        </ConsentBox>
      ))}
      {rise && (
        <ConsentBox {...boxOf("rise")}>
          {describeRise(rise)} <strong className="block font-semibold">{t`I accept this.`}</strong>
        </ConsentBox>
      )}
      {children(isAllAccepted && !isOutdated)}
      {!isAllAccepted && (
        <p className="text-center text-muted text-sm">{t`To go on, tick each warning above.`}</p>
      )}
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
