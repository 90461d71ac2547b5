// Deploys pools: a new deployment's, or further ones for a deployment that exists.
import { existsSync } from "node:fs";
import {
  type Account,
  type Address,
  type Chain,
  type Client,
  createWalletClient,
  type Hex,
  publicActions,
  type Transport,
  withRetry,
} from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { getChainId, readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import { parseAmount } from "../../protocol/amount.ts";
import { byCircuit, type CircuitName } from "../../protocol/circuits.ts";
import {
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
import { circuitsOf, type Deployer, deployPools } from "./contracts.ts";
import { checkCreation, writeExplorerFiles } from "./creation.ts";
import { dailyLossOf, maxLagOf, type Network, networkOf } from "./networks.ts";
import { checkKeyOptions, installKeys, type KeyOptions } from "./new-keys.ts";
import { adviseOnFee, type PlannedPool, planPool } from "./pool-plan.ts";
import { tryPublicRpcs } from "./public-rpc.ts";
import { readDeployment } from "./read-deployment.ts";
import { type DeploymentDocument, mirrorsFor, pathsIn, writeDeployment, writeSite } from "./static-site.ts";
import { checkKeys } from "./verify.ts";

/** What `deploy` and `add-pool` share. With `dryRun` they check and advise, and send and write nothing. */
export type PoolOptions = Pick<Pool, "maxWait" | "turnLength" | "commitDeadline"> &
  KeyOptions & {
    out: string;
    pool: string[];
    listLife: number;
    rpc: [string, ...string[]];
    /** Each is an address, or `address:owner`. */
    sequencer: string[];
    dailyLoss?: string;
    dryRun?: boolean;
  };

export type DeployOptions = PoolOptions & {
  resultsUrl?: string;
  network: string;
  publicRpc: [string, ...string[]];
  apiUrl: [string, ...string[]];
  mirror?: string[];
  benchmark: boolean;
};

/** Every deployment has these keys, whatever its pools: the site's benchmark page proves `withdraw`. */
const BASE_CIRCUITS: CircuitName[] = ["withdraw", "slot"];

type Seats = Record<"sequencers" | "seatOwners", Address[]>;

type Plan = { pools: PlannedPool[]; seats: Seats };

type Wallet = Client<Transport, Chain, Account> & Deployer;

/** Checks the options and keys, deploys the pools, and writes the folder `out`. Returns its deployment.json. */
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
      `${paths.deployment} exists, and its pools may hold money. Choose a new --out, or use \`add-pool\`.`,
    );
  }

  const wallet = await openWallet(network, options, await readPrivateKey());
  for (const warning of await tryPublicRpcs(options.publicRpc, wallet)) console.error(warning);
  const maxLagBlocks = await maxLagOf(network, wallet);
  const planned = await plan(wallet, network, options);
  const names = [...new Set([...BASE_CIRCUITS, ...circuitsOf(planned.pools)])];
  checkKeyOptions(options, names, target);
  if (options.dryRun) return;

  // The keys are on disk before any pool needs them.
  await installKeys(options, names, paths.keys);
  const pools = await send(wallet, planned, options);
  const [rpcUrl, ...otherRpcUrls] = options.publicRpc;
  const [apiUrl, ...otherRelayers] = options.apiUrl;
  const document = await writeDeployment(out, {
    ...network,
    maxLagBlocks,
    apiUrl,
    otherRelayers,
    rpcUrl,
    ...(otherRpcUrls.length > 0 && { otherRpcUrls }),
    resultsUrl: options.resultsUrl,
    mirrors: await mirrorsFor(out, options.mirror),
    ...listPools([], pools),
  });
  await writeSite(out, { benchmark: options.benchmark });
  await recordSources(wallet, pools, out);
  return document;
}

/**
 * Deploys further pools with the keys in the folder `out`, and lists them on its site beside the old ones.
 * The first pool of its kind takes its own circuit's key from the options.
 */
export async function addPools(
  options: PoolOptions & { benchmark: boolean },
  readPrivateKey: () => Promise<Hex>,
): Promise<DeploymentDocument | undefined> {
  const { out } = options;
  const paths = pathsIn(out);
  const deployment = await readDeployment(paths.deployment);
  const old = allPools(deployment);
  const wallet = await openWallet(deployment, options, await readPrivateKey());

  // A site serves one key for each circuit, and only the old pools can vouch for the folder's.
  const held = circuitsOf(old);
  const keys = await byCircuit((name) => readStored(folderOf(paths.keys, name), name), held);
  for (const pool of old) await checkKeys(wallet, pool, keys);
  const planned = await plan(wallet, deployment, options);
  const names = circuitsOf(planned.pools).filter((name) => !held.includes(name));
  checkKeyOptions(options, names, { ...deployment, rpcUrls: [options.rpc[0], deployment.rpcUrl] });
  for (const pool of old) await warnOfOtherSeats(wallet, pool, planned.seats);
  if (options.dryRun) return;

  if (names.length > 0) {
    await installKeys(options, names, paths.keys);
    // An older site serves no slot key, which wallets need for an any-amount pool.
    await writeCircuits(paths.keys, keys, (await readManifest(paths.keys.operators))?.development);
    if (deployment.mirrors)
      console.error("The key files have changed. Copy site/circuits/ to each mirror again.");
  }
  const added = await send(wallet, planned, options);
  const document = await writeDeployment(out, {
    ...deployment,
    ...(names.length > 0 && { mirrors: await mirrorsFor(out, deployment.mirrors?.urls) }),
    ...listPools(old, added),
  });
  // An older app could not read a pool of this version.
  await writeSite(out, options);
  await recordSources(wallet, added, out);
  return document;
}

/** Of two pools of one asset and size, deposits go to the one that is listed first, so a new one goes before an old one. */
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

async function openWallet(network: Network, { rpc }: PoolOptions, key: Hex): Promise<Wallet> {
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

/** Reads the `--pool` and `--sequencer` options, and advises on each. */
async function plan(wallet: Wallet, network: Network, options: PoolOptions): Promise<Plan> {
  const planned = await Promise.all(
    options.pool.map((text) => planPool(text, options.listLife, network, wallet)),
  );
  const dailyLoss = options.dailyLoss
    ? parseAmount("--daily-loss", options.dailyLoss, network.nativeCurrency)
    : dailyLossOf(network);
  const outlook = { network, from: wallet.account.address, maxWait: options.maxWait, dailyLoss };
  for (const pool of planned) console.error(await adviseOnFee(wallet, pool, outlook));
  return { pools: planned, seats: planSeats(options.sequencer, wallet.account.address) };
}

/** Reads the `--sequencer` options, and says who will own each seat. */
function planSeats(texts: string[], deployer: Address): Seats {
  const seats = texts.map((text) => {
    const [sequencer, named] = text.split(":") as [Address, Address?];
    const owner = named ?? deployer;
    console.error(
      `The seat of ${sequencer} belongs to ${named ?? `the deploying account, ${deployer}`}. ` +
        (owner.toLowerCase() === sequencer.toLowerCase()
          ? "That is the sequencer's own key, so whoever steals it can keep the seat. Name a cold owner with --sequencer address:owner."
          : "Keep that key offline: it can replace the sequencer's."),
    );
    return { sequencer, owner };
  });
  return { sequencers: seats.map(({ sequencer }) => sequencer), seatOwners: seats.map(({ owner }) => owner) };
}

async function warnOfOtherSeats(rpc: Client, { address }: Pool, { sequencers }: Seats): Promise<void> {
  const seats = await readContract(rpc, { address, abi: poolAbi, functionName: "sequencers" });
  const list = (keys: readonly Address[]): string =>
    keys
      .map((key) => key.toLowerCase())
      .sort()
      .join(", ");
  const theirs = list(seats);
  if (theirs === list(sequencers)) return;
  console.error(
    `The pool ${address} has other sequencers (${theirs}). ` +
      "A sequencer needs a copy of deployment.json without the pools in which it has no seat.",
  );
}

/** Deploys the pools with the keys that are in the folder `out`. */
async function send(wallet: Wallet, { pools, seats }: Plan, options: PoolOptions): Promise<Pool[]> {
  const { maxWait, turnLength, commitDeadline } = options;
  const folders = pathsIn(options.out).keys;
  const keys = await byCircuit((name) => readVerifyingKey(folders, name), circuitsOf(pools));
  await buildContracts();
  const times = { maxWait, turnLength, commitDeadline };
  const settings = {
    ...times,
    ...seats,
    withdrawKey: keys.withdraw,
    spendKey: keys.spend,
    slotKey: keys.slot,
  };
  const deployed = await withProgress("Deploying", () =>
    deployPools(wallet, { ...settings, pools }, ({ address, firstBlock }) =>
      console.error(`Pool ${address}, from block ${firstBlock}`),
    ),
  );
  return deployed.map((pool) => ({ ...pool, ...times }));
}

/** Writes the explorer's files. The pools work without them, so a failure is only reported. */
async function recordSources(rpc: Client, pools: readonly Pool[], out: string): Promise<void> {
  for (const pool of pools) {
    await withRetry(() => checkCreation(rpc, pool), { delay: 2000, retryCount: 3 }).then(
      (constructorArguments) => writeExplorerFiles(pathsIn(out).explorer, pool, constructorArguments),
      ({ message }: Error) =>
        console.error(`The pool ${pool.address} has no files for an explorer. ${message}`),
    );
  }
}
