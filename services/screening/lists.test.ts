import { createHash } from "node:crypto";
import { mkdir, mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { sql } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { afterAll, expect, test } from "vitest";
import { openDatabase } from "../database.ts";
import { closeServer, listen } from "../http.ts";
import { editionStore } from "../sequencer/screening/editions.ts";
import { scratchStorage } from "../storage.fixture.ts";
import { openLists } from "./lists.ts";
import { advancedXml, sdnXml } from "./ofac.fixture.ts";
import { readList } from "./read-list.ts";

const [a, b, other] = ["aa", "bb", "cc"].map((byte) => `0x${byte.repeat(20)}`);
const IDS = [
  ["Digital Currency Address - ETH", ` 0x${"Aa".repeat(20)} `],
  ["Digital Currency Address - NEW", b],
  ["Digital Currency Address - XBT", "1BoatSLRHtKNngkdXEeobR76b53LETtpyT"],
  ["Digital Currency Address - ETH", `${other}c`],
  ["Passport", other],
];

let answer;
const server = await listen((request, response) => answer(response, request), 0);
const url = `http://127.0.0.1:${server.address().port}/lists/sdn.xml?token=secret`;
const serve = (body) => {
  answer = (response) => response.end(body);
};
const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
const { storage, drop } = await scratchStorage();
const { db, close } = await openDatabase(storage, "sequencer");
afterAll(() => Promise.all([closeServer(server), close().then(drop), rm(folder, { recursive: true })]));

test.each([
  ["sdn", sdnXml(IDS)],
  ["sdn-advanced", advancedXml(IDS)],
  ["sdn", Buffer.from(`\ufeff${sdnXml(IDS)}`, "utf16le")],
])("OFAC's %s form gives every EVM address under any currency's label (%#)", async (format, body) => {
  serve(body);
  const sha256 = createHash("sha256").update(body).digest("hex");
  expect(await readList(url)).toMatchObject({
    format,
    addresses: [a, b],
    skipped: 2,
    date: "2026-03-04",
    sha256,
  });
});

test("a spreadsheet's Unicode text is read", async () => {
  serve(Buffer.from(`\ufeffName\tAddress\r\nZoë\t${a}\r\n`, "utf16le"));
  expect((await readList(url)).addresses).toEqual([a]);
});

const BAD_DOWNLOADS = {
  "status 404": (response) => response.writeHead(404).end(),
  "It is empty": (response) => response.end(),
  "holds no address": (response) => response.end("# Our list of"),
  "It is HTML or": (response) => response.end("<!DOCTYPE html><title>Moved</title>"),
  "It is HTML, or XML": (response) => response.end("<html><p>Sign in"),
  "XML is cut off": (response) => response.end(sdnXml(IDS).slice(0, -200)),
  "has 9 entries, and has 5": (response) => response.end(sdnXml(IDS, 9)),
  "nested too deeply": (response) => response.end(`<sdnList>${"<a>".repeat(100)}`),
  "cannot be read": (response) =>
    response.writeHead(200, { "content-length": 86 }).write(`${a}\n`, () => response.destroy()),
};

test("a bad download keeps the last good list, even over a restart, until that is too old", async () => {
  let skipped = 0;
  const now = () => Date.now() + 1000 * skipped;
  const settings = { deny: [url], allow: [], reloadSeconds: 10, maxAgeSeconds: 1000 };
  const addressesOf = async (lists) => [...(await lists.current())[0].addresses];
  answer = BAD_DOWNLOADS["status 404"];
  await expect(openLists(editionStore(db), settings, now)).rejects.toThrow("The list sdn.xml is unusable");

  serve(sdnXml(IDS));
  const lists = await openLists(editionStore(db), settings, now);
  for (const [message, bad] of Object.entries(BAD_DOWNLOADS)) {
    [answer, skipped] = [bad, skipped + 11];
    await expect(lists.reload()).rejects.toThrow(message);
    expect(await addressesOf(lists)).toEqual([a, b]);
  }
  const restarted = await openLists(editionStore(db), settings, now);
  expect(await addressesOf(restarted)).toEqual([a, b]);

  serve(JSON.stringify([b]));
  skipped += 11;
  await restarted.reload();
  expect(await addressesOf(restarted), "a list is replaced, never merged").toEqual([b]);
  skipped += 1000;
  await expect(restarted.current()).rejects.toThrow(/sdn.xml is too old.*Screening is paused/);
});

test("an edit of a file applies at once, and a file that nothing renews grows too old", async () => {
  const path = join(folder, "ours.csv");
  await writeFile(path, a);
  const lists = await openLists(
    editionStore(db),
    { deny: [], allow: [path], reloadSeconds: 3600, maxAgeSeconds: 60 },
    Date.now,
  );
  await writeFile(path, `${a}\n${b}`);
  expect(await lists.current()).toMatchObject([
    { kind: "allow", label: { name: "ours.csv" }, addresses: new Set([a, b]) },
  ]);
  await utimes(path, 0, 0);
  await expect(lists.current()).rejects.toThrow("too old");
});

test("a blank file may start a local list, but never empties one", async () => {
  const path = join(folder, "blank.txt");
  const settings = { deny: [path], allow: [], reloadSeconds: 3600, maxAgeSeconds: 60 };
  await writeFile(path, "");
  await expect(openLists(editionStore(db), settings, Date.now)).rejects.toThrow("It is empty");
  const lists = await openLists(editionStore(db), { ...settings, mayStartBlank: true }, Date.now);
  for (const text of [a, ""]) {
    await writeFile(path, text);
    expect(await lists.current()).toMatchObject([{ addresses: new Set([a]) }]);
  }
});

/** Follows one list on a clock that `after` moves. `banned` gives every address in force, with its edition's hash. */
async function follow(source, kind = "deny") {
  let skipped = 0;
  const settings = { deny: [], allow: [], [kind]: [source], reloadSeconds: 100, maxAgeSeconds: 1e6 };
  const open = () => openLists(editionStore(db), settings, () => Date.now() + 1000 * skipped);
  let lists = await open();
  return {
    lists: () => lists,
    async restart() {
      lists = await open();
    },
    /** Moves the clock, reloads, and returns every address in force. */
    async after(seconds) {
      skipped += seconds;
      await lists.reload().catch(() => {});
      return (await lists.current()).flatMap(({ addresses }) => [...addresses]).sort();
    },
  };
}
const sha256Of = (text) => createHash("sha256").update(text).digest("hex");

test.each(["file", "URL"])("a text %s that is cut off anywhere lifts no ban", async (kind) => {
  const source = kind === "URL" ? `${url}&cut` : join(folder, "cut.txt");
  const publish = (text) => (kind === "URL" ? serve(text) : writeFile(source, text));
  const whole = `# Ours\n${a}\n${b}\n`;
  await publish(whole);
  const list = await follow(source);
  for (let length = 0; length < whole.length; length++) {
    for (const text of [whole.slice(0, length), whole]) {
      await publish(text);
      expect(await list.after(101), text).toEqual([a, b]);
    }
  }
});

test("an addition applies at once, and a removal once a later reading confirms it, over a restart too", async () => {
  const path = join(folder, "edited.txt");
  const [before, after] = [`${a}\n${b}\n`, `${a}\n${other}\n`];
  await writeFile(path, before);
  const list = await follow(path);
  await writeFile(path, after);
  expect(await list.after(0)).toEqual([a, b, other]);
  await list.restart();
  expect(await list.lists().current(), "a refusal cites an edition that has the address").toMatchObject([
    { label: { sha256: sha256Of(after) }, addresses: new Set([a, other]) },
    { label: { sha256: sha256Of(before) }, addresses: new Set([b]) },
  ]);
  await writeFile(path, `${after}# A further edit does not start the wait again`);
  expect(await list.after(60)).toEqual([a, b, other]);
  expect(await list.after(41)).toEqual([a, other]);
  await list.restart();
  expect(await list.after(0)).toEqual([a, other]);

  await writeFile(path, a);
  await list.after(0);
  await rm(path);
  expect(await list.after(1000), "a failed reading confirms nothing").toEqual([a, other]);
});

test("a removal from an allow list applies at once", async () => {
  const path = join(folder, "allowed.txt");
  await writeFile(path, `${a}\n${b}`);
  const list = await follow(path, "allow");
  await writeFile(path, a);
  expect(await list.after(0)).toEqual([a]);
});

test("a large list is stored only when it changes, and its faults are named", async () => {
  const many = Array.from({ length: 3000 }, (_, at) => `0x${sha256Of(String(at)).slice(0, 40)}`).sort();
  const source = `${url}&large`;
  const stored = async () => {
    const query = sql`select fresh_at, pg_total_relation_size('editions') as size from editions where id = ${sha256Of(source)}`;
    return (await db.execute(query)).rows[0];
  };
  serve(many.join("\n"));
  const list = await follow(source);
  const first = await stored();
  for (let reload = 0; reload < 5; reload++) expect(await list.after(101)).toEqual(many);
  expect((await stored()).fresh_at).toBeGreaterThan(first.fresh_at);
  expect((await stored()).size - first.size).toBeLessThan(50_000);

  serve(`"${many.join("\n")}`);
  await expect(readList(source)).rejects.toThrow("Line 1 has a quotation mark");
  serve(many.slice(0, 1000).join("\n"));
  expect(await list.after(101)).toEqual(many);
  await expect(list.lists().reload()).rejects.toThrow("has lost 2000 of its 3000 addresses");
});

test("a URL's password is sent to its server, and is in no label or error", async () => {
  const { host } = new URL(url);
  const basic = `Basic ${btoa("me:hunter@2")}`;
  answer = (response, { headers }) => response.writeHead(headers.authorization === basic ? 200 : 401).end(a);
  const list = await follow(`http://me:hunter%402@${host}/ours`);
  expect(await list.lists().current()).toMatchObject([
    { label: { name: "127.0.0.1" }, addresses: new Set([a]) },
  ]);
  await expect(readList(`http://me:hunter3@${host}/ours`)).rejects.toThrow(
    /^The list 127.0.0.1 is unusable. Its server answered with status 401.$/,
  );
  for (const mistyped of [`htp://me:hunter2@${host}`, `http://me:hunter/2@${host}`])
    expect(await readList(mistyped).catch(({ message }) => message)).toMatch(
      /^The list 127[\d.:]+ is unusable/,
    );
});

test("an edition that 0.1.0 stored stays in force while its server is down", async () => {
  const old = join(folder, "released");
  await mkdir(old);
  const client = await PGlite.create(join(old, "pglite"));
  const migrationsFolder = join(import.meta.dirname, "../sequencer/migrations");
  const [{ sql: start, hash, folderMillis }] = readMigrationFiles({ migrationsFolder });
  await client.exec(`${start.join("")};
    create schema drizzle;
    create table drizzle.sequencer (id serial primary key, hash text not null, created_at bigint);
    insert into drizzle.sequencer (hash, created_at) values ('${hash}', ${folderMillis})`);
  const label = { sha256: "ab".repeat(32), date: "2026-03-04" };
  const edition = { ...label, format: "text", addresses: [a, b], skipped: 0, freshAt: Date.now() - 0.5 };
  await client.query("insert into editions values ($1, $2)", [sha256Of(url), edition]);
  await client.close();

  answer = BAD_DOWNLOADS["status 404"];
  const opened = await openDatabase({ folder: old }, "sequencer");
  const settings = { deny: [url], allow: [], reloadSeconds: 10, maxAgeSeconds: 1000 };
  expect(await (await openLists(editionStore(opened.db), settings, Date.now)).current()).toMatchObject([
    { label, addresses: new Set([a, b]), freshAt: edition.freshAt },
  ]);
  await opened.close();
});

test("a list that an older version read and this one refuses is not passed at the second try", async () => {
  const source = `${url}&older`;
  const settings = { deny: [source], allow: [], reloadSeconds: 10, maxAgeSeconds: 1000 };
  let now = Date.now();
  serve(a);
  await openLists(editionStore(db), settings, () => now);
  const damaged = `${a}\n${b}b`;
  serve(damaged);
  await db.execute(
    sql`update editions set edition = jsonb_set(edition, '{sha256}', to_jsonb(${sha256Of(damaged)}::text)) where id = ${sha256Of(source)}`,
  );
  const lists = await openLists(editionStore(db), settings, () => now);
  now += 60_000;
  await expect(lists.reload()).rejects.toThrow("Its last good edition stands");
});
