// Keeps a form's figures while its relayer honours their quote, although new quotes drift with the price of gas.
import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { trueNow } from "../../sdk/clock.ts";
import type { Plan } from "../../sdk/index.ts";
import type { Answer } from "../runtime/owner.ts";
import { costOf, isDearer } from "../ui/cost.ts";

/** A quote must outlast the click, and the proofs that follow it. */
const MARGIN_SECONDS = 120;

/** While it `isHeld`, its plan is an earlier and cheaper one than the latest. */
export type HeldAnswer<T> = Answer<T> & { isHeld: boolean };

export function useHeldPlan<T extends Plan | undefined>(answer: Answer<T>): HeldAnswer<T> {
  const { data: latest, isOutdated } = answer;
  const [shown, setShown] = useState<T>();
  const isHeld = Boolean(!isOutdated && shown && latest && canHold(shown, latest));
  const next = isOutdated ? undefined : isHeld ? shown : (latest ?? shown);
  if (next !== shown) setShown(next);
  return { ...answer, data: isHeld ? shown : latest, isHeld };
}

/** Only the price may have changed: the notes, the relayers and what there is to warn of must be as they were. */
function canHold(shown: Plan, latest: Plan): boolean {
  const routesOf = ({ steps }: Plan): string =>
    JSON.stringify(steps.map((step) => [step.note, step.changeOf, step.relayer?.url]));
  const neededUntil = trueNow() / 1000 + MARGIN_SECONDS;
  return (
    isDearer(costOf(latest), costOf(shown)) &&
    routesOf(latest) === routesOf(shown) &&
    shown.steps.every(({ relayer, leftOut }) => leftOut || (relayer?.quote.expiresAt ?? 0) > neededUntil) &&
    latest.warnings.every(
      ({ code }) => code === "high-fee" || shown.warnings.some((old) => old.code === code),
    )
  );
}

/** Says that the fee is held. It goes under the button, so that the button does not move when it appears. */
export function HeldFee(): ReactNode {
  return (
    <p className="text-center text-muted text-sm">
      {t`The relayer now asks more, but still honours the fee in these figures.`}
    </p>
  );
}
