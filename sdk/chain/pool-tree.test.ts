// A pool whose slots are hashed on threads, as its pages arrive.
import fc from "fast-check";
import { createClient, custom } from "viem";
import { describe, expect, test, vi } from "vitest";
import { decodePage, encodePage } from "../../protocol/pages.ts";
import { slotRoots } from "../../protocol/tree.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { syntheticChain } from "../../tools/bench/synthetic-chain.ts";
import {
  SYNTHETIC_AMOUNT_POOL,
  SYNTHETIC_POOL,
  syntheticHistory,
} from "../../tools/bench/synthetic-history.ts";
import { createFollower } from "./follower.ts";
import { poolSystem } from "./pool.ts";

const hashes = await loadHashes();
const BATCHES = 2 * 128 + 3;

describe.each([
  ["a fixed", SYNTHETIC_POOL, 32],
  ["an any-amount", SYNTHETIC_AMOUNT_POOL, 16],
])("%s pool of three pages", (_, pool, batchSize) => {
  const history = syntheticHistory(hashes, BATCHES * batchSize, pool);
  const server = syntheticChain(history, true);
  const post = async (call) =>
    (await (await server.request("/rpc", { method: "POST", body: JSON.stringify(call) })).json()).result;
  const request = (call) =>
    call.method === "eth_getLogs" ? Promise.reject(new Error("no logs")) : post(call);
  const rpc = createClient({ transport: custom({ request }, { retryCount: 0 }) });

  /** `alter` may change the events of the first page. `log` has the pages asked for, and the counts of slots hashed. */
  function follow({ alter = () => {}, hashSlots = hashes.slotRoots } = {}) {
    const log = [];
    const system = poolSystem(pool, {
      ...hashes,
      slotRoots: (count, leavesAt) => log.push(count) && hashSlots(count, leavesAt),
    });
    async function indexer(number) {
      const response = await server.request(`/api/pools/0/pages/${number}`);
      const page = decodePage(system.pages, new Uint8Array(await response.arrayBuffer()));
      if (number === 0) alter(page.events);
      log.push(`page ${number}`);
      return encodePage(system.pages, page);
    }
    const check = vi.fn(system.check);
    return { ...createFollower({ ...system, check }, { rpc, indexers: [indexer] }), log, check };
  }

  test("is hashed before its last page is in, to the tree that one thread gives", async () => {
    const plain = follow({ hashSlots: async (count, leavesAt) => slotRoots(hashes.node, count, leavesAt) });
    const threaded = follow();
    await Promise.all([threaded.refresh(), plain.refresh()]);
    expect(threaded.log).toEqual(["page 0", "page 1", 256, "page 2", 3]);
    expect(threaded.latest().snapshot).toEqual(plain.latest().snapshot);
  });

  test("is refused if a leaf was changed in a page that was hashed ahead", async () => {
    const [index] = fc.sample(fc.noBias(fc.nat(128 * batchSize - 1)), { seed: batchSize, numRuns: 1 });
    const follower = follow({ alter: (events) => events.find((each) => each.index === index).commitment++ });
    await expect(follower.refresh()).rejects.toThrow();
    await expect(follower.check.mock.results[0].value).rejects.toThrow(
      `batch ${Math.floor(index / batchSize)}`,
    );
    expect(follower.latest()).toBeUndefined();
  });

  test("is refused if a thread gives a wrong root", async () => {
    const follower = follow({
      hashSlots: async (...slots) => (await hashes.slotRoots(...slots)).with(1, 1n),
    });
    await expect(follower.refresh()).rejects.toThrow();
    await expect(follower.check.mock.results[0].value).rejects.toThrow("the contract's tree");
  });
});
