// An owner of fixed notes, with two sequencers: the warnings of its plans, its withdrawals and its reclaims.
import { stringify } from "viem";
import { expect, test } from "vitest";
import { encodeNote } from "../protocol/fixed/note.ts";
import { plainHashes } from "../protocol/hashes/hashes.ts";
import { createPhrase, memoryStore } from "./index.ts";
import {
  codesOf,
  decline,
  ETH,
  eventually,
  freshAddress,
  lose,
  sendAll,
  startStack,
} from "./stack.fixture.ts";

const stack = await startStack({ sequencers: 2 });
const { chain, pool, deployment, denied, connect, signer, commitAll, depositOne, noteOf, depositNote } =
  stack;
const [indexer, otherRelayer] = [deployment.apiUrl, ...deployment.otherRelayers];
const { phrase, depositor } = await stack.fundedPhrase(24);

const open = async (secret = { phrase }, options = {}) => (await connect(options)).open(secret);
const oneNote = (owner, more = {}) =>
  owner.planWithdrawal({ to: freshAddress(), token: null, amount: ETH, ...more });
const links = (plan) => codesOf(plan).filter((code) => code !== "small-crowd");
const statesOf = async (owner) => (await owner.notes()).map(({ state }) => state);
const dead =
  (...urls) =>
  (url, _, forward) =>
    urls.some((each) => url.startsWith(`${each}/`)) ? Promise.reject(new Error("down")) : forward();

test("planning sends no request, and a plan holds no secret", async () => {
  const requests = [];
  const owner = await open(
    { phrase },
    { pollMs: 60_000, prefetchKeys: false, intercept: (url, _, forward) => requests.push(url) && forward() },
  );
  requests.length = 0;
  const plans = [
    await oneNote(owner),
    await owner.planDeposit({ token: null, amount: ETH, from: depositor.address }),
  ];
  expect(requests).toEqual([]);

  const note = noteOf(phrase, depositor.address, 0);
  const text = stringify(structuredClone([plans, await owner.notes()]));
  for (const secret of [note.nullifier, note.secret, plainHashes.nullifierHash(note.nullifier)])
    expect(text).not.toContain(String(secret));
});

test("every link gets a warning, and no plan is sent without consent to it", async () => {
  const [owner, used, paid, fresh] = [await open(), await signer(), freshAddress(), await signer()];
  await sendAll(owner, await oneNote(owner, { to: paid, via: "account", from: used.address }), {
    signer: used,
  });

  // Another device knows it from the chain alone.
  const other = await open();
  for (const [request, expected] of [
    [{}, []],
    [{ via: "account", from: fresh.address }, []],
    [{ to: depositor.address }, ["recipient-deposited"]],
    [{ to: paid }, ["recipient-used"]],
    [{ to: used.address }, ["recipient-used"]],
    [{ via: "account", from: depositor.address }, ["sender-deposited"]],
    [{ via: "account", from: used.address }, ["sender-used"]],
    [{ via: "account", from: paid }, ["sender-used"]],
    [{ amount: 2n * ETH }, ["notes-linked"]],
  ]) {
    const plan = await oneNote(other, request);
    expect(links(plan)).toEqual(expected);
    const accept = expected.length > 0 ? ["small-crowd"] : [];
    await expect(other.send({ ...plan, warnings: [] }, { accept, signer: fresh })).rejects.toMatchObject({
      code: "not-accepted",
      sent: false,
    });
  }
});

test("a pool that cannot be read hides no other's notes, and counts as a possible link", async () => {
  const broken = { ...pool, address: freshAddress(), denomination: 5n * ETH };
  const stranded = encodeNote({ ...noteOf(phrase, undefined, 0), pool: broken.address });
  const client = await connect({ deployment: { ...deployment, pools: [broken, pool] } });
  expect(client.status().pools.map(({ state }) => state)).toEqual(["failed", "current"]);

  const owner = await client.open({ phrase });
  expect(links(await oneNote(owner))).toEqual(["links-unchecked"]);
  await expect(
    owner.planDeposit({ token: null, amount: 5n * ETH, from: depositor.address }),
  ).rejects.toMatchObject({ code: "unreadable" });

  const last = encodeNote(noteOf(phrase, depositor.address, 23));
  const given = await client.open({ notes: [stranded, last.slice(0, 100), last] });
  expect(await statesOf(given)).toEqual(["unreadable", "spendable"]);
  expect(given.problems).toEqual([expect.stringMatching(/number 2\).*typing mistake/)]);
  const plan = await given.planWithdrawal({
    to: freshAddress(),
    notes: (await given.notes()).map(({ id }) => id),
  });
  expect(links(plan)).toEqual(["links-unchecked", "left-out"]);
  expect(await sendAll(given, plan)).toMatchObject({
    state: "partial",
    steps: [{ state: "unsent", leftOut: expect.any(String) }, { state: "done" }],
  });
});

test("a pool that is one unit short pays out, and takes no deposit", async () => {
  const { address } = pool;
  await chain.setBalance({ address, value: (await chain.getBalance({ address })) - 1n });
  await chain.mine({ blocks: 1 });
  const owner = await open();
  await expect(depositOne(owner, depositor)).rejects.toMatchObject({
    sent: false,
    message: expect.stringContaining("less than it owes"),
  });
  expect(await sendAll(owner, await oneNote(owner))).toMatchObject({ state: "done" });
  await chain.setBalance({ address, value: (await chain.getBalance({ address })) + 1n });
  await chain.mine({ blocks: 1 });
});

test("a second RPC that disagrees, or cannot be asked, fails the pool", async () => {
  const second = "http://127.0.0.1:9/second";
  async function statusWith(answer, version = pool.version) {
    const intercept = async (url, body, forward) => {
      if (url !== second) return forward();
      return Response.json({ id: body.id, result: await answer(body, await chain.request(body)) });
    };
    const pools = [{ ...pool, version }];
    return (
      await connect({ deployment: { ...deployment, pools, otherRpcUrls: [second] }, intercept })
    ).status().pools[0];
  }
  expect(await statusWith((_, truth) => truth)).toMatchObject({ state: "current" });
  const otherRoot = ({ method }, truth) =>
    method === "eth_call" ? truth.replace(/.$/, (digit) => (digit === "0" ? "1" : "0")) : truth;
  expect(await statusWith(otherRoot)).toMatchObject({
    state: "failed",
    problem: expect.stringContaining("disagree"),
  });
  const otherNumber = (_, truth) => (truth.hash ? { ...truth, number: "0x1" } : truth);
  expect(await statusWith(otherNumber)).toMatchObject({ state: "failed" });
  const otherLogs = ({ method }, truth) => (method === "eth_getLogs" ? truth.slice(1) : truth);
  expect(await statusWith((_, truth) => truth, 1)).toMatchObject({ state: "current" });
  expect(await statusWith(otherLogs, 1)).toMatchObject({ state: "failed" });
  expect(await statusWith(() => Promise.reject(new Error("down")))).toMatchObject({ state: "failed" });
});

test("the relayer that is not the indexer comes first, unless the user prefers the other", async () => {
  const client = await connect();
  const owner = await client.open({ phrase });
  const relayer = async () => (await oneNote(owner)).steps[0].relayer.url;
  expect(await relayer()).toBe(otherRelayer);
  client.preferRelayer(indexer);
  expect(await relayer()).toBe(indexer);

  await expect(
    oneNote(await open({ phrase }, { intercept: dead(indexer, otherRelayer) })),
  ).rejects.toMatchObject({ code: "no-relayer" });
});

test.each([
  ["dies", () => Promise.reject(new Error("down"))],
  ["refuses", () => Response.json({ error: "No." }, { status: 422 })],
  [
    "has lost its job",
    (url) =>
      url.includes("/jobs/")
        ? Response.json({ error: "No such job." }, { status: 404 })
        : Response.json({ id: crypto.randomUUID() }),
  ],
  [
    "fails its job",
    (url) =>
      Response.json(
        url.includes("/jobs/") ? { state: "failed", reason: "No." } : { id: crypto.randomUUID() },
      ),
  ],
])("a relayer that %s is left for the next, at no higher fee", async (_, answer) => {
  const isItsJob = (url) => url.startsWith(`${otherRelayer}/`) && /withdrawals|jobs/.test(url);
  /** Its fee is a little higher, so that the other's fits under it whatever gas does meanwhile. */
  async function intercept(url, _, forward) {
    if (isItsJob(url)) return answer(url);
    if (!url.startsWith(`${otherRelayer}/`) || !url.endsWith("/quotes")) return forward();
    const { quotes } = await (await forward()).json();
    return Response.json({ quotes: quotes.map((quote) => ({ ...quote, fee: String(ETH / 100n) })) });
  }
  const owner = await open({ phrase }, { intercept });
  const plan = await oneNote(owner);
  expect(plan.fees).toEqual([{ token: null, amount: ETH / 100n }]);
  const { received, fees } = await sendAll(owner, plan);
  expect(fees[0].amount).toBeLessThan(ETH / 100n);
  expect(received).toEqual([{ token: null, amount: await chain.getBalance({ address: plan.to }) }]);
});

test("a note that a relayer has seen is under way, also when opened alone, and sending it elsewhere is a link", async () => {
  const store = memoryStore();
  const intercept = (url, _, forward) =>
    url.endsWith("/withdrawals") ? Response.json({ error: "No." }, { status: 422 }) : forward();
  const owner = await open({ phrase }, { store, intercept, sequencers: [indexer] });
  const plan = await oneNote(owner);
  await expect(sendAll(owner, plan)).rejects.toMatchObject({ code: "unconfirmed", sent: true });

  const notes = [plan.steps[0].note];
  const alone = await open({ notes: await owner.exportNote(notes[0]) }, { store });
  expect(await alone.notes()).toMatchObject([{ state: "withdrawing", to: plan.to }]);
  expect(links(await alone.planWithdrawal({ to: plan.to, notes }))).toEqual([]);
  await alone.dismiss(plan.operation);
  expect(await statesOf(alone)).toEqual(["spendable"]);
  const elsewhere = await alone.planWithdrawal({ to: freshAddress(), notes });
  expect(links(elsewhere)).toEqual(["redirect"]);
  await sendAll(alone, elsewhere);
  expect((await alone.operations()).map(({ state }) => state)).toEqual(["void", "done"]);
});

test("two plans that chose one note for one recipient are not both reported as paid", async () => {
  const owner = await open();
  const to = freshAddress();
  const plans = [await oneNote(owner, { to }), await oneNote(owner, { to })];
  const outcomes = await Promise.allSettled(plans.map((plan) => sendAll(owner, plan)));
  expect(outcomes.map(({ value, reason }) => value?.state ?? reason.code).sort()).toEqual(["done", "void"]);
  const lost = plans[outcomes.findIndex(({ reason }) => reason)];
  await expect(sendAll(owner, lost)).rejects.toMatchObject({ code: "void", sent: false });
  expect((await owner.operations()).flatMap(({ received }) => received)).toEqual([
    { token: null, amount: await chain.getBalance({ address: to }) },
  ]);
});

test("a proof that a wallet has declined could still be sent, so another recipient is a link", async () => {
  const owner = await open();
  const account = await signer({ intercept: decline });
  const plan = await oneNote(owner, { via: "account", from: account.address });
  await expect(sendAll(owner, plan, { signer: account })).rejects.toMatchObject({
    code: "declined",
    sent: false,
  });
  expect(await owner.operations()).toMatchObject([{ state: "unsent", isUnfinished: false }]);
  expect(links(await oneNote(owner))).toEqual(["redirect"]);
  expect(links(await oneNote(owner, { to: plan.to }))).toEqual([]);
});

test("a deposit that is under way already ties its address to the pool", async () => {
  const owner = await open();
  const account = await signer({ intercept: lose });
  await expect(depositOne(owner, account)).rejects.toMatchObject({ code: "unconfirmed" });
  expect(links(await oneNote(owner, { to: account.address }))).toEqual(["recipient-deposited"]);
});

test("a note that was left out needs consent to its link when the operation goes on", async () => {
  const client = await connect();
  const owner = await client.open({ phrase });
  await depositOne(owner, await signer());
  const all = await owner.notes();
  const notes = ["spendable", "queued"].map((wanted) => all.find(({ state }) => state === wanted).id);
  const plan = await owner.planWithdrawal({ to: freshAddress(), notes });
  expect(links(plan)).toEqual(["left-out"]);
  await sendAll(owner, plan);
  await commitAll();
  await client.refresh();
  expect(links(await owner.planResume(plan.operation))).toEqual(["notes-linked"]);
});

test("a proof is shown to no RPC before it is sent", async () => {
  const methods = [];
  const to = [freshAddress(), freshAddress()];
  const intercept = (call, forward) => {
    if (to.some((address) => JSON.stringify(call).includes(address.slice(2)))) methods.push(call.method);
    return forward();
  };
  const owner = await open();
  for (const isLocal of [true, false]) {
    const account = await signer({ isLocal, intercept });
    await sendAll(
      owner,
      await oneNote(owner, { via: "account", from: account.address, to: to[Number(isLocal)] }),
      {
        signer: account,
      },
    );
  }
  expect(methods).toEqual(["eth_sendRawTransaction", "eth_sendTransaction"]);
});

test("a device that can store nothing withdraws, and does not deposit", async () => {
  const refuse = () => Promise.reject(new Error("denied"));
  const owner = await open({ phrase }, { store: { get: refuse, set: refuse, lock: refuse } });
  await expect(depositOne(owner, depositor)).rejects.toMatchObject({ code: "store", sent: false });
  expect(await sendAll(owner, await oneNote(owner))).toMatchObject({ state: "done" });
});

test("a copy of a note cannot bait its owner into a reclaim, and a refusal's reason is asked for again", async () => {
  const [words, own, clean, bait] = [
    createPhrase(),
    await signer({ address: denied }),
    await signer(),
    await signer(),
  ];
  await depositOne(await open({ phrase: words }), own);
  const spendable = noteOf(phrase, depositor.address, 22);
  await depositNote(spendable, bait.address);
  await commitAll();

  expect((await (await open()).notes()).flatMap(({ reclaims }) => reclaims)).toEqual([]);
  const given = await open({ notes: encodeNote(spendable) });
  expect(codesOf(await given.planReclaim({ from: clean.address }))).toEqual(["not-depositor"]);
  const both = await open({ notes: [spendable, noteOf(words, denied, 0)].map(encodeNote) });
  expect(await both.planReclaim({ from: denied })).toMatchObject({
    steps: [{ kind: "reclaim" }],
    warnings: [],
  });

  const asked = new Set();
  const intercept = (url, _, forward) =>
    url.endsWith("/refusals") && asked.size !== asked.add(url).size
      ? Promise.reject(new Error("down"))
      : forward();
  const owner = await open({ phrase: words }, { intercept });
  await eventually(() => owner.notes()).toMatchObject([{ state: "refused", refusal: { verdict: "denied" } }]);
  expect(asked.size).toBe(2);
  expect(await owner.send(await owner.planReclaim({ from: denied }), { signer: own })).toMatchObject({
    received: [{ amount: ETH + pool.commitFee }],
  });
  expect(await statesOf(owner)).toEqual(["reclaimed"]);
});

test("a hanging API delays the first reading by seconds, and no later one", async () => {
  const hang = (signal) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const client = await connect({
    sequencers: [indexer],
    intercept: (url, _, forward, signal) => (url.includes("/pages/") ? hang(signal) : forward()),
  });
  const seen = new Set();
  client.subscribe(() => seen.add(client.status().pools[0].state));
  await depositNote(noteOf(createPhrase(), undefined, 0), freshAddress());
  await eventually(() => client.status().pools[0].figures.openBatch.deposits).toHaveLength(1);
  expect([...seen]).toEqual(["current"]);
});

test.each([
  [["gas", "fault"], ["held-up"]],
  [["down", "gas"], ["held-up"]],
  [["down", "down"], ["no-sequencer"]],
  [["gas", undefined], []],
])("with sequencers that say %o, a deposit's warnings are %o", async (answers, codes) => {
  function intercept(url, _, forward) {
    if (!url.endsWith("/quotes")) return forward();
    const holdUp = answers[[indexer, otherRelayer].findIndex((each) => url.startsWith(each))];
    return holdUp === "down" ? Promise.reject(new Error("down")) : Response.json({ quotes: [], holdUp });
  }
  const owner = await (await connect({ intercept })).open({ phrase: createPhrase() });
  expect(codesOf(await owner.planDeposit({ token: null, amount: ETH, from: freshAddress() }))).toEqual(codes);
});

test("a plan and a comparison both name the notes that the fee to withdraw would use up, and ask no consent", async () => {
  async function intercept(url, _, forward) {
    if (!url.endsWith("/quotes")) return forward();
    const { quotes } = await (await forward()).json();
    return Response.json({ quotes: quotes.map((quote) => ({ ...quote, fee: String(ETH) })) });
  }
  const request = { token: null, amount: 2n * ETH, from: depositor.address };
  const client = await connect({ intercept });
  const plan = await (await client.open({ phrase: createPhrase() })).planDeposit(request);
  expect(plan).toMatchObject({ warnings: [], smallNotes: { pools: [pool.address], amount: 2n * ETH } });
  expect(await client.compareDeposits(request)).toMatchObject([{ smallNotes: plan.smallNotes }]);
  expect(await (await open()).planDeposit(request)).not.toHaveProperty("smallNotes");
});
