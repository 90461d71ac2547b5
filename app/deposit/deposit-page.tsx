// The form in which an amount is typed, and its kind of pool chosen.

import { lazy, type ReactNode } from "react";
import { MAX_NOTES, readAmount, writeAmount } from "../../protocol/amount.ts";
import { allPools, type FixedPool, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { defaultKind, describeRanges, poolsOf } from "../../sdk/plan.ts";
import { useSession } from "../phrase/session.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { useGoTo } from "../shell/go-to.ts";
import type { PageProps } from "../shell/pages.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Form } from "../ui/field.tsx";
import { formatAmount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { WalletBalance } from "../wallet/extras.tsx";
import { AmountField } from "./amount-field.tsx";
import { AssetChoice } from "./asset-choice.tsx";
import { Comparison } from "./comparison.tsx";
import { Costs } from "./costs.tsx";
import { blankForm, type Form as Typed, UnfinishedDeposit, useDraft } from "./draft.tsx";
import { useFigures } from "./figures.ts";
import { leaveOut, type Order, ordersFor } from "./order.ts";

// The word list and the notes' rows are not needed for the first page.
const Checkout = lazy(() => import("./checkout.tsx"));

const formOf = (asset: Pool): Typed =>
  isAmountPool(asset)
    ? { asset, amount: "", kind: "any" }
    : { asset, amount: writeAmount(asset.denomination, asset) };

export default function DepositPage({ pool }: PageProps): ReactNode {
  const [{ form = formOf(pool), order, operation }] = useDraft();
  return order || operation ? <Checkout /> : <AmountForm form={form} />;
}

function AmountForm({ form }: { form: Typed }): ReactNode {
  const { deployment } = useRuntime();
  const [session] = useSession();
  const goTo = useGoTo();
  const [draft, setDraft] = useDraft();
  const setForm = (next: Typed): void => setDraft({ ...draft, form: next });
  const { asset } = form;

  const reading = readAmount(form.amount, asset);
  const amount = reading.state === "read" ? reading.amount : undefined;
  const whole = amount === undefined ? [] : ordersFor(deployment, asset.token, amount);
  const fixed = whole.find((each) => each.kind === "fixed");
  const smallNotes = useFigures(fixed).figures?.smallNotes;
  const leftOut = form.keepsSmallNotes ? [] : (smallNotes?.pools ?? []);
  const orders = whole.flatMap((each) => leaveOut(each, leftOut) ?? []);
  const kind = form.kind ?? (smallNotes ? "any" : defaultKind(deployment, asset.token, amount ?? 0n));
  const order = orders.find((each) => each.kind === kind) ?? orders[0];
  const isFixedLeftOut = fixed && !orders.some((each) => each.kind === "fixed");
  const pools = poolsOf(deployment, asset.token);
  const maxKind = form.kind ?? order?.kind ?? (pools.some(isAmountPool) ? "any" : "fixed");

  return (
    <Screen
      title={t`Make a private deposit`}
      lead={t`Your money becomes secret notes. They later pay any address, without showing which deposit was yours.`}
    >
      {session && <UnfinishedDeposit owner={session.owner} />}
      <Form onSubmit={() => setDraft({ ...draft, order })}>
        <AssetChoice
          pools={allPools(deployment)}
          chosen={asset}
          onChoose={(pool) => setForm(isAmountPool(asset) ? blankForm(deployment, pool.token) : formOf(pool))}
        />
        <AmountField
          autoFocus
          text={form.amount}
          unit={asset}
          reading={reading}
          onChange={(text) => setForm({ ...form, amount: text })}
        />
        <WalletBalance
          key={asset.token}
          asset={asset}
          into={{ pools: pools.filter((pool) => isAmountPool(pool) === (maxKind === "any")) }}
          onMax={(text) => setForm({ ...form, amount: text, kind: maxKind })}
        />
        {amount !== undefined && (
          <>
            {order && orders.length > 1 ? (
              <Comparison
                asset={asset}
                amount={amount}
                orders={orders}
                chosen={order.kind}
                onChoose={(next) => setForm({ ...form, kind: next })}
              />
            ) : (
              !isFixedLeftOut && <Limits asset={asset} only={order} />
            )}
            {smallNotes && (order?.kind === "fixed" || isFixedLeftOut) && (
              <SmallNotesChoice
                message={smallNotes.message}
                isKept={form.keepsSmallNotes ?? false}
                onChange={(keepsSmallNotes) => setForm({ ...form, keepsSmallNotes, kind: "fixed" })}
              />
            )}
            {order && <Costs notes={order.notes} />}
            {order?.kind === "fixed" && fixed && fixed.amount < amount && (
              <LeftOver asset={asset} amount={amount - fixed.amount} />
            )}
          </>
        )}
        <Button type="submit" disabled={!order}>
          {t`Continue`}
        </Button>
      </Form>
      {allPools(deployment).some(isAmountPool) && (
        <Button look="link" onClick={() => goTo("request")}>
          {t`Or ask someone to pay you`}
        </Button>
      )}
    </Screen>
  );
}

function useSmallestSize({ token }: Pool): FixedPool | undefined {
  const sizes = useRuntime().deployment.pools.filter((pool) => pool.token === token);
  return sizes.toSorted((a, b) => Number(a.denomination - b.denomination))[0];
}

/** Why there is no choice of pool for an amount. `only` is the order that remains, if one does. */
function Limits({ asset, only }: { asset: Pool; only?: Order }): ReactNode {
  const any = poolsOf(useRuntime().deployment, asset.token).filter(isAmountPool);
  const smallest = useSmallestSize(asset);
  const least = smallest && formatAmount(smallest.denomination, smallest);

  if (only?.kind === "any") {
    return (
      least && (
        <Notice tone="info" title={t`This goes into the any-amount pool`}>
          {t`It is less than the smallest fixed note, which holds ${least}.`}
        </Notice>
      )
    );
  }
  if (any.length === 0) {
    return (
      !only &&
      least && (
        <Notice tone="warning" title={t`This amount is too small`}>
          {t`The smallest note holds ${least}.`}
        </Notice>
      )
    );
  }
  return (
    <Notice tone="warning" title={t`This amount is outside the any-amount pool's range`}>
      {t`That pool's range is ${describeRanges(any)}.`}{" "}
      {only ? t`So this deposit is in fixed sizes.` : least && t`The smallest fixed note holds ${least}.`}
    </Notice>
  );
}

type SmallNotesProps = { message: string; isKept: boolean; onChange(isKept: boolean): void };

function SmallNotesChoice({ message, isKept, onChange }: SmallNotesProps): ReactNode {
  const action = (
    <Button look="link" onClick={() => onChange(!isKept)}>
      {isKept ? t`Leave them out` : t`Deposit them anyway`}
    </Button>
  );
  return (
    <Notice
      tone="warning"
      action={action}
      title={
        isKept
          ? t`Some notes cost more to withdraw than they hold`
          : t`Notes that cost more to withdraw than they hold are left out`
      }
    >
      {message}
    </Notice>
  );
}

/** What fixed notes leave of an amount. */
function LeftOver({ asset, amount }: { asset: Pool; amount: bigint }): ReactNode {
  const { denomination } = useSmallestSize(asset) as FixedPool;
  return (
    <Notice
      tone={amount < denomination ? "info" : "warning"}
      title={t`${formatAmount(amount, asset)} stays in your wallet`}
    >
      {amount < denomination
        ? t`Notes come in fixed sizes so that they look alike, and the smallest is ${formatAmount(denomination, asset)}.`
        : t`One deposit makes at most ${MAX_NOTES} notes. You can deposit the rest afterwards.`}
    </Notice>
  );
}
