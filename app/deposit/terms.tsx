// What a person should know before their money leaves the wallet, with this deployment's figures.
import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { FEW_LEAVES } from "../../sdk/plan.ts";
import { useRuntime, useStatus } from "../runtime/runtime.ts";
import { Cautions } from "../ui/cautions.tsx";
import { formatDuration, formatTotal } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { roundUp, useFigures } from "./figures.ts";
import type { Order } from "./order.ts";

/** A point in brief, and its explanation. */
type Point = [string, string];

/** The wait and the screening, which are the same for a deposit and for the payment of a request. */
export function useScreeningPoints(notes: Order["notes"]): Point[] {
  const { deployment } = useRuntime();
  const longest = (secondsOf: (pool: Pool) => number): string =>
    formatDuration(Math.max(...notes.map(({ pool }) => secondsOf(pool))));
  const typical = longest((pool) => pool.maxWait);
  const worst = longest((pool) => pool.maxWait + pool.commitDeadline);
  const total = formatTotal(
    deployment,
    notes.map(({ pool, amount }) => ({ token: pool.token, amount: amount + pool.commitFee })),
  );
  return [
    [
      t`It usually waits about ${typical}.`,
      t`At worst it is not accepted within about ${worst}, and you can then take it back.`,
    ],
    [
      t`Your address is screened, and may be refused.`,
      t`You can then take all ${total} back, fee included. That is public, and costs gas.`,
    ],
  ];
}

export function DepositTerms({ order }: { order: Order }): ReactNode {
  const { deployment } = useRuntime();
  const { isQuoting } = useStatus();
  const { figures, isError } = useFigures(order);
  const { kind, token, notes } = order;
  const { crowd, withdrawalFee, smallNotes } = figures ?? {};
  const isAny = kind === "any";
  const fee =
    withdrawalFee !== undefined && formatTotal(deployment, [{ token, amount: roundUp(withdrawalFee) }]);
  const isAsking = isQuoting || (!figures && !isError);

  const points: (Point | false)[] = [
    [
      t`Your address and the amount are public.`,
      t`So is each payment's recipient and amount. What is hidden is which deposit paid it.`,
    ],
    ...useScreeningPoints(notes),
    fee
      ? [
          isAny ? t`Each payment from it costs about ${fee}.` : t`Withdrawing it all costs about ${fee}.`,
          t`That is today's fee, and it follows the price of gas.`,
        ]
      : [
          isAsking ? t`The fee to withdraw is being looked up.` : t`The fee to withdraw is not known.`,
          t`It follows the price of gas.`,
        ],
    crowd !== undefined &&
      crowd >= FEW_LEAVES && [
        t`It hides among ${crowd} deposits.`,
        t`The longer you wait, the more there are.`,
      ],
    isAny && [
      t`Amounts are public at both ends.`,
      t`A payment that matches this deposit points to it, so pay other amounts and keep the change.`,
    ],
    isAny && [
      t`It can still be shut out after it is accepted.`,
      t`If screening lists your address, what is left can only go back to that address, in public.`,
    ],
    [
      t`Deposit only from an address that you will keep.`,
      t`Never use an exchange's address, or a throwaway one.`,
    ],
  ];
  return (
    <>
      <Cautions
        title={t`Before you deposit`}
        points={Object.fromEntries(points.filter((point) => point !== false))}
      />
      {(figures || isError) && <SmallCrowd crowd={crowd} isAny={isAny} />}
      {smallNotes && (
        <Notice tone="warning" title={t`Some notes cost more to withdraw than they hold`}>
          {smallNotes.message}
        </Notice>
      )}
    </>
  );
}

/** In an any-amount pool, the crowd is of the deposits that could have paid this whole amount. */
function SmallCrowd({ crowd, isAny }: { crowd?: number; isAny: boolean }): ReactNode {
  if (crowd === undefined) {
    return (
      <Notice tone="warning" title={t`The crowd is not known`}>
        {t`The pool cannot be read just now. If it is small, an observer could guess which deposit is yours.`}
      </Notice>
    );
  }
  if (crowd >= FEW_LEAVES) return null;
  const small = crowd === 1 ? t`The crowd is small: 1 deposit` : t`The crowd is small: ${crowd} deposits`;
  return (
    <Notice tone="warning" title={crowd === 0 ? t`There is no crowd to hide in yet` : small}>
      {crowd === 0
        ? t`Until others deposit, anyone can tell that a withdrawal of this amount is yours.`
        : t`An observer could guess which is yours. Waiting for more deposits before you pay helps.`}{" "}
      {isAny && t`A smaller payment may have a larger crowd.`}
    </Notice>
  );
}
