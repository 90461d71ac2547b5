import type { ReactNode } from "react";
import type { Pool } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { Choice } from "../ui/choice.tsx";
import { formatAddress } from "../ui/format.ts";

type Props<Each> = { pools: Each[]; chosen: Each; onChoose(pool: Each): void };

/** The first pool of each asset, which stands for that asset. */
export function onePerAsset<Each extends Pick<Pool, "token">>(pools: readonly Each[]): Each[] {
  return pools.filter((pool) => pool === pools.find(({ token }) => token === pool.token));
}

/** A choice among the assets of some pools, if they have several. */
export function AssetChoice<Each extends Pick<Pool, "address" | "token" | "symbol">>({
  pools,
  chosen,
  onChoose,
}: Props<Each>): ReactNode {
  const assets = onePerAsset(pools);
  if (assets.length === 1) return null;
  return (
    <fieldset className="flex flex-wrap gap-2">
      <legend className="mb-2 font-medium text-sm">{t`Asset`}</legend>
      {assets.map((asset) => (
        <Choice
          key={asset.address}
          group="asset"
          title={asset.symbol}
          detail={
            asset.token &&
            assets.some((each) => each !== asset && each.symbol === asset.symbol) &&
            formatAddress(asset.token)
          }
          checked={asset.token === chosen.token}
          onChoose={() => onChoose(asset)}
        />
      ))}
    </fieldset>
  );
}
