import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatTotal } from "../ui/format.ts";
import type { Order } from "./order.ts";

/** What a deposit of these notes costs. */
export function Costs({ notes }: Pick<Order, "notes">): ReactNode {
  const { deployment } = useRuntime();
  const total = (some: Order["notes"], of: (note: Order["notes"][number]) => bigint): string =>
    formatTotal(
      deployment,
      some.map((note) => ({ token: note.pool.token, amount: of(note) })),
    );
  return (
    <Facts>
      {[...new Set(notes.map(({ pool }) => pool))].map((pool) => {
        const alike = notes.filter((each) => each.pool === pool);
        const size = "denomination" in pool && formatAmount(pool.denomination, pool);
        return (
          <Fact
            key={pool.address}
            label={
              !size
                ? t`Amount`
                : alike.length === 1
                  ? t`1 note of ${size}`
                  : t`${alike.length} notes of ${size}`
            }
          >
            {total(alike, ({ amount }) => amount)}
          </Fact>
        );
      })}
      <Fact label={t`Screening fee`}>{total(notes, ({ pool }) => pool.commitFee)}</Fact>
      <Fact label={t`Total, plus gas`} total>
        {total(notes, ({ pool, amount }) => amount + pool.commitFee)}
      </Fact>
    </Facts>
  );
}
