// A pool on a chain of its own, with sequencers in processes of their own: for the fault run and the benchmarks.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type Address,
  createWalletClient,
  type Hex,
  http,
  type LocalAccount,
  parseEther,
  publicActions,
} from "viem";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { foundry } from "viem/chains";
import * as z from "zod/mini";
import { amountPoolAbi, poolAbi } from "../protocol/abi.ts";
import type { Entry } from "../protocol/batch.ts";
import {
  type AmountPool,
  type Deployment,
  deploymentSchema,
  type FixedPool,
  type Pool,
} from "../protocol/deployment.ts";
import { type Anvil, connect, startAnvil } from "./anvil.ts";
import { build } from "./build/build.ts";
import { BUILT_KEYS, circuitFiles } from "./build/circuits.ts";
import { type DeployedPool, deployPools } from "./deploy/contracts.ts";
import { LOCAL_NETWORK } from "./deploy/networks.ts";
import { type GethOptions, startGeth } from "./geth.ts";
import { readVerifyingKeys } from "./keys-folder.ts";
import { type ServiceProcess, spawnService } from "./spawn.ts";

export type TestStack = Pick<Anvil, "url" | "client"> & {
  folder: string;
  deployment: Deployment;
  pool: FixedPool;
  /** It takes 0.001 to 1,000 ETH. */
  amountPool?: AmountPool;
  keys: Hex[];
  /** The account that deployed the pool. It has coins left. */
  account: LocalAccount;
  /** On anvil only: funds the depositor and sends its deposit, to the any-amount pool if it has an amount. It does not wait for a block. */
  deposit(entry: Entry): Promise<Hex>;
  /** Starts the sequencer that has `keys[seat]`. An option in `args` overrides the stack's own. */
  spawn(seat: number, args?: string[], env?: Record<string, string>): ServiceProcess;
  close(): Promise<void>;
};

/** Enough on anvil for the deposit that seals a batch. Estimating each of thousands would be slow. */
const DEPOSIT_GAS = 120_000n;

/**
 * The chain is anvil, unless `geth` is given. Only anvil answers the client's test actions. With a `listLife`, there is also
 * an any-amount pool.
 */
export async function startTestStack(
  seats: number,
  {
    listLife,
    ...times
  }: Pick<FixedPool, "maxWait" | "turnLength" | "commitDeadline"> & { listLife?: number },
  geth?: Omit<GethOptions, "funded">,
): Promise<TestStack> {
  await build({ site: false });
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  const keys = Array.from({ length: seats }, generatePrivateKey);
  const sequencers = keys.map(privateKeyToAddress);
  const account = privateKeyToAccount(generatePrivateKey());
  const funded = [account.address, ...sequencers];
  const { url, stop } = await (geth ? startGeth({ ...geth, funded }) : startAnvil(["--auto-impersonate"]));
  const client = connect(url);
  const fund = (address: Address): Promise<void> => client.setBalance({ address, value: parseEther("100") });
  if (!geth) await Promise.all(funded.map(fund));

  const verifyingKeys = await readVerifyingKeys(BUILT_KEYS);
  const shared = { ...times, token: null, symbol: "ETH", decimals: 18, commitFee: parseEther("0.001") };
  const fixed = { ...shared, denomination: parseEther("1") };
  const any = listLife && {
    ...shared,
    listLife,
    minDeposit: parseEther("0.001"),
    maxDeposit: parseEther("1000"),
  };
  const deployer = createWalletClient({ account, chain: foundry, transport: http(url), pollingInterval: 25 });
  const deployed = await deployPools(deployer.extend(publicActions), {
    ...times,
    sequencers,
    pools: any ? [fixed, any] : [fixed],
    withdrawKey: verifyingKeys.withdraw,
    spendKey: any ? verifyingKeys.spend : undefined,
    slotKey: verifyingKeys.slot,
  });
  const [first, second] = deployed.map((each) => ({
    ...each,
    address: each.address.toLowerCase() as Address,
  }));
  const pool = { ...fixed, ...(first as DeployedPool) };
  const amountPool = any && second ? { ...any, ...second } : undefined;
  const { address } = pool;
  const deployment = {
    ...LOCAL_NETWORK,
    rpcUrl: url,
    apiUrl: url,
    pools: [pool],
    amountPools: amountPool && [amountPool],
  };
  await writeFile(join(folder, "deployment.json"), JSON.stringify(z.encode(deploymentSchema, deployment)));
  const children: ServiceProcess[] = [];

  return {
    url,
    client,
    folder,
    deployment,
    pool,
    amountPool,
    keys,
    account,
    async deposit({ depositor, commitment, amount }) {
      await fund(depositor);
      const payment = {
        account: depositor,
        value: (amount ?? pool.denomination) + pool.commitFee,
        gas: DEPOSIT_GAS,
      };
      if (amountPool && amount !== undefined) {
        const call = {
          abi: amountPoolAbi,
          functionName: "deposit",
          args: [commitment, depositor, amount],
        } as const;
        return client.writeContract({ address: amountPool.address, ...call, ...payment });
      }
      return client.writeContract({
        address,
        abi: poolAbi,
        functionName: "deposit",
        args: [commitment],
        ...payment,
      });
    },
    spawn(seat, args = [], env = {}) {
      const own = [
        "--deployment",
        join(folder, "deployment.json"),
        "--slot-keys",
        circuitFiles("slot"),
        "--port",
        "0",
        "--json",
      ];
      const data = env.DATABASE_URL ? [] : ["--data", join(folder, `sequencer-${seat}`)];
      const child = spawnService("sequencer", [...own, ...data, ...args], {
        DATABASE_URL: undefined,
        SLOTPOOL_RPC: undefined,
        SLOTPOOL_KEY: keys[seat],
        ...env,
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

/** How many batches a pool has committed, which one is open, and whether no entry is left waiting. */
export async function queueOf(
  { client, pool }: TestStack,
  { address }: Pool = pool,
): Promise<Record<"committed" | "openBatch" | "openCount", number> & { isEmpty: boolean }> {
  const [next, open, count] = await client.readContract({ address, abi: poolAbi, functionName: "queue" });
  return {
    committed: Number(next),
    openBatch: Number(open),
    openCount: Number(count),
    isEmpty: next === open && count === 0n,
  };
}
