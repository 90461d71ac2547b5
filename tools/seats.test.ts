import { zeroAddress } from "viem";
import { foundry } from "viem/chains";
import { afterAll, expect, test } from "vitest";
import { poolAbi } from "../protocol/abi.ts";
import { FIXED_EVENTS } from "../protocol/fixed/events.ts";
import { plainHashes } from "../protocol/hashes/hashes.ts";
import { encodePage } from "../protocol/pages.ts";
import { followPool, poolSystem } from "../sdk/chain/pool.ts";
import { startAnvil, walletOf } from "./anvil.ts";
import { buildContracts } from "./build/contracts.ts";
import { deployPools } from "./deploy/contracts.ts";
import { createPoolProver } from "./pool-prover.ts";
import { planReplacement, sendReplacement } from "./seats.ts";

const { url, client, stop } = await startAnvil();
afterAll(stop);
const [deployer, cold, first, second, next] = await client.getAddresses();
const wallet = (account) => walletOf(url, account);
const [{ withdrawKey, slotKey }] = await Promise.all([createPoolProver(), buildContracts()]);
const amounts = { token: null, denomination: 100n, commitFee: 1n };
const pools = await deployPools(wallet(deployer), {
  withdrawKey,
  slotKey,
  maxWait: 10,
  turnLength: 20,
  commitDeadline: 600,
  sequencers: [first, second],
  seatOwners: [undefined, cold],
  pools: [amounts, amounts],
});
const deployment = { chainId: foundry.id, pools };
const read = (functionName) =>
  Promise.all(pools.map(({ address }) => client.readContract({ address, abi: poolAbi, functionName })));

test("a seat with no named owner belongs to the deploying account", async () => {
  expect(await read("seatOwners")).toEqual(Array(2).fill([deployer, cold]));
});

test.each([
  ["a key with no seat", deployment, cold, next, "has no seat in any pool"],
  ["a new key that has a seat", deployment, first, second, "already has a seat"],
  ["the zero address", deployment, first, zeroAddress, "cannot be the zero address"],
  ["another chain", { chainId: 56, pools }, first, next, "and the deployment on chain 56"],
  ["a released pool", { ...deployment, pools: [{ ...pools[0], version: 1 }] }, first, next, "of version 1"],
])("%s is named as the cause", async (_, given, old, key, message) => {
  await expect(planReplacement(client, given, old, key)).rejects.toThrow(message);
});

test("only the owner's key replaces a sequencer, and a second run finishes an interrupted one", async () => {
  const plan = async () => (await planReplacement(client, deployment, second, next)).calls;
  await expect(sendReplacement(client, wallet(deployer), await plan())).rejects.toThrow(`belongs to ${cold}`);
  await sendReplacement(client, wallet(cold), (await plan()).slice(0, 1));
  expect(await sendReplacement(client, wallet(cold), await plan())).toHaveLength(1);
  expect(await plan()).toEqual([]);
  expect(await read("sequencers")).toEqual(Array(2).fill([first, next]));
});

test("a client follows a replacement, and believes no indexer that hides or alters it", async () => {
  const pool = { ...pools[0], ...amounts, decimals: 18 };
  const block = Number(await client.getBlockNumber());
  const event = { kind: "SequencerReplaced", block, seat: 1, sequencer: next.toLowerCase() };
  for (const [events, source] of [
    [[event], "indexer"],
    [[], "rpc"],
    [[{ ...event, seat: 0 }], "rpc"],
    [[{ ...event, sequencer: cold }], "rpc"],
  ]) {
    const indexers = [async () => encodePage(FIXED_EVENTS.pages, { full: false, block, events })];
    const follower = followPool(poolSystem(pool, plainHashes), pool, { rpc: client, indexers });
    await follower.refresh();
    expect(follower.latest().source).toBe(source);
    expect(follower.latest().snapshot.state.replacements).toEqual({ 1: event.sequencer });
  }
});
