// What both test stacks are built on: a chain of their own, a scratch folder, and the services that they start.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Address, type LocalAccount, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { type Anvil, connect, startAnvil } from "./anvil.ts";
import { build } from "./build/build.ts";
import { type GethOptions, startGeth } from "./geth.ts";
import { type ServiceProcess, spawnService } from "./spawn.ts";

export type TestChain = Pick<Anvil, "url" | "client"> & {
  folder: string;
  /** The account that deploys the contracts. It has coins left afterwards. */
  account: LocalAccount;
  /** Starts a service that `close` will kill. */
  spawnService: typeof spawnService;
  close(): Promise<void>;
};

export const TEST_FUNDS = parseEther("100");

/**
 * Builds what is missing, and starts a chain on which `services` have coins. The chain is anvil, unless `geth` is given.
 * Only anvil answers the client's test actions.
 */
export async function startTestChain(
  services: readonly Address[],
  geth?: Omit<GethOptions, "funded">,
): Promise<TestChain> {
  await build({ site: false });
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  const account = privateKeyToAccount(generatePrivateKey());
  const funded = [account.address, ...services];
  const { url, stop } = await (geth ? startGeth({ ...geth, funded }) : startAnvil(["--auto-impersonate"]));
  const client = connect(url);
  if (!geth) await Promise.all(funded.map((address) => client.setBalance({ address, value: TEST_FUNDS })));

  const children: ServiceProcess[] = [];
  return {
    url,
    client,
    folder,
    account,
    spawnService(command, args, env) {
      const child = spawnService(command, args, { SLOTPOOL_RPC: undefined, ...env });
      children.push(child);
      return child;
    },
    async close() {
      await Promise.all(children.map((child) => child.stop("SIGKILL")));
      await stop();
      await rm(folder, { recursive: true });
    },
  };
}
