import { createClient, custom } from "viem";
import { expect, test, vi } from "vitest";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { syntheticChain } from "../../tools/bench/synthetic-chain.ts";
import { SYNTHETIC_POOL, syntheticHistory } from "../../tools/bench/synthetic-history.ts";
import { memoryStore } from "../store.ts";
import { poolCache } from "./cache.ts";
import { followPool, poolSystem } from "./pool.ts";

test("a later visit asks only for the open page, and a damaged cache is made again", async () => {
  const hashes = await loadHashes();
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
      rpc: createClient({ transport: custom({ request: post }) }),
      indexers: [indexer],
      store: poolCache(store, 1, system),
    });
    await follower.refresh();
    expect(follower.latest().snapshot.state).toEqual(history.state.state);
    return asked;
  }

  expect(await visit()).toEqual([0, 1]);
  await vi.waitUntil(() => store.get(key));
  expect(await visit()).toEqual([1]);
  for (const damaged of [key, `${key} 0`]) {
    const before = await store.get(key);
    (await store.get(damaged))[200] ^= 1;
    expect(await visit()).toEqual([0, 1]);
    await vi.waitUntil(async () => (await store.get(key)) !== before);
    expect(await visit()).toEqual([1]);
  }
});
