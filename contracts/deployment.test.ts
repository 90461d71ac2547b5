import { type Abi, createWalletClient, getAddress, getContract, http, parseUnits, publicActions } from "viem";
import { foundry } from "viem/chains";
import { afterAll, beforeAll, expect, test } from "vitest";
import { amountPoolAbi, poolAbi, testTokenAbi } from "../protocol/abi.ts";
import { listTree } from "../protocol/any-amount/lists.ts";
import { poseidon2Node } from "../protocol/hashes/poseidon2.ts";
import { verifyingKeyHash } from "../protocol/proof.ts";
import { EMPTY_LEAF, EMPTY_ROOT, ERA_DEPTH, SLOT_DEPTH } from "../protocol/tree.ts";
import { startAnvil } from "../tools/anvil.ts";
import { buildContracts, readArtifact } from "../tools/build/contracts.ts";
import {
  type DeployedContract,
  deployPools,
  deployTestToken,
  type PoolSettings,
} from "../tools/deploy/contracts.ts";
import { createPoolProver } from "../tools/pool-prover.ts";

const anvil = await startAnvil();
afterAll(anvil.stop);
const [account] = await anvil.client.getAddresses();
const client = createWalletClient({
  account,
  chain: foundry,
  transport: http(anvil.url),
  pollingInterval: 10,
}).extend(publicActions);

let settings: PoolSettings;

beforeAll(async () => {
  const [{ withdrawKey, spendKey, slotKey }] = await Promise.all([createPoolProver(), buildContracts()]);
  settings = {
    withdrawKey,
    spendKey,
    slotKey,
    sequencers: ["0x70997970C51812dc3A010C7d01b50e0d17dc79C8"],
    maxWait: 10,
    turnLength: 20,
    commitDeadline: 600,
    pools: [
      { token: null, denomination: 100n, commitFee: 1n },
      { token: null, denomination: 1000n, commitFee: 2n },
    ],
  };
});

test("each pool starts at the empty tree, with its amounts and the keys that clients hold", async () => {
  const deployed = await deployPools(client, settings);
  let emptyRoot = EMPTY_LEAF;
  for (let level = 0; level < SLOT_DEPTH + ERA_DEPTH; level++)
    emptyRoot = poseidon2Node(emptyRoot, emptyRoot);
  expect(emptyRoot).toBe(EMPTY_ROOT);

  expect(deployed).toHaveLength(2);
  for (const [i, { address, firstBlock }] of deployed.entries()) {
    const { read } = getContract({ address, abi: poolAbi, client });
    expect(await read.root({ blockNumber: BigInt(firstBlock) })).toBe(EMPTY_ROOT);
    expect(await client.getCode({ address, blockNumber: BigInt(firstBlock - 1) })).toBeUndefined();
    const amounts = { denomination: await read.denomination(), commitFee: await read.commitFee() };
    expect(settings.pools[i]).toMatchObject(amounts);
    expect(await read.withdrawKeyHash()).toBe(verifyingKeyHash(settings.withdrawKey));
    expect(await read.slotKeyHash()).toBe(verifyingKeyHash(settings.slotKey));
  }
});

test("an any-amount pool starts with its range, the key that clients hold, and their empty list", async () => {
  const amounts = { token: null, minDeposit: 10n, maxDeposit: 1000n, commitFee: 1n, listLife: 3600 };
  const [{ address }] = (await deployPools(client, { ...settings, pools: [amounts] })) as [DeployedContract];
  const { read } = getContract({ address, abi: amountPoolAbi, client });
  expect([await read.minDeposit(), await read.maxDeposit(), await read.listLife()]).toEqual([
    10n,
    1000n,
    3600n,
  ]);
  expect(await read.spendKeyHash()).toBe(verifyingKeyHash(settings.spendKey));
  expect(await read.lists()).toMatchObject([[{ root: listTree(poseidon2Node, new Set()).root }], 0n]);
});

test("a token pool holds the test token, whose faucet gives 1,000", async () => {
  const token = await deployTestToken(client);
  const pools = [{ token, denomination: 100n, commitFee: 1n }];
  const [{ address }] = (await deployPools(client, { ...settings, pools })) as [DeployedContract];
  expect(await client.readContract({ address, abi: poolAbi, functionName: "token" })).toBe(getAddress(token));

  const { read, write } = getContract({ address: token, abi: testTokenAbi, client });
  await client.waitForTransactionReceipt({ hash: await write.faucet() });
  expect([await read.symbol(), await read.decimals()]).toEqual(["TUSD", 6]);
  expect(await read.balanceOf([client.account.address])).toBe(parseUnits("1000", 6));
});

test("the clients' ABIs, which are those of token pools, have all of the native pools'", async () => {
  const names = (abi: Abi): string[] => abi.flatMap((item) => ("name" in item ? [item.name] : []));
  expect(names(poolAbi)).toEqual(expect.arrayContaining(names((await readArtifact("NativePool")).abi)));
  expect(names(amountPoolAbi)).toEqual(
    expect.arrayContaining(names((await readArtifact("NativeAmountPool")).abi)),
  );
});

test("a deployment with a forgeable key or unsound settings fails", async () => {
  const slotKey = { ...settings.slotKey, delta: settings.slotKey.gamma };
  await expect(deployPools(client, { ...settings, slotKey })).rejects.toThrow("ForgeableKey");
  await expect(deployPools(client, { ...settings, commitDeadline: 30 })).rejects.toThrow("InvalidTiming");
});
