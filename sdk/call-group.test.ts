// Deposits through each kind of wallet, whose stand-ins send real transactions.
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import {
  actAsEip5792Wallet,
  actAsSafe,
  actAsSponsored,
  DECLINED_ON_DEVICE,
} from "../tools/wallets.fixture.ts";
import { createPhrase } from "./index.ts";
import { ETH, eventually, sendAll, startStack } from "./stack.fixture.ts";

const { chain, pool, connect, signer, events, commitAll, denied } = await startStack();
const DECLINED = { error: { code: 4001, message: "User rejected the request." } };
const PRICE = ETH + pool.commitFee;

async function depositor(actAs = async () => ({ answers: {} }), options = {}) {
  const prompts = [];
  const account = await signer({
    address: options.address,
    async intercept({ method, params }, forward) {
      if (/^(eth_sendTransaction|wallet_sendCalls)$/.test(method)) prompts.push(method);
      const answer = await wallet.answers[method]?.(params);
      return answer?.error ? Promise.reject(answer.error) : answer ? answer.result : forward();
    },
  });
  const { address } = account;
  const wallet = await actAs(chain, address, options);
  const phrase = createPhrase();
  const owner = await (await connect({ prefetchKeys: false })).open({ phrase });
  const stop = new AbortController();
  const send = async (plan) =>
    sendAll(owner, await plan, { signer: account, signal: stop.signal }).catch((error) => error);
  const operation = async () => (await owner.operations())[0];
  return {
    ...{ ...wallet, address, phrase, owner, prompts, send, stop },
    deposit: (count) => send(owner.planDeposit({ token: null, amount: BigInt(count) * ETH, from: address })),
    resume: async (how) => send(owner.planResume((await operation()).id, how)),
    states: async () => (await operation()).steps.map(({ state }) => state),
    paid: async () =>
      (await events("Deposited")).filter(({ args }) => args.depositor.toLowerCase() === address).length,
  };
}

const restored = async ({ phrase }) => (await (await (await connect()).open({ phrase })).notes()).length;

test("five notes take one prompt, and the phrase alone finds them all", async () => {
  const me = await depositor(actAsEip5792Wallet);
  expect(await me.deposit(5)).toMatchObject({ state: "done" });
  expect([me.prompts, await me.paid(), await restored(me)]).toEqual([["wallet_sendCalls"], 5, 5]);
});

test("every step is recorded before the prompt, and a decline leaves them all unsent", async () => {
  const me = await depositor(actAsEip5792Wallet);
  let during;
  me.answers.wallet_sendCalls = async () => {
    during = await me.states();
    return DECLINED;
  };
  expect(await me.deposit(3)).toMatchObject({ code: "declined", sent: false });
  expect([during, await me.states()]).toEqual([Array(3).fill("pending"), Array(3).fill("unsent")]);
  expect(me.prompts).toHaveLength(1);
});

test.each([4200, 5740, 5750])(
  "after error %i, which proves that nothing was sent, notes go one by one",
  async (code) => {
    const me = await depositor(actAsEip5792Wallet);
    me.answers.wallet_sendCalls = () => ({ error: { code, message: "No" } });
    expect(await me.deposit(2)).toMatchObject({ state: "done" });
    expect([me.prompts.length, await me.paid()]).toEqual([3, 2]);
  },
);

test("after any other error the call group may be under way, and is found when it arrives", async () => {
  const me = await depositor(actAsEip5792Wallet);
  const sendCalls = me.answers.wallet_sendCalls;
  let request;
  me.answers.wallet_sendCalls = (params) => {
    request = params;
    return DECLINED_ON_DEVICE;
  };
  expect(await me.deposit(3)).toMatchObject({ code: "unconfirmed", sent: true });
  await expect(me.resume()).rejects.toThrow("no step left to send");
  await sendCalls(request);
  await eventually(me.states).toEqual(Array(3).fill("done"));
  expect([me.prompts.length, await me.paid()]).toEqual([1, 3]);
});

test("a wallet's word that a call group has failed, with no block to show, fails no step", async () => {
  const me = await depositor(actAsEip5792Wallet);
  me.answers.wallet_sendCalls = ([{ id }]) => ({ result: { id } });
  me.answers.wallet_getCallsStatus = () => ({ result: { status: 500, receipts: [] } });
  expect(await me.deposit(2)).toMatchObject({ code: "unconfirmed", sent: true });
  expect(await me.states()).toEqual(["pending", "pending"]);
  expect(await me.resume({ resend: true })).toMatchObject({ state: "done" });
  expect(me.prompts).toEqual(["wallet_sendCalls", "eth_sendTransaction", "eth_sendTransaction"]);
});

test("an atomic call group that runs out of gas pays nothing, and can be sent again", async () => {
  const me = await depositor(actAsEip5792Wallet, { starves: (at) => at === 0 });
  expect(await me.deposit(3)).toMatchObject({ code: "void" });
  expect([await me.states(), await me.paid()]).toEqual([Array(3).fill("void"), 0]);
  expect(await me.resume()).toMatchObject({ state: "done" });
  expect([await me.paid(), await restored(me)]).toEqual([3, 3]);
});

test.each([[[0, 1]], [[0]], [[3]]])(
  "a loose call group whose calls %j fail hides no note from a restore, and only the rest is paid again",
  async (starved) => {
    const me = await depositor(actAsEip5792Wallet, {
      isAtomic: false,
      starves: (at) => starved.includes(at),
    });
    expect(await me.deposit(5)).toMatchObject({ code: "void" });
    expect((await me.states()).flatMap((state, at) => (state === "void" ? [at] : []))).toEqual(starved);
    expect(await restored(me)).toBe(await me.paid());
    expect(await me.resume()).toMatchObject({ state: "done" });
    expect([await me.paid(), await restored(me)]).toEqual([5, 5]);
  },
);

test("a decline half way through a loose call group does not forget the call that was sent", async () => {
  const me = await depositor(actAsEip5792Wallet, { isAtomic: false });
  const sendCalls = me.answers.wallet_sendCalls;
  me.answers.wallet_sendCalls = ([request]) =>
    sendCalls([{ ...request, calls: request.calls.slice(0, 1) }]).then(() => DECLINED);
  expect(await me.deposit(2)).toMatchObject({ code: "unconfirmed", sent: true });
  expect(await me.states()).toEqual(["done", "pending"]);
});

test("a Safe deposits its whole balance, and its call is not called failed while it waits", async () => {
  const me = await depositor(actAsSafe);
  await chain.setBalance({ address: me.address, value: PRICE });
  const ending = me.deposit(1);
  await eventually(me.waiting).toHaveLength(1);
  // Ten polls, at each of which the client may look at the account.
  await setTimeout(500);
  me.stop.abort();
  expect(await ending).toMatchObject({ code: "aborted", sent: true });
  expect(await me.states()).toEqual(["pending"]);
  expect(me.waiting().map(({ safeTxGas }) => safeTxGas)).toEqual([undefined]);
  await me.execute();
  await eventually(me.states).toEqual(["done"]);
  expect(await chain.getBalance({ address: me.address })).toBe(0n);
});

test("an ordinary account that cannot pay the whole plan's gas is told so before any prompt", async () => {
  const me = await depositor();
  await chain.setBalance({ address: me.address, value: 8n * PRICE + 150_000n * (await chain.getGasPrice()) });
  const { code, message } = await me.deposit(8);
  expect([code, me.prompts]).toEqual(["funds", []]);
  expect(message).toMatch(/^This account holds 8\.008\d+ ETH, .* It needs about 8\.008\d+ ETH\.$/);
});

test("a sponsored account with no coin left withdraws through its own wallet", async () => {
  const me = await depositor(actAsSponsored);
  await chain.setBalance({ address: me.address, value: PRICE });
  expect(await me.deposit(1)).toMatchObject({ state: "done" });
  await commitAll();
  await eventually(async () => (await me.owner.notes())[0].state).toBe("spendable");
  const request = { token: null, amount: ETH, to: me.address, via: "account", from: me.address };
  expect(await me.send(me.owner.planWithdrawal(request))).toMatchObject({ state: "done" });
  expect(await chain.getBalance({ address: me.address })).toBe(ETH);
});

test.each([
  ["withdraws", undefined, "spendable"],
  ["reclaims", denied, "refused"],
])("a Safe with no coin left %s through its own wallet", async (_, address, state) => {
  const me = await depositor(actAsSafe, { address });
  async function executed(ending) {
    await eventually(me.waiting).toHaveLength(1);
    await me.execute();
    return ending;
  }
  await chain.setBalance({ address: me.address, value: PRICE });
  await executed(me.deposit(1));
  await commitAll();
  await eventually(async () => (await me.owner.notes())[0].state).toBe(state);
  const from = me.address;
  const plan = address
    ? me.owner.planReclaim({ from })
    : me.owner.planWithdrawal({ token: null, amount: ETH, to: from, via: "account", from });
  expect(await executed(me.send(plan))).toMatchObject({ state: "done" });
  expect(await chain.getBalance({ address: from })).toBe(address ? PRICE : ETH);
});
