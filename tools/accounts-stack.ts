// Private accounts on a chain of their own, with three nodes in processes of their own: for tests, the fault run and
// the benchmark.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { createWalletClient, type Hex, http, parseEther, publicActions } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";
import { foundry } from "viem/chains";
import * as z from "zod/mini";
import { nodeOf } from "../protocol/accounts/keys.ts";
import { type AccountsContract, type Deployment, deploymentSchema } from "../protocol/deployment.ts";
import { type Anvil, startAnvil } from "./anvil.ts";
import { build } from "./build/build.ts";
import { BUILT_KEYS } from "./build/circuits.ts";
import { deployAccounts, deployTestToken } from "./deploy/contracts.ts";
import { LOCAL_NETWORK } from "./deploy/networks.ts";
import { readVerifyingKey } from "./keys-folder.ts";
import { type ServiceProcess, spawnService } from "./spawn.ts";

export type AccountsStack = Pick<Anvil, "url" | "client"> & {
  folder: string;
  /** Its `accounts` are for ETH and, if asked for, for the test token. It has no pool. */
  deployment: Deployment & { accounts: AccountsContract[] };
  keys: Hex[];
  /** The deny list of every node. It starts empty. */
  denyList: string;
  /** Starts a node on its own port. An option in `args` overrides the stack's own. */
  spawn(index: number, args?: string[]): ServiceProcess;
  close(): Promise<void>;
};

export async function startAccountsStack({
  hasToken = false,
  ...times
}: Pick<AccountsContract, "maxWait" | "commitDeadline"> & { hasToken?: boolean }): Promise<AccountsStack> {
  await build({ site: false });
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  const { url, client, stop } = await startAnvil(["--auto-impersonate"]);
  const keys = Array.from({ length: 3 }, generatePrivateKey);
  const account = privateKeyToAccount(generatePrivateKey());
  const nodes = await Promise.all(
    keys.map(async (key) => ({
      ...nodeOf(key),
      url: `http://127.0.0.1:${await getPort({ host: "127.0.0.1" })}`,
    })),
  );
  for (const { address } of [account, ...nodes])
    await client.setBalance({ address, value: parseEther("100") });

  const wallet = createWalletClient({ account, chain: foundry, transport: http(url), pollingInterval: 25 });
  const deployer = wallet.extend(publicActions);
  const assets = [
    { token: null, symbol: "ETH", decimals: 18 },
    ...(hasToken ? [{ token: await deployTestToken(deployer), symbol: "TUSD", decimals: 6 }] : []),
  ];
  const shared = { ...times, nodes: nodes as AccountsContract["nodes"], actionFee: parseEther("0.001") };
  const plans = assets.map((asset) => ({ ...asset, ...shared }));
  const accounts = await deployAccounts(deployer, await readVerifyingKey(BUILT_KEYS, "settle"), plans);
  const deployment = { ...LOCAL_NETWORK, rpcUrl: url, apiUrl: url, pools: [], accounts };
  const [file, denyList] = [join(folder, "deployment.json"), join(folder, "deny.txt")];
  await writeFile(file, JSON.stringify(z.encode(deploymentSchema, deployment)));
  await writeFile(denyList, "");

  const children: ServiceProcess[] = [];
  return {
    ...{ url, client, folder, deployment, keys, denyList },
    spawn(index, args = []) {
      const { port } = new URL(nodes[index]?.url as string);
      const own = [
        "--deployment",
        file,
        "--keys",
        BUILT_KEYS.operators,
        "--deny-list",
        denyList,
        "--port",
        port,
      ];
      const pace = ["--poll", "100", "--list-reload", "1", "--daily-loss", "100", "--json"];
      const child = spawnService("node", [...own, ...pace, ...args], {
        SLOTPOOL_RPC: undefined,
        SLOTPOOL_KEY: keys[index],
      });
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
