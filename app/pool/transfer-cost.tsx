import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Costs } from "../../protocol/api.ts";
import { allPools, isAmountPool, type Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { sequencerApi } from "../../sdk/sequencer-api.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Card } from "../ui/card.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatCount } from "../ui/format.ts";
import { Heading } from "../ui/heading.tsx";
import { Waiting } from "../ui/spinner.tsx";

const REFRESH_MS = 15_000;

export function TransferCost({ pool }: { pool: Pool }): ReactNode {
  const { deployment } = useRuntime();
  const { apiUrl } = deployment;
  const pools = allPools(deployment);
  const { data } = useQuery({
    queryKey: ["costs"],
    // Every pool is asked about, so that the sequencer does not learn which one the visitor cares for.
    queryFn: () => Promise.allSettled(pools.map(({ address }) => sequencerApi(apiUrl).costs(address))),
    refetchInterval: REFRESH_MS,
  });
  const answer = data?.[pools.indexOf(pool)];
  return (
    <Card>
      <Heading title={t`Cost of a transfer`} aside={t`From receipts`} />
      {!answer && <Waiting>{t`Asking the sequencer…`}</Waiting>}
      {answer?.status === "rejected" && (
        <p className="text-muted text-sm">
          {answer.reason.message} {t`So there are no figures to show.`}
        </p>
      )}
      {answer?.status === "fulfilled" && <Averages costs={answer.value} hasChange={isAmountPool(pool)} />}
    </Card>
  );
}

function Averages({ costs, hasChange }: { costs: Costs; hasChange: boolean }): ReactNode {
  const { deposit, batching, withdrawal } = costs;
  const parts = [
    [deposit, t`Deposit`],
    [batching, t`Share of seal and commit`],
    [withdrawal, t`Withdrawal`],
  ] as const;
  const shares = hasChange ? 2 : 1;
  const total = deposit && batching && withdrawal && deposit.gas + shares * batching.gas + withdrawal.gas;
  return (
    <>
      <Facts>
        {parts.map(([average, label]) => (
          <Fact key={label} label={average ? t`${label}, mean of ${formatCount(average.count)}` : label}>
            {average ? t`${formatCount(average.gas)} gas` : t`None measured`}
          </Fact>
        ))}
        <Fact label={t`One transfer`} total>
          {total ? t`${formatCount(total)} gas` : t`Not known yet`}
        </Fact>
      </Facts>
      <p className="text-muted text-sm">
        {t`As the sequencer reports this pool's latest transactions. Your browser does not check them. Fuller batches cost less for each transfer.`}{" "}
        {hasChange && t`A transfer counts two shares: the deposit's and the change's.`}
      </p>
    </>
  );
}
