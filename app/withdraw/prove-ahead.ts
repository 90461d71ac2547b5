// Has a form's plan proved while the user reads it, so that the click has little left to wait for. It sends nothing.
import { useEffect, useEffectEvent } from "react";
import { stringify } from "viem";
import type { Plan } from "../../sdk/index.ts";
import type { Answer } from "../runtime/owner.ts";
import type { Owner } from "../runtime/runtime.ts";

/** How long the terms must stay as they are, so that an amount is not proved digit by digit. */
const SETTLE_MS = 300;

export function useProveAhead(owner: Owner, { data: plan, isOutdated }: Answer<Plan | undefined>): void {
  // Each poll gives a new plan, mostly on the same terms. A preview has no operation.
  const terms =
    plan?.operation && !isOutdated && stringify([plan.to, plan.from, plan.via, plan.wideList, plan.steps]);
  const start = useEffectEvent(() => plan && owner.ask((remote) => remote.proveAhead(plan)).catch(() => {}));

  useEffect(() => {
    if (!terms) return;
    const timer = setTimeout(() => start(), SETTLE_MS);
    return () => {
      clearTimeout(timer);
      owner.ask((remote) => remote.stopProvingAhead()).catch(() => {});
    };
  }, [owner, terms]);
}
