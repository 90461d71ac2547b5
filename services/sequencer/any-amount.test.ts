// A sequencer in seat 0 of an any-amount pool, with real proofs. The tests play seat 1, and follow on from each other.
import { utimes, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pino } from "pino";
import { parseEther, parseGwei } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { afterAll, expect, onTestFinished, test } from "vitest";
import * as z from "zod/mini";
import { amountPoolAbi } from "../../protocol/abi.ts";
import { AMOUNT_EVENTS } from "../../protocol/any-amount/events.ts";
import { gapOf, listedBy, listTree } from "../../protocol/any-amount/lists.ts";
import { changeOf, depositCommitment, nullifierHashOf, viewKeyOf } from "../../protocol/any-amount/note.ts";
import { latestPath, spendStatement } from "../../protocol/any-amount/statements.ts";
import { quotesSchema, submissionSchema, withdrawalSchema } from "../../protocol/api.ts";
import { leavesOf, unpack } from "../../protocol/batch.ts";
import { encodeCommitLate, encodeWithdrawals } from "../../protocol/calls.ts";
import { withdrawContext } from "../../protocol/context.ts";
import { decodePage } from "../../protocol/pages.ts";
import { slotStatement } from "../../protocol/slot-statement.ts";
import { entryState } from "../../protocol/snapshot.ts";
import { prove } from "../../prover/groth16.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { followPool, poolSystem } from "../../sdk/chain/pool.ts";
import { circuitFiles } from "../../tools/build/circuits.ts";
import { readCircuit } from "../../tools/keys-folder.ts";
import { localPrices } from "../../tools/local/settings.ts";
import { startTestStack } from "../../tools/test-stack.ts";
import { scratchStorage } from "../storage.fixture.ts";
import { startReplica } from "./replica.ts";
import { startSequencer } from "./sequencer.ts";

const stack = await startTestStack(2, {
  maxWait: 1000,
  turnLength: 60,
  commitDeadline: 10_000,
  listLife: 1e6,
});
const { client, amountPool: pool } = stack;
await client.setBlockTimestampInterval({ interval: 1 });
const place = { chainId: stack.deployment.chainId, pool: pool.address };
const [relayer, otherSeat] = stack.keys.map((key) => privateKeyToAddress(key).toLowerCase());
const [alice, bob, carol, mallory] = (await client.getAddresses()).map((each) => each.toLowerCase());
const hashes = await loadHashes();
const hash = hashes.node;
const [slotCircuit, spendCircuit] = await Promise.all(
  ["slot", "spend"].map((name) => readCircuit(circuitFiles(name), name)),
);

const list = join(stack.folder, "deny.json");
const deny = (...addresses) => writeFile(list, JSON.stringify(addresses));
await deny(mallory);
const { storage, drop } = await scratchStorage();
const prices = localPrices([]);
const options = {
  storage,
  deployment: stack.deployment,
  rpcUrls: [stack.url],
  privateKey: stack.keys[0],
  slotCircuit,
  lists: { deny: [list], allow: [], reloadSeconds: 60, maxAgeSeconds: 3600 },
  ...prices,
  relaying: { ...prices.relaying, bundleWaitSeconds: 3600 },
  confirmations: 0,
  holdSeconds: 0,
  requestsPerMinute: 100_000,
  pollMs: 100,
  log: pino({ level: "silent" }),
};
let sequencer = await startSequencer(options);
afterAll(async () => {
  await sequencer.stop();
  await Promise.all([stack.close(), drop()]);
});

const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });
const get = (path) => sequencer.api.request(path);
const json = async (path) => (await get(path)).json();
const problem = async (loop) => (await json("/health")).problems[`${loop} ${pool.address}`];
const jobOf = ({ id, error }) => (id ? json(`/jobs/${id}`) : { error });
const page = async (api = sequencer.api) =>
  decodePage(
    AMOUNT_EVENTS.pages,
    new Uint8Array(await (await api.request(`/pools/${pool.address}/pages/0`)).arrayBuffer()),
  );
const posts = async () =>
  (await page()).events.filter(({ kind, seat }) => kind === "ListPosted" && seat === 0);

const follower = followPool(poolSystem(pool, hashes), pool, { rpc: client });
const look = () => follower.refresh().then(() => follower.latest().snapshot);
const batchOf = async (number) => (await look()).state.batches[number];
const listed = async () => [...listedBy((await look()).state, 0)];
const sealed = (number) => eventually(async () => (await look()).state.openBatch).toBe(number + 1);

/** Moves the chain's clock on, and waits for the sequencer to see that. */
async function pass(seconds) {
  await client.setNextBlockTimestamp({ timestamp: (await client.getBlock()).timestamp + BigInt(seconds) });
  await client.mine({ blocks: 1 });
  const { number } = await client.getBlock();
  await eventually(async () => (await page()).block).toBeGreaterThanOrEqual(Number(number));
}

/** Waits until the sequencer has sent a transaction, and mines another before it. */
async function overtake(call) {
  const count = (blockTag) => client.getTransactionCount({ address: relayer, blockTag });
  await eventually(async () => (await count("pending")) - (await count("latest"))).toBe(1);
  const fees = { maxFeePerGas: parseGwei("100"), maxPriorityFeePerGas: parseGwei("50") };
  await call({ ...fees, gas: 1_000_000n });
  await client.mine({ blocks: 1 });
  await client.setAutomine(true);
}

const write = (account, functionName, args, more) =>
  client.writeContract({
    address: pool.address,
    abi: amountPoolAbi,
    account,
    functionName,
    args,
    gas: 200_000n,
    ...more,
  });
const mined = async (sent) =>
  expect(await client.waitForTransactionReceipt({ hash: await sent })).toMatchObject({ status: "success" });

const SPEND_KEY = 7n;
const HELD = parseEther("5");
const viewKey = viewKeyOf(hash, SPEND_KEY);
const deposit = (from) =>
  mined(
    write(from, "deposit", [depositCommitment(hash, viewKey, from), from, HELD], {
      value: HELD + pool.commitFee,
    }),
  );
const quoteFor = async (speed) =>
  quotesSchema.parse(await json(`/pools/${pool.address}/quotes`)).quotes.find((each) => each.speed === speed);
const recipientOf = (index) => privateKeyToAddress(`0x${String(index + 1).repeat(64)}`).toLowerCase();
const received = (index) => client.getBalance({ address: recipientOf(index) });

/** Proves that Alice's deposit `index` pays `coins`, under the list that `seat` has now. */
async function spend(index, coins, { fee }, seat = 0) {
  const snapshot = await look();
  const note = { index, origin: alice, held: HELD, nullifierHash: nullifierHashOf(hash, viewKey, index) };
  const payment = { recipient: recipientOf(index), relayer, fee, refund: 0n };
  const amount = parseEther(coins) + fee + pool.commitFee;
  const change = changeOf(hash, viewKey, note, amount);
  const gap = gapOf(listTree(hash, listedBy(snapshot.state, seat)), alice);
  const path = latestPath(snapshot, hash, index);
  const claim = { amount, change, gap, context: withdrawContext(place, payment) };
  const { proof } = await prove(spendCircuit, spendStatement(SPEND_KEY, note, path, claim));
  return { ...note, ...payment, ...claim, ...gap, proof, root: path.root, seat: BigInt(seat), isExit: false };
}

async function submit(withdrawal, quote, { address } = pool) {
  const response = await sequencer.api.request(`/pools/${address}/withdrawals`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(z.encode(submissionSchema, { withdrawal, quote })),
  });
  return { status: response.status, ...(await response.json()) };
}

const NOT_USABLE = /list that the proof names is not usable/;

test("a commitment is accepted again and again, and no list is posted until a deposit is", async () => {
  await pass(pool.listLife / 2);
  for (const from of [alice, alice, alice, alice, bob, carol, mallory]) await deposit(from);
  expect(await posts()).toEqual([]);
  await pass(pool.maxWait);
  await eventually(async () => (await batchOf(0)).accepted).toBe(0b0111111);
  await eventually(posts).toMatchObject([{ added: [], removed: [] }]);
});

test("a depositor who is listed after the commit is shut out, and a job under the old list is proved again", async () => {
  const quote = await quoteFor("batched");
  const old = await spend(0, "1.25", quote);
  const refused = async (...given) => JSON.stringify(await submit(...given));
  expect(await refused({ ...old, isExit: true }, quote)).toMatch(/400.*An exit pays no fee/);
  expect(await refused(withdrawalSchema.parse(z.encode(withdrawalSchema, old)), quote)).toMatch(
    /400.*an any-amount pool/,
  );
  expect(await refused(old, quote, stack.pool)).toMatch(/400.*This is a fixed pool/);
  expect(await refused({ ...old, seat: 2n }, quote)).toMatch(NOT_USABLE);

  // Both seats have the empty list, so one proof holds under either. The job fails only if it has moved to seat 0's.
  const job = await submit({ ...old, seat: 1n }, quote);
  const waiting = await jobOf(job);
  expect(await submit(old, { ...quote, ticket: "run out" })).toEqual(job);
  expect(await jobOf(job)).toEqual(waiting);
  await deny(mallory, bob);
  await eventually(() => jobOf(job)).toEqual({ state: "failed", reason: expect.stringMatching(NOT_USABLE) });
  expect(await listed()).toEqual([bob]);
  expect((await json(`/pools/${pool.address}/refusals`)).listings).toMatchObject([
    { depositor: bob, verdict: "denied", lists: [{ name: "deny.json" }] },
  ]);

  expect(await jobOf(await submit(await spend(0, "1.25", quote), { ...quote, ticket: "run out" }))).toEqual(
    waiting,
  );
});

test("spends share a transaction in which their change seals a batch, and a commit accepts that change", async () => {
  for (let count = 0; count < 15; count++) await deposit(mallory);
  const quote = await quoteFor("now");
  const job = await submit(await spend(1, "0.5", quote), quote);
  await eventually(() => jobOf(job)).toMatchObject({ state: "paid" });
  expect([await received(0), await received(1)]).toEqual([parseEther("1.25"), parseEther("0.5")]);
  const { logs } = await client.getTransactionReceipt({ hash: (await jobOf(job)).transaction });
  expect(logs).toHaveLength(3);
  await eventually(async () => (await json(`/pools/${pool.address}/costs`)).withdrawal?.count).toBe(2);

  await pass(pool.turnLength);
  await eventually(async () => (await batchOf(1)).accepted).toBe(1 << 15);
  expect((await json(`/pools/${pool.address}/refusals`)).refusals[0]).toMatchObject({
    index: 30,
    depositor: mallory,
  });
});

test("with a list that is too old, change beside a deposit is sealed, and committed once that has expired", async () => {
  await utimes(list, 0, 0);
  await deposit(carol);
  await pass(pool.maxWait);
  await sealed(2);
  await eventually(() => problem("Committing")).toMatch(/deny.json is too old/);
  await pass(pool.commitDeadline + 1);
  await eventually(async () => (await batchOf(2)).late).toBe(0b01);
  const snapshot = await look();
  expect([32, 33].map((index) => entryState(snapshot, index).state)).toEqual(["spendable", "expired"]);
});

test("a spend that reverts because its list moved on is not held against its note", async () => {
  const quote = await quoteFor("now");
  const withdrawal = await spend(2, "2", quote, 1);
  await client.setAutomine(false);
  const job = await submit(withdrawal, quote);
  await overtake((fees) => write(otherSeat, "postList", [1n, [], []], fees));
  await eventually(() => jobOf(job)).toEqual({ state: "failed", reason: expect.stringMatching(NOT_USABLE) });

  await mined(write(otherSeat, "postList", [withdrawal.listRoot, [], []]));
  const again = await submit(withdrawal, { ...quote, ticket: "run out" });
  await eventually(() => jobOf(again)).toMatchObject({ state: "paid" });
  expect(await received(2)).toBe(parseEther("2"));

  await deposit(carol);
  await pass(pool.maxWait + pool.turnLength);
  await sealed(3);
});

test("a job is not paid by another amount to its recipient", async () => {
  const quote = await quoteFor("batched");
  const [waiting, other] = [await spend(3, "3", quote), await spend(3, "0.1", quote)];
  const job = await submit(waiting, quote);
  expect(await submit(other, quote)).toMatchObject({ status: 409 });
  await mined(
    client.sendTransaction({
      account: carol,
      to: pool.address,
      data: encodeWithdrawals(pool, [other], relayer),
    }),
  );
  await eventually(() => jobOf(job)).toEqual({
    state: "failed",
    reason: "This note has already been withdrawn.",
  });
});

test("a batch of only change needs no list, and its commit is proved again when a late commit gets in first", async () => {
  const { era, state } = await look();
  const { entries, change } = state.batches[3];
  const leaves = leavesOf({ entries, accepted: change });
  const statement = slotStatement(hash, era, { ...place, sequencer: carol, batch: 3, leaves });
  const { proof } = await prove(slotCircuit, statement);
  const data = encodeCommitLate({
    batch: 3,
    entries: unpack(entries),
    isAlone: false,
    newRoot: statement.signals.newRoot,
    proof,
  });

  // Seat 1 has the first turn for batch 3, and seat 0 for batch 4.
  await pass(pool.maxWait);
  await sealed(4);
  await client.setAutomine(false);
  await pass(pool.commitDeadline - pool.maxWait);
  await overtake((fees) => client.sendTransaction({ account: carol, to: pool.address, data, ...fees }));
  expect((await look()).state).toMatchObject({ lateBatches: [2, 3], nextBatch: 2 });
  await eventually(async () => (await batchOf(4)).accepted).toBe(1);
});

test("a list is renewed only from screening that is current, and is not shortened by one that cannot be read", async () => {
  const before = (await posts()).length;
  await pass(pool.listLife / 2);
  await writeFile(list, "[");
  await eventually(async () => (await json("/health")).problems["Reading the lists"]).toMatch(
    /last good edition stands/,
  );
  expect(await problem("Listing")).toMatch(
    /list on chain is not being kept current. The list deny.json is too old/,
  );
  expect([(await posts()).length, await listed()]).toEqual([before, [bob]]);

  await deny(mallory, bob);
  await eventually(async () => (await posts()).slice(before)).toMatchObject([{ added: [], removed: [] }]);
  await eventually(() => json("/health")).toMatchObject({ healthy: true });
});

test("a wrong root in its seat is put right", async () => {
  const { lists } = await look();
  await mined(write(relayer, "postList", [1n, [alice], []]));
  await eventually(async () => (await look()).lists[0].root).toBe(lists[0].root);
  expect(await listed()).toEqual([bob]);
});

test("with the budget spent, an address is still listed at once, and a removal waits for the next renewal", async () => {
  await sequencer.stop();
  sequencer = await startSequencer({ ...options, dailyLoss: parseEther("-1") });
  await deny(bob, carol);
  await eventually(listed).toEqual([bob, carol]);
  await deny(carol);
  await eventually(() => problem("Listing")).toMatch(/not being kept current. Gas costs more/);
  expect(await (await get("/metrics")).text()).toContain(`slotpool_listed{pool="${pool.address}"} 2`);
  await pass(pool.listLife / 2);
  await eventually(listed).toEqual([carol]);
  await eventually(() => problem("Listing")).toBeUndefined();
});

test.runIf(storage.url)("a replica serves the same events and listings", async () => {
  const replica = await startReplica({ ...options, databaseUrl: storage.url });
  onTestFinished(replica.stop);
  const path = `/pools/${pool.address}/refusals`;
  expect(await (await replica.api.request(path)).json()).toEqual(await json(path));
  expect((await json(path)).listings).toMatchObject([{ depositor: carol }]);
  expect((await page(replica.api)).events).toEqual((await page()).events);
});
