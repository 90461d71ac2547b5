// The two kinds of pool side by side, for an amount that both could take.
import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { plural, t } from "../../protocol/text.ts";
import type { PoolKind } from "../../sdk/index.ts";
import { formatAmount, formatCount } from "../ui/format.ts";
import { WalletPrompts } from "../wallet/extras.tsx";
import { type Figures, roundUp, useFigures } from "./figures.ts";
import type { Order } from "./order.ts";

/** `amount` is as typed, and an order may hold less. */
type Props = {
  asset: Pool;
  amount: bigint;
  orders: Order[];
  chosen: PoolKind;
  onChoose(kind: PoolKind): void;
};

export function Comparison({ orders, ...props }: Props): ReactNode {
  return (
    <fieldset className="@container min-w-0">
      <legend className="mb-2 font-medium text-sm">{t`Choose how to deposit it`}</legend>
      <div className="grid gap-2 text-sm @3xs:grid-cols-2">
        {orders.map((order) => (
          <Column key={order.kind} {...props} order={order} />
        ))}
      </div>
      <p className="mt-2 text-muted text-xs">
        {t`The last two rows are for withdrawing it all. A withdrawal could have come from any deposit in its crowd. In the any-amount pool, a smaller payment has a larger crowd.`}
      </p>
    </fieldset>
  );
}

function Column({
  asset,
  amount,
  order,
  chosen,
  onChoose,
}: Omit<Props, "orders"> & { order: Order }): ReactNode {
  const { figures, isError } = useFigures(order);
  const { kind } = order;
  const leftOver = amount - order.amount;
  const charges = order.notes.map((note) => ({ pool: note.pool, price: note.amount + note.pool.commitFee }));
  const rows: [label: string, describe: (figures: Figures) => ReactNode][] = [
    [
      t`Wallet prompts`,
      ({ prompts }) => (
        <WalletPrompts key="prompts" look="count" charges={charges} fallback={formatCount(prompts)} />
      ),
    ],
    [t`Fee to deposit`, ({ fee }) => formatAmount(fee, asset)],
    [t`Left in your wallet`, () => (leftOver > 0n ? formatAmount(leftOver, asset) : t`Nothing`)],
    [
      t`Fee to withdraw`,
      ({ withdrawalFee }) =>
        withdrawalFee === undefined ? t`No quote` : t`About ${formatAmount(roundUp(withdrawalFee), asset)}`,
    ],
    [
      t`Crowd to hide in`,
      ({ crowd }) => (crowd === undefined ? t`Not known` : plural(crowd, "# deposit", "# deposits")),
    ],
  ];

  return (
    <div className="wrap-anywhere relative row-span-7 grid grid-rows-subgrid rounded-xl border border-line p-3 has-checked:border-accent has-checked:bg-accent-soft sm:p-4">
      <label className="flex cursor-pointer items-center gap-2 font-semibold after:absolute after:inset-0">
        <input
          type="radio"
          name="kind"
          className="z-10 size-4 shrink-0"
          checked={kind === chosen}
          onChange={() => onChoose(kind)}
        />
        {kind === "any" ? t`Any amount` : t`Fixed sizes`}
      </label>
      <p className="text-muted">
        {kind === "any"
          ? t`Pay exact sums from it, and keep the change.`
          : t`Notes look alike, and are paid out whole.`}
      </p>
      <dl className="row-span-5 grid grid-rows-subgrid">
        {rows.map(([label, describe]) => (
          <div key={label}>
            <dt className="text-muted text-xs">{label}</dt>
            <dd className="font-medium tabular-nums">
              {figures ? describe(figures) : isError ? t`Not known` : "…"}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
