// What an account shows and refuses, and what its client tells others.
import { numberToHex } from "viem";
import { expect, test } from "vitest";
import { accountKey, ownerSecret } from "../../protocol/accounts/keys.ts";
import { parsePhrase } from "../../protocol/phrase.ts";
import { encodeAccountKey, readAccountKeys } from "../../protocol/sharing.ts";
import { failureOf, startStack } from "../../tools/accounts.fixture.ts";
import { createPhrase, memoryStore } from "../index.ts";
import { ETH } from "../stack.fixture.ts";

const stack = await startStack({ hasToken: true });
const { chain, coin, deployment, connect, device, signerOf, settle, holdingOf } = stack;
const [ann, bob, stranger] = [await stack.person(), await stack.person(), await stack.person()];
const SALARY = 123_456_789n;
const FIRST = 500_000_000n;
for (const contract of deployment.accounts) await stack.openAll([ann, bob], FIRST, contract);
await stack.save();

const rowsOf = ({ history }) =>
  history.map(({ kind, state, amount, balance }) => [kind, state, amount, balance]);
const pay = (account, { address }, amount) => account.planTransfer({ payments: [{ to: address, amount }] });

test.each(deployment.accounts)(
  "in $symbol, both parties read a payment from the chain, and nobody else sees it",
  async (contract) => {
    const [toClient, toWallet, stored] = [[], [], []];
    const noting = (list) => (request, forward) => list.push(request) && forward();
    const store = memoryStore();
    const set = (key, value) => stored.push(key, Buffer.from(value).toString()) && store.set(key, value);
    const payer = await device(ann, { contract, intercept: noting(toClient), store: { ...store, set } });
    const signer = signerOf(ann, { intercept: noting(toWallet) });
    const payee = await device(bob, { contract, intercept: noting(toClient) });

    await payer.queue(payer.planDeposit({ amount: 7n }), { signer });
    const plan = await pay(payer, bob, SALARY);
    expect(plan).toMatchObject({ amount: SALARY, fee: contract.actionFee, warnings: [] });
    await payer.queue(plan, { signer });
    expect(await payer.view()).toMatchObject({ balance: FIRST, available: FIRST - SALARY });
    expect(rowsOf(await payee.view()).at(-1)).toEqual(["received", "queued", undefined, undefined]);
    await payee.queue(payee.planWithdrawal());
    const held = await holdingOf(bob, contract);
    await settle({ contract });
    expect(await holdingOf(bob, contract)).toBe(held + FIRST);

    const [paid, received] = [
      await (await device(ann, { contract })).view(),
      await (await device(bob, { contract })).view(),
    ];
    expect(rowsOf(paid)).toEqual([
      ["open", "settled", FIRST, FIRST],
      ["deposit", "settled", 7n, FIRST + 7n],
      ["sent", "settled", SALARY, FIRST + 7n - SALARY],
    ]);
    expect(rowsOf(received)).toEqual([
      ["open", "settled", FIRST, FIRST],
      ["received", "settled", SALARY, FIRST + SALARY],
      ["withdrawal", "settled", FIRST, SALARY],
    ]);
    expect(received).toMatchObject({
      state: "open",
      balance: SALARY,
      available: SALARY,
      status: { state: "current" },
    });
    expect([paid.history[2].party, received.history[1].party]).toEqual([bob.address, ann.address]);
    expect(await holdingOf(contract, contract)).toBe(paid.balance + received.balance);
    expect(await payer.client.findAccount({ ...bob, token: contract.token })).toEqual({
      isOpen: true,
      hidden: received.hidden,
    });

    const place = { chainId: deployment.chainId, contract: contract.address };
    const { seed } = parsePhrase(ann.phrase);
    const secret = ownerSecret(seed, place, ann.address);
    const numbers = [SALARY, paid.balance, accountKey(secret, contract.nodes, place, ann.address)];
    const secrets = [
      ...numbers.flatMap((each) => [String(each), numberToHex(each, { size: 32 }).slice(2)]),
      ...[seed, secret].map((bytes) => Buffer.from(bytes).toString("hex")),
      ann.phrase,
    ];
    const logs = await chain.request({ method: "eth_getLogs", params: [{ fromBlock: "0x0" }] });
    const everything = JSON.stringify([toClient, toWallet, logs, stored]);
    expect(everything).toContain(paid.history[2].sealedAmount.toString(16));
    expect(secrets.filter((each) => everything.includes(each))).toEqual([]);
    const asked = JSON.stringify(toClient).toLowerCase();
    expect(asked).toContain(contract.address);
    expect([ann, bob].filter(({ address }) => asked.includes(address.slice(2)))).toEqual([]);
  },
);

test("each bad input gets its own message, and nothing is sent", async () => {
  const [me, nobody] = [await device(ann), await device(stranger)];
  const { client } = me;
  const payments = (count, amount) => Array(count).fill({ to: bob.address, amount });
  const good = await pay(me, bob, 1n);
  const cases = [
    [() => pay(me, stranger, 1n), "no-account", `The receiver ${stranger.address} has no ETH account.`],
    [() => pay(me, ann, 1n), "invalid-input", "The receiver is this account itself."],
    [() => pay(me, bob, FIRST + 1n), "funds", "is more than the balance. The account has 0.0000000005 ETH."],
    [() => me.planTransfer({ payments: payments(2, FIRST / 2n + 1n) }), "funds", "more than the balance"],
    [() => me.planWithdrawal({ amount: FIRST + 1n }), "funds", "more than the balance"],
    [
      () => client.openAccount({ ...ann, token: null, phrase: createPhrase() }),
      "wrong-key",
      "with another phrase",
    ],
    [() => client.openAccount({ ...ann, token: null, phrase: "one two" }), "invalid-input", "words"],
    [
      () => client.openAccount({ ...ann, token: bob.address }),
      "invalid-input",
      "no private accounts for this asset",
    ],
    [() => client.openAccount({ ...ann, token: null, address: "ann" }), "invalid-input", "`address` must be"],
    [() => client.openAccount({ address: ann.address, token: null }), "invalid-input", "either a phrase or"],
    [() => pay(me, { address: "bob" }, 1n), "invalid-input", "This is not an address."],
    [() => pay(me, bob, 0n), "invalid-input", "must be above 0"],
    [
      () => me.planTransfer({ payments: [...payments(1, 5n), ...payments(1, -1n)] }),
      "invalid-input",
      "must be above 0",
    ],
    [() => me.planDeposit({ amount: 2n ** 100n }), "invalid-input", "below 2^100"],
    [() => pay(me, bob, 1), "invalid-input", "must be a bigint"],
    [() => me.planDeposit({ amount: "1" }), "invalid-input", "must be a bigint"],
    [() => me.planTransfer({ payments: [] }), "invalid-input", "from 1 to 200 payments"],
    [() => me.planTransfer({ payments: payments(201, 1n) }), "invalid-input", "from 1 to 200 payments"],
    [() => me.planOpen(), "invalid-input", "has an account already"],
    [() => me.planRemedy({ kind: "reclaim", index: 0 }), "invalid-input", "does not need this now"],
    [() => nobody.planDeposit({ amount: 1n }), "no-account", "Open one first."],
    [() => nobody.planWithdrawal(), "no-account", "Open one first."],
    [() => me.queue(me.planDeposit({ amount: 1000n * ETH })), "funds", "too little to cover this"],
    [() => me.queue(good, { signer: undefined }), "invalid-input", "needs a signer"],
    [() => me.queue(good, { signer: signerOf(bob) }), "wallet", "on another account"],
    [() => nobody.queue(good), "invalid-input", "not a plan that this account can send"],
    [() => me.queue({ ...good, payments: payments(1, 2n) }), "invalid-input", "not a plan that"],
    [
      () => me.queue({ ...good, contract: deployment.accounts[1].address }),
      "invalid-input",
      "not a plan that",
    ],
    [
      () => me.queue({ ...good, payments: [{ to: ann.address, amount: 1n }] }),
      "invalid-input",
      "this account itself",
    ],
  ];
  const block = await chain.getBlockNumber();
  for (const [attempt, code, text] of cases) {
    const error = await failureOf(attempt());
    expect.soft({ ...error, message: error.message }, String(attempt)).toMatchObject({
      ...{ name: "SlotpoolError", code, sent: false },
      message: expect.stringContaining(text),
    });
  }
  expect(await chain.getBlockNumber()).toBe(block);
  expect(await me.operations()).toEqual([]);
});

test("what is on its way out cannot be spent again, even by a plan that was made before", async () => {
  const me = await device(ann);
  const earlier = await pay(me, bob, FIRST);
  await me.queue(me.planWithdrawal({ amount: 1n }));
  const error = await failureOf(me.queue(earlier));
  expect(error).toMatchObject({ code: "funds", sent: false });
  expect(error.message).toContain("after what is on its way out");
  await expect(me.planWithdrawal({ amount: 1n })).rejects.toThrow("an account has one at a time");
  await me.queue(pay(me, bob, FIRST - 1n));
  await expect(me.planWithdrawal()).rejects.toThrow("The account has nothing to withdraw.");
});

test("an account that is being opened takes no second opening, no other phrase and no payment", async () => {
  const [fresh, payer] = [await device(stranger), await device(ann)];
  expect(await fresh.view()).toMatchObject({ state: "none", balance: 0n, history: [] });
  await fresh.queue(fresh.planOpen());
  expect((await fresh.view()).state).toBe("opening");
  await expect(fresh.planOpen()).rejects.toThrow("one that is being opened");
  await expect(fresh.planDeposit({ amount: 1n })).rejects.toThrow("still being opened");
  await expect(device({ ...stranger, phrase: createPhrase() })).rejects.toMatchObject({ code: "wrong-key" });
  await payer.view();
  await expect(pay(payer, stranger, 1n)).rejects.toMatchObject({ code: "no-account" });
  expect(await payer.client.findAccount({ ...stranger, token: null })).toEqual({ isOpen: false });
});

test("an exported key shows its one account, and cannot spend without the wallet", async () => {
  const me = await device(ann);
  await me.queue(pay(me, bob, SALARY));
  const [key, client] = [await me.exportKey(), await connect()];
  const audited = await client.openAccount({ key });
  expect(audited).toMatchObject({ address: ann.address, contract: coin });
  expect(rowsOf(await audited.view())).toEqual([
    ["open", "settled", FIRST, FIRST],
    ["sent", "queued", SALARY, undefined],
  ]);
  await expect(audited.send(await pay(audited, bob, 1n), { signer: signerOf(bob) })).rejects.toMatchObject({
    code: "wallet",
    sent: false,
  });

  const [parts] = readAccountKeys(key);
  const altered = (changes) => encodeAccountKey({ ...parts, ...changes });
  for (const [request, code] of [
    [{ key, address: bob.address }, "wrong-key"],
    [{ key, token: deployment.accounts[1].token }, "wrong-key"],
    [{ key: altered({ owner: bob.address }) }, "wrong-key"],
    [{ key: altered({ pool: deployment.accounts[1].address }) }, "wrong-key"],
    [{ key: altered({ chainId: 1 }) }, "invalid-input"],
    [{ key: key.slice(0, -1) }, "invalid-input"],
    [{ key: `${key} ${altered({ owner: bob.address })}` }, "invalid-input"],
  ])
    await expect(client.openAccount(request)).rejects.toMatchObject({ code });
  const unopened = await client.openAccount({ key: await (await device(stranger)).exportKey() });
  await expect(unopened.planOpen()).rejects.toThrow("Only a phrase can open an account.");
});

test("a transfer from a device that stores nothing needs consent, and a withdrawal does not", async () => {
  const account = await device(ann, {
    store: { ...memoryStore(), set: () => Promise.reject(new Error("full")) },
  });
  expect((await pay(account, bob, 1n)).warnings).toMatchObject([{ code: "no-record" }]);
  expect((await account.planWithdrawal()).warnings).toEqual([]);
});
