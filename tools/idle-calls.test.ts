// The calls that an idle client and an idle sequencer make in a day on their default options, with four pools, on a
// chain that has a new block at every look. Time runs faster here, so calls are counted against polls.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Hono } from "hono";
import { pino } from "pino";
import { privateKeyToAddress } from "viem/accounts";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createClient, memoryStore } from "../sdk/index.ts";
import { startSequencer } from "../services/sequencer/sequencer.ts";
import { scratchStorage } from "../services/storage.fixture.ts";
import { walletOf } from "./anvil.ts";
import { BUILT_KEYS, circuitFiles } from "./build/circuits.ts";
import { deployPools } from "./deploy/contracts.ts";
import { readCircuit, readVerifyingKey } from "./keys-folder.ts";
import { localPrices } from "./local/settings.ts";
import { serveOnLoopback } from "./serve.ts";
import { startTestStack } from "./test-stack.ts";

const POLL_MS = 10;
const DAY = 86_400;

const times = { maxWait: 86_400, turnLength: 600, commitDeadline: 86_400 };
const stack = await startTestStack(1, times);
const { client: chain, pool } = stack;
const others = await deployPools(walletOf(stack.url, stack.account), {
  ...times,
  sequencers: stack.keys.map(privateKeyToAddress),
  pools: Array(3).fill({ token: null, denomination: pool.denomination, commitFee: pool.commitFee }),
  withdrawKey: await readVerifyingKey(BUILT_KEYS, "withdraw"),
  slotKey: await readVerifyingKey(BUILT_KEYS, "slot"),
});
const pools = [pool, ...others.map(({ address }) => ({ ...pool, address }))];
/** A deployment that does not count as local. No request goes to its own URLs. */
const deploymentOf = (version) => ({
  ...stack.deployment,
  rpcUrl: "https://rpc.example",
  maxLagBlocks: 256,
  pools: pools.map((each) => ({ ...each, version })),
});

// BNB Chain's price of gas stands still.
const STEADY = { eth_gasPrice: "0x77359400", eth_maxPriorityFeePerGas: "0x1" };
let calls = [];
let onLook = () => {};
const rpc = await serveOnLoopback(
  new Hono().post("/", async (c) => {
    const { id, method, params } = await c.req.json();
    calls.push(method);
    if (method === "eth_getBlockByNumber" && params[0] === "latest") await onLook();
    return c.json({ id, result: STEADY[method] ?? (await chain.request({ method, params })) });
  }),
);
afterAll(() => Promise.all([rpc.close(), stack.close()]));

const count = (method) => calls.filter((each) => each === method).length;
const until = (isDone) => vi.waitUntil(isDone, { timeout: 60_000, interval: 5 });
async function passQuietHour() {
  await chain.increaseTime({ seconds: 3600 });
  await chain.mine({ blocks: 1 });
}

test.each([
  [2, ["eth_getBlockByNumber", "eth_call"]],
  [1, ["eth_getBlockByNumber", "eth_call", "eth_getLogs"]],
])("an idle client's look at four pools of version %i is %j", async (version, expected) => {
  const options = { store: memoryStore(), sequencers: [], prefetchKeys: false, pollMs: 60_000 };
  const client = await createClient({ ...options, deployment: deploymentOf(version), transport: [rpc.url] });
  onTestFinished(client.stop);
  await passQuietHour();
  await client.refresh();

  await chain.mine({ blocks: 18, interval: 0 });
  calls = [];
  await client.refresh();
  expect(calls).toEqual(expected);
  const block = Number(await chain.getBlockNumber());
  expect(client.status().pools).toMatchObject(Array(4).fill({ state: "current", figures: { block } }));
});

test("an idle sequencer makes under 30,000 calls a day, and still sees a deposit", async () => {
  const { storage, drop } = await scratchStorage();
  const list = join(stack.folder, "deny.txt");
  await writeFile(list, `0x${"dd".repeat(20)}`);
  const sequencer = await startSequencer({
    storage,
    deployment: deploymentOf(2),
    rpcUrls: [rpc.url],
    privateKey: stack.keys[0],
    slotCircuit: await readCircuit(circuitFiles("slot"), "slot"),
    lists: { deny: [list], allow: [], reloadSeconds: 60, maxAgeSeconds: 3600 },
    ...localPrices([]),
    confirmations: 0,
    holdSeconds: 0,
    requestsPerMinute: 1000,
    pollMs: POLL_MS,
    log: pino({ enabled: false }),
  });
  onTestFinished(() => sequencer.stop().then(drop));
  onLook = () => chain.mine({ blocks: 1 });
  await passQuietHour();

  // The sequencer reads its balance once in 60 polls, which is a minute by default, so those reads count the minutes.
  async function passMinutes(minutes) {
    calls = [];
    await until(() => count("eth_getBalance") >= minutes);
  }
  await passMinutes(4);
  await passMinutes(5);
  const perDay = (calls.length / count("eth_getBalance")) * (DAY / 60);
  console.log(`An idle sequencer makes ${Math.round(perDay)} calls a day.`);
  expect(count("eth_getLogs")).toBe(0);
  expect(perDay).toBeLessThan(30_000);

  await stack.deposit({ depositor: `0x${"11".repeat(20)}`, commitment: 1n });
  await until(() => count("eth_getLogs") > 0);
});
