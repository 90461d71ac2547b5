// One sequencer on a chain of its own, behind two RPCs that can be made to misbehave.
import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import pg from "pg";
import { pino } from "pino";
import { createWalletClient, http, parseEther, parseGwei } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage } from "../../protocol/pages.ts";
import { circuitFiles } from "../../tools/build/circuits.ts";
import { startFaultyRpc } from "../../tools/faults/faulty-rpc.ts";
import { readCircuit } from "../../tools/keys-folder.ts";
import { localPrices } from "../../tools/local/settings.ts";
import { planReplacement, sendReplacement } from "../../tools/seats.ts";
import { queueOf, startTestStack } from "../../tools/test-stack.ts";
import { scratchStorage } from "../storage.fixture.ts";
import { startReplica } from "./replica.ts";
import { startSequencer } from "./sequencer.ts";

const stack = await startTestStack(1, { maxWait: 100, turnLength: 600, commitDeadline: 86_400 });
const { client, pool } = stack;
const [first, second] = [await startFaultyRpc(stack.url), await startFaultyRpc(stack.url)];
const { storage, drop } = await scratchStorage();
const denied = `0x${"dd".repeat(20)}`;
const list = join(stack.folder, "deny.txt");
await writeFile(list, denied);

const logged = [];
const options = {
  storage,
  deployment: stack.deployment,
  rpcUrls: [first.url, second.url],
  privateKey: stack.keys[0],
  slotCircuit: await readCircuit(circuitFiles("slot"), "slot"),
  lists: { deny: [list], allow: [], reloadSeconds: 60, maxAgeSeconds: 3600 },
  ...localPrices([]),
  confirmations: 3,
  holdSeconds: 0,
  requestsPerMinute: 100_000,
  pollMs: 50,
  log: pino({ base: null }, { write: (line) => logged.push(line) }),
};
let sequencer = await startSequencer(options);
afterAll(async () => {
  await sequencer.stop();
  await Promise.all([first.close(), second.close(), stack.close(), drop()]);
});

const eventually = (read) => expect.poll(read, { timeout: 60_000 });
const get = (path) => sequencer.api.request(path);
const health = async () => (await get("/health")).text();
const holdUp = async ({ api } = sequencer) =>
  (await (await api.request(`/pools/${pool.address}/quotes`)).json()).holdUp;
const page = async () =>
  decodePage(
    FIXED_EVENTS.pages,
    new Uint8Array(await (await get(`/pools/${pool.address}/pages/0`)).arrayBuffer()),
  );
const served = async () => (await page()).events.flatMap(({ commitment }) => commitment ?? []);
const deposit = async (commitment) =>
  client.waitForTransactionReceipt({ hash: await stack.deposit({ depositor: denied, commitment }) });
const caughtUp = async () =>
  eventually(async () => (await page()).block).toBe(Number(await client.getBlockNumber()));

test.each(["down", "omitting", "lagging", "refusing-logs"])(
  "an RPC that is %s is left for the other",
  async (fault) => {
    for (const rpc of [first, second]) {
      await caughtUp();
      const expected = [...(await served()), BigInt(1 + (await served()).length)];
      rpc.fault = fault;
      await deposit(expected.at(-1));
      await eventually(served).toEqual(expected);
      rpc.fault = "none";
    }
  },
);

test("a reorg that happened while it was down is rolled back, through RPCs that cap and rate-limit", async () => {
  const before = await served();
  const id = await client.snapshot();
  await deposit(100n);
  await eventually(served).toEqual([...before, 100n]);
  await sequencer.stop();

  await client.revert({ id });
  await client.mine({ blocks: 30 });
  await deposit(200n);
  [first.fault, second.fault] = ["range-capped", "rate-limited"];
  sequencer = await startSequencer(options);
  await eventually(served).toEqual([...before, 200n]);
  first.fault = second.fault = "none";
});

test("a batch waits for its confirmations and for a fresh list, and its refusals then have their reason", async () => {
  await client.increaseTime({ seconds: pool.maxWait });
  await client.mine({ blocks: 1 });
  await eventually(async () => (await page()).events.at(-1).kind).toBe("Sealed");
  await client.mine({ blocks: 2 });
  await caughtUp();

  await utimes(list, 0, 0);
  await eventually(health).toMatch(/"Screening":"The list deny.txt is too old/);
  expect(await queueOf(stack)).toMatchObject({ committed: 0 });
  await client.mine({ blocks: 1 });
  await caughtUp();
  await eventually(health).toMatch(/"Committing \w+":"The list deny.txt is too old/);
  expect(await queueOf(stack)).toMatchObject({ committed: 0 });

  await writeFile(list, denied);
  await eventually(() => queueOf(stack)).toMatchObject({ committed: 1 });
  const { refusals } = await (await get(`/pools/${pool.address}/refusals`)).json();
  expect(refusals.at(-1)).toMatchObject({ index: 0, verdict: "denied", lists: [{ name: "deny.txt" }] });
});

test("while gas is too dear for the day's budget, it seals nothing and tells clients to hold deposits back", async () => {
  async function setBaseFee(gwei) {
    await client.setNextBlockBaseFeePerGas({ baseFeePerGas: parseGwei(gwei) });
    await client.mine({ blocks: 1 });
  }
  await sequencer.stop();
  sequencer = await startSequencer({ ...options, dailyLoss: parseEther("0.05"), confirmations: 0 });
  await client.waitForTransactionReceipt({
    hash: await stack.deposit({ depositor: `0x${"aa".repeat(20)}`, commitment: 300n }),
  });
  await setBaseFee("200");
  await eventually(holdUp).toBe("gas");
  await client.increaseTime({ seconds: pool.maxWait });
  await setBaseFee("200");
  await eventually(health).toMatch(/"Sealing \w+":"Gas costs more than the fees/);
  expect((await page()).events.at(-1).kind).toBe("Deposited");

  await setBaseFee("1");
  await eventually(() => queueOf(stack)).toMatchObject({ committed: 2 });
  await eventually(holdUp).toBeUndefined();
  await utimes(list, 0, 0);
  await eventually(holdUp).toBe("fault");
  await writeFile(list, denied);
});

test("while the database is lost, the writer and a replica say so, and tell clients to hold deposits back", async () => {
  const replica = storage.url && (await startReplica({ ...options, databaseUrl: storage.url }));
  onTestFinished(() => replica?.stop());
  const holdUps = () => Promise.all([sequencer, replica ?? sequencer].map(holdUp));
  await eventually(holdUps).toEqual([undefined, undefined]);

  const lost = vi
    .spyOn((storage.url ? pg.Pool : PGlite).prototype, "query")
    .mockRejectedValue(new Error("Lost."));
  onTestFinished(() => lost.mockRestore());
  await eventually(holdUps).toEqual(["fault", "fault"]);
  await eventually(health).toMatch(/"Database":"[^"]*Lost/);
  if (replica)
    await eventually(async () => (await replica.api.request("/health")).text()).toContain(
      '"Reading the settings":"The database failed: Lost."',
    );
  lost.mockRestore();
  await eventually(holdUps).toEqual([undefined, undefined]);
});

test("batches are proved ahead and share a block, and a repeat is refused though its first deposit is in flight", async () => {
  const address = privateKeyToAddress(stack.keys[0]);
  const count = (blockTag) => client.getTransactionCount({ address, blockTag });
  await sequencer.stop();
  const [depositor] = await client.getAddresses();
  for (let at = 0n; at < 96n; at++) {
    const hash = await stack.deposit({
      depositor: at >> 5n === 1n ? denied : depositor,
      commitment: 1000n + (at % 95n),
    });
    await client.waitForTransactionReceipt({ hash });
  }
  await client.setAutomine(false);
  const before = await count("latest");
  sequencer = await startSequencer({ ...options, confirmations: 0 });
  await eventually(() => count("pending")).toBe(before + 3);
  await client.mine({ blocks: 1 });
  await client.setAutomine(true);
  await caughtUp();
  const commits = (await page()).events.filter(({ kind }) => kind === "Committed").slice(2);
  expect(commits.map(({ accepted }) => accepted)).toEqual([2 ** 32 - 1, 0, 2 ** 31 - 1]);
});

test("the health check and the metrics name an empty account, and no log names an RPC", async () => {
  const address = privateKeyToAddress(stack.keys[0]);
  await client.setBalance({ address, value: 0n });
  await eventually(health).toContain(`The account ${address.toLowerCase()} is empty`);
  expect((await get("/health")).status).toBe(503);
  const metrics = await (await get("/metrics")).text();
  expect(metrics).toContain('slotpool_failing{task="Account"} 1');
  expect(metrics).toMatch(/slotpool_requests_total\{route="\/pools\/:pool\/pages\/[^"]+",status="200"\} \d/);
  expect(metrics).toContain('slotpool_ledger{entry="income"} 0.064');
  expect(metrics).toContain('slotpool_jobs{state="waiting"} 0');
  expect(metrics).toMatch(/slotpool_refusals\{pool="\w+"\} 42/);

  await client.setBalance({ address, value: parseEther("1") });
  await eventually(health).toContain('"healthy":true');
  expect(logged.join()).toContain("Committed a batch");
  expect(logged.join()).not.toContain("127.0.0.1");
});

test("a client past the rate limit is refused, and the health check still answers", async () => {
  await sequencer.stop();
  sequencer = await startSequencer({ ...options, requestsPerMinute: 10 });
  const statuses = [];
  for (let asked = 0; asked < 11; asked++) statuses.push((await get(`/pools/${pool.address}/costs`)).status);
  expect(statuses).toEqual([...Array(10).fill(200), 429]);
  expect((await get("/health")).status).toBe(200);
});

test.each([
  [
    "with no list off the local chain",
    { deployment: { ...stack.deployment, chainId: 11155111 }, lists: { deny: [], allow: [] } },
    "without a screening list",
  ],
  [
    "on another chain's RPC",
    { deployment: { ...stack.deployment, chainId: 56 } },
    "is on chain 31337, not 56",
  ],
  [
    "with a hold that would miss its turn",
    { holdSeconds: 599 },
    "must together stay below the pool's turn of 600 s",
  ],
  [
    "with another key",
    { slotCircuit: await readCircuit(circuitFiles("withdraw"), "withdraw") },
    "does not belong to the pool",
  ],
])("it does not start %s", async (_, changes, message) => {
  await expect(startSequencer({ ...options, ...changes })).rejects.toThrow(message);
});

test("a sequencer whose key is replaced says so, and the new key commits from the same database", async () => {
  const privateKey = generatePrivateKey();
  const [old, next] = [stack.keys[0], privateKey].map(privateKeyToAddress);
  await sequencer.stop();
  sequencer = await startSequencer({ ...options, confirmations: 0 });
  const owner = createWalletClient({ account: stack.account, transport: http(stack.url) });
  const { calls } = await planReplacement(client, stack.deployment, old, next);
  await sendReplacement(client, owner, calls);
  await eventually(health).toContain(`has replaced the key of ${old.toLowerCase()}`);
  await eventually(holdUp).toBe("fault");
  expect((await page()).events.at(-1)).toMatchObject({ seat: 0, sequencer: next.toLowerCase() });
  await sequencer.stop();
  await expect(startSequencer(options)).rejects.toThrow("is not a sequencer");

  const { committed } = await queueOf(stack);
  await client.setBalance({ address: next, value: parseEther("1") });
  await deposit(400n);
  await client.increaseTime({ seconds: pool.maxWait });
  await client.mine({ blocks: 1 });
  sequencer = await startSequencer({ ...options, privateKey, confirmations: 0 });
  await eventually(() => queueOf(stack)).toMatchObject({ committed: committed + 1 });
});
