// An any-amount pool, as its users meet it. The tests run in order on one chain, whose sequencer dies half way.
import { appendFile } from "node:fs/promises";
import { createClient, custom, parseEther as eth, numberToHex } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { amountPoolAbi } from "../../protocol/abi.ts";
import { AMOUNT_EVENTS } from "../../protocol/any-amount/events.ts";
import { listTree } from "../../protocol/any-amount/lists.ts";
import { encodePage } from "../../protocol/pages.ts";
import { parseReceipt, receiptContext, writeReceipt } from "../../protocol/receipt.ts";
import { encodeRequest, readRequest } from "../../protocol/sharing.ts";
import { loadHashes } from "../../prover/kernel/hashes.ts";
import { poolCache } from "../chain/cache.ts";
import { followPool, poolSystem } from "../chain/pool.ts";
import { createPhrase, memoryStore } from "../index.ts";
import {
  codesOf,
  eventually,
  freshAddress,
  isSend,
  lose,
  sendAll,
  startStack,
  thriftyProver,
} from "../stack.fixture.ts";

const hashes = await loadHashes();
// Seat 1 has no sequencer, and the tests post its lists.
const stack = await startStack({ seats: 2, turnLength: 1, listLife: 10_000_000 });
const { chain, amountPool: pool, deployment, denied, signer, pass } = stack;
const contract = { address: pool.address, abi: amountPoolAbi };
const seats = stack.keys.map((key) => privateKeyToAddress(key).toLowerCase());
const commitAll = () => stack.commitAll(pool);

/** The owner's `refresh` is its client's. */
async function open(secret, options = {}) {
  const client = await stack.connect({ prover: thriftyProver, prefetchKeys: false, pollMs: 100, ...options });
  return { ...(await client.open(secret)), refresh: client.refresh, client };
}

const mined = async (call) =>
  chain.waitForTransactionReceipt({
    hash: await chain.writeContract({ ...contract, gas: 500_000n, ...call }),
  });

/** A phrase with a deposit of each amount, all from one address. */
async function person(...amounts) {
  const [phrase, { address: origin }] = [createPhrase(), await signer()];
  const { commitment } = readRequest(
    await (await opener.open({ phrase })).makeRequest({ token: null, payer: origin }),
  );
  const deposit = (amount) =>
    mined({
      ...{ account: origin, functionName: "deposit", value: eth(amount) + pool.commitFee },
      args: [commitment, origin, eth(amount)],
    });
  for (const amount of amounts) await deposit(amount);
  return { secret: { phrase }, origin, deposit };
}

const opener = await stack.connect({ prefetchKeys: false, pollMs: 60_000 });
const [business, splitter, listed, usual, mover] = [
  await person("10.5"),
  await person("2.1", "1.3"),
  await person("4.4"),
  await person("5"),
  await person(),
];
const strangers = [];
while (strangers.length < 5) strangers.push((await person("5")).origin);

let posted = [];
/** Makes these addresses the list of seat 1. */
async function postList(addresses, root = listTree(hashes.node, new Set(addresses)).root) {
  const removed = posted.filter((each) => !addresses.includes(each));
  await mined({ account: seats[1], functionName: "postList", args: [root, addresses, removed] });
  posted = addresses;
}

const pay = (owner, amount, more = {}) =>
  owner.planWithdrawal({ to: freshAddress(), token: null, amount: eth(amount), ...more });
const depositFrom = async (owner, account, amount) =>
  sendAll(owner, await owner.planDeposit({ token: null, amount: eth(amount), from: account.address }), {
    signer: account,
  });
const guards = (plan) => codesOf(plan).filter((code) => code !== "small-crowd");
const statesOf = (items) => items.map(({ state }) => state);
const balanceOf = (address) => chain.getBalance({ address });
const refusal = (code, message) => ({ code, sent: false, message: expect.stringMatching(message) });
const isSubmission = (url) => url.endsWith("/withdrawals");
const refusing = (url, _, forward) =>
  isSubmission(url) ? Response.json({ error: "No." }, { status: 422 }) : forward();

describe("a deposit", () => {
  test("takes one transaction, and an equal one from the same address is another note and operation", async () => {
    const sent = [];
    const account = await signer({
      intercept(call, forward) {
        if (isSend(call)) sent.push(call);
        return forward();
      },
    });
    const owner = await open({ phrase: createPhrase() });
    const plan = await owner.planDeposit({ token: null, amount: eth("0.123456789"), from: account.address });
    for (const _ of [0, 1]) await sendAll(owner, plan, { signer: account });
    expect(sent).toHaveLength(1);
    await depositFrom(owner, account, "0.123456789");
    expect(sent).toHaveLength(2);

    const notes = await owner.notes();
    expect(notes).toMatchObject(Array(2).fill({ kind: "any", amount: eth("0.123456789"), state: "queued" }));
    expect(notes[0].id).not.toBe(notes[1].id);
    expect(await owner.operations()).toMatchObject(
      notes.map(({ id }) => ({ state: "done", steps: [{ note: id }] })),
    );
    await expect(pay(owner, "0.1")).rejects.toMatchObject(
      refusal("funds", /0.246913578 ETH waits to be accepted/),
    );
  });

  test("that was lost is not taken for paid when an equal one arrives", async () => {
    const lost = await signer({ intercept: lose });
    const working = await signer({ address: lost.address });
    const owner = await open({ phrase: createPhrase() });
    await expect(depositFrom(owner, lost, "0.2")).rejects.toMatchObject({ code: "unconfirmed", sent: true });
    await expect(depositFrom(owner, working, "0.2")).rejects.toMatchObject(
      refusal("unconfirmed", /give it up/),
    );
    await owner.dismiss((await owner.operations())[0].id);
    await depositFrom(owner, working, "0.2");
    expect(statesOf(await owner.operations())).toEqual(["pending", "unsent", "done"]);
  });

  test("that pays a request is the payee's note, and one that is refused goes back to its payer", async () => {
    const payee = await open({ phrase: createPhrase() });
    const accounts = [await signer(), await signer({ address: denied })];
    const payers = [];
    for (const account of accounts) {
      const request = await payee.makeRequest({ token: null, payer: account.address });
      payers.push(await open({ request: `Please pay: https://example.org/#${request}` }));
      await depositFrom(payers.at(-1), account, "0.77");
    }
    expect(payers[0].request).toEqual({ payer: accounts[0].address, pool: pool.address, token: null });
    await commitAll();
    await Promise.all([payee, ...payers].map((each) => each.refresh()));
    expect(statesOf(await payers[0].notes())).toEqual(["delivered"]);
    await expect(pay(payers[0], "0.5")).rejects.toMatchObject({ code: "funds" });
    await expect(payers[0].planExit({ from: accounts[0].address })).rejects.toMatchObject({
      code: "invalid-input",
    });
    expect(statesOf(await payee.notes())).toEqual(["spendable", "refused"]);
    expect(codesOf(await payee.planReclaim({ from: freshAddress() }))).toEqual(["not-depositor"]);

    const held = await balanceOf(pool.address);
    const reclaim = await payers[1].planReclaim({ from: denied });
    const { received } = await payers[1].send(reclaim, { signer: accounts[1] });
    expect(received).toEqual([{ token: null, amount: eth("0.77") + pool.commitFee }]);
    expect(await balanceOf(pool.address)).toBe(held - received[0].amount);
    expect(statesOf(await payers[1].notes())).toEqual(["reclaimed"]);
  });

  test("goes to the fixed pools if they add up to it, and both kinds can be compared", async () => {
    const owner = await open(usual.secret);
    const poolsFor = async (amount, kind) =>
      (
        await owner.planDeposit({ token: null, amount: eth(amount), from: usual.origin, pool: kind })
      ).steps.map((step) => step.pool);
    expect(await poolsFor("2")).toEqual([stack.pool.address, stack.pool.address]);
    for (const request of [["2.5"], ["33"], ["2", "any"]])
      expect(await poolsFor(...request)).toEqual([pool.address]);
    await expect(poolsFor("2.5", "fixed")).rejects.toMatchObject(refusal("invalid-input", /not a sum/));

    const compare = (amount) => owner.client.compareDeposits({ token: null, amount: eth(amount) });
    const options = await compare("4.5");
    expect(options).toMatchObject([
      { kind: "any", amount: eth("4.5"), leftOver: 0n, notes: 1, prompts: 1, fee: pool.commitFee, crowd: 7 },
      {
        kind: "fixed",
        amount: eth("4"),
        leftOver: eth("0.5"),
        notes: 4,
        prompts: 4,
        fee: 4n * pool.commitFee,
        crowd: 0,
      },
    ]);
    expect(options[0].withdrawalFee).toBe((await pay(owner, "4")).fees[0].amount);
    expect(await compare("0.0005")).toEqual([
      { kind: "any", problem: expect.stringContaining("outside the pool's range") },
      { kind: "fixed", problem: expect.stringContaining("not a sum") },
    ]);
  });
});

describe("planning", () => {
  test("sends no request, and each kind of bad input has its own message", async () => {
    const requests = [];
    const intercept = (url, _, forward) => requests.push(url) && forward();
    const owner = await open(business.secret, { pollMs: 60_000, intercept });
    const { client } = owner;
    const from = business.origin;
    const request = readRequest(await owner.makeRequest({ token: null, payer: from }));
    const openRequest = (changes) => client.open({ request: encodeRequest({ ...request, ...changes }) });
    const list = (...payments) =>
      owner.planPayments({
        token: null,
        payments: payments.map(([to, amount]) => ({ to, amount: eth(amount) })),
      });
    const deposit = (by, amount, more) => by.planDeposit({ amount: eth(amount), from, ...more });
    // Every client asks why, once it sees that a deposit was refused.
    await eventually(() => requests.some((url) => url.endsWith("/refusals"))).toBe(true);
    requests.length = 0;

    await Promise.all([
      pay(owner, "1"),
      list([freshAddress(), "1"], [freshAddress(), "2"]),
      deposit(owner, "1.5"),
    ]);
    await Promise.all([owner.planExit({ from }), client.compareDeposits({ token: null, amount: eth("3") })]);
    for (const [attempt, code, message] of [
      [() => deposit(owner, "0.0009"), "invalid-input", /outside the pool's range.* 0.001 ETH to 1,?000 ETH/],
      [() => deposit(owner, "1000.5"), "invalid-input", /outside the pool's range/],
      [() => pay(owner, "11"), "funds", /^11 ETH is above the balance of 10.5 ETH/],
      [() => pay(owner, "10.5"), "funds", /^With its fees, 10.5 ETH is above the balance/],
      [() => pay(owner, "0.0001"), "invalid-input", /below the fees/],
      [() => pay(owner, "0"), "invalid-input", /above 0/],
      [() => list(), "invalid-input", /1 to 200 payments/],
      [() => list([freshAddress(), "6"], [freshAddress(), "6"]), "funds", /^12 ETH is above the balance/],
      [
        () => list([freshAddress(), "1"], [freshAddress(), "-1"]),
        "invalid-input",
        /payment 2 must be above 0/,
      ],
      [() => list([freshAddress(), "1"], ["0x12", "1"]), "invalid-input", /^Payment 2: /],
      [() => owner.planCommit({ from }), "invalid-input", /No change is overdue/],
      [
        async () => deposit(await openRequest(), "1", { from: usual.origin }),
        "invalid-input",
        /another payer/,
      ],
      [async () => deposit(await openRequest(), "1", { pool: "fixed" }), "invalid-input", /another pool/],
      [() => openRequest({ pool: freshAddress() }), "invalid-input", /another pool/],
      [() => openRequest({ chainId: 1 }), "invalid-input", /another chain/],
    ])
      await expect(attempt()).rejects.toMatchObject(refusal(code, message));
    expect(requests).toEqual([]);
    expect(await owner.operations()).toEqual([]);
  });

  test("stops at an amount that points to one deposit, and proposes a round one that does not", async () => {
    const owner = await open(business.secret);
    const plan = await pay(owner, "10.4");
    expect(guards(plan)).toEqual(["telling-amount"]);
    expect(plan.warnings[0].proposal).toEqual({ token: null, amount: eth("10") });
    expect(guards(await pay(owner, "10"))).toEqual([]);
    await expect(owner.send({ ...plan, warnings: [] }, { accept: ["small-crowd"] })).rejects.toMatchObject(
      refusal("not-accepted", /telling-amount/),
    );

    // Here the next round amount, 7, would add up to the deposit too.
    const payments = ["3.4", "7.05"].map((amount) => ({ to: freshAddress(), amount: eth(amount) }));
    expect((await owner.planPayments({ token: null, payments })).warnings).toMatchObject([
      {
        code: "telling-amount",
        message: expect.stringMatching(/^Payment 2: With this note's earlier.* 6 ETH would not/),
      },
      { code: "fresh-change", message: expect.stringMatching(/^Payment 2: /) },
      { code: "small-crowd" },
    ]);
  });

  test("warns on a device that stores nothing, where no list is sent", async () => {
    const store = { ...memoryStore(), set: () => Promise.reject(new Error("full")) };
    const owner = await open(usual.secret, { store });
    const payments = [0, 1].map(() => ({ to: freshAddress(), amount: eth("1") }));
    const plan = await owner.planPayments({ token: null, payments });
    expect(guards(plan)).toContain("no-record");
    await expect(sendAll(owner, plan)).rejects.toMatchObject(refusal("store", /paid twice/));
  });

  test("lets an amount pass that five others have deposited, and warns of change below the fees", async () => {
    const owner = await open(usual.secret);
    expect(guards(await pay(owner, "4.95"))).toEqual([]);
    const [{ id }] = await owner.notes();
    const whole = await owner.planWithdrawal({ to: freshAddress(), notes: [id] });
    expect(whole).toMatchObject({ paid: [{ amount: eth("5") }], warnings: [{ code: "small-crowd" }] });
    expect(guards(await pay(owner, "0", { amount: whole.received[0].amount - 1n }))).toEqual([
      "small-change",
    ]);
  });
});

describe("with a sequencer", () => {
  const payments = ["1.23456", "0.0871", "0.64075"].map((amount) => ({
    to: freshAddress(),
    amount: eth(amount),
  }));
  const paid = () => Promise.all(payments.map(({ to }) => balanceOf(to)));
  const amounts = payments.map(({ amount }) => amount);

  test("a list waits for its change, and pays each recipient once however it is stopped and sent again", async () => {
    const store = memoryStore();
    let replies = 0;
    const intercept = (url, _, forward) =>
      isSubmission(url) && replies++ === 0
        ? forward().then(() => Promise.reject(new Error("lost")))
        : forward();
    const first = await open(business.secret, { store, intercept });
    const plan = await first.planPayments({ token: null, payments });
    expect(plan.steps.map(({ changeOf }) => changeOf)).toEqual([undefined, 0, 1]);
    const stop = new AbortController();
    const waits = [];
    const onProgress = ({ stage, position }) =>
      stage === "change" && (position === 1 ? waits.push(commitAll()) : stop.abort());
    await expect(sendAll(first, plan, { onProgress, signal: stop.signal })).rejects.toMatchObject({
      code: "aborted",
      sent: true,
    });
    expect([replies, waits.length, await paid()]).toEqual([3, 1, [amounts[0], amounts[1], 0n]]);
    expect(await first.operations()).toMatchObject([{ state: "partial", isUnfinished: true }]);
    await Promise.all([first.client.stop(), ...waits]);

    // A new client prefers a smaller note for the rest, and a relayer keeps that proof.
    await business.deposit("0.9");
    await commitAll();
    const second = await open(business.secret, { store, intercept: refusing });
    const again = { token: null, payments: payments.slice(0, 2) };
    expect(guards(await second.planPayments(again))).toContain("paid-already");
    const resumed = await second.planResume(plan.operation);
    const small = (await second.notes()).find(({ amount }) => amount === eth("0.9"));
    expect(resumed.steps).toMatchObject([{ position: 2, note: small.id }]);
    await expect(sendAll(second, resumed)).rejects.toMatchObject({ code: "unconfirmed", sent: true });
    expect(await second.operations()).toMatchObject([{ state: "pending" }]);
    expect(guards(await second.planPayments({ token: null, payments: payments.slice(2) }))).toContain(
      "may-pay-twice",
    );

    // The first plan would take the change, which could pay besides that proof.
    const tabs = [
      await open(business.secret, { store }),
      await open(business.secret, { store, prover: undefined }),
    ];
    const outcomes = await Promise.all([sendAll(tabs[0], plan), sendAll(tabs[1], resumed)]);
    outcomes.push(await sendAll(tabs[1], plan));
    const received = [{ token: null, amount: eth("1.96241") }];
    expect(outcomes).toMatchObject(Array(3).fill({ state: "done", received }));
    expect(await paid()).toEqual(amounts);
    // A step that waited for change paid less than its planned fee, and its figures still add up.
    expect(outcomes[0].steps[1].fee).toBeLessThan(plan.steps[1].fee);
    expect(outcomes[0].steps.map(({ amount, fee }) => amount - fee)).toEqual(amounts);
    const notes = await tabs[1].notes();
    expect(statesOf(notes)).toEqual(["spent", "spent", "spendable", "spent", "queued"]);
    expect(notes[2].amount + notes[4].amount).toBe(
      eth("11.4") - received[0].amount - outcomes[0].fees[0].amount,
    );
    expect(guards(await pay(tabs[1], "1"))).toEqual(["fresh-change"]);
    expect(guards(await tabs[1].planPayments(again))).not.toContain("paid-already");
    expect((await pay(tabs[1], "9.1")).warnings[0].message).toMatch(/^With this note's earlier withdrawals/);
  });

  test("a view key shows the phrase's notes, and can plan and send nothing", async () => {
    const owner = await open(business.secret);
    const viewer = await owner.client.open({ viewKey: await owner.exportViewKey() });
    const notes = await viewer.notes();
    expect(notes).toHaveLength(5);
    expect(notes).toEqual(await owner.notes());

    const [from, plan] = [business.origin, await pay(owner, "1")];
    const request = { from, to: freshAddress(), token: null, amount: eth("1"), payments, payer: from };
    const planners = Object.keys(viewer).filter((name) => name.startsWith("plan"));
    expect(planners).toHaveLength(7);
    for (const attempt of [...planners, "makeRequest"]
      .map((name) => () => viewer[name](request))
      .concat(() => sendAll(viewer, plan)))
      await expect(attempt()).rejects.toMatchObject(refusal("invalid-input", /This is a view key/));
    await expect(
      viewer.makeReceipt({ note: notes[0].id, claim: { kind: "origin" }, addressee: "Bank" }),
    ).rejects.toMatchObject(refusal("receipt", /view key/));
  });

  test("a receipt holds only for its own claim, addressee and root", async () => {
    const prove = vi.fn(thriftyProver.prove);
    const owner = await open(business.secret, { prover: { ...thriftyProver, prove } });
    const { verifyReceipt } = owner.client;
    const [, { id: note }, unspent] = await owner.notes();
    const make = (claim, id = note) => owner.makeReceipt({ note: id, claim, addressee: "Bank" });
    const holdingOrigin = { kind: "not-listed", addresses: [business.origin] };
    await expect(make(holdingOrigin)).rejects.toMatchObject(refusal("receipt", /not true/));
    await expect(make({ kind: "origin" }, unspent.id)).rejects.toMatchObject(
      refusal("receipt", /was withdrawn/),
    );

    const clean = await make({ kind: "not-listed", addresses: strangers });
    const { evidence, facts } = await verifyReceipt(clean);
    expect(evidence.leaves - evidence.candidates).toBe(strangers.length);
    expect(facts).toContainEqual(["Paid", expect.stringMatching(/^0.0871 ETH/)]);
    const origin = await make({ kind: "origin" });
    expect((await verifyReceipt(origin)).statement.toLowerCase()).toBe(
      `the withdrawal to ${payments[1].to} came from a deposit made by ${business.origin}.`,
    );

    // The circuit lets a proof that names its origin pass under any list.
    const [circuit, statement] = prove.mock.lastCall;
    const claimed = { ...parseReceipt(origin), claim: holdingOrigin };
    const [listRoot, context] = [
      listTree(hashes.node, new Set([business.origin])).root,
      receiptContext(claimed),
    ];
    const proof = await prove(circuit, {
      signals: { ...statement.signals, listRoot, context },
      publicSignals: statement.publicSignals.with(3, listRoot).with(6, context),
    });
    const [{ args: earlier }] = await chain.getContractEvents({
      ...contract,
      eventName: "Committed",
      fromBlock: 0n,
    });
    for (const [text, changes, message = /does not hold/] of [
      [origin, { claim: holdingOrigin, proof }],
      [origin, { claim: { kind: "origin", address: usual.origin } }],
      [origin, { claim: { kind: "deposit", index: 0 } }, /no receipts of this kind/],
      [clean, { claim: { kind: "not-listed", addresses: strangers.toSorted().slice(1) } }],
      [clean, { addressee: "Another bank" }],
      [clean, { root: earlier.root }],
      [clean, { root: 1n }, /never had/],
      [clean, { root: undefined }, /never had/],
    ]) {
      const altered = writeReceipt({ ...parseReceipt(text), ...changes });
      await expect(verifyReceipt(altered)).rejects.toMatchObject(refusal("receipt", message));
    }
  });

  test("a list that is too wide, or whose root is wrong, is set aside", async () => {
    await appendFile(stack.denyList, `\n${listed.origin}\n`);
    const named = new Set();
    const spying = {
      async prove(_, { signals }) {
        named.add(signals.listRoot);
        throw new Error("The statement is all that this test needs.");
      },
    };
    const [owner, other] = [await open(listed.secret), await open(usual.secret, { prover: spying })];
    await eventually(() => owner.client.status().pools[1].figures.lists[0].size).toBe(1);
    for (const [list, code, reason] of [
      [[strangers], "wide-list", /seat 1 shuts out too many/],
      [[[], 7n], "no-list", /seat 1 does not match/],
    ]) {
      await postList(...list);
      await Promise.all([owner.refresh(), other.refresh()]);
      await expect(pay(owner, "4")).rejects.toMatchObject(refusal(code, reason));
      await expect(pay(owner, "5")).rejects.toMatchObject(refusal("funds", /above the balance/));
      const insisting = pay(owner, "4", { wideList: true }).then(guards, (error) => error.code);
      expect(await insisting).toEqual(code === "wide-list" ? ["wide-list"] : "no-list");
      const plan = await pay(other, "4");
      for (let tries = 0; tries < 8; tries++)
        await expect(sendAll(other, plan)).rejects.toMatchObject({ code: "proof", sent: false });
    }
    expect([...named]).toEqual([listTree(hashes.node, new Set([listed.origin])).root]);
    expect(statesOf(await owner.notes())).toEqual(["spendable"]);
    await postList([]);
  });

  test("a payment is proved again if its list is replaced, though the relayer says nothing", async () => {
    const submitted = [];
    async function intercept(url, body, forward) {
      if (!isSubmission(url) || submitted.push(body.withdrawal) > 1) return forward();
      await postList(strangers.slice(0, 1));
      return Response.json({ error: "This note is already on its way." }, { status: 409 });
    }
    const owner = await open(listed.secret, { intercept });
    const plan = await pay(owner, "1.11");
    expect(await sendAll(owner, plan)).toMatchObject({ state: "done" });
    expect(await balanceOf(plan.to)).toBe(eth("1.11"));
    const distinct = (field) => new Set(submitted.map((spend) => spend[field])).size;
    expect([distinct("listRoot"), distinct("nullifierHash")]).toEqual([2, 1]);
  });

  test("change whose origin is on every list says so, and can only exit to that origin", async () => {
    await postList([listed.origin]);
    await commitAll();
    const owner = await open(listed.secret);
    const change = async () => (await owner.notes())[1];
    await eventually(change).toMatchObject({
      state: "shut-out",
      seats: seats.map((sequencer, seat) => ({ seat, sequencer })),
      listing: { depositor: listed.origin, verdict: "denied", lists: [{ name: "deny.txt" }] },
    });
    const { id, amount } = await change();
    for (const choice of [{}, { notes: [id] }])
      await expect(pay(owner, "1", choice)).rejects.toMatchObject(
        refusal("shut-out", /seat 0 .* and seat 1 /),
      );

    const account = await signer();
    expect(codesOf(await owner.planExit({ from: listed.origin }))).toEqual(["public-exit"]);
    const exit = await owner.planExit({ from: account.address });
    expect(codesOf(exit)).toEqual(["public-exit", "not-depositor"]);
    const elsewhere = { ...exit, operation: "1", steps: [{ ...exit.steps[0], to: account.address }] };
    await expect(sendAll(owner, elsewhere, { signer: account })).rejects.toMatchObject(
      refusal("invalid-input", /only to the address that deposited it/),
    );
    const before = await balanceOf(listed.origin);
    await sendAll(owner, exit, { signer: account });
    expect(await balanceOf(listed.origin)).toBe(before + amount);
    expect(await change()).toMatchObject({ state: "spent", isExit: true, change: 0n, received: amount });
  });

  test("a payment follows a note that a reorg has moved, but only once its proof cannot come back", async () => {
    const store = memoryStore();
    const id = await chain.snapshot();
    await mover.deposit("3");
    await commitAll();
    const first = await open(mover.secret, { store, intercept: refusing });
    const plan = await pay(first, "1.5");
    await expect(sendAll(first, plan)).rejects.toMatchObject({ code: "unconfirmed" });
    await first.client.stop();

    const height = await chain.getBlockNumber({ cacheTime: 0 });
    await chain.revert({ id });
    await chain.mine({ blocks: Number(height - (await chain.getBlockNumber({ cacheTime: 0 }))) + 2 });
    const owner = await open(mover.secret, { store, sequencers: [] });
    const account = await signer();
    const resume = () => owner.planResume(plan.operation, { via: "account", from: account.address });
    await expect(resume()).rejects.toMatchObject(refusal("unreadable", /cannot be told/));

    // Another of the owner's notes takes the place, and with it the nullifier.
    await mover.deposit("0.3");
    await mover.deposit("3");
    await commitAll();
    await owner.refresh();
    expect(await sendAll(owner, await resume(), { signer: account })).toMatchObject({ state: "done" });
    expect(await balanceOf(plan.to)).toBe(eth("1.5"));
    expect(statesOf(await owner.notes())).toEqual(["spendable", "spent", "queued"]);
  });
});

describe("with the sequencer dead", () => {
  beforeAll(() => stack.processes[0].stop("SIGKILL"));
  const alone = (secret, options) => open(secret, { sequencers: [], ...options });

  test("a payment split over two notes stays tied to the one that a wallet has seen and declined", async () => {
    const prompts = [];
    const declining = await signer({
      intercept: (call, forward) =>
        isSend(call) && prompts.push(call) ? Promise.reject({ code: 4001, message: "No" }) : forward(),
    });
    const { address: from } = declining;
    const [working, broke] = [
      await signer({ address: from }),
      await signer({
        address: from,
        intercept: (call, forward) => (call.method === "eth_getBalance" ? "0x0" : forward()),
      }),
    ];
    const owner = await alone(splitter.secret);
    const route = { to: freshAddress(), via: "account", from };
    await expect(pay(owner, "3")).rejects.toMatchObject({ code: "no-relayer" });
    const plan = await pay(owner, "3", route);
    expect(plan.steps.map(({ amount, fee }) => amount - fee)).toEqual([eth("2.099"), eth("0.901")]);
    expect(guards(plan)).toContain("notes-linked");
    await expect(sendAll(owner, plan, { signer: declining })).rejects.toMatchObject({
      code: "declined",
      sent: false,
    });
    expect(prompts).toHaveLength(1);
    expect(guards(await pay(owner, "2", { via: "account", from }))).toEqual(["redirect"]);

    // An equal payment that never left the device must not hide the first one's arrival.
    await expect(sendAll(owner, await pay(owner, "3", route), { signer: broke })).rejects.toMatchObject({
      code: "funds",
      sent: false,
    });
    await chain.waitForTransactionReceipt({ hash: await chain.request(prompts[0]) });
    await owner.refresh();
    expect(statesOf(await owner.operations())).toEqual(["partial", "unsent"]);
    const rest = await owner.planResume(plan.operation);
    expect(rest.steps).toMatchObject([{ position: 1 }]);
    expect(await sendAll(owner, rest, { signer: working })).toMatchObject({ state: "done" });
    expect(await balanceOf(route.to)).toBe(eth("3"));
  });

  test("change is sealed, committed alone or late, and then withdrawn", async () => {
    const account = await signer();
    const { address: from } = account;
    const owners = [await alone(splitter.secret), await alone(mover.secret)];
    const refresh = () => Promise.all(owners.map((each) => each.refresh()));
    const changeOf = async (owner) => (await owner.notes()).at(-1);
    async function commit(owner, kind, codes, options) {
      await refresh();
      const plan = await owner.planCommit({ from, ...options });
      expect([plan.steps.map((step) => step.kind), codesOf(plan)]).toEqual([[kind], codes]);
      expect(await sendAll(owner, plan, { signer: account })).toMatchObject({ state: "done" });
    }
    async function withdraw(owner) {
      const { id, amount } = await changeOf(owner);
      const plan = await owner.planWithdrawal({ to: freshAddress(), notes: [id], via: "account", from });
      await sendAll(owner, plan, { signer: account });
      expect(await balanceOf(plan.to)).toBe(amount - pool.commitFee);
      return codesOf(plan);
    }

    await pass(pool.maxWait);
    await commit(owners[0], "seal", ["ties-batch"]);
    await expect(owners[0].planCommit({ from })).rejects.toMatchObject({ code: "invalid-input" });
    await pass(pool.commitDeadline + 1);
    await refresh();
    expect(await changeOf(owners[0])).toMatchObject({ state: "overdue", reclaims: [] });

    await commit(owners[0], "commit", ["ties-batch", "alone"], { alone: true });
    expect(await changeOf(owners[0])).toMatchObject({ state: "spendable", isAlone: true });
    expect(await withdraw(owners[0])).toContain("alone");
    await commit(owners[1], "commit", ["ties-batch"]);
    expect(await withdraw(owners[1])).not.toContain("alone");
  });
});

describe("the follower", () => {
  /** The chain stands still, so each question needs to reach it only once. */
  const answers = new Map();
  function request(call) {
    const key = JSON.stringify([call.method, call.params]);
    if (!answers.has(key)) answers.set(key, chain.request(call));
    return answers.get(key);
  }
  const rpc = createClient({ transport: custom({ request }) });

  async function read({ events, store, node = hashes.node } = {}) {
    const system = poolSystem(pool, { ...hashes, node });
    const block = Number(await request({ method: "eth_blockNumber" }));
    const follower = followPool(system, pool, {
      ...{ rpc, maxLagBlocks: 2, store: store && poolCache(store, deployment.chainId, system) },
      indexers: events && [async () => encodePage(AMOUNT_EVENTS.pages, { full: false, block, events })],
    });
    await follower.refresh();
    const { source, snapshot } = follower.latest();
    return { source, snapshot };
  }

  test("catches an indexer that changes any field of an event, drops one or invents one", async () => {
    const filter = { address: pool.address, fromBlock: numberToHex(pool.firstBlock) };
    const events = (await request({ method: "eth_getLogs", params: [filter] })).map(
      ({ blockNumber, topics, data }) =>
        AMOUNT_EVENTS.decodeLog({ block: Number(blockNumber), topic: topics[0], data }),
    );
    const { snapshot } = await read();
    expect(await read({ events })).toEqual({ source: "indexer", snapshot });

    function otherThan(value) {
      if (Array.isArray(value))
        return [[...value, denied], ...(value.length > 0 ? [value.slice(1), value.with(0, denied)] : [])];
      if (typeof value === "boolean") return [!value];
      if (typeof value === "string")
        return [freshAddress(), `0x${"0".repeat(40)}`].filter((each) => each !== value);
      return typeof value === "number" ? [value + 1] : [value + 1n, ...(value === 0n ? [] : [0n])];
    }
    const samples = [
      ({ kind }) => kind === "Deposited",
      ({ kind, depositor }) => kind === "Deposited" && depositor === denied,
      ({ kind, fee }) => kind === "Withdrawn" && fee > 0n,
      ({ kind, change }) => kind === "Withdrawn" && change === 0n,
      ({ kind, isAlone }) => kind === "CommittedLate" && isAlone,
      ({ kind, isAlone }) => kind === "CommittedLate" && !isAlone,
      ({ kind, added }) => kind === "ListPosted" && added.length === 0,
      ({ kind, added, removed }) => kind === "ListPosted" && added.length > 0 && removed.length > 0,
      ({ kind }) => kind === "Reclaimed",
    ].map((isSample) => events.findIndex(isSample));
    expect(samples).not.toContain(-1);
    for (const at of [...samples, events.length - 1]) {
      const { kind, block, ...fields } = events[at];
      const changed = Object.entries(fields).flatMap(([name, value]) =>
        otherThan(value).map((other) => ({ ...events[at], [name]: other })),
      );
      const lies = [[], [events[at], events[at]], ...changed.map((each) => [each])];
      const sources = await Promise.all(lies.map((lie) => read({ events: events.toSpliced(at, 1, ...lie) })));
      expect(
        lies.filter((_, place) => sources[place].source !== "rpc"),
        kind,
      ).toEqual([]);
    }
  });

  test("reads a pool with a late commit back from its cache, and hashes no slot again", async () => {
    const store = memoryStore();
    const { snapshot } = await read({ store });
    expect(snapshot.state.lateBatches).toHaveLength(1);
    await eventually(() => store.get(`pools/${deployment.chainId} ${pool.address}`)).toBeDefined();
    const pairs = [];
    const node = (left, right) => pairs.push([left, right]) && hashes.node(left, right);
    expect((await read({ store, node })).snapshot).toEqual(snapshot);
    expect(pairs.filter(([left, right]) => left !== right)).toEqual([]);
  });
});
