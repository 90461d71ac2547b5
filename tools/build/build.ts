import { prepareStore, publishStore } from "../bench/store.ts";
import { buildCircuits } from "./circuits.ts";
import { buildContracts } from "./contracts.ts";
import { buildKernel } from "./kernel.ts";
import { buildSite, SITE } from "./site.ts";

/** Builds whatever is not current. */
export async function build({ site = true }: { site?: boolean } = {}): Promise<void> {
  // The site holds the keys and the kernel. It does not wait for the contracts, which take longest, on one core.
  const forSite = Promise.all([buildCircuits(), buildKernel()]);
  await Promise.all([buildContracts(), prepareStore(), site ? forSite.then(buildSite) : forSite]);
  // This does nothing unless the contracts have changed the committed ABI.
  if (site) await buildSite();
}

/** Builds the site and copies the benchmark's artifacts into it, as a static host needs. */
export async function buildStaticSite(): Promise<void> {
  await build();
  await publishStore(SITE);
}
