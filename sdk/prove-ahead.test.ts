// `owner.proveAhead`, with real proofs, pools and a relayer.
import { expect, test, vi } from "vitest";
import { memoryStore } from "./index.ts";
import { ETH, eventually, freshAddress, sendAll, startStack, thriftyProver } from "./stack.fixture.ts";

const stack = await startStack({ listLife: 10_000_000 });
const { phrase, depositor } = await stack.fundedPhrase(3);
const funder = await (await stack.connect({ prefetchKeys: false })).open({ phrase });
const deposit = await funder.planDeposit({
  token: null,
  amount: 5n * ETH,
  pool: "any",
  from: depositor.address,
});
await sendAll(funder, deposit, { signer: depositor });
await stack.commitAll(stack.amountPool);

async function open(options) {
  const [prove, store] = [vi.fn(thriftyProver.prove), memoryStore()];
  const client = await stack.connect({ prover: { ...thriftyProver, prove }, store, ...options });
  const owner = await client.open({ phrase });
  const plan = (pool, route = {}) =>
    owner.planWithdrawal({ to: freshAddress(), token: null, amount: ETH, pool, ...route });
  return { client, owner, plan, prove, store };
}

test("proving ahead fetches no keys", async () => {
  const { client, owner, plan, prove } = await open({ prefetchKeys: false });
  await owner.proveAhead(await plan("fixed"), { signal: AbortSignal.timeout(200) });
  expect([client.status().keys.state, prove.mock.calls]).toEqual(["loading", []]);
});

test.each(["fixed", "any"])(
  "proving ahead sends and stores nothing, and leaves send no proof to make: %s",
  async (pool) => {
    const intercept = vi.fn((_, __, forward) => forward());
    // No poll comes by itself, so any request would be of this.
    const { client, owner, plan, prove, store } = await open({ intercept, pollMs: 600_000 });
    await eventually(() => client.status().keys.state).toBe("loaded");
    const planned = await plan(pool);
    const write = vi.spyOn(store, "set");
    intercept.mockClear();
    await owner.proveAhead(planned);
    expect([prove.mock.calls.length, intercept.mock.calls, write.mock.calls]).toEqual([1, [], []]);

    await expect(owner.send(planned, { accept: [] })).rejects.toMatchObject({ code: "not-accepted" });
    const polls = setInterval(client.refresh, 100);
    const { state } = await sendAll(owner, planned).finally(() => clearInterval(polls));
    expect([state, prove.mock.calls.length]).toEqual(["done", 1]);
  },
);

test("another recipient gets a proof of its own", async () => {
  const { owner, plan, prove } = await open({});
  await owner.proveAhead(await plan("fixed"));
  const other = await plan("fixed");
  await sendAll(owner, other);
  expect(prove).toHaveBeenCalledTimes(2);
  expect(await stack.chain.getBalance({ address: other.to })).toBeGreaterThan(0n);
});

test("a new root is proved ahead too, and that proof is the one that a wallet sends", async () => {
  const { owner, plan, prove } = await open({});
  const signer = await stack.signer();
  const planned = await plan("fixed", { via: "account", from: signer.address });
  await owner.proveAhead(planned);
  await stack.fundedPhrase(1);
  await eventually(() => prove.mock.calls.length).toBe(2);
  const [older, latest] = prove.mock.calls.map(([, { signals }]) => signals.root);
  expect(latest).not.toBe(older);

  await sendAll(owner, planned, { signer });
  expect(prove).toHaveBeenCalledTimes(2);
  const { transactionHash: hash } = (await stack.events("Withdrawn")).at(-1);
  expect((await stack.chain.getTransaction({ hash })).input).toContain(latest.toString(16));
});
