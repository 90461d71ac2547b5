// Deposits into a fixed pool: which notes they take, how they end, and how they go through each kind of wallet.
import { setTimeout } from "node:timers/promises";
import { gcm } from "@noble/ciphers/aes.js";
import { expect, test } from "vitest";
import { encodeNote } from "../protocol/fixed/note.ts";
import { deriveKey, parsePhrase } from "../protocol/phrase.ts";
import {
  actAsEip5792Wallet,
  actAsSafe,
  actAsSponsored,
  DECLINED_ON_DEVICE,
} from "../tools/wallets.fixture.ts";
import { createPhrase, memoryStore } from "./index.ts";
import {
  codesOf,
  decline,
  ETH,
  eventually,
  freshAddress,
  isSend,
  lose,
  sendAll,
  startStack,
} from "./stack.fixture.ts";

const stack = await startStack();
const { chain, pool, deployment, denied, connect, signer, events, commitAll } = stack;
const { depositOne, noteOf, depositNote } = stack;

const open = async (secret, options = {}) =>
  (await connect({ prefetchKeys: false, ...options })).open(secret);
const statesOf = async (owner) => (await owner.notes()).map(({ state }) => state);

test("an RPC that takes a signed transaction cannot pass it off as declined", async () => {
  const account = await signer({
    isLocal: true,
    intercept: (call, forward) =>
      call.method === "eth_sendRawTransaction"
        ? forward().then(() => Promise.reject({ code: 4001, message: "No" }))
        : forward(),
  });
  expect(await depositOne(await open({ phrase: createPhrase() }), account)).toMatchObject({ state: "done" });
});

test("a deposit that a reorg has undone is under way again, and not void", async () => {
  let isBlind = false;
  let sent;
  const intercept = (_, body, forward) => (isBlind && body ? Promise.reject(new Error("down")) : forward());
  const client = await connect({ intercept });
  const owner = await client.open({ phrase: createPhrase() });
  let inspections = 0;
  const account = await signer({
    isLocal: true,
    intercept(call, forward) {
      if (call.method === "eth_sendRawTransaction") [sent, isBlind] = [call, true];
      if (call.method === "eth_getTransactionReceipt") inspections++;
      return forward();
    },
  });
  const id = await chain.snapshot();
  const depositing = depositOne(owner, account);
  await eventually(() => inspections).toBeGreaterThan(1);
  await chain.revert({ id });
  await chain.mine({ blocks: 3 });
  isBlind = false;
  await client.refresh();
  expect(await owner.operations()).toMatchObject([{ state: "pending" }]);
  await chain.request(sent);
  expect(await depositing).toMatchObject({ state: "done" });
});

test("two devices with one phrase never take the same note from two addresses", async () => {
  const words = createPhrase();
  const devices = await Promise.all([0, 1].map(async () => [await open({ phrase: words }), await signer()]));
  await Promise.all(devices.map((device) => depositOne(...device)));
  const deposits = (await events("Deposited")).slice(-2);
  expect(deposits[0].args.commitment).not.toBe(deposits[1].args.commitment);
  expect(await statesOf(await open({ phrase: words }))).toEqual(["queued", "queued"]);
});

test("a restore finds the counters of version 1, and a depositor's, up to a gap of 100", async () => {
  const [words, from] = [createPhrase(), freshAddress()];
  const found = [
    [undefined, 99],
    [undefined, 199],
    [from, 1],
    [from, 101],
  ];
  for (const [by, counter] of [...found, [undefined, 300], [from, 202]])
    await depositNote(noteOf(words, by, counter), from);
  const owner = await open({ phrase: words });
  const exported = await Promise.all((await owner.notes()).map(({ id }) => owner.exportNote(id)));
  expect(exported).toEqual(found.map(([by, counter]) => encodeNote(noteOf(words, by, counter))));
});

test("deposits that never arrive push no later one beyond what a restore finds", async () => {
  const words = createPhrase();
  const lost = await signer({ intercept: lose });
  const working = await signer({ address: lost.address });
  const owner = await open({ phrase: words });
  for (const _ of [0, 1])
    await expect(depositOne(owner, lost)).rejects.toMatchObject({ code: "unconfirmed", sent: true });
  const third = await owner.planDeposit({ token: null, amount: ETH, from: lost.address });
  expect(codesOf(third)).toEqual(["unfinished-deposit"]);
  await expect(sendAll(owner, third, { signer: working })).rejects.toMatchObject({ sent: false });

  const [first] = await owner.operations();
  await owner.dismiss(first.id);
  await sendAll(owner, third, { signer: working });
  expect((await owner.operations()).map(({ state }) => state)).toEqual(["pending", "pending", "done"]);
  expect(await statesOf(await open({ phrase: words }))).toEqual(["queued"]);
});

test("a declined deposit is not sent, and leaves nothing unfinished", async () => {
  const declining = await signer({ intercept: decline });
  const owner = await open({ phrase: createPhrase() });
  await expect(depositOne(owner, declining)).rejects.toMatchObject({ code: "declined", sent: false });
  expect(await owner.operations()).toMatchObject([{ state: "unsent", isUnfinished: false }]);
});

test("an account that could not receive its refund is stopped", async () => {
  const account = await signer();
  await chain.setCode({ address: account.address, bytecode: "0x5f5ffd" });
  await expect(depositOne(await open({ phrase: createPhrase() }), account)).rejects.toMatchObject({
    sent: false,
    message: expect.stringContaining("cannot receive"),
  });
});

test("an unfinished deposit of version 1 goes on with what is missing", async () => {
  const [words, account, store] = [createPhrase(), await signer(), memoryStore()];
  await depositNote(noteOf(words, undefined, 0), account.address);
  const { seed } = parsePhrase(words);
  const steps = [{ pool: pool.address, counter: 0 }, { pool: pool.address }];
  const ledger = JSON.stringify({
    next: { [pool.address]: 1 },
    series: [{ id: "7", isClosed: false, steps }],
  });
  const nonce = new Uint8Array(12);
  const name = Buffer.from(deriveKey(seed, `ledger name ${deployment.chainId}`)).toString("hex");
  await store.set(
    `journals/${name}`,
    Buffer.concat([nonce, gcm(deriveKey(seed, "ledger"), nonce).encrypt(Buffer.from(ledger))]),
  );

  const owner = await open({ phrase: words }, { store });
  expect(await owner.operations()).toMatchObject([{ id: "7", state: "partial", isUnfinished: true }]);
  const plan = await owner.planResume("7", { from: account.address });
  expect(plan).toMatchObject({ paid: [{ amount: ETH + pool.commitFee }], warnings: [] });
  expect(await owner.send(plan, { signer: account })).toMatchObject({ state: "done" });
  expect(await statesOf(owner)).toEqual(["queued", "queued"]);
});

test.each(["with", "without"])(
  "a store %s `delete` loses one phrase's records, and a deposit under way is not paid again",
  async (kind) => {
    const [inner, written] = [memoryStore(), new Set<string>()];
    const set = (key, value) => written.add(key) && inner.set(key, value);
    const client = await connect({
      store: { ...inner, set, delete: kind === "with" ? inner.delete : undefined },
    });
    async function records() {
      const keys = [...written].filter((key) => /^journals\/.{64}/.test(key));
      const values = await Promise.all(keys.map(inner.get));
      return keys.filter((_, at) => values[at]?.length);
    }
    await depositOne(await client.open({ phrase: createPhrase() }), await signer());
    const others = await records();

    const words = createPhrase();
    const owner = await client.open({ phrase: words });
    const first = await signer();
    const alone = await client.open({ notes: encodeNote(noteOf(words, first.address, 0)) });
    await sendAll(alone, await alone.planDeposit({ from: first.address }), { signer: first });
    await depositOne(owner, first);
    expect(await records(), "the list, the phrase's journal and a note's").toHaveLength(others.length + 3);

    let prompts = 0;
    const account = await signer({
      async intercept(call, forward) {
        if (!isSend(call)) return forward();
        prompts++;
        await client.deleteRecords({ phrase: words });
        expect(await records()).toEqual(others);
        // A new journal takes the deleted one's place while the wallet's prompt is open.
        await depositOne(await client.open({ phrase: words }), await signer());
        return forward();
      },
    });
    await expect(depositOne(owner, account)).rejects.toMatchObject({ code: "records-deleted", sent: true });
    expect(prompts).toBe(1);
    await eventually(() => owner.notes()).toHaveLength(4);
  },
);

const DECLINED = { error: { code: 4001, message: "User rejected the request." } };
const PRICE = ETH + pool.commitFee;

/** A new phrase behind a stand-in for a kind of wallet, which sends real transactions. */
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
  const owner = await open({ phrase });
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

const restored = async ({ phrase }) => (await (await open({ phrase })).notes()).length;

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
