// With the nodes gone, or against their will, an owner gets everything back.
import { expect, test } from "vitest";
import { encodeReclaimAction } from "../../protocol/accounts/calls.ts";
import { failureOf, startStack } from "../../tools/accounts.fixture.ts";
import { ETH, eventually } from "../stack.fixture.ts";

const stack = await startStack();
const { chain, coin, device, pass, expire, holdingOf } = stack;
const [ann, bob, carl] = [await stack.person(), await stack.person(), await stack.person()];
await stack.openAll([ann, bob], ETH);
await stack.save();

const kindsOf = ({ remedies }) => remedies.map(({ kind }) => kind);
const pay = (account, { address }) => account.planTransfer({ payments: [{ to: address, amount: 5n }] });

/** Sends the account's first remedy of a kind twice, and gives what its address gained, gas aside. */
async function apply(account, kind) {
  const plan = await account.planRemedy((await account.view()).remedies.find((each) => each.kind === kind));
  expect(plan.fee).toBe(0n);
  const before = await holdingOf(account);
  const { transaction } = await account.queue(plan, { until: "settled" });
  expect((await account.queue(plan)).state).toBe("done");
  const { gasUsed, effectiveGasPrice } = await chain.getTransactionReceipt({ hash: transaction });
  return (await holdingOf(account)) - before + gasUsed * effectiveGasPrice;
}

/** Reclaims the first action of the second batch. */
async function reclaimAsBob() {
  const data = encodeReclaimAction(1, (await stack.read()).state.batches[1].actions, 0);
  await stack.transact({ account: bob.address, to: coin.address, data });
}

test("with no node, an owner seals, waits, proves the withdrawal alone and has everything", async () => {
  const requests = [];
  const intercept = (request, forward) => requests.push(request) && forward();
  const [me, other] = [await device(ann, { intercept }), await device(bob)];
  const ending = failureOf(me.queue(me.planWithdrawal(), { until: "settled" }));
  await eventually(async () => (await me.view()).available).toBe(0n);
  await pass(coin.maxWait);
  expect(kindsOf(await me.view())).toEqual(["seal"]);
  await apply(me, "seal");
  const { expiresAt } = (await me.view()).history[1];
  await chain.setNextBlockTimestamp({ timestamp: BigInt(expiresAt) });
  await chain.mine({ blocks: 1 });
  expect(await me.view()).toMatchObject({ state: "open", remedies: [] });

  await pass(1);
  expect(await ending).toMatchObject({ code: "void", sent: true });
  expect((await ending).message).toContain("Its owner can settle it alone");
  expect(await me.view()).toMatchObject({
    state: "frozen",
    remedies: [{ kind: "settle" }, { kind: "cancel" }],
  });
  await expect(pay(me, bob)).rejects.toThrow("The account is frozen");
  await expect(pay(other, ann)).rejects.toThrow("is frozen, so it cannot be paid now");
  const cancel = await me.planRemedy({ kind: "cancel", index: 16 });
  expect(requests.filter(({ url }) => url.includes("settle"))).toEqual([]);

  expect(await apply(me, "settle")).toBe(ETH + coin.actionFee);
  await expect(me.queue(cancel)).rejects.toThrow("does not need this now");
  const view = await (await device(ann)).view();
  expect(view).toMatchObject({ state: "open", balance: 0n, remedies: [] });
  expect(view.history[1]).toMatchObject({ kind: "withdrawal", state: "settled", amount: ETH, balance: 0n });
  expect(await holdingOf(coin)).toBe(ETH);
  expect(JSON.stringify(requests).toLowerCase()).not.toContain(ann.address.slice(2));
});

test("one withdrawal can take the whole balance from behind a transfer that will expire", async () => {
  const me = await device(ann);
  await me.queue(pay(me, bob));
  expect((await me.planWithdrawal()).amount).toBe(ETH - 5n);
  const plan = await me.planWithdrawal({ amount: ETH });
  await expect(me.queue(plan)).rejects.toMatchObject({ code: "not-accepted", sent: false });
  expect((await me.queue(plan, { accept: ["uncovered"] })).state).toBe("done");
});

test("cancelling an expired withdrawal returns its fee, and frees the account", async () => {
  const me = await device(ann);
  await me.queue(me.planWithdrawal());
  await expire();
  expect(await apply(me, "cancel")).toBe(coin.actionFee);
  const view = await me.view();
  expect(view).toMatchObject({ state: "open", available: ETH, remedies: [] });
  expect(view.history[1].state).toBe("cancelled");
  expect((await me.queue(me.planWithdrawal())).indices).toEqual([32]);
});

test("an expired transfer moves nothing, and deposits and fees are reclaimed by those who paid them", async () => {
  const [me, payee, fresh] = [await device(ann), await device(bob), await device(carl)];
  await me.queue(me.planDeposit({ amount: 9n }));
  const plan = await pay(me, bob);
  await me.queue(plan);
  await fresh.queue(fresh.planOpen({ amount: 3n }));
  await expire();
  await expect(me.queue(plan, { until: "settled" })).rejects.toThrow(/has expired.* No money is lost/);
  expect((await pay(me, bob)).warnings).toEqual([]);
  expect(await payee.view()).toMatchObject({
    balance: ETH,
    remedies: [],
    history: [{}, { state: "expired" }],
  });

  expect(await apply(me, "reclaim")).toBe(9n + coin.actionFee);
  expect(await apply(me, "reclaim")).toBe(coin.actionFee);
  expect(await apply(fresh, "reclaim")).toBe(3n + coin.actionFee);
  expect(await me.view()).toMatchObject({ available: ETH, remedies: [] });
  expect(await holdingOf(coin)).toBe(2n * ETH);
  expect((await fresh.view()).state).toBe("none");
  expect((await fresh.queue(fresh.planOpen({ amount: 3n }))).indices).toEqual([32]);
});

test("a fee that someone else reclaims for an address with code waits for it to collect", async () => {
  const me = await device(ann);
  await me.queue(pay(me, bob));
  await expire();
  await chain.setCode({ address: ann.address, bytecode: "0x00" });
  await reclaimAsBob();
  expect(kindsOf(await me.view())).toEqual(["collect-fees"]);
  expect(await apply(me, "collect-fees")).toBe(coin.actionFee);
  expect((await me.view()).remedies).toEqual([]);
});

test("a listed owner still withdraws, and an address with code collects what it was credited", async () => {
  const me = await device(ann);
  await me.queue(me.planDeposit({ amount: 9n }));
  await me.queue(me.planWithdrawal());
  await chain.setCode({ address: ann.address, bytecode: "0x00" });
  await stack.settle({ denied: [ann] });
  const view = await me.view();
  expect(view.history.map(({ state }) => state)).toEqual(["settled", "dropped", "settled"]);
  expect(kindsOf(view)).toEqual(["reclaim", "collect"]);

  await reclaimAsBob();
  expect((await me.view()).credit).toEqual({ amount: ETH + 9n, fees: 0n });
  expect(await apply(me, "collect")).toBe(ETH + 9n);
  expect(await me.view()).toMatchObject({ balance: 0n, credit: { amount: 0n, fees: 0n }, remedies: [] });
});
