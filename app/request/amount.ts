import { type AmountReading, readAmount } from "../../protocol/amount.ts";
import type { AmountPool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { describeRanges, takesAmount } from "../../sdk/plan.ts";

/** Reads the amount of a requested payment, which is one deposit and so must be within the pool's range. */
export function readPayment(text: string, pool: AmountPool): AmountReading {
  const reading = readAmount(text, pool);
  if (reading.state !== "read" || takesAmount(pool, reading.amount)) return reading;
  const problem = t`This amount is outside the pool's range, which is ${describeRanges([pool])}.`;
  return { state: "invalid", problem };
}
