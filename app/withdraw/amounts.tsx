import type { ReactNode } from "react";
import { plural, t } from "../../protocol/text.ts";
import { poolAt, type Step, type Sum } from "../../sdk/plan.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Fact } from "../ui/facts.tsx";
import { formatSteps, formatTotal } from "../ui/format.ts";

/** The relayer's fee, without the price of any gas money. */
export const relayerFee = ({ fee, gasMoney }: Step): bigint => fee - (gasMoney?.price ?? 0n);

/** The coin that some steps buy for their recipients. */
export const gasMoneyOf = (steps: readonly Step[]): Sum[] =>
  steps.flatMap(({ gasMoney }) => (gasMoney ? [{ token: null, amount: gasMoney.amount }] : []));

/** What some notes hold, their fees, and what is to arrive. These are a plan's figures, and not the chain's. */
export function Amounts({ steps }: { steps: readonly Step[] }): ReactNode {
  const { deployment } = useRuntime();
  const gasMoney = gasMoneyOf(steps);
  const net = steps.map(({ pool, amount, fee }) => ({
    token: poolAt(deployment, pool).token,
    amount: amount - fee,
  }));
  return (
    <>
      <Fact label={plural(steps.length, "# note", "# notes")}>{formatSteps(deployment, steps)}</Fact>
      <Fact label={t`Relayer's fee`}>
        {steps.some(({ fee }) => fee > 0n) ? formatSteps(deployment, steps, relayerFee) : t`None`}
      </Fact>
      {gasMoney.length > 0 && (
        <Fact label={t`Price of the gas money`}>
          {formatSteps(
            deployment,
            steps.filter((step) => step.gasMoney),
            (step) => step.fee - relayerFee(step),
          )}
        </Fact>
      )}
      <Fact label={t`Recipient gets`} total>
        {formatTotal(deployment, [...net, ...gasMoney])}
      </Fact>
    </>
  );
}
