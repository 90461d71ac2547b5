// The follower against indexers that lie or fail.
import fc from "fast-check";
import { toFunctionSelector } from "viem";
import { expect, test } from "vitest";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { encodePage } from "../../protocol/pages.ts";
import { EMPTY_LEAF } from "../../protocol/tree.ts";
import { eventually } from "../stack.fixture.ts";
import { memoryStore } from "../store.ts";
import { startFollowedPool } from "./follower.fixture.ts";

const { denied, deployment, honest, noLogs, pool, read, rpcThat, serving, truth } = await startFollowedPool();

test("an honest indexer is believed, even where the RPC serves no logs", async () => {
  expect(new Set(honest.events.map(({ kind }) => kind)).size).toBe(5);
  expect(await read({ indexers: serving(honest), rpc: rpcThat(noLogs) })).toEqual({
    source: "indexer",
    shown: truth,
  });
});

test("whatever is altered in a page, the client shows the chain's truth, and caches nothing else", async () => {
  const place = fc.nat(honest.events.length - 1);
  /** A near miss, another event's value, or one that hashes to the same leaf. */
  const otherValue = (value, pick, like) =>
    typeof value === "string"
      ? [like, denied, `0x${"1".repeat(40)}`][pick % 3]
      : typeof value === "number"
        ? [value + 1, Math.max(value - 1, 0), like, (value ^ 8) >>> 0, 2 ** 32 - 1][pick % 5]
        : [value + 1n, value + FIELD_PRIME, like, EMPTY_LEAF, 0n][pick % 5];
  function altered(events, at, field, pick) {
    const event = events[at % events.length];
    const names = Object.keys(event).filter((name) => name !== "kind");
    const name = names[field % names.length];
    const like = events.findLast((other) => name in other)[name];
    return { ...event, [name]: otherValue(event[name], pick, like) };
  }
  const edits = {
    change: (page, at, _, field, pick) =>
      page.events.splice(at % page.events.length, 1, altered(page.events, at, field, pick)),
    add: (page, at, to, field, pick) => page.events.splice(to, 0, altered(page.events, at, field, pick)),
    drop: (page, at) => page.events.splice(at, 1),
    repeat: (page, at, to) => page.events.splice(to, 0, ...page.events.slice(at, at + 1)),
    move: (page, at, to) => page.events.splice(to, 0, ...page.events.splice(at, 1)),
    cutOff: (page, at) => page.events.splice(at + 3),
    retitle: (page, _, to, field) =>
      Object.assign(page, { block: page.block + 2 - (to % 6), full: field % 2 === 0 }),
  };
  const edit = fc.tuple(
    fc.constantFrom("change", "change", ...Object.keys(edits)),
    place,
    place,
    fc.nat(),
    fc.nat(),
  );
  const lies = fc.sample(fc.array(edit, { minLength: 1, maxLength: 3 }), { seed: 1, numRuns: 1000 });

  // The chain stands still, so each question needs to reach it only once.
  const answers = new Map();
  const rpc = rpcThat((call, forward) => {
    const key = JSON.stringify([call.method, call.params]);
    if (!answers.has(key)) answers.set(key, forward());
    return answers.get(key);
  });
  const sources = await Promise.all(
    lies.map(async (lie) => {
      const page = structuredClone(honest);
      for (const [name, ...numbers] of lie) edits[name](page, ...numbers);
      const store = memoryStore();
      const first = await read({ rpc, store, indexers: serving(page) });
      expect(first.shown, JSON.stringify(lie)).toEqual(truth);
      await eventually(() => store.get(`pools/${deployment.chainId} ${pool.address}`)).toBeDefined();
      expect((await read({ rpc, store })).shown, JSON.stringify(lie)).toEqual(truth);
      return first.source;
    }),
  );
  // The rest changed only blocks, or an order that means nothing.
  expect(sources.filter((source) => source === "rpc").length).toBeGreaterThan(800);
});

test.each([
  ["is far behind", async () => encodePage(FIXED_EVENTS.pages, { full: false, block: 0, events: [] })],
  [
    "never stops turning pages",
    async () => encodePage(FIXED_EVENTS.pages, { full: true, block: 0, events: [] }),
  ],
  ["serves a web page", async () => Buffer.from("<!doctype html><html></html>")],
  ["is down", () => Promise.reject(new Error("down"))],
])("an indexer that %s gives way to the next, and the last to the RPC", async (_, indexer) => {
  expect(await read({ indexers: [indexer] })).toEqual({ source: "rpc", shown: truth });
  expect(await read({ indexers: [indexer, ...serving(honest)] })).toEqual({
    source: "indexer",
    shown: truth,
  });
});

test("a pool with no history hash is read from the RPC alone", async () => {
  expect(await read({ version: 1, indexers: serving(honest) })).toEqual({ source: "rpc", shown: truth });
});

test("an RPC's passing slip does not discredit an honest indexer", async () => {
  const slips = [`0x${"0".repeat(64 * 5)}`];
  const rpc = rpcThat(
    (call, forward) => (call.params?.[0]?.data === toFunctionSelector("queue()") && slips.pop()) || forward(),
  );
  expect(await read({ rpc, indexers: serving(honest) })).toEqual({ source: "indexer", shown: truth });
  expect(slips).toEqual([]);
});
