// Pools on a chain of their own, with sequencers in processes of their own: for tests, the fault run and the benchmarks.
import { join } from "node:path";
import { type Hex, parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { amountPoolAbi, poolAbi } from "../protocol/abi.ts";
import type { Entry } from "../protocol/batch.ts";
import type { AmountPool, Deployment, FixedPool, Pool } from "../protocol/deployment.ts";
import { walletOf } from "./anvil.ts";
import { BUILT_KEYS, circuitFiles } from "./build/circuits.ts";
import { deployPools } from "./deploy/contracts.ts";
import { saveDeployment } from "./deploy/deployment-file.ts";
import { LOCAL_NETWORK } from "./deploy/networks.ts";
import type { GethOptions } from "./geth.ts";
import { readVerifyingKey } from "./keys-folder.ts";
import type { ServiceProcess } from "./spawn.ts";
import { startTestChain, TEST_FUNDS, type TestChain } from "./test-chain.ts";

export type TestStack = TestChain & {
  deployment: Deployment;
  pool: FixedPool;
  /** It takes 0.001 to 1,000 ETH. */
  amountPool?: AmountPool;
  keys: Hex[];
  /**
   * Funds the depositor and sends its deposit, to the any-amount pool if it has an amount. It works on anvil only, and
   * does not wait for a block.
   */
  deposit(entry: Entry): Promise<Hex>;
  /** Starts the sequencer that has `keys[seat]`. An option in `args` overrides the stack's own. */
  spawn(seat: number, args?: string[], env?: Record<string, string>): ServiceProcess;
};

type Times = Pick<FixedPool, "maxWait" | "turnLength" | "commitDeadline"> & { listLife?: number };

/** Enough on anvil for the deposit that seals a batch. Estimating each of thousands would be slow. */
const DEPOSIT_GAS = 120_000n;

/** Deploys a fixed pool of 1 ETH and, if there is a `listLife`, an any-amount pool. */
export async function startTestStack(
  seats: number,
  { listLife, ...times }: Times,
  geth?: Omit<GethOptions, "funded">,
): Promise<TestStack> {
  const keys = Array.from({ length: seats }, generatePrivateKey);
  const sequencers = keys.map(privateKeyToAddress);
  const chain = await startTestChain(sequencers, geth);
  const { url, client, folder } = chain;

  const shared = { ...times, token: null, symbol: "ETH", decimals: 18, commitFee: parseEther("0.001") };
  const range = { minDeposit: parseEther("0.001"), maxDeposit: parseEther("1000") };
  const [pool, amountPool] = (await deployPools(walletOf(url, chain.account), {
    ...times,
    sequencers,
    pools: [
      { ...shared, denomination: parseEther("1") },
      ...(listLife ? [{ ...shared, ...range, listLife }] : []),
    ],
    withdrawKey: await readVerifyingKey(BUILT_KEYS, "withdraw"),
    spendKey: listLife ? await readVerifyingKey(BUILT_KEYS, "spend") : undefined,
    slotKey: await readVerifyingKey(BUILT_KEYS, "slot"),
  })) as [FixedPool, AmountPool?];
  const amountPools = amountPool && [amountPool];
  const deployment = { ...LOCAL_NETWORK, rpcUrl: url, apiUrl: url, pools: [pool], amountPools };
  const file = join(folder, "deployment.json");
  await saveDeployment(file, deployment);

  return {
    ...chain,
    deployment,
    pool,
    amountPool,
    keys,
    async deposit({ depositor, commitment, amount }) {
      await client.setBalance({ address: depositor, value: TEST_FUNDS });
      const value = (amount ?? pool.denomination) + pool.commitFee;
      const call = { account: depositor, functionName: "deposit", value, gas: DEPOSIT_GAS } as const;
      if (!amountPool || amount === undefined)
        return client.writeContract({ ...call, address: pool.address, abi: poolAbi, args: [commitment] });
      const args = [commitment, depositor, amount] as const;
      return client.writeContract({ ...call, address: amountPool.address, abi: amountPoolAbi, args });
    },
    spawn(seat, args = [], env = {}) {
      const own = ["--deployment", file, "--slot-keys", circuitFiles("slot"), "--port", "0", "--json"];
      const data = env.DATABASE_URL ? [] : ["--data", join(folder, `sequencer-${seat}`)];
      const variables = { DATABASE_URL: undefined, SLOTPOOL_KEY: keys[seat], ...env };
      return chain.spawnService("sequencer", [...own, ...data, ...args], variables);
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
