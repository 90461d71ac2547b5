import { parseEther } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { poolAbi } from "../../protocol/abi.ts";
import { plainHashes } from "../../protocol/hashes/hashes.ts";
import { stopThreads } from "../../prover/engines.ts";
import { createFollower } from "../../sdk/chain/follower.ts";
import { COMMIT, measureGas, SEAL, withdrawalWork } from "../../sdk/chain/gas.ts";
import { poolSystem } from "../../sdk/chain/pool.ts";
import { startAnvil } from "../anvil.ts";
import { startChain } from "./chain.ts";
import { measurePools } from "./measure.ts";
import { settingsOf } from "./pool.ts";
import { measureRpc } from "./report.ts";
import { estimateSpending } from "./spending.ts";

// As with `--rpc`, nothing is undone, so the chain keeps every transaction.
const chain = { ...(await startChain()), snapshot: undefined };
const { client } = chain;
const sizes = { partialFills: [], withdrawalCounts: [1, 2] };
const plan = { assets: ["native"], fixed: sizes, amount: sizes };
let receipts;
let estimate;
beforeAll(async () => {
  estimate = await estimateSpending(chain, plan);
  receipts = await measurePools(chain, plan);
});
afterAll(() => Promise.all([stopThreads(), chain.stop()]));

const standIn = async (work) =>
  Number(await measureGas(client, { chainId: 1, pool: { token: null }, from: client.account.address }, work));

test("deposits, commits and withdrawals stay within their gas targets", async ({ annotate }) => {
  await annotate(JSON.stringify(receipts));
  const { native } = receipts.fixed;
  expect(native.deposit).toBeLessThanOrEqual(30_000);
  expect(native.sealingDeposit).toBeLessThanOrEqual(38_000);
  expect(native.full.commit).toBeLessThanOrEqual(380_000);
  expect(native.unrelayed.existing).toBeLessThanOrEqual(278_000);
  expect(native.relayed[0].existing).toBeLessThanOrEqual(278_000);
  expect(receipts.amount.native.deposit).toBeLessThanOrEqual(32_000);
});

test.for(["fixed", "amount"])(
  "each stand-in takes the gas of the real thing, and at most a third more: %s",
  async (kind) => {
    const gas = receipts[kind].native;
    const pool = settingsOf(chain, kind, "native");
    const [alone, pair] = gas.relayed;
    const keeping = gas.keepingSeal - gas.seal;
    expect(keeping).toBeGreaterThan(20_000);
    const most = gas.sealingDeposit + keeping - gas.deposit;
    expect(await standIn(SEAL)).toBeGreaterThan(most);
    // What the released docs tell a depositor to add to its estimate.
    expect(most).toBeLessThan(30_000);

    const sealing = kind === "amount" ? gas.sealingWithdrawal - alone.existing : 0;
    for (const [real, work] of [
      [gas.firstCommit, COMMIT],
      [gas.refusingCommit, COMMIT],
      ...(kind === "amount" ? [[gas.lateCommit, COMMIT]] : []),
      [alone.fresh + sealing, withdrawalWork(pool, 1, false)],
      [pair.fresh + sealing, withdrawalWork(pool, 2, false)],
    ]) {
      const ratio = (await standIn(work)) / real;
      expect([ratio > 1, ratio < 4 / 3], String(ratio)).toEqual([true, true]);
    }
  },
);

test.for([
  ["fixed", 0, 18],
  ["amount", -1, 19],
])(
  "a client checks every batch of a pool whose ring has turned, and knows when each was sealed: %s",
  async ([kind, at, batches]) => {
    const allSeals = await client.getContractEvents({ abi: poolAbi, eventName: "Sealed", fromBlock: 0n });
    const { address } = allSeals.at(at);
    const follower = createFollower(
      poolSystem({ ...settingsOf(chain, kind, "native"), address }, plainHashes),
      {
        rpc: client,
      },
    );
    await follower.refresh();
    const { clock, state, surplus } = follower.latest().snapshot;
    const seals = allSeals.filter((seal) => seal.address === address);
    const blocks = await Promise.all(seals.map(({ blockNumber }) => client.getBlock({ blockNumber })));
    expect(clock.sealedAt).toEqual(blocks.map(({ timestamp }) => Number(timestamp)));
    expect([state.openBatch, state.totals.reclaims, surplus]).toEqual([batches, 1, 0n]);
  },
);

test("a measurement takes less gas than it said, and over half of it", async () => {
  let used = 0n;
  for (let blockNumber = await client.getBlockNumber(); blockNumber > 0n; blockNumber--)
    used += (await client.getBlock({ blockNumber })).gasUsed;
  expect(used).toBeLessThan(estimate.gas);
  expect(used).toBeGreaterThan(estimate.gas / 2n);
});

test("on a real network nothing is sent without consent, or from an account that would run dry", async () => {
  const { url, client, stop } = await startAnvil(["--chain-id", "56"]);
  onTestFinished(stop);
  const key = generatePrivateKey();
  const fund = (coins) => client.setBalance({ address: privateKeyToAddress(key), value: parseEther(coins) });
  await expect(measureRpc(url, key, true)).rejects.toThrow("has no BNB");
  await fund("0.05");
  await expect(measureRpc(url, key, true)).rejects.toThrow("has only 0.05 BNB");
  await fund("10");
  await expect(measureRpc(url, key, false)).rejects.toThrow(/about [\d,]+ gas, and [\d.]+ BNB .* add --yes/);
  expect(await client.getBlockNumber()).toBe(0n);
});
