// A client believes no RPC and no deployment about the accounts, unless the contract agrees.
import { isDeepStrictEqual } from "node:util";
import { keccak_256 } from "@noble/hashes/sha3.js";
import { createClient, custom, encodeFunctionData, erc20Abi } from "viem";
import { generatePrivateKey } from "viem/accounts";
import { expect, test } from "vitest";
import { encodeReclaimAction } from "../../protocol/accounts/calls.ts";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import { failureOf, startStack } from "../../tools/accounts.fixture.ts";
import { ETH } from "../stack.fixture.ts";
import { accountsSystem } from "./accounts.ts";
import { readLogs } from "./logs.ts";

const stack = await startStack({ hasToken: true });
const { chain, coin, deployment, device } = stack;
const [ann, bob, carl] = [await stack.person(), await stack.person(), await stack.person()];

// A history with every kind of event.
const [anns, bobs, carls] = [await device(ann), await device(bob), await device(carl)];
for (const account of [anns, bobs, carls]) await account.queue(account.planOpen({ amount: ETH }));
await stack.settle({ denied: [carl] });
await chain.setCode({ address: carl.address, bytecode: "0x00" });
const reclaim = encodeReclaimAction(0, (await stack.read()).state.batches[0].actions, 2);
await stack.transact({ account: ann.address, to: coin.address, data: reclaim });
await anns.queue(anns.planTransfer({ payments: [{ to: bob.address, amount: 5n }] }));
for (const account of [anns, bobs]) await account.queue(account.planWithdrawal({ amount: 7n }));
await stack.expire();
await anns.queue(anns.planRemedy({ kind: "reclaim", index: 16 }));
await bobs.queue(bobs.planRemedy({ kind: "cancel", index: 18 }));
const beforeSettling = await chain.snapshot();
await anns.queue(anns.planRemedy({ kind: "settle", index: 17 }));
await anns.queue(anns.planDeposit({ amount: 3n }));
await Promise.all([anns, bobs, carls].map(({ client }) => client.stop()));

test("no log can be left out or repeated, and no word of one altered, without the check failing", async () => {
  const { number, timestamp } = await chain.getBlock();
  const head = { block: Number(number), timestamp: Number(timestamp) };
  const logs = [];
  for await (const range of readLogs(chain, coin.address, coin.firstBlock, head.block))
    logs.push(...range.logs);
  const answers = new Map();
  function request(call) {
    const key = JSON.stringify(call);
    return answers.get(key) ?? answers.set(key, chain.request(call)).get(key);
  }
  const rpc = createClient({ transport: custom({ request }, { retryCount: 0 }) });
  async function isBelieved(given) {
    const system = accountsSystem(coin, keccak_256);
    const state = system.empty();
    try {
      for (const log of given) system.apply(state, system.decode(log));
      return Boolean(await system.check(state, rpc, head));
    } catch {
      return false;
    }
  }
  const eventOf = accountsSystem(coin, keccak_256).decode;
  expect(new Set(logs.map((log) => eventOf(log).kind)).size).toBe(10);
  expect(await isBelieved(logs)).toBe(true);

  const believed = [];
  for (const [at, log] of logs.entries()) {
    const lies = { "left out": [], repeated: [log, log] };
    for (let end = 66; end <= log.data.length; end += 64) {
      const digit = (Number.parseInt(log.data[end - 1], 16) ^ 1).toString(16);
      lies[`word ${(end - 66) / 64}`] = [
        { ...log, data: log.data.slice(0, end - 1) + digit + log.data.slice(end) },
      ];
    }
    for (const [name, lie] of Object.entries(lies)) {
      if (!(await isBelieved(logs.toSpliced(at, 1, ...lie)))) continue;
      // The offset of a list is no part of its event.
      if (!isDeepStrictEqual(lie.map(eventOf), [eventOf(log)]))
        believed.push(`${eventOf(log).kind}: ${name}`);
    }
  }
  expect(believed).toEqual([]);
});

test("a client whose RPC hides a log shows no account, until the RPC mends", async () => {
  let isLying = true;
  async function intercept({ body }, forward) {
    if (!isLying || body?.method !== "eth_getLogs" || body.params[0].address !== coin.address)
      return forward();
    const answer = await (await forward()).json();
    return Response.json({ ...answer, result: answer.result.slice(0, -1) });
  }
  const client = await stack.connect({ intercept });
  const error = await failureOf(client.openAccount({ ...ann, token: null }));
  expect(error.code).toBe("unreadable");
  expect(error.message).toContain("events do not match the contract's open batch");
  isLying = false;
  await client.refresh();
  expect((await (await client.openAccount({ ...ann, token: null })).view()).balance).toBe(ETH - 7n);
});

test("an account whose RPC fails shows its last reading as old, and plans nothing", async () => {
  let isDown = false;
  const intercept = async (_, forward) => (isDown ? new Response("", { status: 400 }) : forward());
  const me = await device(ann, { intercept });
  isDown = true;
  expect(await me.view()).toMatchObject({ balance: ETH - 7n, status: { state: "failed" } });
  await expect(me.planWithdrawal()).rejects.toMatchObject({ code: "unreadable", sent: false });
});

test("a deployment that names other nodes, fees or times than the contract is refused", async () => {
  const [other, [first, second, third]] = [nodeOf(generatePrivateKey()), coin.nodes];
  const lies = [
    { nodes: [first, second, { ...third, publicKey: other.publicKey }] },
    { nodes: [{ ...first, address: other.address }, second, third] },
    { nodes: [second, first, third] },
    { actionFee: coin.actionFee + 1n },
    { maxWait: coin.maxWait + 1 },
    { commitDeadline: coin.commitDeadline + 1 },
  ];
  const refusals = lies.map(async (lie) => {
    const client = await stack.connect({
      deployment: { ...deployment, accounts: [{ ...coin, ...lie }] },
      pollMs: 60_000,
    });
    return (await failureOf(client.openAccount({ ...carl, token: null }))).message;
  });
  for (const message of await Promise.all(refusals))
    expect(message).toContain("names other nodes, fees or times");
});

test("no money goes into a contract whose token does not cover its debts", async () => {
  const contract = deployment.accounts[1];
  const me = await device(ann, { contract });
  await me.queue(me.planOpen({ amount: 9n }));
  const data = encodeFunctionData({ abi: erc20Abi, functionName: "transfer", args: [bob.address, 1n] });
  await chain.setBalance({ address: contract.address, value: ETH });
  await stack.transact({ account: contract.address, to: contract.token, data });
  await expect((await device(bob, { contract })).planOpen({ amount: 1n })).rejects.toThrow(
    "holds what it owes",
  );
});

test("a reorg that undoes a settlement brings the earlier balance and its remedies back", async () => {
  const me = await device(ann);
  expect(await me.view()).toMatchObject({ state: "open", balance: ETH - 7n });
  const height = await chain.getBlockNumber();
  await chain.revert({ id: beforeSettling });
  await chain.mine({ blocks: Number(height - (await chain.getBlockNumber())) + 1 });
  const view = await me.view();
  expect(view).toMatchObject({
    state: "frozen",
    balance: ETH,
    remedies: [{ kind: "settle" }, { kind: "cancel" }],
  });
  expect(view.history.map(({ kind }) => kind)).toEqual(["open", "sent", "withdrawal"]);
});
