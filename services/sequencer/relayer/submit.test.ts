// Repeated submissions. The pool here is an address whose code the tests choose: e2e/relayer.spec.ts has real proofs.
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { afterAll, expect, test } from "vitest";
import { receivedSchema } from "../../../protocol/api.ts";
import { startAnvil } from "../../../tools/anvil.ts";
import { openDatabase } from "../../database.ts";
import { scratchStorage } from "../../storage.fixture.ts";
import { createJobStore } from "./jobs.ts";
import { createQuotes } from "./quotes.ts";
import { submitWithdrawal } from "./submit.ts";

const { client, stop } = await startAnvil();
const { storage, drop } = await scratchStorage();
const { db, close } = await openDatabase(storage, "sequencer");
afterAll(() => Promise.all([stop(), close().then(drop)]));

const newAddress = () => privateKeyToAddress(generatePrivateKey()).toLowerCase();
const proofOf = (x) => ({ a: [x, x], b: Array(2).fill([x, x]), c: [x, x] });
const FAILED = { state: "failed", reason: "Gas rose." };
const PAID = { state: "paid", transaction: "0x01" };

async function setUp({ speed = "now", wait = 0, affordsAlone = false } = {}) {
  const clock = { now: 1021 };
  const pricing = {
    feeOptions: async () => [{ speed, wait, fee: 100n, refund: 0n }],
    gasMoneyOf: () => 0n,
    affordsAlone: async () => affordsAlone,
    gasOf: async () => 100_000n,
  };
  const shared = { pool: newAddress(), relayer: newAddress(), secret: "s", pricing, now: () => clock.now };
  const quotes = createQuotes(shared);
  const jobs = createJobStore(db);
  const [quote] = await quotes.issue();
  const withdrawal = {
    proof: proofOf(1n),
    root: 1n,
    nullifierHash: 2n ** 253n,
    recipient: newAddress(),
    fee: quote.fee,
    refund: 0n,
  };
  // Each call has a context of its own, as a replica or a restarted writer would.
  const submit = (changes = {}, charge = async () => {}) =>
    submitWithdrawal(
      {
        ...shared,
        pool: { address: shared.pool },
        quotes,
        jobs: createJobStore(db),
        rpc: client,
        reverted: new Set(),
      },
      { quote, withdrawal: { ...withdrawal, ...changes } },
      charge,
    );
  const refuseAll = () => client.setCode({ address: shared.pool, bytecode: "0x5f5ffd" });
  return { clock, quote, jobs, submit, refuseAll, stored: () => jobs.list(shared.pool, "all") };
}

test.each([
  ["waits", null],
  ["is paid", PAID],
  ["has failed", FAILED],
])("a repeated submission gets the id of its job, which %s, and makes no other", async (_, outcome) => {
  const { clock, quote, jobs, submit, refuseAll, stored } = await setUp();
  const { id } = receivedSchema.parse({ id: await submit() });
  await jobs.settle(id, outcome, clock.now);
  expect(await submit()).toBe(id);

  await refuseAll();
  clock.now = quote.expiresAt + 1;
  expect(await submit({}, () => Promise.reject(new Error("Too many withdrawals")))).toBe(id);
  expect(await stored()).toMatchObject([{ id, outcome }]);
});

test("copies and new proofs of one payment that arrive together make one job", async () => {
  const { submit, stored } = await setUp();
  const ids = await Promise.all([1n, 1n, 1n, 2n, 3n, 4n].map((x) => submit({ proof: proofOf(x) })));
  expect(await stored()).toMatchObject([{ id: ids[0] }]);
  expect(new Set(ids).size).toBe(1);
});

test("processes that store jobs for one note at the same moment store one", async () => {
  const { jobs, submit, stored } = await setUp();
  await submit();
  const [{ pool, withdrawal, sendBy }] = await stored();
  for (let nullifierHash = 0n; nullifierHash < 5n; nullifierHash++) {
    const add = () =>
      jobs.addOnce({ id: crypto.randomUUID(), pool, withdrawal: { ...withdrawal, nullifierHash }, sendBy });
    await Promise.all(Array.from({ length: 8 }, add));
  }
  expect(await stored()).toHaveLength(6);
});

test("a copy is not refused because another was paid while it was being checked", async () => {
  const { clock, jobs, submit, refuseAll } = await setUp();
  let first;
  const slow = await submit({}, async () => {
    first = await submit();
    await jobs.settle(first, PAID, clock.now);
    await refuseAll();
  });
  expect(slow).toBe(first);
});

test("a note cannot be sent elsewhere while its job stands, and can be tried anew once that has failed", async () => {
  const { clock, jobs, submit } = await setUp();
  const id = await submit();
  await expect(submit({ recipient: newAddress() })).rejects.toThrow("already on its way");
  await jobs.settle(id, FAILED, clock.now);
  expect(await submit({ proof: proofOf(2n) })).not.toBe(id);
  expect(await submit()).toBe(id);
});

test("a job is kept for as long as its submission could make another", async () => {
  const { clock, quote, jobs, submit, stored } = await setUp();
  await jobs.settle(await submit(), FAILED, clock.now);
  const keptAfter = async (keepSeconds, late) => {
    await jobs.prune(keepSeconds, quote.expiresAt + late);
    return (await stored()).length;
  };
  expect([await keptAfter(0, 0), await keptAfter(1800, 60), await keptAfter(0, 60)]).toEqual([1, 1, 0]);
});

test("a higher fee for the same payment takes over its waiting job, and a lower one does not", async () => {
  const { jobs, submit, stored, refuseAll } = await setUp();
  const id = await submit();
  await jobs.markSigned([id], 7);
  await jobs.markSigned([id], 6);
  expect([await submit({ fee: 102n }), await submit({ fee: 102n }), await submit()]).toEqual([id, id, id]);
  await expect(submit({ fee: 101n })).rejects.toThrow("already on its way");
  await refuseAll();
  await expect(submit({ fee: 103n })).rejects.toThrow("refuses this withdrawal");
  expect(await stored()).toMatchObject([{ id, nonce: 7, withdrawal: { fee: 102n } }]);
});

test("a batched withdrawal to a recipient with code goes at once, or is refused if its discount cannot be borne", async () => {
  const recipient = newAddress();
  await client.setCode({ address: recipient, bytecode: "0x00" });
  const [rich, poor] = [
    await setUp({ speed: "batched", wait: 60, affordsAlone: true }),
    await setUp({ speed: "batched", wait: 60 }),
  ];
  await rich.submit({ recipient });
  await expect(poor.submit({ recipient })).rejects.toThrow("cannot share");
  await poor.submit();
  expect([...(await rich.stored()), ...(await poor.stored())]).toMatchObject([
    { sendBy: 1021 },
    { sendBy: 1081 },
  ]);
});
