import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import Papa from "papaparse";
import { pino } from "pino";
import { afterAll, expect, test } from "vitest";
import { createDeletionKey, resultsApi, type Submission } from "../../bench/submissions.ts";
import { closeServer, listen } from "../http.ts";
import { scratchStorage } from "../storage.fixture.ts";
import { openResultStore } from "./result-store.ts";
import { MAX_BODY_BYTES, type ResultsOptions, startResults } from "./results.ts";
import { CIRCUIT, rowOf, submissionOf } from "./submission.fixture.ts";

// The tests share one database, and each builds on what the one before it left.
const { storage, drop } = await scratchStorage();
const start = (options: Partial<ResultsOptions> = {}) =>
  startResults({ storage, log: pino({ level: "silent" }), ...options });
let service = await start();
const gateway = new Hono().mount("/results", (request, env) => service.api.fetch(request, env));
const server = await listen(getRequestListener(gateway.fetch), 0);
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/results`;
const api = resultsApi(url);

afterAll(async () => {
  await closeServer(server);
  await service.stop();
  await drop();
});

const samples = (medianMs: number): number[] => [-3, -2, -1, 0, 1, 2, 3].map((offset) => medianMs + offset);
const runOf = (medianMs: number): Submission => submissionOf([rowOf(samples(medianMs))]);
const downloadJson = async (): Promise<{ id: string }[]> =>
  (await (await fetch(api.downloadUrl("json"))).json()).results;
const downloadCsv = async (): Promise<Record<string, string>[]> =>
  Papa.parse<Record<string, string>>(await (await fetch(api.downloadUrl("csv"))).text(), {
    header: true,
    skipEmptyLines: true,
  }).data;

async function post(body: unknown, headers: Record<string, string> = {}): Promise<string> {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const response = await fetch(`${url}/submissions`, { method: "POST", body: text, headers });
  return `${response.status} ${(await response.json()).error ?? ""}`;
}

test("the service starts empty", async () => {
  expect(await api.summary()).toEqual({ results: 0, groups: [], omittedGroups: 0 });
  expect(await downloadJson()).toEqual([]);
  expect(await downloadCsv()).toEqual([]);
});

test("a result is published with only an id and a day added, and only its token deletes it", async () => {
  const deletionKey = await api.submit(runOf(100));
  const day = expect.stringMatching(/^\d{4}-\d\d-\d\d$/);
  expect(await downloadJson()).toEqual([{ ...runOf(100), id: deletionKey.id, day }]);
  expect((await api.summary()).groups).toMatchObject([{ circuitSha256: CIRCUIT, count: 1, medianMs: 100 }]);

  expect(await api.remove({ ...deletionKey, token: "guess" })).toBe("absent");
  await expect(api.remove({ ...deletionKey, id: "1" })).rejects.toMatchObject({ status: 400 });
  await api.remove(deletionKey);
  expect(await api.summary()).toMatchObject({ results: 0, groups: [] });
  expect(await downloadJson()).toEqual([]);
});

test("a repeat under the sender's own key changes nothing, and no other result or token can take its id", async () => {
  const deletionKey = createDeletionKey();
  await Promise.all([1, 2].map(() => api.submit(runOf(100), deletionKey)));
  expect(await downloadJson()).toMatchObject([{ id: deletionKey.id }]);

  const { token } = createDeletionKey();
  await expect(api.submit(runOf(100), { ...deletionKey, token })).rejects.toMatchObject({ status: 409 });
  await expect(api.submit(runOf(150), deletionKey)).rejects.toMatchObject({ status: 409 });
  await expect(api.submit(runOf(150), { ...createDeletionKey(), token: "short" })).rejects.toThrow(
    /32 random/,
  );

  await expect(resultsApi(`${url}/elsewhere`).remove(deletionKey)).rejects.toMatchObject({ status: 404 });
  expect([await api.remove(deletionKey), await api.remove(deletionKey)]).toEqual(["deleted", "absent"]);
});

const good = runOf(100);
test.for<[string, unknown, RegExp]>([
  ["text that is not JSON", "{", /^400 .*not JSON/],
  ["an unknown field", { ...good, address: "0x" }, /^400 .*malformed/],
  ["an unknown field in a row", { ...good, rows: [{ ...good.rows[0], note: "" }] }, /^400 .*rows\.0/],
  ["free text", { ...good, compiler: "=cmd()" }, /^400 .*compiler must be a version/],
  ["a negative time", submissionOf([rowOf([-1])]), /^400 .*rows\.0\.proveMs\.0 must not be negative/],
  ["a depth that no circuit has", submissionOf([rowOf([99], { depth: 8 })]), /^400 .*rows\.0\.depth/],
  ["no rows", submissionOf([]), /^400 .*rows must hold/],
  ["an oversized body", " ".repeat(MAX_BODY_BYTES + 1), /^413 .*too large/],
  ["an impossible speed", submissionOf([rowOf([2], { depth: 7 })]), /^422 .*too fast/],
  ["an endless stage", submissionOf([rowOf([1e300])]), /^422 .*more than a day/],
  ["a cell given twice", submissionOf([rowOf([99]), rowOf([98])]), /^422 .*rows\.1 repeats/],
  ["a cell of another suite", { ...good, suite: "withdraw" }, /^422 .*withdraw suite/],
  ["a visitor's own circuit", { ...good, suite: "circuit" }, /^400 .*built-in suites/],
  ["an empty cell", submissionOf([rowOf([])]), /^422 .*neither a time nor a failure/],
  ["unverified proofs", submissionOf([rowOf([99], { verifyMs: [] })]), /^422 .*verification/],
  ["times of no circuit", submissionOf([rowOf([99], { circuitSha256: undefined })]), /^422 .*no circuit/],
  ["a million threads", { ...good, device: { ...good.device, threads: 1e6 } }, /^422 .*threads/],
])("it refuses %s, with the cause", async ([, body, cause]) => {
  expect(await post(body)).toMatch(cause);
});

test("a run counts once, even if it is sent twice at once or relabelled", async () => {
  const answers = await Promise.all([post(good), post(good)]);
  expect(answers.sort()).toEqual(["201 ", "409 This result has been submitted already."]);
  expect(await post({ ...good, seed: 2, device: { ...good.device, class: "phone" } })).toMatch(/^409/);
});

test("two devices that decline the same cell are two failures", async () => {
  const declined = rowOf([], { failed: true, circuitSha256: undefined });
  for (const seed of [1, 2]) await api.submit(submissionOf([declined], { seed }));
  expect((await api.summary()).groups).toMatchObject([{ count: 1, failures: 2 }]);
});

test("results and tokens survive a restart, beside results that this version would refuse", async () => {
  const deletionKey = await api.submit(runOf(200));
  const { groups } = await api.summary();
  await service.stop();

  const store = await openResultStore(storage);
  const retired = (at: number): Submission =>
    submissionOf([rowOf(samples(1000 + at), { engine: "retired" as never })], { compiler: "=1+1" });
  await store.add(Array.from({ length: 600 }, (_, at) => retired(at)));
  await store.close();

  const submissions = { perClient: 2, overall: 3, seconds: 600 };
  service = await start({ maxRows: 604, submissions });
  expect(await api.summary()).toMatchObject({ results: 604, groups });
  expect(await post(runOf(300))).toMatch(/^507 .*full/);
  await api.remove(deletionKey);
});

test("a download holds every result once, in an order that hides arrival, and no formula", async () => {
  const ids = (await downloadJson()).map(({ id }) => id);
  expect(ids).toHaveLength(603);
  expect(ids).toEqual([...new Set(ids)].sort());
  const lines = await downloadCsv();
  expect(lines.map(({ id }) => id)).toEqual(ids);
  expect(lines.find(({ engine }) => engine === "retired")?.compiler).toBe("'=1+1");
  expect(lines.map(({ proveSamples }) => proveSamples)).toContain("97 98 99 100 101 102 103");
});

test("one network is limited before all are, and deleting a result does not buy another", async () => {
  async function submitFrom(address: string): Promise<string> {
    const headers = { "x-forwarded-for": `${crypto.randomUUID()}, ${address}` };
    const response = await fetch(`${url}/submissions`, {
      method: "POST",
      body: JSON.stringify(runOf(300)),
      headers,
    });
    const answer = await response.json();
    if (response.ok) await api.remove(answer);
    else expect(Number(response.headers.get("retry-after"))).toBeGreaterThan(0);
    return `${response.status} ${answer.error ?? ""}`;
  }
  expect(await submitFrom("2001:db8::1")).toMatch(/^201/);
  expect(await submitFrom("2001:db8::2")).toMatch(/^201/);
  expect(await submitFrom("2001:db8::3")).toMatch(/^429 Too many submissions from your network/);
  expect(await submitFrom("192.0.2.1")).toMatch(/^201/);
  expect(await submitFrom("192.0.2.2")).toMatch(/^429 Too many submissions from all visitors/);
});

test("bytes, attempts and downloads are limited too, and a forged entry of the header does not help", async () => {
  await service.stop();
  const once = { perClient: 1, overall: 100, seconds: 600 };
  service = await start({ maxBytes: 1000, writes: once, downloads: once });
  expect(await post(runOf(400), { "x-forwarded-for": "192.0.2.1" })).toMatch(/^507/);
  expect(await post(runOf(400), { "x-forwarded-for": "192.0.2.2, 192.0.2.1" })).toMatch(
    /^429 Too many requests/,
  );
  await downloadJson();
  await expect(api.download("csv")).rejects.toThrow(/^Too many downloads/);
});
