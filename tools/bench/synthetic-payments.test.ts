// The SDK's history of a synthetic year, from servers that are honest, silent or wrong.
import { expect, onTestFinished, test } from "vitest";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { addUpItems } from "../../sdk/history/item.ts";
import { createClient, memoryStore } from "../../sdk/index.ts";
import { syntheticChain } from "./synthetic-chain.ts";
import { SYNTHETIC_PHRASE } from "./synthetic-history.ts";
import { syntheticPayments } from "./synthetic-payments.ts";

const year = syntheticPayments(await loadHashes(), 12);
const dates = year.times.map((time) => new Date(1000 * time).toISOString().slice(0, 10));
const datesOf = async (owner) => (await owner.history()).items.map(({ date }) => date);

/** `answer` may stand in for the chain's servers. */
async function open({
  secret = { phrase: SYNTHETIC_PHRASE },
  answer = () => {},
  store = memoryStore(),
} = {}) {
  const servers = syntheticChain(year, true);
  const requests = [];
  async function fetch(url, init) {
    const { id, ...call } = JSON.parse(init?.body ?? "{}");
    requests.push(`${url} ${JSON.stringify(call)}`);
    return (await answer(String(url), call, servers)) ?? servers.request(String(url), init);
  }
  const deployment = "http://127.0.0.1/deployment.json";
  const client = await createClient({ deployment, fetch, store, prefetchKeys: false, pollMs: 60_000 });
  onTestFinished(client.stop);
  requests.length = 0;
  return { owner: await client.open(secret), requests };
}

const noDays = (url) => (url.endsWith("/days") ? new Response("", { status: 404 }) : undefined);

test("a phrase and its view key have the same history, which adds up to the balance", async () => {
  const { owner } = await open();
  const { items } = await owner.history();
  expect(items.map(({ date }) => date)).toEqual(dates);
  expect(addUpItems(items).get(null)).toBe(year.balance);
  const viewer = await open({ secret: { viewKey: await owner.exportViewKey() } });
  expect((await viewer.owner.history()).items).toEqual(items);
});

test("without a sequencer the RPC gives the dates, and is asked the same for any phrase", async () => {
  const payer = await open({ answer: noDays });
  const stranger = await open({ answer: noDays, secret: { phrase: `${"zoo ".repeat(11)}wrong` } });
  expect([await datesOf(payer.owner), await datesOf(stranger.owner)]).toEqual([dates, []]);
  expect(payer.requests).toEqual(stranger.requests);
});

test("a sequencer's wrong days are not believed", async () => {
  async function answer(url, _, servers) {
    if (!url.endsWith("/days")) return undefined;
    const { days } = await (await servers.request(url)).json();
    return Response.json({ days: days.filter((_, at) => at < 100 || at > 200) });
  }
  expect(await datesOf((await open({ answer })).owner)).toEqual(dates);
});

test("a date that cannot be found is missing, and so is no item", async () => {
  let isPruned = false;
  const answer = (url, { method }) =>
    isPruned && method === "eth_getBlockByNumber" ? Response.json({ id: 0, result: null }) : noDays(url);
  const { owner } = await open({ answer });
  isPruned = true;
  expect(await datesOf(owner)).toEqual(dates.map(() => undefined));
});

test("a label is kept on the device as one line, under the phrase alone, and within its limit", async () => {
  const store = memoryStore();
  const { owner } = await open({ store });
  const [{ reference }] = (await owner.history()).items;
  await owner.setLabel(reference, " Rent\n\u001b\u202eMay ");
  await expect(owner.setLabel(reference, "x".repeat(201))).rejects.toThrow("at most 200 characters");
  const labelOf = async (options) => (await (await open(options)).owner.history()).items[0].label;
  expect(await labelOf({ store })).toBe("Rent May");
  expect(await labelOf({ store, secret: { viewKey: await owner.exportViewKey() } })).toBeUndefined();
  await owner.setLabel(reference, "");
  expect(await labelOf({ store })).toBeUndefined();
});
