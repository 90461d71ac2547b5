// Operations are cut at every step and then resumed, as a user who follows the main buttons would resume them.
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { createPhrase, memoryStore } from "./index.ts";
import { OPERATIONS_KEPT } from "./journal.ts";
import {
  decline,
  ETH,
  eventually,
  freshAddress,
  isSend,
  sendAll,
  startStack,
  thriftyProver,
} from "./stack.fixture.ts";

const { chain, connect, signer, fundedPhrase, events } = await startStack();
afterEach(() => chain.setAutomine(true));

const LOST = new Error("The reply was lost.");

/** What can become of a transaction that a wallet or an RPC has been handed. */
const FATES = {
  mined: (send) => send(),
  "lost reply": (send) => send().then(() => Promise.reject(LOST)),
  "lost request": () => Promise.reject(LOST),
  slow: (send) => holdBack(send, () => {}),
  "sped up": (send) => holdBack(send, ({ to, input, value, gas }) => ({ to, data: input, value, gas })),
  cancelled: (send) => holdBack(send, ({ from }) => ({ to: from })),
};

/** Keeps a transaction pending for a few polls, and then mines it or its replacement. */
async function holdBack(send, replace) {
  await chain.setAutomine(false);
  const hash = await send();
  const pending = await chain.getTransaction({ hash });
  holding = (async () => {
    await new Promise((resolve) => setTimeout(resolve, 200));
    const replacement = replace(pending);
    const fee = 3n * pending.maxFeePerGas;
    const price = { nonce: pending.nonce, maxFeePerGas: fee, maxPriorityFeePerGas: fee };
    if (replacement)
      await chain.sendTransaction({ account: pending.from, gas: 21_000n, ...replacement, ...price });
    await chain.mine({ blocks: 1 });
    await chain.setAutomine(true);
  })();
  return hash;
}
let holding;

/**
 * A tab on a shared store. Each write and each payment that it hands over has two moments, before and after. The tab
 * closes at moment number `closesAt`: from then on it can do nothing. `fates` are for its payments, in turn.
 */
async function openTab({ phrase, store, account }, { closesAt = -1, fates = [], isSecond = false } = {}) {
  let moments = 0;
  const closing = new AbortController();
  function moment() {
    if (moments++ === closesAt) closing.abort();
    closing.signal.throwIfAborted();
  }
  async function act(work) {
    moment();
    const result = await work();
    moment();
    return result;
  }
  const pay = (send) => act(() => FATES[fates.shift() ?? "mined"](send));
  const client = await connect({
    prefetchKeys: false,
    // A relayer must meet two different proofs of one withdrawal.
    prover: isSecond ? undefined : thriftyProver,
    store: {
      ...store,
      set: (key, value) =>
        /^journals\/.{64}/.test(key) ? act(() => store.set(key, value)) : store.set(key, value),
    },
    intercept: (url, _, forward) => (url.endsWith("/withdrawals") ? pay(forward) : forward()),
  });
  const options = {
    signal: closing.signal,
    signer: account && {
      account: account.account,
      request: (call) =>
        isSend(call) ? pay(() => account.request(call, { retryCount: 0 })) : account.request(call),
    },
  };
  const owner = await client.open({ phrase });
  const send = (plan) => sendAll(owner, plan, options).catch((error) => error);
  return { client, owner, send, hasClosed: () => closing.signal.aborted };
}

/** Finishes an operation in a new tab. `paid` counts its payments on the chain, and no report may differ from that. */
async function finish(setting, plan, paid) {
  const { client, owner, send } = await openTab(setting);
  const find = async () => (await owner.operations()).find(({ id }) => id === plan.operation);
  const count = (operation, ...states) =>
    operation?.steps.filter(({ state }) => states.includes(state)).length ?? 0;
  const early = await find();

  await holding;
  await eventually(async () => (await chain.getTxpoolStatus()).pending).toBe(0);
  // What was "unsent" or "void" must never turn out to have been paid.
  expect(await paid()).toBeLessThanOrEqual(count(early, "done", "pending"));
  await eventually(async () => count(await find(), "done") === (await paid())).toBe(true);

  const operation = await find();
  if (operation?.state !== "done") {
    const next =
      operation?.steps.length === plan.steps.length
        ? await owner.planResume(plan.operation, { resend: true })
        : plan;
    expect(await send(next)).toMatchObject({ state: "done" });
  }
  const done = await find();
  await client.stop();
  return done;
}

/** An error must say if anything has left the device, and call nothing a failure that may still arrive. */
async function checkOutcome(outcome, paid) {
  if (!(outcome instanceof Error)) return expect(outcome.state).toBe("done");
  expect(["aborted", "unconfirmed", "void", "store"]).toContain(outcome.code);
  await holding;
  if ((await paid()) > 0) expect(outcome.sent).toBe(true);
}

async function cutDeposit(cut, isLocal = false) {
  const setting = { phrase: createPhrase(), store: memoryStore(), account: await signer({ isLocal }) };
  const from = setting.account.address;
  const deposits = async () =>
    (await events("Deposited")).filter(({ args }) => args.depositor.toLowerCase() === from);
  const paid = async () => (await deposits()).length;

  const tab = await openTab(setting, cut);
  const plan = await tab.owner.planDeposit({ token: null, amount: 2n * ETH, from });
  const second = cut.hasSecondTab && (await openTab(setting, { isSecond: true }));
  const outcomes = await Promise.all([tab.send(plan), second ? second.send(plan) : { state: "done" }]);
  for (const outcome of outcomes) await checkOutcome(outcome, paid);
  await Promise.all([tab.client.stop(), second?.client.stop()]);

  expect(await finish(setting, plan, paid)).toMatchObject({
    state: "done",
    received: [{ token: null, amount: 2n * ETH }],
  });
  expect(new Set((await deposits()).map(({ args }) => args.commitment)).size).toBe(2);
  expect(await paid()).toBe(2);
  const restored = await openTab({ phrase: setting.phrase, store: memoryStore() });
  expect(await restored.owner.notes()).toHaveLength(2);
  await restored.client.stop();
  return tab.hasClosed();
}

const seededFates = (seed, among = Object.keys(FATES)) =>
  fc.sample(fc.constantFrom(...among), { seed, numRuns: 2 });

test("a deposit of two notes is paid once, wherever its tab closes", async () => {
  let closesAt = 0;
  while (
    await cutDeposit(
      { closesAt, fates: seededFates(closesAt, ["mined", "slow", "sped up"]) },
      closesAt % 3 === 0,
    )
  )
    closesAt++;
  // Each note is claimed, signed for, handed over and given its hash, after the plan was recorded.
  expect(closesAt).toBeGreaterThanOrEqual(18);
});

test.each(Object.keys(FATES))("a deposit is paid once if its second transaction is: %s", async (fate) => {
  for (const isLocal of [false, true]) await cutDeposit({ fates: ["mined", fate] }, isLocal);
});

test("two tabs that send one deposit pay it once", async () => {
  for (const seed of [1, 2, 3])
    await cutDeposit({
      hasSecondTab: true,
      fates: seededFates(seed, ["mined", "slow", "lost reply", "cancelled"]),
    });
});

test("a deposit is paid once, and reported, however many operations begin while its prompt is open", async () => {
  const owner = await (await connect({ prefetchKeys: false })).open({ phrase: createPhrase() });
  const planFor = ({ address }) => owner.planDeposit({ token: null, amount: ETH, from: address });
  const declining = await signer({ intercept: decline });
  const other = await planFor(declining);
  const accept = ["unfinished-deposit"];
  let prompts = 0;
  const account = await signer({
    async intercept(call, forward) {
      if (!isSend(call) || ++prompts > 1) return forward();
      for (let count = 0; count < OPERATIONS_KEPT; count++)
        await owner
          .send({ ...other, operation: String(count) }, { signer: declining, accept })
          .catch(() => {});
      return forward();
    },
  });
  const plan = await planFor(account);
  for (const _ of [0, 1])
    expect(await sendAll(owner, plan, { signer: account })).toMatchObject({ state: "done" });
  expect(prompts).toBe(1);
  expect(await owner.operations()).toHaveLength(OPERATIONS_KEPT);
});

const phrases = { relayer: (await fundedPhrase(16)).phrase, account: (await fundedPhrase(24)).phrase };

async function cutWithdrawal(cut, via) {
  const account = via === "account" ? await signer() : undefined;
  const setting = { phrase: phrases[via], store: memoryStore(), account };
  const to = freshAddress();
  const payouts = async () =>
    (await events("Withdrawn")).filter(({ args }) => args.recipient.toLowerCase() === to);
  const paid = async () => (await payouts()).length;

  const tab = await openTab(setting, cut);
  const plan = await tab.owner.planWithdrawal({ to, token: null, amount: ETH, via, from: account?.address });
  const second = cut.hasSecondTab && (await openTab(setting, { isSecond: true }));
  const outcomes = await Promise.all([tab.send(plan), second ? second.send(plan) : { state: "done" }]);
  for (const outcome of outcomes) await checkOutcome(outcome, paid);
  await Promise.all([tab.client.stop(), second?.client.stop()]);

  const done = await finish(setting, plan, paid);
  const [{ args }, ...more] = await payouts();
  expect(more).toEqual([]);
  expect(done).toMatchObject({
    received: [{ token: null, amount: await chain.getBalance({ address: to }) }],
    fees: [{ token: null, amount: args.fee }],
  });
  return tab.hasClosed();
}

test.each([
  ["relayer", 8],
  ["account", 10],
])("a withdrawal via %s is reported as the chain shows it, wherever its tab closes", async (via, moments) => {
  let closesAt = 0;
  const among = via === "account" ? ["mined", "slow", "sped up"] : ["mined"];
  while (await cutWithdrawal({ closesAt, fates: seededFates(closesAt, among) }, via)) closesAt++;
  expect(closesAt).toBeGreaterThanOrEqual(moments);
});

test.each([
  ["relayer", { fates: ["lost reply"] }],
  ["relayer", { fates: ["lost reply", "lost reply", "lost reply"] }],
  ["relayer", { fates: ["lost request", "lost request", "lost request"] }],
  ["relayer", { hasSecondTab: true }],
  ["account", { fates: ["lost reply"] }],
  ["account", { fates: ["lost request"] }],
  ["account", { fates: ["sped up"] }],
  ["account", { fates: ["cancelled"] }],
])("a withdrawal via %s is reported as the chain shows it, with %j", (via, cut) => cutWithdrawal(cut, via));
