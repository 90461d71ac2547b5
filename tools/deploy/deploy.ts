// Deploys pools and private accounts: a new deployment's, or further ones for a deployment that exists.
import { existsSync } from "node:fs";
import {
  type Account,
  type Chain,
  type Client,
  createWalletClient,
  type Hex,
  publicActions,
  type Transport,
  withRetry,
} from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { getChainId } from "viem/actions";
import { byCircuit, type CircuitName } from "../../protocol/circuits.ts";
import {
  type AccountsContract,
  allContracts,
  allPools,
  chainOf,
  type Deployment,
  type FixedPool,
  isAmountPool,
  type Pool,
} from "../../protocol/deployment.ts";
import { rpcTransport } from "../../sdk/chain/failover.ts";
import { buildContracts } from "../build/contracts.ts";
import { folderOf, readManifest, readStored, readVerifyingKey, writeCircuits } from "../keys-folder.ts";
import { withProgress } from "../progress.ts";
import {
  circuitsOf,
  type DeployedContract,
  type Deployer,
  deployAccounts,
  deployPools,
  type Listed,
  nameOf,
} from "./contracts.ts";
import { checkCreation, writeExplorerFiles } from "./creation.ts";
import { type DeploymentDocument, readDeployment, saveDeployment } from "./deployment-file.ts";
import { maxLagOf, type Network, networkOf } from "./networks.ts";
import { checkKeyOptions, installKeys, type KeyOptions } from "./new-keys.ts";
import { type Plan, type PlanOptions, plan } from "./plan.ts";
import { tryPublicRpcs } from "./public-rpc.ts";
import { type AboutOptions, aboutSite, mirrorsFor, pathsIn, writeSite } from "./static-site.ts";
import { checkKeys } from "./verify.ts";

/** What `deploy`, `add-pool` and `add-accounts` share. With `dryRun` they check and advise, and send and write nothing. */
export type ContractOptions = PlanOptions &
  KeyOptions & {
    out: string;
    rpc: [string, ...string[]];
    turnLength: number;
    /** The sequencers' APIs, which a deployment gets with its first pools. */
    apiUrl?: string[];
    benchmark: boolean;
    dryRun?: boolean;
  };

type DeployOptions = ContractOptions &
  AboutOptions & {
    resultsUrl?: string;
    network: string;
    publicRpc: [string, ...string[]];
    mirror?: string[];
  };

/** Every deployment has these keys, whatever its contracts: the site's benchmark page proves `withdraw`. */
const BASE_CIRCUITS: CircuitName[] = ["withdraw", "slot"];

type Wallet = Client<Transport, Chain, Account> & Deployer;

/** Checks the options and keys, deploys the contracts, and writes the folder `out`. Returns its deployment.json. */
export async function deploy(
  options: DeployOptions,
  readPrivateKey: () => Promise<Hex>,
): Promise<DeploymentDocument | undefined> {
  const { out } = options;
  const network = await networkOf(options.network);
  const paths = pathsIn(out);
  const target = { ...network, rpcUrls: [options.rpc[0], ...options.publicRpc] };
  checkKeyOptions(options, BASE_CIRCUITS, target);
  if (existsSync(paths.deployment)) {
    throw new Error(
      `${paths.deployment} exists, and its contracts may hold money. Choose a new --out, or use \`add-pool\` or \`add-accounts\`.`,
    );
  }

  checkApiUrls(options, []);
  const about = aboutSite(options);

  const wallet = await openWallet(network, options, await readPrivateKey());
  for (const warning of await tryPublicRpcs(options.publicRpc, wallet)) console.error(warning);
  const maxLagBlocks = await maxLagOf(network, wallet);
  const planned = await plan(wallet, network, options);
  const names = [...new Set([...BASE_CIRCUITS, ...circuitsOf([...planned.pools, ...planned.accounts])])];
  checkKeyOptions(options, names, target);
  if (options.dryRun) return;

  // The keys are on disk before any contract needs them.
  await installKeys(options, names, paths.keys);
  const { pools, accounts } = await send(wallet, planned, options);
  const [rpcUrl, ...otherRpcUrls] = options.publicRpc;
  // Clients ask a sequencer only about pools, so until there is one, any URL of the deployment's own will do.
  const [apiUrl = accounts[0]?.nodes[0].url as string, ...otherRelayers] = options.apiUrl ?? [];
  const document = await saveDeployment(paths.deployment, {
    ...network,
    maxLagBlocks,
    apiUrl,
    otherRelayers,
    rpcUrl,
    ...(otherRpcUrls.length > 0 && { otherRpcUrls }),
    ...about,
    resultsUrl: options.resultsUrl,
    mirrors: await mirrorsFor(out, options.mirror),
    ...listPools([], pools),
    ...(accounts.length > 0 && { accounts }),
  });
  await writeSite(out, { benchmark: options.benchmark });
  await recordSources(wallet, [...pools, ...accounts], out);
  return document;
}

/**
 * Deploys further pools or accounts with the keys in the folder `out`, and lists them on its site beside the old ones.
 * The first contract of its kind takes its own circuit's key from the options.
 */
export async function addContracts(
  options: ContractOptions,
  readPrivateKey: () => Promise<Hex>,
): Promise<DeploymentDocument | undefined> {
  const { out } = options;
  const paths = pathsIn(out);
  const deployment = await readDeployment(paths.deployment);
  const old = allContracts(deployment);
  checkApiUrls(options, allPools(deployment));
  const wallet = await openWallet(deployment, options, await readPrivateKey());

  // A site serves one key for each circuit, and only the old contracts can vouch for the folder's.
  const held = circuitsOf(old);
  const keys = await byCircuit((name) => readStored(folderOf(paths.keys, name), name), held);
  for (const contract of old) await checkKeys(wallet, contract, keys);
  const planned = await plan(wallet, deployment, options, deployment);
  const names = circuitsOf([...planned.pools, ...planned.accounts]).filter((name) => !held.includes(name));
  checkKeyOptions(options, names, { ...deployment, rpcUrls: [options.rpc[0], deployment.rpcUrl] });
  if (options.dryRun) return;

  if (names.length > 0) {
    await installKeys(options, names, paths.keys);
    // An older site serves no slot key, which wallets need for an any-amount pool.
    await writeCircuits(paths.keys, keys, (await readManifest(paths.keys.operators))?.development);
    if (deployment.mirrors)
      console.error("The key files have changed. Copy site/circuits/ to each mirror again.");
  }
  const { pools, accounts } = await send(wallet, planned, options);
  const [apiUrl, ...otherRelayers] = options.apiUrl ?? [];
  const document = await saveDeployment(paths.deployment, {
    ...deployment,
    ...(names.length > 0 && { mirrors: await mirrorsFor(out, deployment.mirrors?.urls) }),
    ...(apiUrl && { apiUrl, otherRelayers }),
    ...listPools(allPools(deployment), pools),
    ...(accounts.length > 0 && { accounts: [...(deployment.accounts ?? []), ...accounts] }),
  });
  // The site is written anew, since the app that it holds may be too old to read the new contracts.
  await writeSite(out, options);
  await recordSources(wallet, [...pools, ...accounts], out);
  return document;
}

/** Throws unless `--api-url` is given with a deployment's first pools, and with no later ones. */
function checkApiUrls({ apiUrl, pool = [] }: ContractOptions, old: readonly Pool[]): void {
  if (old.length === 0 && pool.length > 0 && !apiUrl)
    throw new Error("A deployment's first pool needs a sequencer's --api-url.");
  if (old.length > 0 && apiUrl)
    throw new Error(
      "The deployment lists its sequencers' URLs already. To change them, edit deployment.json and run `slotpool site`.",
    );
}

/** Lists a new pool before any old one of the same asset and size, since deposits go to the one that is listed first. */
function listPools(old: readonly Pool[], added: readonly Pool[]): Pick<Deployment, "pools" | "amountPools"> {
  const sizeOf = (pool: Pool): bigint | undefined => (isAmountPool(pool) ? undefined : pool.denomination);
  const all = [...old];
  for (const pool of added) {
    const at = all.findIndex(
      (each) => old.includes(each) && each.token === pool.token && sizeOf(each) === sizeOf(pool),
    );
    all.splice(at < 0 ? all.length : at, 0, pool);
  }
  const amountPools = all.filter(isAmountPool);
  return {
    pools: all.filter((pool): pool is FixedPool => !isAmountPool(pool)),
    ...(amountPools.length > 0 && { amountPools }),
  };
}

async function openWallet(network: Network, { rpc }: ContractOptions, key: Hex): Promise<Wallet> {
  const wallet = createWalletClient({
    account: privateKeyToAccount(key),
    chain: chainOf({ ...network, rpcUrl: rpc[0] }),
    transport: rpcTransport(rpc[0]),
    pollingInterval: 500,
  }).extend(publicActions);
  const chainId = await getChainId(wallet);
  if (chainId !== network.chainId)
    throw new Error(`The RPC is on chain ${chainId}, and ${network.chainName} is chain ${network.chainId}.`);
  return wallet;
}

/** Deploys what is planned, with the keys that are in the folder `out`. */
async function send(
  wallet: Wallet,
  { pools, seats, accounts }: Plan,
  options: ContractOptions,
): Promise<{ pools: Pool[]; accounts: AccountsContract[] }> {
  const { maxWait, turnLength, commitDeadline } = options;
  const folders = pathsIn(options.out).keys;
  const keys = await byCircuit(
    (name) => readVerifyingKey(folders, name),
    circuitsOf([...pools, ...accounts]),
  );
  await buildContracts();
  const times = { maxWait, turnLength, commitDeadline };
  const settings = {
    ...times,
    ...seats,
    withdrawKey: keys.withdraw,
    spendKey: keys.spend,
    slotKey: keys.slot,
  };
  const announce =
    (title: string) =>
    ({ address, firstBlock }: DeployedContract): void =>
      console.error(`${title} ${address}, from block ${firstBlock}`);

  return withProgress("Deploying", async () => {
    const deployed =
      pools.length > 0 ? await deployPools(wallet, { ...settings, pools }, announce("Pool")) : [];
    return {
      pools: deployed.map((pool) => ({ ...pool, ...times })),
      accounts:
        accounts.length > 0 ? await deployAccounts(wallet, keys.settle, accounts, announce("Accounts")) : [],
    };
  });
}

/** Writes the explorer's files. The contracts work without them, so a failure is only reported. */
async function recordSources(rpc: Client, contracts: readonly Listed[], out: string): Promise<void> {
  for (const contract of contracts) {
    await withRetry(() => checkCreation(rpc, contract), { delay: 2000, retryCount: 3 }).then(
      (constructorArguments) => writeExplorerFiles(pathsIn(out).explorer, contract, constructorArguments),
      ({ message }: Error) =>
        console.error(`The ${nameOf(contract)} has no files for an explorer. ${message}`),
    );
  }
}
