// Whatever becomes of a transaction, a plan pays once, and `send` says only what the chain shows.
import { encodeFunctionData } from "viem";
import { expect, test } from "vitest";
import { accountsAbi as abi } from "../../protocol/abi.ts";
import { failureOf, startStack } from "../../tools/accounts.fixture.ts";
import { memoryStore } from "../index.ts";
import { codesOf, ETH, eventually, isSend } from "../stack.fixture.ts";

const stack = await startStack();
const { chain, coin, device, signerOf, settle } = stack;
const [ann, bob, carl] = [await stack.person(), await stack.person(), await stack.person()];
await stack.openAll([ann, bob, carl], ETH);
await stack.save();

const LOST = new Error("The reply was lost.");
const countNew = async () => (await stack.countActions()) - 3;
const pay = (account, amount = 5n, { address } = bob) =>
  account.planTransfer({ payments: [{ to: address, amount }] });
const PLANS = {
  transfer: pay,
  deposit: (account) => account.planDeposit({ amount: 5n }),
  withdrawal: (account) => account.planWithdrawal({ amount: 5n }),
};
const KINDS = Object.keys(PLANS);

/** Ann's signer, whose transactions meet with `fate(send, call)`. */
const fated = (fate, options) =>
  signerOf(ann, {
    ...options,
    intercept: (call, forward) => (isSend(call) ? fate(forward, call) : forward()),
  });

/** Sends a plan, and replaces its transaction once the client has seen it pending. */
async function sendReplaced(account, plan, replace) {
  let [hash, isSeen] = [undefined, false];
  async function intercept(call, forward) {
    const answer = await forward();
    if (isSend(call)) hash = answer;
    isSeen ||= call.method === "eth_getTransactionByHash";
    return answer;
  }
  await chain.setAutomine(false);
  const sending = account.queue(plan, { signer: signerOf(ann, { intercept }) }).catch((error) => error);
  await eventually(() => isSeen).toBe(true);
  const pending = await chain.getTransaction({ hash });
  const fee = 3n * pending.maxFeePerGas;
  const price = { nonce: pending.nonce, gas: pending.gas, maxFeePerGas: fee, maxPriorityFeePerGas: fee };
  await chain.sendTransaction({ account: ann.address, ...replace(pending), ...price });
  await chain.mine({ blocks: 1 });
  await chain.setAutomine(true);
  return sending;
}

test.each(KINDS)("a %s that is sent from two tabs at once, and then again, is queued once", async (kind) => {
  const store = memoryStore();
  const tabs = [await device(ann, { store }), await device(ann, { store })];
  const plan = await PLANS[kind](tabs[0]);
  const results = await Promise.all([...tabs, tabs[0]].map((tab) => tab.queue(structuredClone(plan))));
  results.push(await (await device(ann, { store })).queue(plan));
  for (const result of results)
    expect(result).toMatchObject({ state: "done", indices: [16], isUnfinished: false });
  expect(await countNew()).toBe(1);
});

test("a transfer that another device has sent is known from the chain alone, even while it is pending", async () => {
  const [first, second] = [await device(ann), await device(ann)];
  const plan = await pay(first);
  const stages = [];
  const onProgress = ({ stage }) => stages.push(stage);
  await chain.setAutomine(false);
  const sending = [first.queue(plan, { onProgress })];
  await eventually(() => stages).toContain("wait");
  sending.push(second.queue(plan, { onProgress }));
  await eventually(() => stages).toContain("earlier");
  await chain.mine({ blocks: 1 });
  await Promise.all(sending);
  expect(await (await device(ann)).queue(plan)).toMatchObject({ state: "done", indices: [16] });
  expect(stages.filter((stage) => stage === "sign")).toHaveLength(1);
  expect(await countNew()).toBe(1);
});

test("a deposit that another device has sent is not repeated unasked", async () => {
  const me = await device(ann);
  const plan = await PLANS.deposit(me);
  await me.queue(plan);
  const error = await failureOf((await device(ann)).queue(plan));
  expect(error).toMatchObject({ code: "not-accepted", sent: false });
  expect(error.message).toContain("paid-already");
  expect(await countNew()).toBe(1);
});

test("two equal deposits are two operations", async () => {
  const me = await device(ann);
  const plans = [await PLANS.deposit(me), await PLANS.deposit(me)];
  for (const [at, plan] of [...plans, ...plans].entries())
    expect((await me.queue(plan, { accept: ["paid-already"] })).indices).toEqual([16 + (at % 2)]);
  expect(await countNew()).toBe(2);
});

test.each([...KINDS.map((kind) => [kind, false]), ["transfer", true]])(
  "a %s whose reply is lost is found on the chain (with a local key: %s)",
  async (kind, isLocal) => {
    const me = await device(ann);
    const plan = await PLANS[kind](me);
    const signer = fated((send) => send().then(() => Promise.reject(LOST)), { isLocal });
    expect((await me.queue(plan, { signer })).state).toBe("done");
    await me.queue(plan);
    expect(await countNew()).toBe(1);
  },
);

test("a request that may be lost is no failure and is never repeated, and an equal payment is warned of", async () => {
  const me = await device(ann);
  const [plan, earlier] = [await pay(me), await pay(me)];
  let arrive;
  const signer = fated((send) => {
    arrive = send;
    return Promise.reject(LOST);
  });
  for (const options of [{ signer }, {}])
    await expect(me.queue(plan, options)).rejects.toMatchObject({ code: "unconfirmed", sent: true });
  expect(await me.operations()).toMatchObject([{ state: "pending", isUnfinished: true }]);
  await me.dismiss(plan.operation);
  expect(await me.operations()).toMatchObject([{ state: "pending", isUnfinished: false }]);

  expect(codesOf(await pay(me))).toEqual(["may-pay-twice"]);
  expect([...codesOf(await pay(me, 6n)), ...codesOf(await pay(me, 5n, carl))]).toEqual([]);
  await expect(me.queue(earlier)).rejects.toMatchObject({ code: "not-accepted", sent: false });
  expect(await countNew()).toBe(0);

  await arrive();
  expect((await me.queue(plan)).state).toBe("done");
  expect(codesOf(await pay(await device(ann)))).toEqual(["may-pay-twice"]);
  await me.queue(earlier, { accept: ["may-pay-twice"] });
  const [, first, second] = (await me.view()).history;
  expect([first.amount, second.amount]).toEqual([5n, 5n]);
  expect(first.sealedAmount).not.toBe(second.sealedAmount);
});

test("an equal deposit waits until one that may be lost has been given up", async () => {
  const me = await device(ann);
  const [lost, next] = [await PLANS.deposit(me), await PLANS.deposit(me)];
  await failureOf(me.queue(lost, { signer: fated(() => Promise.reject(LOST)) }));
  await expect(me.queue(next)).rejects.toMatchObject({ code: "unconfirmed", sent: false });
  await me.dismiss(lost.operation);
  await me.queue(next);
  expect((await me.operations()).map(({ state }) => state)).toEqual(["pending", "done"]);
});

test("a declined plan leaves no trace, and can be sent again", async () => {
  const me = await device(ann);
  const plan = await pay(me);
  const signer = fated(() => Promise.reject(Object.assign(new Error("No."), { code: 4001 })));
  await expect(me.queue(plan, { signer })).rejects.toMatchObject({ code: "declined", sent: false });
  expect(await me.operations()).toEqual([]);
  await me.queue(plan);
  expect(await countNew()).toBe(1);
});

test.each(["transfer", "deposit"])(
  "a %s that is reverted or cancelled is void, and can be sent again",
  async (kind) => {
    const me = await device(ann);
    const plan = await PLANS[kind](me);
    const withoutFee = fated((_, { method, params }) =>
      chain.request({ method, params: [{ ...params[0], value: "0x0" }] }),
    );
    await expect(me.queue(plan, { signer: withoutFee })).rejects.toMatchObject({ code: "void", sent: true });
    expect(await sendReplaced(me, plan, () => ({ to: ann.address }))).toMatchObject({
      code: "void",
      sent: true,
    });
    expect(await me.operations()).toMatchObject([{ state: "void", isUnfinished: false }]);
    expect(await countNew()).toBe(0);

    const spedUp = ({ to, input, value }) => ({ to, data: input, value });
    expect(await sendReplaced(me, plan, spedUp)).toMatchObject({ state: "done" });
    expect(await countNew()).toBe(1);
  },
);

test("a list of payments takes one prompt, even if it runs into the next batch", async () => {
  const me = await device(ann);
  const payments = Array.from({ length: 18 }, (_, at) => ({
    to: [bob, carl][at % 2].address,
    amount: BigInt(at + 1),
  }));
  const plan = await me.planTransfer({ payments });
  expect(plan).toMatchObject({ amount: 171n, fee: 18n * coin.actionFee });
  const { indices } = await me.queue(plan);
  expect(await chain.getTransactionCount(ann)).toBe(2);
  const [, ...sent] = (await me.view()).history;
  expect(sent.map(({ party, amount }) => ({ to: party, amount }))).toEqual(payments);
  expect(sent.map(({ index }) => index)).toEqual(indices);
});

test("send reports each ending of a settlement, and a payment that arrived unreported is warned of", async () => {
  const [annsTab, bobs, carls] = [await device(ann), await device(bob), await device(carl)];
  /** Resolves once the plan is queued, with the promise of its `ending`. */
  async function begin(account, plan, options) {
    const stages = [];
    const onProgress = ({ stage }) => stages.push(stage);
    const ending = account.queue(plan, { until: "settled", onProgress, ...options }).catch((error) => error);
    await eventually(() => stages).toEqual(["check", "sign", "wait", "settle"]);
    return { ending };
  }
  const closing = new AbortController();
  const cutPlan = await pay(annsTab, 5n);
  const cut = await begin(annsTab, cutPlan, { signal: closing.signal });
  closing.abort();
  expect(await cut.ending).toMatchObject({ code: "aborted", sent: true });
  const paid = await begin(annsTab, pay(annsTab, 6n));
  const payments = [bob, carl].map(({ address }) => ({ to: address, amount: 7n }));
  const partly = await begin(annsTab, annsTab.planTransfer({ payments }));
  const dropped = await begin(carls, PLANS.deposit(carls));
  // Bob's other device withdraws nearly everything while this one's prompt is open.
  const withdrawal = encodeFunctionData({ abi, functionName: "withdraw", args: [ETH] });
  const overtaken = async (call, forward) => {
    if (isSend(call))
      await stack.transact({
        account: bob.address,
        to: coin.address,
        data: withdrawal,
        value: coin.actionFee,
      });
    return forward();
  };
  const uncovered = await begin(bobs, pay(bobs, ETH, ann), {
    signer: signerOf(bob, { intercept: overtaken }),
  });
  await settle({ denied: [carl] });

  expect(await paid.ending).toMatchObject({ state: "done", isUnfinished: false });
  for (const [{ ending }, message] of [
    [partly, new RegExp(`^The payment to ${carl.address} was dropped .* The other payments have arrived.$`)],
    [dropped, /^The deposit was dropped .* No money is lost.$/],
    [uncovered, new RegExp(`^The payment to ${ann.address} was more than the balance .* No money is lost.$`)],
  ]) {
    expect(await ending).toMatchObject({ code: "void", sent: true });
    expect((await ending).message).toMatch(message);
  }
  const views = await Promise.all([annsTab, bobs, carls].map(({ view }) => view()));
  expect(views.map(({ balance }) => balance)).toEqual([ETH - 18n, 18n, ETH]);
  expect(views[0].history.at(-1)).toMatchObject({ kind: "received", state: "uncovered", amount: undefined });
  expect(views[2].remedies.map(({ kind }) => kind)).toEqual(["reclaim"]);

  expect(codesOf(await pay(annsTab, 5n))).toEqual(["paid-already"]);
  expect(codesOf(await pay(annsTab, 6n))).toEqual([]);
  const retry = await annsTab.planTransfer({ payments });
  expect(retry.warnings).toMatchObject([
    { code: "paid-already", message: expect.stringContaining(bob.address) },
  ]);
  await annsTab.queue(cutPlan, { until: "settled" });
  expect(codesOf(await pay(annsTab, 5n))).toEqual([]);
});

test("a transfer that a reorg undoes is pending again, and is done when it comes back", async () => {
  const me = await device(ann);
  const [id, plan] = [await chain.snapshot(), await pay(me)];
  let again;
  const signer = fated((send) => {
    again = send;
    return send();
  });
  await me.queue(plan, { signer });
  await chain.revert({ id });
  await chain.mine({ blocks: 3 });
  expect(await me.view()).toMatchObject({ available: ETH, history: [{ kind: "open" }] });
  expect(await me.operations()).toMatchObject([{ state: "pending" }]);
  expect(codesOf(await pay(me))).toEqual(["may-pay-twice"]);

  const resumed = me.queue(plan);
  await again();
  expect(await resumed).toMatchObject({ state: "done", indices: [16] });
  expect(await countNew()).toBe(1);
});
