import type { ReactNode } from "react";
import { type Address, checksumAddress } from "viem";
import type { Unit } from "../../protocol/amount.ts";
import { plural, t } from "../../protocol/text.ts";
import { sumOf } from "../../sdk/plan.ts";
import { formatAmount } from "../ui/format.ts";

/** `remark` goes under the recipient. */
type Row = { number: number; to: Address; amount: bigint; remark?: ReactNode };

/** Each address is shown whole, so that it can be checked. */
export function PaymentTable({ rows, unit }: { rows: readonly Row[]; unit: Unit }): ReactNode {
  const isList = rows.length > 1 || rows[0]?.number !== 1;
  return (
    <table aria-label={t`Payments`} className="w-full text-left text-sm">
      <thead className="text-muted">
        <tr className="*:pb-2 *:font-normal">
          {isList && <th scope="col" className="w-8">{t`No.`}</th>}
          <th scope="col">{t`Recipient`}</th>
          <th scope="col" className="w-1/2 text-right sm:w-1/3">{t`Gets`}</th>
        </tr>
      </thead>
      <tbody className="divide-y divide-line border-line border-y">
        {rows.map(({ number, to, amount, remark }) => (
          <tr key={number} className="*:py-2.5 *:align-baseline">
            {isList && <td className="text-muted tabular-nums">{number}</td>}
            <td>
              <span translate="no" className="break-all font-mono text-xs">
                {checksumAddress(to)}
              </span>
              {remark && <div className="mt-1">{remark}</div>}
            </td>
            <td className="pl-3 text-right font-medium tabular-nums">{formatAmount(amount, unit)}</td>
          </tr>
        ))}
      </tbody>
      {isList && (
        <tfoot>
          <tr className="font-semibold *:pt-2.5">
            <th scope="row" colSpan={2} className="font-semibold">
              {plural(rows.length, "# payment", "# payments")}
            </th>
            <td className="pl-3 text-right tabular-nums">{formatAmount(sumOf(rows), unit)}</td>
          </tr>
        </tfoot>
      )}
    </table>
  );
}
