import { allPools, type Deployment, type Pool } from "../../protocol/deployment.ts";
import { formatAddress, formatPoolSize } from "../ui/format.ts";

/** What a pool takes, with its address if another pool would otherwise read the same. */
export function labelOf(deployment: Deployment, pool: Pool): string {
  const size = formatPoolSize(pool);
  const alike = allPools(deployment).filter((each) => formatPoolSize(each) === size);
  return alike.length > 1 ? `${size} (${formatAddress(pool.address)})` : size;
}
