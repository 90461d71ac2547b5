import { createClient, custom } from "viem";
import { vi } from "vitest";
import { FIXED_EVENTS } from "../../protocol/fixed/events.ts";
import { decodePage, encodePage } from "../../protocol/pages.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { createPhrase } from "../index.ts";
import { sequencerApi } from "../sequencer-api.ts";
import { ETH, freshAddress, sendAll, startStack } from "../stack.fixture.ts";
import { poolCache } from "./cache.ts";
import { followPool, poolSystem } from "./pool.ts";

export async function startFollowedPool() {
  const hashes = await loadHashes();
  const stack = await startStack();
  const { chain, pool, deployment, denied, connect, signer, commitAll, fundedPhrase, deposit } = stack;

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
  await vi.waitUntil(async () => (await served()).block >= (await chain.getBlockNumber()), {
    timeout: 60_000,
  });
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
  return { ...stack, hashes, honest, truth, rpcThat, noLogs, shown, read, serving };
}
