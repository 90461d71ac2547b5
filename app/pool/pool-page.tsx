import type { ReactNode } from "react";
import { checksumAddress, numberToHex } from "viem";
import { Link } from "wouter";
import { allPools, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { plural, t } from "../../protocol/text.ts";
import { ERA_DEPTH } from "../../protocol/tree.ts";
import { describeRanges } from "../../sdk/plan.ts";
import type { BatchView, PoolFigures } from "../../sdk/pool-view.ts";
import { useRuntime, useStatus } from "../runtime/runtime.ts";
import { NAVIGATION_LINK } from "../shell/frame.tsx";
import { type PageProps, pathTo } from "../shell/pages.ts";
import { BatchCells, CellLegend } from "../ui/batch-cells.tsx";
import { Card, Title } from "../ui/card.tsx";
import { CopyableHex } from "../ui/copy.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatCount, formatDuration } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { labelOf } from "./label.ts";
import { Lists } from "./lists.tsx";
import { TransferCost } from "./transfer-cost.tsx";

export default function PoolPage({ pool }: PageProps): ReactNode {
  const { deployment } = useRuntime();
  const { pools, keys } = useStatus();
  const { state, figures } = pools.find((each) => each.pool.address === pool.address) ?? {};
  return (
    <>
      <header className="flex flex-wrap items-center justify-between gap-4">
        <div>
          <Title>{t`The ${labelOf(deployment, pool)} pool`}</Title>
          <p className="mt-1.5 text-muted">
            {t`This pool is on ${deployment.chainName}. Your browser rebuilds it, and checks it against the contract.`}
          </p>
        </div>
        <PoolPicker current={pool} />
      </header>
      {keys.state === "loaded" && keys.development && (
        <Notice tone="warning" title={t`This pool uses development keys`}>
          {t`They were made on one machine, whose owner could forge withdrawals. Use it for play money only.`}
        </Notice>
      )}
      {figures ? (
        <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
          <AnonymitySet pool={pool} figures={figures} />
          <OpenBatch pool={pool} figures={figures} />
          <div className="grid grid-cols-1 gap-4">
            <Era pool={pool} figures={figures} />
            {isAmountPool(pool) && <Lists pool={pool} lists={figures.lists} />}
          </div>
          <div className="grid grid-cols-1 gap-4">
            <TransferCost pool={pool} />
            <Contract pool={pool} figures={figures} />
          </div>
        </div>
      ) : (
        <Waiting>{state === "failed" ? t`Trying to read the pool again…` : t`Reading the pool…`}</Waiting>
      )}
    </>
  );
}

type Props = { pool: Pool; figures: PoolFigures };

function AnonymitySet({ pool, figures: { leaves, demoLeaves, depositors } }: Props): ReactNode {
  return (
    <Card>
      <Heading
        title={t`Anonymity set`}
        aside={demoLeaves > 0 && t`${formatCount(demoLeaves)} are demo data`}
      />
      <p className="text-muted">
        <strong className="mr-1 font-semibold text-5xl text-ink tracking-tight">{formatCount(leaves)}</strong>{" "}
        {plural(leaves, "accepted deposit", "accepted deposits")}
        <span className="block">
          {plural(depositors, "From # distinct depositor", "From # distinct depositors")}
        </span>
      </p>
      <p className="text-muted text-sm">
        {isAmountPool(pool)
          ? t`Amounts are public, so a withdrawal hides only among those that are at least as large, and not shut out.`
          : t`A withdrawal's proof could come from any of them.`}{" "}
        {t`One person can deposit from many addresses. Timing and reused addresses can still give one away.`}
      </p>
    </Card>
  );
}

function OpenBatch({ pool, figures: { openBatch } }: Props): ReactNode {
  return (
    <Card>
      <Heading
        title={t`Open batch`}
        aside={t`${openBatch.deposits.length} of ${openBatch.size} places taken`}
      />
      <BatchCells batch={openBatch} />
      <p className="text-muted text-sm">
        {isAmountPool(pool)
          ? t`It is sealed when full, or about ${formatDuration(pool.maxWait)} after its first deposit or change.`
          : t`It is sealed when full, or about ${formatDuration(pool.maxWait)} after its first deposit.`}{" "}
        {t`Once screened, it becomes slot ${formatCount(openBatch.number)}.`}
      </p>
    </Card>
  );
}

function Contract({ pool, figures }: Props): ReactNode {
  return (
    <Card>
      <Heading title={t`Contract`} aside={t`No owner, no upgrades`} />
      <Facts>
        <Fact label={t`Address`}>
          <CopyableHex value={checksumAddress(pool.address)} label={t`Copy the pool's address`} />
        </Fact>
        {pool.token && (
          <Fact label={t`Token`}>
            <CopyableHex value={checksumAddress(pool.token)} label={t`Copy the token's address`} />
          </Fact>
        )}
        {isAmountPool(pool) && <Fact label={t`Range of a deposit`}>{describeRanges([pool])}</Fact>}
        <Fact label={t`Root`}>
          <CopyableHex value={numberToHex(figures.root, { size: 32 })} label={t`Copy the root`} />
        </Fact>
        <Fact label={t`Withdrawals`}>{formatCount(figures.withdrawals)}</Fact>
        <Fact label={t`Sequencer's fee`}>
          {isAmountPool(pool)
            ? t`${formatAmount(pool.commitFee, pool)} for a deposit or change`
            : formatAmount(pool.commitFee, pool)}
        </Fact>
        <Fact label={t`Commit deadline`}>{formatDuration(pool.commitDeadline)}</Fact>
        <Fact label={t`Checked at block`}>{formatCount(figures.block)}</Fact>
        <Fact label={t`Read from`}>
          {figures.source === "indexer" ? t`The sequencer` : t`The chain's RPC`}
        </Fact>
      </Facts>
    </Card>
  );
}

function Era({ pool, figures: { sealedBatches: slots, openBatch } }: Props): ReactNode {
  const earlier = openBatch.number - slots.length;
  return (
    <Card>
      <Heading
        title={t`Era`}
        aside={t`${formatCount(openBatch.number)} of ${formatCount(2 ** ERA_DEPTH)} slots`}
      />
      {slots.length === 0 ? (
        <p className="text-muted text-sm">{t`No batch has been sealed yet.`}</p>
      ) : (
        <ol aria-label={t`Latest slots`} className="flex flex-col gap-3">
          {slots.map((slot) => (
            <li key={slot.number}>
              <p className="mb-1.5 flex flex-wrap justify-between gap-x-3 text-sm">
                <span className="font-medium">{t`Slot ${formatCount(slot.number)}`}</span>
                <span className="text-muted">{describe(slot)}</span>
              </p>
              <BatchCells batch={slot} compact />
            </li>
          ))}
        </ol>
      )}
      {earlier > 0 && (
        <p className="text-muted text-sm">{plural(earlier, "And # earlier slot.", "And # earlier slots.")}</p>
      )}
      <CellLegend
        change={isAmountPool(pool)}
        demo={slots.some(({ deposits }) => deposits.some(({ isDemo }) => isDemo))}
      />
    </Card>
  );
}

function describe({ state, deposits: entries }: BatchView): string {
  const deposits = entries.filter(({ isChange }) => !isChange);
  const changes = entries.length - deposits.length;
  const parts = [
    deposits.length > 0 && describeDeposits(state, deposits),
    changes > 0 && plural(changes, "# note of change", "# notes of change"),
  ];
  return parts.filter(Boolean).join(", ");
}

function describeDeposits(state: BatchView["state"], deposits: BatchView["deposits"]): string {
  if (state === "expired") return t`${deposits.length} expired`;
  if (state !== "committed") return t`${deposits.length} being screened`;
  const accepted = deposits.filter((deposit) => deposit.state === "spendable").length;
  const refused = deposits.length - accepted;
  return refused === 0 ? t`${accepted} accepted` : t`${accepted} accepted, ${refused} refused`;
}

function PoolPicker({ current }: { current: Pool }): ReactNode {
  const { deployment } = useRuntime();
  const pools = allPools(deployment);
  if (pools.length === 1) return null;
  const sizeOf = (pool: Pool): bigint => (isAmountPool(pool) ? 0n : pool.denomination);
  const sorted = pools.toSorted(
    (a, b) => (a.token ?? "").localeCompare(b.token ?? "") || Number(sizeOf(a) - sizeOf(b)),
  );
  return (
    <nav
      aria-label={t`Pools`}
      className="flex flex-wrap rounded-3xl border border-line bg-card p-1 max-sm:w-full"
    >
      {sorted.map((pool) => (
        <Link
          key={pool.address}
          to={pathTo(pool, "pool")}
          aria-current={pool === current ? "page" : undefined}
          className={`${NAVIGATION_LINK} first-letter:uppercase`}
        >
          {labelOf(deployment, pool)}
        </Link>
      ))}
    </nav>
  );
}
