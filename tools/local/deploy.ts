// Deploys the local stack's contracts, and keeps the pools' keys in its data folder.
import { cp } from "node:fs/promises";
import { type Address, parseEther, parseUnits } from "viem";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { testTokenAbi } from "../../protocol/abi.ts";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import type { Deployment, Pool } from "../../protocol/deployment.ts";
import type { Signer } from "../../sdk/signer.ts";
import { type Anvil, walletOf } from "../anvil.ts";
import { BUILT_KEYS, circuitFiles } from "../build/circuits.ts";
import { type Deployer, deployAccounts, deployPools, deployTestToken } from "../deploy/contracts.ts";
import { LOCAL_NETWORK } from "../deploy/networks.ts";
import { readStored, readVerifyingKey, writeCircuits } from "../keys-folder.ts";
import { FREE_ACCOUNTS } from "./chain.ts";
import type { DataFolder, LocalAccounts, LocalDeployment } from "./data-folder.ts";
import { giveTokens, seed } from "./seed.ts";
import { ACCOUNT_TERMS, AMOUNT_POOLS, LIST_LIFE, POOLS, TIMES, TOKEN_DECIMALS } from "./settings.ts";

type Connection = Pick<Anvil, "url" | "client">;

type Asset = Pick<Pool, "token" | "symbol" | "decimals">;

const { symbol, decimals } = LOCAL_NETWORK.nativeCurrency;
const COIN: Asset = { token: null, symbol, decimals };
const FUNDS = parseEther("1000");

/** Deploys the test token and the fixed pools with the keys that are built now, and seeds the pools. */
export async function deployLocalPools(anvil: Anvil, { paths }: DataFolder): Promise<LocalDeployment> {
  const { client } = anvil;
  await cp(BUILT_KEYS.served, paths.served, { recursive: true });
  await cp(BUILT_KEYS.operators, paths.operators, { recursive: true });
  const sequencerKey = generatePrivateKey();
  const sequencer = privateKeyToAddress(sequencerKey);
  await client.setBalance({ address: sequencer, value: FUNDS });

  const deployer = await createWallet(anvil);
  const token = await deployTestToken(deployer);
  const symbol = await client.readContract({ address: token, abi: testTokenAbi, functionName: "symbol" });
  const pools = await deployPools(deployer, {
    withdrawKey: await readVerifyingKey(paths, "withdraw"),
    slotKey: await readVerifyingKey(paths, "slot"),
    sequencers: [sequencer],
    pools: POOLS.map(({ isToken, denomination, commitFee }) => {
      const asset = isToken ? { token, symbol, decimals: TOKEN_DECIMALS } : COIN;
      const units = (amount: string): bigint => parseUnits(amount, asset.decimals);
      return { ...asset, ...TIMES, denomination: units(denomination), commitFee: units(commitFee) };
    }),
    ...TIMES,
  });

  const accounts = (await client.getAddresses()).slice(FREE_ACCOUNTS).map((each) => each.toLowerCase());
  const [account, deniedAccount, ...depositors] = accounts as [Address, Address, ...Address[]];
  for (const [at, pool] of pools.entries())
    await seed(client, pool, depositors, Array(POOLS[at]?.demoDeposits).fill(pool.denomination));
  const demo = { account, deniedAccount, depositors };
  return { sequencerKey, deployment: { ...LOCAL_NETWORK, pools, demo } };
}

/**
 * Deploys and seeds the any-amount pools, with the spend key that is built now and the folder's own slot key.
 * The demo account gets enough of the token for a large deposit.
 */
export async function addAmountPools(
  anvil: Anvil,
  { paths }: DataFolder,
  { sequencerKey, deployment }: LocalDeployment,
): Promise<LocalDeployment> {
  const { token, symbol, decimals } = deployment.pools.find((pool) => pool.token) as Pool;
  await writeCircuits(paths, {
    spend: await readStored(circuitFiles("spend"), "spend"),
    slot: await readStored(paths.operators, "slot"),
  });
  const amountPools = await deployPools(await createWallet(anvil), {
    spendKey: await readVerifyingKey(paths, "spend"),
    slotKey: await readVerifyingKey(paths, "slot"),
    sequencers: [privateKeyToAddress(sequencerKey)],
    pools: AMOUNT_POOLS.map(({ isToken, minDeposit, maxDeposit, commitFee }) => {
      const asset = isToken ? { token, symbol, decimals } : COIN;
      const units = (amount: string): bigint => parseUnits(amount, asset.decimals);
      const range = { minDeposit: units(minDeposit), maxDeposit: units(maxDeposit) };
      return { ...asset, ...TIMES, ...range, commitFee: units(commitFee), listLife: LIST_LIFE };
    }),
    ...TIMES,
  });

  const { account, depositors } = deployment.demo as NonNullable<Deployment["demo"]>;
  await giveTokens(anvil.client, token as Address, depositors[0] as Address, account);
  for (const [at, pool] of amountPools.entries()) {
    const amounts = AMOUNT_POOLS[at]?.demoDeposits.map((amount) => parseUnits(amount, pool.decimals));
    await seed(anvil.client, pool, depositors, amounts ?? []);
  }
  return { sequencerKey, deployment: { ...deployment, amountPools } };
}

/** Deploys private accounts for the coin and the token, with three new nodes and the folder's own settle key. */
export async function deployLocalAccounts(
  chain: Connection,
  { paths }: DataFolder,
  { deployment }: LocalDeployment,
): Promise<Omit<LocalAccounts, "payees">> {
  const { token, symbol, decimals } = deployment.pools.find((pool) => pool.token) as Pool;
  const nodeKeys = Array.from({ length: 3 }, generatePrivateKey);
  const nodes = nodeKeys.map(nodeOf);
  for (const { address } of nodes) await chain.client.setBalance({ address, value: FUNDS });
  const plans = [COIN, { token, symbol, decimals }].map((asset) => ({ ...asset, ...ACCOUNT_TERMS, nodes }));
  const key = await readVerifyingKey(paths, "settle");
  return { nodeKeys, contracts: await deployAccounts(await createWallet(chain), key, plans) };
}

/**
 * A new account with funds. A new deployer gives new addresses, so no note of an earlier chain names a pool of this
 * one.
 */
export async function createWallet({ url, client }: Connection): Promise<Deployer & Signer> {
  const account = privateKeyToAccount(generatePrivateKey());
  await client.setBalance({ address: account.address, value: FUNDS });
  return walletOf(url, account);
}
