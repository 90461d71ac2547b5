import {
  type Account,
  type Address,
  type BaseError,
  type Chain,
  type DeployContractParameters,
  encodeDeployData,
  getAddress,
  getContractError,
  type PublicActions,
  type Transport,
  type WalletClient,
} from "viem";
import { type AmountPool, type FixedPool, POOL_VERSION } from "../../protocol/deployment.ts";
import type { VerifyingKey } from "../../protocol/proof.ts";
import { type Contract, readArtifact } from "../build/contracts.ts";

export type Deployer = Pick<WalletClient<Transport, Chain, Account>, "account" | "deployContract"> &
  Pick<PublicActions, "call" | "waitForTransactionReceipt">;

export type PoolAmounts =
  | Pick<FixedPool, "token" | "commitFee" | "denomination">
  | Pick<AmountPool, "token" | "commitFee" | "minDeposit" | "maxDeposit" | "listLife">;

/** What the pools of one deployment share, and the asset and amounts of each. Times are in seconds. */
export type PoolSettings = {
  /** Each of these two is needed only if there is a pool of its kind. */
  withdrawKey?: VerifyingKey;
  spendKey?: VerifyingKey;
  slotKey: VerifyingKey;
  sequencers: readonly Address[];
  /** Who may replace each sequencer's key. A seat with no owner here belongs to the deploying account. */
  seatOwners?: readonly (Address | undefined)[];
  maxWait: number;
  turnLength: number;
  commitDeadline: number;
  pools: readonly PoolAmounts[];
};

export type DeployedContract = { address: Address; firstBlock: number };
export type DeployedPool = DeployedContract & { version: typeof POOL_VERSION };

/** Deploys each verifying key once, then a pool for each of `pools`, in order. */
export async function deployPools(
  client: Deployer,
  { withdrawKey, spendKey, slotKey, pools, ...shared }: PoolSettings,
  onDeployed?: (pool: DeployedContract) => void,
): Promise<DeployedPool[]> {
  const store = async (key: VerifyingKey | undefined): Promise<Address | undefined> =>
    key && (await deploy(client, "StoredKey", [key])).address;
  const keys = {
    withdrawKey: await store(withdrawKey),
    slotKey: await store(slotKey),
    spendKey: await store(spendKey),
  };
  const seatOwners = shared.sequencers.map((_, seat) => shared.seatOwners?.[seat] ?? client.account.address);
  const deployed: DeployedPool[] = [];
  for (const { token, ...amounts } of pools) {
    const settings = { queue: { ...shared, seatOwners, ...keys, ...amounts }, ...keys, ...amounts };
    const pool = await deploy(
      client,
      contractOf({ token, ...amounts }),
      token ? [settings, token] : [settings],
    );
    onDeployed?.(pool);
    deployed.push({ ...pool, version: POOL_VERSION });
  }
  return deployed;
}

export function contractOf(pool: PoolAmounts): Contract & `${string}Pool` {
  return `${pool.token ? "Token" : "Native"}${"denomination" in pool ? "" : "Amount"}Pool`;
}

/** Deploys a worthless six-decimal token that anyone can mint. */
export async function deployTestToken(client: Deployer): Promise<Address> {
  return (await deploy(client, "TestToken", [])).address;
}

async function deploy(
  client: Deployer,
  contract: Contract,
  args: DeployContractParameters["args"],
): Promise<DeployedContract> {
  const creation = { ...(await readArtifact(contract)), args };
  // Simulated first, since a receipt would not say why a constructor refused.
  await client.call({ data: encodeDeployData(creation) }).catch((error: BaseError) => {
    throw getContractError(error, { abi: creation.abi, args: [], functionName: contract });
  });
  const hash = await client.deployContract(creation);
  const { status, contractAddress, blockNumber } = await client.waitForTransactionReceipt({ hash });
  if (status !== "success" || !contractAddress) {
    throw new Error(`Deploying ${contract} failed in transaction ${hash}.`);
  }
  return { address: getAddress(contractAddress), firstBlock: Number(blockNumber) };
}
