import { afterAll, expect, test } from "vitest";
import { poolAbi } from "../../protocol/abi.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage } from "../../protocol/pages.ts";
import { encodeLog } from "../../tools/encode-log.ts";
import { localPrices } from "../../tools/local/settings.ts";
import { openDatabase } from "../database.ts";
import { scratchStorage } from "../storage.fixture.ts";
import { createLogStore } from "./log-store.ts";
import { createJobStore } from "./relayer/jobs.ts";
import { loadRelayerConfig, saveRelayerConfig } from "./relayer/settings.ts";
import { createDecisionStore } from "./screening/decisions.ts";
import { followStoredPages } from "./stored-pages.ts";

const { storage, drop } = await scratchStorage();
const { db, close } = await openDatabase(storage, "sequencer");
afterAll(() => close().then(drop));

const pool = `0x${"11".repeat(20)}`;
const at = (block, fork = "a") => ({ block, blockHash: `0x${fork}${block}` });
const deposit = (index, place, commitment) => ({
  ...place,
  ...encodeLog(poolAbi, { kind: "Deposited", commitment, depositor: pool, index }),
  logIndex: index,
  transaction: "0x01",
});

test("a replica's pages follow the stored logs, also through a reorg that they slept through", async () => {
  const store = createLogStore(db, pool);
  const pages = followStoredPages(undefined, store, FIXED_EVENTS);
  async function served() {
    await pages.refresh();
    return decodePage(FIXED_EVENTS.pages, pages.page(0).bytes).events.map(({ commitment }) => commitment);
  }
  await store.replace(undefined, [deposit(0, at(1), 10n), deposit(1, at(1), 11n)], at(2));
  expect(await served()).toEqual([10n, 11n]);
  await store.replace(at(2), [deposit(2, at(3), 12n)], at(3));
  expect(await served()).toEqual([10n, 11n, 12n]);

  await store.replace(
    await store.lastBlockBefore(3),
    [deposit(2, at(3, "b"), 22n), deposit(3, at(4, "b"), 23n)],
    at(5, "b"),
  );
  expect(await served()).toEqual([10n, 11n, 22n, 23n]);
});

test("logs and their cursor are stored together or not at all", async () => {
  const store = createLogStore(db, "0x02");
  await expect(
    store.replace(undefined, [deposit(0, at(1), 1n), deposit(0, at(1), 1n)], at(1)),
  ).rejects.toThrow();
  expect(await store.load()).toEqual({ logs: [], cursor: undefined });
});

test("a batch that is screened again keeps the later decisions, and only refusals are served", async () => {
  const store = createDecisionStore(db, { address: pool });
  const lists = [{ name: "'; drop table decisions; --", sha256: "ab", date: "2026-12-30" }];
  const decided = (...verdicts) =>
    verdicts.map((verdict) => ({ commitment: 1n, depositor: pool, verdict, lists }));
  await store.record(2, decided("denied", "accepted"));
  await store.record(2, decided("accepted", "not-allowed"));
  expect(await store.refusals()).toEqual([{ index: 65, depositor: pool, verdict: "not-allowed", lists }]);
});

const conditions = {
  rates: { a: 5n },
  expired: ["a"],
  budget: 2n ** 70n,
  pools: { a: { openCount: 3, hasFault: false } },
};
const config = {
  chainId: 97,
  relayer: pool,
  quoteSecret: "s",
  settings: localPrices([]).relaying,
  conditions,
};

test("a database is refused for a second chain", async () => {
  await saveRelayerConfig(db, config);
  await expect(saveRelayerConfig(db, { ...config, chainId: 56 })).rejects.toThrow("belongs to chain 97");
  expect(await loadRelayerConfig(db)).toEqual(config);
});

test("a replica is told when no writer has made the tables", async () => {
  await db.execute("alter table terms rename to absent");
  await expect(loadRelayerConfig(db)).rejects.toThrow("Start one before its replicas.");
  await db.execute("alter table absent rename to terms");
});

test("a job keeps every digit of its withdrawal, and its nonce until the key changes", async () => {
  const jobs = createJobStore(db);
  const pair = [2n ** 255n, 1n];
  const proof = { a: pair, b: [pair, pair], c: pair };
  const withdrawal = {
    proof,
    root: 2n ** 253n + 1n,
    nullifierHash: 3n,
    recipient: pool,
    fee: 10n ** 18n + 1n,
    refund: 0n,
  };
  const { id } = await jobs.addOnce({ id: crypto.randomUUID(), pool, withdrawal, sendBy: 2 ** 33 });
  await saveRelayerConfig(db, config);
  await jobs.markSigned([id], 5);
  await saveRelayerConfig(db, config);
  expect(await jobs.list(pool, "waiting")).toMatchObject([{ id, withdrawal, sendBy: 2 ** 33, nonce: 5 }]);
  await saveRelayerConfig(db, { ...config, relayer: "0x02" });
  expect(await jobs.list(pool, "waiting")).toMatchObject([{ nonce: null }]);
});
