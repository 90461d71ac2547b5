import type { ReactNode } from "react";
import { checksumAddress } from "viem";
import type { AmountPool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import type { PoolFigures } from "../../sdk/pool-view.ts";
import { Card } from "../ui/card.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatCount, formatDuration, formatMoment } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";

/** Each seat's list of the depositors whom it shuts out. */
export function Lists({ pool, lists }: { pool: AmountPool; lists: PoolFigures["lists"] }): ReactNode {
  return (
    <Card>
      <Heading title={t`Lists`} aside={t`Depositors who are shut out`} />
      {lists?.map(({ seat, sequencer, size, postedAt, isUsable }) => (
        <Facts key={seat}>
          <Fact label={t`Seat ${seat}`}>
            <CopyableHex value={checksumAddress(sequencer)} label={t`Copy the address of seat ${seat}`} />
          </Fact>
          <Fact label={t`Addresses on its list`}>{formatCount(size)}</Fact>
          <Fact label={t`As of`}>{formatMoment(postedAt)}</Fact>
          <Fact label={t`Usable`}>{isUsable ? t`Yes` : t`No, it is too old`}</Fact>
        </Facts>
      ))}
      <p className="text-muted text-sm">
        {t`A private withdrawal proves that its depositor is missing from one usable list. A list is usable for ${formatDuration(pool.listLife)}, and the newest always is. Money from an address on every usable list can only go back to that address.`}
      </p>
    </Card>
  );
}
