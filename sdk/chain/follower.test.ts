import fc from "fast-check";
import { createClient, custom, numberToHex, toEventSelector, toFunctionSelector } from "viem";
import { expect, onTestFinished, test, vi } from "vitest";
import { poolAbi } from "../../protocol/abi.ts";
import { unpack } from "../../protocol/batch.ts";
import { FIELD_PRIME } from "../../protocol/field.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage, encodePage } from "../../protocol/pages.ts";
import { EMPTY_LEAF } from "../../protocol/tree.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { syntheticChain } from "../../tools/bench/synthetic-chain.ts";
import { SYNTHETIC_POOL, syntheticHistory } from "../../tools/bench/synthetic-history.ts";
import { startFaultyRpc } from "../../tools/faults/faulty-rpc.ts";
import { createPhrase } from "../index.ts";
import { sequencerApi } from "../sequencer-api.ts";
import { ETH, eventually, freshAddress, sendAll, startStack } from "../stack.fixture.ts";
import { memoryStore } from "../store.ts";
import { poolCache } from "./cache.ts";
import { emptyHistory } from "./follower.ts";
import { followPool, poolSystem } from "./pool.ts";
import { shareReads } from "./shared-reads.ts";

const hashes = await loadHashes();
const { chain, pool, deployment, denied, connect, signer, commitAll, fundedPhrase, deposit, events } =
  await startStack();

// Every kind of event: two payouts with a commit between them, a reclaimed refusal and another, and an open batch.
const { phrase } = await fundedPhrase(3);
{
  const client = await connect();
  const [owner, refused] = [await client.open({ phrase }), await client.open({ phrase: createPhrase() })];
  const withdraw = async () =>
    sendAll(owner, await owner.planWithdrawal({ to: freshAddress(), token: null, amount: ETH }));
  const from = await signer({ address: denied });
  await withdraw();
  await sendAll(refused, await refused.planDeposit({ token: null, amount: 2n * ETH, from: denied }), {
    signer: from,
  });
  await deposit({ depositor: freshAddress(), commitment: 1n });
  await commitAll();
  await withdraw();
  const [{ id }] = await refused.notes();
  await sendAll(refused, await refused.planReclaim({ from: denied, notes: [id] }), { signer: from });
  await chain.waitForTransactionReceipt({
    hash: await deposit({ depositor: freshAddress(), commitment: 2n }),
  });
  await client.stop();
}
const served = async () =>
  decodePage(FIXED_EVENTS.pages, await sequencerApi(deployment.apiUrl).page(pool.address, 0));
await vi.waitUntil(async () => (await served()).block >= (await chain.getBlockNumber()), { timeout: 60_000 });
const honest = await served();

const rpcThat = (answer) =>
  createClient({
    transport: custom({ request: (call) => answer(call, () => chain.request(call)) }, { retryCount: 0 }),
  });
const noLogs = (call, forward) =>
  call.method === "eth_getLogs" ? Promise.reject(new Error("no logs")) : forward();

/** All that a client shows or decides on. The blocks of events are not among it. */
function shown({ snapshot: { state, era, clock } }) {
  const batches = state.batches.map(({ openedIn, sealedIn, ...batch }) => batch);
  const withdrawals = Array.from(state.withdrawals, ([key, { block, ...payout }]) => [key, payout]);
  return { ...state, batches, withdrawals, era, sealedAt: clock.sealedAt };
}

async function read({ version = pool.version, store = undefined, ...options } = {}) {
  const system = poolSystem({ ...pool, version }, hashes);
  const cache = store && poolCache(store, deployment.chainId, system);
  const follower = followPool(
    system,
    { ...pool, version },
    { rpc: chain, maxLagBlocks: 2, store: cache, ...options },
  );
  await follower.refresh();
  return { source: follower.latest().source, shown: shown(follower.latest()) };
}
const truth = (await read()).shown;
const serving = (page) => [async () => encodePage(FIXED_EVENTS.pages, page)];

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

test("an RPC that allows three blocks at a time is read whole", async () => {
  const rpc = rpcThat(({ method, params }, forward) =>
    method === "eth_getLogs" && params[0].toBlock - params[0].fromBlock >= 3
      ? Promise.reject({ code: -32600, message: "range" })
      : forward(),
  );
  expect((await read({ rpc })).shown).toEqual(truth);
});

test.each([1, 2])(
  "an RPC that omits any one log of a pool of version %i gives an error, never a wrong state",
  async (version) => {
    const omitting = (at) =>
      rpcThat(async (call, forward) =>
        call.method === "eth_getLogs" ? (await forward()).toSpliced(at, 1) : forward(),
      );
    await Promise.all(
      honest.events.map((_, at) =>
        expect(read({ version, rpc: omitting(at) })).rejects.toMatchObject({ name: "HistoryError" }),
      ),
    );
  },
);

test("an RPC's passing slip does not discredit an honest indexer", async () => {
  const slips = [`0x${"0".repeat(64 * 5)}`];
  const rpc = rpcThat(
    (call, forward) => (call.params?.[0]?.data === toFunctionSelector("queue()") && slips.pop()) || forward(),
  );
  expect(await read({ rpc, indexers: serving(honest) })).toEqual({ source: "indexer", shown: truth });
  expect(slips).toEqual([]);
});

const WITHDRAWN = toEventSelector(poolAbi.find(({ name }) => name === "Withdrawn"));
const withdrawnAt = (logs) => logs.findLastIndex(({ topics }) => topics[0] === WITHDRAWN);

/** Its next `lapses.left` answers with logs lack the one at `pick(logs)`, and its pool holds `surplus` more. */
const lapsing = (lapses, pick, surplus = 0n) =>
  rpcThat(async ({ method }, forward) => {
    const answer = await forward();
    if (method === "eth_getBalance") return numberToHex(BigInt(answer) + surplus);
    return method === "eth_getLogs" && lapses.left-- > 0 ? answer.toSpliced(pick(answer), 1) : answer;
  });

test.each([1, 2])(
  "one answer that omits any log of a pool of version %i is asked for again",
  async (version) => {
    const readWithout = async (_, at) => (await read({ version, rpc: lapsing({ left: 1 }, () => at) })).shown;
    for (const each of await Promise.all(honest.events.map(readWithout))) expect(each).toEqual(truth);
  },
);

test.each([1n, ETH - 1n, ETH + 1n, 3n * ETH])(
  "a surplus of %i hides no omitted withdrawal in a pool of version 1",
  async (surplus) => {
    const readWith = (left) => read({ version: 1, rpc: lapsing({ left }, withdrawnAt, surplus) });
    expect((await readWith(1)).shown).toEqual(truth);
    if (surplus < ETH) await expect(readWith(100)).rejects.toThrow("balance");
  },
);

test("a token's pool of version 1 that is short of a note less dust fails, and one that is short otherwise is read", async () => {
  const token = { ...pool, version: 1, token: freshAddress() };
  const held = await chain.getBalance(pool);
  const readShortOf = (short) => {
    const rpc = rpcThat((call, forward) =>
      call.params?.[0]?.to === token.token ? numberToHex(held - short, { size: 32 }) : forward(),
    );
    return followPool(poolSystem(token, hashes), token, { rpc }).refresh();
  };
  await expect(readShortOf(ETH - 1n)).rejects.toThrow("balance");
  for (const short of [1n, ETH / 2n]) expect(await readShortOf(short)).toBe("moved");
});

test("an omitted withdrawal that once passed the check does not fail the pool for ever", async () => {
  const released = { ...pool, version: 1 };
  let rpc = lapsing({ left: 100 }, withdrawnAt, ETH);
  const follower = followPool(poolSystem(released, hashes), released, {
    rpc: rpcThat((call) => rpc.request(call)),
  });
  await follower.refresh();
  expect(shown(follower.latest())).not.toEqual(truth);
  rpc = chain;
  await chain.mine({ blocks: 1 });
  await eventually(() => follower.refresh().catch(() => "failed")).toBe("moved");
  expect(shown(follower.latest())).toEqual(truth);
});

test("a stored history that lacks an event is read anew, though that is cut short at first", async () => {
  const system = poolSystem(pool, hashes);
  const { number, hash } = await chain.getBlock();
  const store = {
    load: async () => ({ ...emptyHistory(system), cursor: { block: Number(number), blockHash: hash } }),
    save: async () => {},
  };
  let isDown = true;
  const rpc = rpcThat((call, forward) => (isDown ? noLogs(call, forward) : forward()));
  const follower = followPool(system, pool, { rpc, store });
  const refresh = () => follower.refresh().catch(({ name }) => name);
  while ((await refresh()) === "HistoryError");
  isDown = false;
  expect([await refresh(), shown(follower.latest())]).toEqual(["moved", truth]);
});

test("an omitted log or a slip of the state costs no cached tree", async () => {
  const store = memoryStore();
  await read({ store });
  await eventually(() => store.get(`pools/${deployment.chainId} ${pool.address}`)).toBeDefined();
  const slips = [`0x${"0".repeat(64)}`];
  const slipping = rpcThat(
    (call, forward) => (call.params?.[0]?.data === toFunctionSelector("root()") && slips.pop()) || forward(),
  );
  for (const rpc of [slipping, lapsing({ left: 1 }, withdrawnAt)]) {
    const node = vi.fn(hashes.node);
    const system = poolSystem(pool, { ...hashes, node });
    const follower = followPool(system, pool, { rpc, store: poolCache(store, deployment.chainId, system) });
    await follower.refresh();
    expect(shown(follower.latest())).toEqual(truth);
    // Only the roots of empty subtrees are hashed.
    expect(node.mock.calls.filter(([left, right]) => left !== right)).toEqual([]);
  }
  expect(slips).toEqual([]);
});

test.each([1, 2])(
  "a balance from the block after, as Hedera gives it, bans no indexer and shows no shortfall in version %i",
  async (version) => {
    // A withdrawal is mined just after the head was fetched.
    const [{ blockNumber }] = (await events("Withdrawn")).slice(-1);
    const heads = [numberToHex(blockNumber - 1n)];
    const rpc = rpcThat(({ method, params }, forward) => {
      if (method === "eth_getBalance" && BigInt(params[1]) === blockNumber - 1n)
        return chain.request({ method, params: [params[0], numberToHex(blockNumber)] });
      const head = params?.[0] === "latest" && heads.pop();
      return head ? chain.request({ method, params: [head, false] }) : forward();
    });
    const each = { ...pool, version };
    const follower = followPool(poolSystem(each, hashes), each, {
      rpc,
      indexers: serving(honest),
      maxLagBlocks: 9,
    });
    await follower.refresh();
    expect(follower.latest()).toMatchObject({
      source: version === 1 ? "rpc" : "indexer",
      snapshot: { surplus: 0n },
    });
    expect(shown(follower.latest())).toEqual(truth);
  },
);

/** Gives a function that lets a minute and some blocks pass, and an RPC that has no state from before that. */
function pruning() {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(vi.useRealTimers);
  let oldest = 0;
  async function pass() {
    await chain.mine({ blocks: 2 });
    oldest = Number(await chain.getBlockNumber());
    vi.setSystemTime(Date.now() + 60_000);
  }
  const answer = ({ method, params }, forward) =>
    ["eth_call", "eth_getBalance"].includes(method) && Number(params[1]) < oldest
      ? Promise.reject({ code: -32000, message: "missing trie node" })
      : forward();
  return { pass, answer };
}

test("a read that outlasts the state of its head is checked at a newer one", async () => {
  const { pass, answer } = pruning();
  const slow = [pass];
  const rpc = rpcThat(async (call, forward) => {
    if (call.method === "eth_getLogs") await slow.pop()?.();
    return answer(call, forward);
  });
  expect((await read({ rpc })).shown).toEqual(truth);

  const silent = () => pass().then(() => Promise.reject(new Error("down")));
  expect(await read({ rpc, indexers: [silent] })).toEqual({ source: "rpc", shown: truth });
  const current = async () =>
    encodePage(FIXED_EVENTS.pages, { ...honest, block: Number(await chain.getBlockNumber()) });
  expect(await read({ rpc, indexers: [silent, current] })).toEqual({ source: "indexer", shown: truth });
});

test.each(["eth_getLogs", "eth_call"])(
  "a read that fails at %s goes on where it stopped",
  async (failing) => {
    const served = [];
    let isBroken = true;
    const rpc = rpcThat(({ method, params }, forward) => {
      const isLogs = method === "eth_getLogs";
      if (isLogs && params[0].toBlock - params[0].fromBlock >= 3)
        return Promise.reject({ code: -32600, message: "range" });
      if (isBroken && method === failing && served.length >= 2)
        return Promise.reject({ code: 429, message: "slow down" });
      if (isLogs) served.push(params[0].fromBlock);
      return forward();
    });
    const follower = followPool(poolSystem(pool, hashes), pool, { rpc });
    await expect(follower.refresh()).rejects.toThrow("slow down");
    isBroken = false;
    await follower.refresh();
    expect(shown(follower.latest())).toEqual(truth);
    expect(served).toEqual([...new Set(served)]);
  },
);

test.each([
  ["refusing-logs", "refuses to give logs"],
  ["omitting", "events"],
  ["down", "does not answer (status 502)"],
])("a client names an RPC that is %s, and leaves it if it has another", async (fault, problem) => {
  const faulty = Object.assign(await startFaultyRpc(deployment.rpcUrl), { fault });
  onTestFinished(faulty.close);
  const statusThrough = async (transport) =>
    (await connect({ transport, sequencers: [], pollMs: 60_000, prefetchKeys: false })).status().pools[0];
  expect(await statusThrough([faulty.url])).toMatchObject({
    state: "failed",
    problem: expect.stringContaining(problem),
  });
  expect(await statusThrough([faulty.url, deployment.rpcUrl])).toMatchObject({ state: "current" });
});

test.each([1, 2])(
  "a look that skips the logs of version %i misses no event and no reorg",
  async (version) => {
    const each = { ...pool, version };
    const follower = followPool(poolSystem(each, hashes), each, {
      rpc: chain,
      shared: shareReads(chain, 31337),
    });
    async function look() {
      await chain.mine({ blocks: 3 });
      await follower.refresh();
      expect(shown(follower.latest())).toEqual((await read()).shown);
    }
    await look();
    await look();
    // It finishes its batch, whose record is then not read again.
    const id = await chain.snapshot();
    const deposits = (await events("Deposited"))
      .map(({ args }) => args)
      .filter(({ index }) => index / 32n === 1n);
    const hash = await chain.writeContract({
      ...{ address: pool.address, abi: poolAbi, account: denied, functionName: "reclaim" },
      args: [1n, deposits, BigInt(Math.log2(3 ^ follower.latest().state.state.batches[1].reclaimed))],
    });
    await chain.waitForTransactionReceipt({ hash });
    await look();
    expect(shown(follower.latest())).not.toEqual(truth);
    await chain.revert({ id });
    await chain.mine({ blocks: 4 });
    await look();
  },
);

test.each([
  [1, ETH],
  [1, 1n],
  [2, -ETH],
])("a pool of version %i whose balance is off by %i is still read", async (version, by) => {
  const rpc = rpcThat(async (call, forward) =>
    call.method === "eth_getBalance" ? `0x${(BigInt(await forward()) + by).toString(16)}` : forward(),
  );
  expect((await read({ version, rpc })).shown).toEqual(truth);
});

test("a later visit asks only for the open page, and a damaged cache is made again", async () => {
  const history = syntheticHistory(hashes, 4096 + 64);
  const server = syntheticChain(history, true);
  const post = async (call) =>
    (await (await server.request("/rpc", { method: "POST", body: JSON.stringify(call) })).json()).result;
  const store = memoryStore();
  const key = `pools/1 ${SYNTHETIC_POOL.address}`;
  async function visit() {
    const asked = [];
    const indexer = async (number) =>
      asked.push(number) &&
      new Uint8Array(await (await server.request(`/api/pools/0/pages/${number}`)).arrayBuffer());
    const system = poolSystem(SYNTHETIC_POOL, hashes);
    const follower = followPool(system, SYNTHETIC_POOL, {
      rpc: rpcThat(post),
      indexers: [indexer],
      store: poolCache(store, 1, system),
    });
    await follower.refresh();
    expect(follower.latest().snapshot.state).toEqual(history.state.state);
    return asked;
  }

  expect(await visit()).toEqual([0, 1]);
  await eventually(() => store.get(key)).toBeDefined();
  expect(await visit()).toEqual([1]);
  for (const damaged of [key, `${key} 0`]) {
    const before = await store.get(key);
    (await store.get(damaged))[200] ^= 1;
    expect(await visit()).toEqual([0, 1]);
    await vi.waitUntil(async () => (await store.get(key)) !== before);
    expect(await visit()).toEqual([1]);
  }
});

test("a reorg is followed without reading the pool again, and an earlier reading stays as it was", async () => {
  const starts = [];
  let hasLogs = true;
  const rpc = rpcThat((call, forward) => {
    if (!hasLogs) return noLogs(call, forward);
    if (call.method === "eth_getLogs") starts.push(Number(call.params[0].fromBlock));
    return forward();
  });
  const follower = followPool(poolSystem(pool, hashes), pool, { rpc });
  const lastAfter = async (commitment) => {
    await chain.waitForTransactionReceipt({ hash: await deposit({ depositor: denied, commitment }) });
    await follower.refresh();
    return unpack(follower.latest().snapshot.state.batches.at(-1).entries).map((entry) => entry.commitment);
  };
  await follower.refresh();
  const before = follower.latest();
  const id = await chain.snapshot();
  expect(await lastAfter(3n)).toEqual([2n, 3n]);
  await chain.revert({ id });
  await chain.mine({ blocks: 2 });
  hasLogs = false;
  await expect(follower.refresh()).rejects.toThrow();
  expect(follower.latest()).toBe(before);
  hasLogs = true;
  expect(await lastAfter(4n)).toEqual([2n, 4n]);
  expect(starts).toEqual([pool.firstBlock, before.cursor.block + 1, before.cursor.block + 1]);
  expect(shown(before)).toEqual(truth);
});
