import { expect, test } from "@playwright/test";
import { zeroAddress } from "viem";
import { connect, unusedAddress } from "./chain.ts";

let chain;
const notes = [];

test.beforeAll(async () => {
  chain = await connect();
  while (notes.length < 6) notes.push(await chain.deposit());
  await chain.commitAll();
});

/** Proves them all first, so that they reach the relayer together. */
async function submitBatched({ submission, api, pool }, spent, options = {}) {
  const made = [];
  for (const note of spent) made.push(await submission(note, { speed: "batched", ...options }));
  const ids = await Promise.all(made.map((each) => api.submit(pool.address, each)));
  async function outcomes() {
    const read = () => Promise.all(ids.map(api.job));
    await expect.poll(async () => (await read()).some(({ state }) => state === "waiting")).toBe(false);
    return read();
  }
  return { withdrawals: made.map(({ withdrawal }) => withdrawal), outcomes };
}

test("the relayer sends only what would succeed and pays its quote, and sends it once", async () => {
  const { api, pool, client } = chain;
  const { quote, withdrawal } = await chain.submission(notes.pop());
  const { recipient } = withdrawal;
  const submit = (changes) => api.submit(pool.address, { quote, withdrawal: { ...withdrawal, ...changes } });
  const sent = () => client.getTransactionCount({ address: quote.relayer });
  const before = await sent();

  await expect(submit({ recipient: unusedAddress() })).rejects.toThrow("The proof does not hold");
  await expect(submit({ root: 1n })).rejects.toThrow("never had");
  await expect(submit({ fee: quote.fee - 1n })).rejects.toThrow("less than the quoted fee");
  await expect(submit({ refund: 1n })).rejects.toThrow("not the quoted one");
  await client.setCode({ address: recipient, bytecode: "0x5f5ffd" });
  await expect(submit()).rejects.toThrow("The recipient refuses");
  // Writes three new storage words.
  await client.setCode({ address: recipient, bytecode: "0x60015f556001600155600160025500" });
  await expect(submit()).rejects.toThrow("more gas than the quote covers");
  await client.setCode({ address: recipient, bytecode: "0x" });

  const id = await submit();
  await expect.poll(() => api.job(id)).toMatchObject({ state: "paid" });
  expect(await submit()).toBe(id);
  await expect(submit({ recipient: unusedAddress() })).rejects.toThrow("already been withdrawn");
  expect(await sent()).toBe(before + 1);
  expect(await chain.balance(recipient)).toBe(pool.denomination - quote.fee);
});

test("a recipient that fails only in the block costs the relayer one transaction", async () => {
  const { api, pool, client } = chain;
  const note = notes.pop();
  const { quote, withdrawal } = await chain.submission(note);
  const { recipient } = withdrawal;
  const sent = (blockTag) => client.getTransactionCount({ address: quote.relayer, blockTag });
  const before = await sent("latest");

  await client.setAutomine(false);
  const id = await api.submit(pool.address, { quote, withdrawal });
  await expect.poll(() => sent("pending")).toBe(before + 1);
  await client.setCode({ address: recipient, bytecode: "0x5f5ffd" });
  await client.setAutomine(true);
  await client.mine({ blocks: 1 });
  await client.setCode({ address: recipient, bytecode: "0x" });

  await expect.poll(() => api.job(id)).toMatchObject({ state: "failed" });
  expect(await api.submit(pool.address, { quote, withdrawal })).toBe(id);
  await expect(api.submit(pool.address, await chain.submission(note))).rejects.toThrow("failed on chain");
  expect(await sent("latest")).toBe(before + 1);
});

test("a spent note and a recipient with code do not hold up the bundle that they were to share", async () => {
  const { client, deployment, pool } = chain;
  const spent = notes.splice(0, 4);
  const elsewhere = await chain.proveWithdrawal(spent[0], { recipient: unusedAddress() });
  const { withdrawals, outcomes } = await submitBatched(chain, spent);
  await client.setCode({ address: withdrawals[1].recipient, bytecode: "0x00" });
  await chain.send(deployment.demo.account, "withdraw", [elsewhere, zeroAddress]);

  const [beaten, alone, ...shared] = await outcomes();
  expect(beaten).toEqual({ state: "failed", reason: "This note has already been withdrawn." });
  expect(shared[0]).toEqual({ state: "paid", transaction: shared[1].transaction });
  expect(alone.transaction).not.toBe(shared[0].transaction);
  for (const { recipient, fee } of withdrawals.slice(1))
    expect(await chain.balance(recipient)).toBe(pool.denomination - fee);
});

/** Code that reverts when its first argument is `blocked`, and otherwise delegates to `token`. */
const blocklist = (blocked, token) =>
  `0x73${blocked.slice(2)}60043514156020575f5ffd5b365f5f375f5f365f73${token.slice(2)}5af43d5f5f3e604a573d5ffd5b3d5ff3`;

test("a bundle that the token's blocklist reverts is split, and the others get token and gas money", {
  tag: "@long",
}, async () => {
  const tokenChain = await connect(undefined, (pools) => pools.find(({ token }) => token));
  const tokenNotes = [];
  while (tokenNotes.length < 3) tokenNotes.push(await tokenChain.deposit());
  await tokenChain.commitAll();
  const { client, pool } = tokenChain;
  const [code, copy] = [await client.getCode({ address: pool.token }), unusedAddress()];
  await client.setCode({ address: copy, bytecode: code });
  const { withdrawals, outcomes } = await submitBatched(tokenChain, tokenNotes, { withRefund: true });
  await client.setCode({ address: pool.token, bytecode: blocklist(withdrawals[1].recipient, copy) });
  try {
    expect((await outcomes()).map(({ state }) => state)).toEqual(["paid", "failed", "paid"]);
  } finally {
    await client.setCode({ address: pool.token, bytecode: code });
  }
  for (const { recipient, fee, refund } of [withdrawals[0], withdrawals[2]]) {
    expect([await tokenChain.tokenBalance(recipient), await tokenChain.balance(recipient)]).toEqual([
      pool.denomination - fee,
      refund,
    ]);
  }
  expect(await tokenChain.status(tokenNotes[1])).toMatchObject({ state: "spendable" });
});
