import { numberToHex, toEventSelector, toFunctionSelector } from "viem";
import { expect, onTestFinished, test, vi } from "vitest";
import { poolAbi } from "../../protocol/abi.ts";
import { unpack } from "../../protocol/batch.ts";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { encodePage } from "../../protocol/pages.ts";
import { startFaultyRpc } from "../../tools/faults/faulty-rpc.ts";
import { ETH, eventually, freshAddress } from "../stack.fixture.ts";
import { memoryStore } from "../store.ts";
import { poolCache } from "./cache.ts";
import { startFollowedPool } from "./follower.fixture.ts";
import { emptyHistory } from "./follower.ts";
import { followPool, poolSystem } from "./pool.ts";
import { shareReads } from "./shared-reads.ts";

const {
  chain,
  connect,
  denied,
  deployment,
  deposit,
  events,
  hashes,
  honest,
  noLogs,
  pool,
  read,
  rpcThat,
  serving,
  shown,
  truth,
} = await startFollowedPool();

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
