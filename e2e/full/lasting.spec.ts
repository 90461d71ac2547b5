// What a service must do to run for months: stay the same size, and never idle without its database.
import { randomBytes } from "node:crypto";
import { rm } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "@playwright/test";
import { execa } from "execa";
import { pino } from "pino";
import { toHex } from "viem";
import { openDatabase } from "../../services/database.ts";
import { closeServer, listen } from "../../services/http.ts";
import { createLedger } from "../../services/ledger.ts";
import { createLoops } from "../../services/loops.ts";
import { startNat, startPgBouncer } from "../../services/pooler.fixture.ts";
import { rowOf, submissionOf } from "../../services/results/submission.fixture.ts";
import { openLists } from "../../services/screening/lists.ts";
import { createLogStore } from "../../services/sequencer/log-store.ts";
import { relayerConfigs } from "../../services/sequencer/schema.ts";
import { editionStore } from "../../services/sequencer/screening/editions.ts";
import { folderBytes, scratchStorage } from "../../services/storage.fixture.ts";
import { printedUrl, scratchFolder, slotpool } from "../stack.ts";

const LOOPS = 100;
const TURNS = 1_000_000;
const RELOADS = 1000;
const BLOCKS_PER_RELOAD = 10;

function heapBytes() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return process.memoryUsage().heapUsed;
}

test("a million turns of the loops and 1,000 reloads of a list leave the heap and the database flat", async () => {
  const folder = await scratchFolder();
  const { db, check, close } = await openDatabase({ folder }, "sequencer");
  const randomHex = (bytes) => toHex(randomBytes(bytes));
  const list = Array.from({ length: 10_000 }, () => randomHex(20)).join("\n");
  let downloads = 0;
  const server = await listen((_, response) => response.end(list, () => downloads++), 0);
  const loops = createLoops(pino({ level: "silent" }));
  const deny = [`http://127.0.0.1:${server.address().port}/deny.txt`];
  const settings = { deny, allow: [], reloadSeconds: 0, maxAgeSeconds: 3600 };
  const lists = await openLists(editionStore(db), settings, Date.now, loops.signal);
  const [logs, ledger] = [createLogStore(db, randomHex(20)), createLedger(db, 0n)];
  await db
    .insert(relayerConfigs)
    .values({ relayer: randomHex(20), chainId: 1, quoteSecret: "", settings: {} });

  let [turns, block] = [0, 0];
  for (let loop = 0; loop < LOOPS; loop++) loops.start(`Loop ${loop}`, 0, async () => turns++);

  /** Goes on until `share` of the whole run is done, with the writes that a sequencer makes at each block. */
  async function runTo(share) {
    while (downloads < share * RELOADS) {
      await lists.reload();
      for (let made = 0; made < BLOCKS_PER_RELOAD; made++) {
        await logs.replace(undefined, [], { block: ++block, blockHash: randomHex(32) });
        await ledger.book(0, { cost: 1n });
        await db.update(relayerConfigs).set({ settings: { conditions: randomHex(300) } });
      }
      await check();
    }
    await expect.poll(() => turns, { timeout: 600_000, intervals: [100] }).toBeGreaterThan(share * TURNS);
    return {
      turns,
      downloads,
      block,
      heap: heapBytes(),
      rss: process.memoryUsage.rss(),
      folder: await folderBytes(folder),
    };
  }

  try {
    // The first fifth of a run is a warm-up, in which code is compiled and caches fill.
    const [before, after] = [await runTo(0.2), await runTo(1.2)];
    console.table([before, after]);
    expect(after.heap - before.heap).toBeLessThan(3e6);
    const tables = await db.execute(
      "select sum(pg_total_relation_size(relid)) as bytes from pg_stat_user_tables",
    );
    expect(Number(tables.rows[0].bytes)).toBeLessThan(2e6);
    // For a short while the write-ahead log can have a second segment of 17 MB.
    expect(after.folder - before.folder).toBeLessThan(18e6);
    expect(loops.problems()).toEqual({});
  } finally {
    await loops.stop();
    await Promise.all([close(), closeServer(server)]);
    await rm(folder, { recursive: true });
  }
});

test("through PgBouncer, a writer recovers from a reset, and exits with an error once another has taken over", async () => {
  test.skip(!process.env.TEST_DATABASE_URL, "It needs the PostgreSQL server that TEST_DATABASE_URL names.");
  const { storage, drop } = await scratchStorage();
  const pooler = await startPgBouncer(storage.url);
  const nat = await startNat(pooler.url);
  const services = [];
  function start(url) {
    const service = slotpool(["results", "--port", "0", "--json"], { env: { DATABASE_URL: url } });
    services.push(service);
    return printedUrl(service);
  }

  try {
    const url = await start(nat.url);
    nat.forget("reset");
    const download = () => fetch(`${url}/results.json`).then((response) => response.json());
    await expect(download).toPass({ intervals: [3000], timeout: 60_000 });

    nat.setDown(true);
    nat.forget("reset");
    await start(pooler.url);
    nat.setDown(false);
    expect(await services[0]).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("slotpool: Another results process writes to this database."),
    });
  } finally {
    for (const service of services) service.kill();
    await Promise.all(services);
    nat.stop();
    await pooler.stop();
    await drop();
  }
});

test("a service whose database can write no more exits with the cause, and opens again", async () => {
  test.skip(process.platform !== "linux", "It needs prlimit.");
  const folder = await scratchFolder();
  const body = JSON.stringify(submissionOf([rowOf([97, 98, 99, 100, 101, 102, 103])]));
  for (const isFull of [true, false]) {
    const service = slotpool(["results", "--port", "0", "--json", "--data", folder], {
      timeout: 120_000,
      // The limit below also sends a signal, which a full disk does not.
      nodeOptions: ["--import", 'data:text/javascript,process.on("SIGXFSZ", () => {})'],
      killSignal: "SIGKILL",
    });
    const url = await printedUrl(service);
    // A limit on the size of files fails a write as a full disk does.
    if (isFull) await execa("prlimit", ["--pid", String(service.pid), "--fsize=100000"]);
    const { status } = await fetch(`${url}/submissions`, { method: "POST", body });
    expect(status).toBe(isFull ? 500 : 201);
    if (!isFull) service.kill("SIGTERM");
    const crashed = {
      exitCode: 1,
      stderr: expect.stringMatching(/slotpool: The database in .* has crashed \(could not write/),
    };
    expect(await service).toMatchObject(isFull ? crashed : { exitCode: 0 });
  }
  await rm(folder, { recursive: true });
});
