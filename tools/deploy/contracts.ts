import {
  type Account,
  type Address,
  type BaseError,
  type Chain,
  type DeployContractParameters,
  encodeDeployData,
  getContractError,
  type PublicActions,
  type Transport,
  type WalletClient,
} from "viem";
import { CIRCUIT_NAMES, type CircuitName } from "../../protocol/circuits.ts";
import {
  type AccountsContract,
  type AmountPool,
  type FixedPool,
  POOL_VERSION,
  type Pool,
} from "../../protocol/deployment.ts";
import type { VerifyingKey } from "../../protocol/proof.ts";
import { type Contract, readArtifact } from "../build/contracts.ts";

export type Deployer = Pick<WalletClient<Transport, Chain, Account>, "account" | "deployContract"> &
  Pick<PublicActions, "call" | "waitForTransactionReceipt">;

export type PoolAmounts =
  | Pick<FixedPool, "token" | "commitFee" | "denomination">
  | Pick<AmountPool, "token" | "commitFee" | "minDeposit" | "maxDeposit" | "listLife">;

/** What the pools of one deployment share, and the asset and amounts of each. Times are in seconds. */
export type PoolSettings<Planned extends PoolAmounts = PoolAmounts> = {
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
  pools: readonly Planned[];
};

export type DeployedContract = { address: Address; firstBlock: number };
type DeployedPool = DeployedContract & { version: typeof POOL_VERSION };

/** Deploys each verifying key once, then a pool for each of `pools`, in order. Returns each with its address. */
export async function deployPools<Planned extends PoolAmounts>(
  client: Deployer,
  { withdrawKey, spendKey, slotKey, pools, ...shared }: PoolSettings<Planned>,
  onDeployed?: (pool: DeployedContract) => void,
): Promise<(Planned & DeployedPool)[]> {
  const store = async (key: VerifyingKey | undefined): Promise<Address | undefined> =>
    key && (await deploy(client, "StoredKey", [key])).address;
  const keys = {
    withdrawKey: await store(withdrawKey),
    slotKey: await store(slotKey),
    spendKey: await store(spendKey),
  };
  const seatOwners = shared.sequencers.map((_, seat) => shared.seatOwners?.[seat] ?? client.account.address);
  const deployed: (Planned & DeployedPool)[] = [];
  for (const planned of pools) {
    const { token } = planned;
    const settings = { queue: { ...shared, seatOwners, ...keys, ...planned }, ...keys, ...planned };
    const contract = await deploy(client, contractOf(planned), token ? [settings, token] : [settings]);
    onDeployed?.(contract);
    const pool: DeployedPool = { ...contract, version: POOL_VERSION };
    deployed.push({ ...planned, ...pool });
  }
  return deployed;
}

/** What a deployer chooses for one asset's private accounts. */
type AccountsPlan = Pick<AccountsContract, "token" | "actionFee" | "maxWait" | "commitDeadline"> & {
  nodes: readonly Omit<AccountsContract["nodes"][number], "url">[];
};

/** Deploys the settle key once, then a contract of accounts for each plan, in order. Returns each with its address. */
export async function deployAccounts<Planned extends AccountsPlan>(
  client: Deployer,
  key: VerifyingKey,
  plans: readonly Planned[],
  onDeployed?: (contract: DeployedContract) => void,
): Promise<(Planned & DeployedContract)[]> {
  const settleKey = (await deploy(client, "StoredKey", [key])).address;
  const deployed: (Planned & DeployedContract)[] = [];
  for (const planned of plans) {
    const nodes = planned.nodes.map(({ address, publicKey }) => ({ account: address, publicKey }));
    const settings = { ...planned, nodes, settleKey };
    const { token } = planned;
    const contract = await deploy(client, contractOf(planned), token ? [settings, token] : [settings]);
    onDeployed?.(contract);
    deployed.push({ ...planned, ...contract });
  }
  return deployed;
}

export function contractOf(plan: PoolAmounts | AccountsPlan): Contract {
  const asset = plan.token ? "Token" : "Native";
  return "nodes" in plan ? `${asset}Accounts` : `${asset}${"denomination" in plan ? "" : "Amount"}Pool`;
}

/** The circuits whose keys these pools and accounts hold. */
export function circuitsOf(plans: readonly (PoolAmounts | AccountsPlan)[]): CircuitName[] {
  const held = plans.flatMap((plan) =>
    "nodes" in plan ? ["settle"] : ["denomination" in plan ? "withdraw" : "spend", "slot"],
  );
  return CIRCUIT_NAMES.filter((name) => held.includes(name));
}

/** A pool, or a contract of accounts, as deployment.json lists it. */
export type Listed = Pool | AccountsContract;

/** The name of a contract in messages. */
export function nameOf(contract: Listed): string {
  return `${"nodes" in contract ? "contract of accounts" : "pool"} ${contract.address}`;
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
  return { address: contractAddress.toLowerCase() as Address, firstBlock: Number(blockNumber) };
}
