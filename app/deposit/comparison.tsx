// The two kinds of pool side by side, for an amount that both could take.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { plural, t } from "../../protocol/text.ts";
import type { DepositOption, PoolKind } from "../../sdk/index.ts";
import { OWNER_KEY, useRuntime, useStatus } from "../runtime/runtime.ts";
import { formatAmount, formatCount } from "../ui/format.ts";

type Figures = Exclude<DepositOption, { problem: string }>;

const KINDS: Record<PoolKind, { title: string; summary: string }> = {
  any: { title: "Any amount", summary: "Pay exact sums from it, and keep the change." },
  fixed: { title: "Fixed sizes", summary: "Notes look alike, and are paid out whole." },
};

const ROWS: Record<string, (figures: Figures, asset: Pool) => string> = {
  "Wallet prompts": ({ prompts }) => formatCount(prompts),
  "Fee to deposit": ({ fee }, asset) => formatAmount(fee, asset),
  "Left in your wallet": ({ leftOver }, asset) => (leftOver > 0n ? formatAmount(leftOver, asset) : "Nothing"),
  "Fee to withdraw": ({ withdrawalFee }, asset) =>
    withdrawalFee === undefined ? "No quote" : `About ${formatAmount(roundUp(withdrawalFee), asset)}`,
  "Crowd to hide in": ({ crowd }) =>
    crowd === undefined ? "Not known" : plural(crowd, "# deposit", "# deposits"),
};

type Props = { asset: Pool; amount: bigint; chosen: PoolKind; onChoose(kind: PoolKind): void };

export function Comparison({ asset, amount, chosen, onChoose }: Props): ReactNode {
  const { ask } = useRuntime();
  const { pools } = useStatus();
  const { token } = asset;
  const { data: options, isError } = useQuery({
    queryKey: [OWNER_KEY, "comparison", token, String(amount)],
    queryFn: () => ask((client) => client.compareDeposits({ token, amount })),
    // The client fetches the code for this once it has read a pool, so that the first page need not wait for it.
    enabled: pools.some(({ state }) => state !== "loading"),
    placeholderData: (last, query) => (query?.queryKey[2] === token ? last : undefined),
    gcTime: 0,
  });

  return (
    <fieldset className="min-w-0">
      <legend className="mb-2 font-medium text-sm">{t`Choose how to deposit it`}</legend>
      <div className="grid grid-cols-2 gap-x-2 text-sm">
        {(["any", "fixed"] as const).map((kind) => {
          const figures = options?.find((each): each is Figures => each.kind === kind && "fee" in each);
          return (
            <div
              key={kind}
              className="wrap-anywhere relative row-span-7 grid grid-rows-subgrid gap-y-2 rounded-xl border border-line p-3 has-checked:border-accent has-checked:bg-accent-soft sm:p-4"
            >
              <label className="flex cursor-pointer items-center gap-2 font-semibold after:absolute after:inset-0">
                <input
                  type="radio"
                  name="kind"
                  className="z-10 size-4 shrink-0"
                  checked={kind === chosen}
                  onChange={() => onChoose(kind)}
                />
                {KINDS[kind].title}
              </label>
              <p className="text-muted">{KINDS[kind].summary}</p>
              <dl className="row-span-5 grid grid-rows-subgrid">
                {Object.entries(ROWS).map(([label, describe]) => (
                  <div key={label}>
                    <dt className="text-muted text-xs">{label}</dt>
                    <dd className="font-medium tabular-nums">
                      {figures ? describe(figures, asset) : isError ? "Not known" : "…"}
                    </dd>
                  </div>
                ))}
              </dl>
            </div>
          );
        })}
      </div>
      <p className="mt-2 text-muted text-xs">
        {t`The last two rows are for withdrawing it all. A withdrawal could have come from any deposit in its crowd. In the any-amount pool, a smaller payment has a larger crowd.`}
      </p>
    </fieldset>
  );
}

/** Keeps two digits, since a quote changes with the price of gas. */
function roundUp(amount: bigint): bigint {
  const step = 10n ** BigInt(Math.max(String(amount).length - 2, 0));
  return ((amount + step - 1n) / step) * step;
}
