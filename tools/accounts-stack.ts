// Private accounts on a chain of their own, with three nodes in processes of their own: for tests, the fault run and
// the benchmark.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import getPort from "get-port";
import { type Hex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { nodeOf } from "../protocol/accounts/keys.ts";
import type { AccountsContract, Deployment } from "../protocol/deployment.ts";
import { walletOf } from "./anvil.ts";
import { BUILT_KEYS } from "./build/circuits.ts";
import { deployAccounts, deployTestToken } from "./deploy/contracts.ts";
import { saveDeployment } from "./deploy/deployment-file.ts";
import { LOCAL_NETWORK } from "./deploy/networks.ts";
import { readVerifyingKey } from "./keys-folder.ts";
import type { ServiceProcess } from "./spawn.ts";
import { startTestChain, type TestChain } from "./test-chain.ts";

export type AccountsStack = TestChain & {
  /** Its `accounts` are for ETH and, if asked for, for the test token. It has no pool. */
  deployment: Deployment & { accounts: AccountsContract[] };
  keys: Hex[];
  /** The deny list of every node. It starts empty. */
  denyList: string;
  /** Starts a node on its own port. An option in `args` overrides the stack's own. */
  spawn(index: number, args?: string[]): ServiceProcess;
};

const NODE_OPTIONS = "--poll 100 --list-reload 1 --daily-loss 100 --json".split(" ");

export async function startAccountsStack({
  hasToken = false,
  ...times
}: Pick<AccountsContract, "maxWait" | "commitDeadline"> & { hasToken?: boolean }): Promise<AccountsStack> {
  const keys = Array.from({ length: 3 }, generatePrivateKey);
  const chain = await startTestChain(keys.map(privateKeyToAddress));
  const { url, folder } = chain;
  const ports = await Promise.all(keys.map(() => getPort({ host: "127.0.0.1" })));
  const nodes = keys.map((key, index) => ({ ...nodeOf(key), url: `http://127.0.0.1:${ports[index]}` }));

  const deployer = walletOf(url, chain.account);
  const assets = [
    { token: null, symbol: "ETH", decimals: 18 },
    ...(hasToken ? [{ token: await deployTestToken(deployer), symbol: "TUSD", decimals: 6 }] : []),
  ];
  const shared = { ...times, nodes: nodes as AccountsContract["nodes"], actionFee: parseEther("0.001") };
  const plans = assets.map((asset) => ({ ...asset, ...shared }));
  const accounts = await deployAccounts(deployer, await readVerifyingKey(BUILT_KEYS, "settle"), plans);
  const deployment = { ...LOCAL_NETWORK, rpcUrl: url, apiUrl: url, pools: [], accounts };
  const [file, denyList] = [join(folder, "deployment.json"), join(folder, "deny.txt")];
  await saveDeployment(file, deployment);
  await writeFile(denyList, "");
  const files = ["--deployment", file, "--keys", BUILT_KEYS.operators, "--deny-list", denyList];

  return {
    ...chain,
    deployment,
    keys,
    denyList,
    spawn(index, args = []) {
      const own = [...files, "--port", String(ports[index]), ...NODE_OPTIONS];
      return chain.spawnService("node", [...own, ...args], { SLOTPOOL_KEY: keys[index] });
    },
  };
}
