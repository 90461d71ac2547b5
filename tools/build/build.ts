import { prepareStore, publishStore } from "../bench/store.ts";
import { buildCircuits, POOL_CIRCUITS } from "./circuits.ts";
import { buildContracts } from "./contracts.ts";
import { buildKernel } from "./kernel.ts";
import { buildSite, SITE } from "./site.ts";

/** Builds whatever is not current. Without `accounts`, it leaves out the keys that only they need. */
export async function build({
  site = true,
  accounts = true,
}: {
  site?: boolean;
  accounts?: boolean;
} = {}): Promise<void> {
  // The site holds the keys and the kernel. It does not wait for the contracts, which take longest, on one core.
  const forSite = Promise.all([buildCircuits(accounts ? undefined : POOL_CIRCUITS), buildKernel()]);
  await Promise.all([buildContracts(), prepareStore(), site ? forSite.then(buildSite) : forSite]);
  // The contracts may have changed the committed ABI, which the site holds too. If not, this does nothing.
  if (site) await buildSite();
}

/** Builds the site and copies the benchmark's artifacts into it, as a static host needs. */
export async function buildStaticSite(): Promise<void> {
  await build();
  await publishStore(SITE);
}
