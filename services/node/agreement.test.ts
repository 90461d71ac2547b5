import { zeroHash } from "viem";
import { expect, test } from "vitest";
import { localChannels } from "../../mpc/channels.fixture.ts";
import { PeerError } from "../../mpc/party.ts";
import { addressOf, deposit, transfer, withdrawal } from "../../protocol/accounts/task.fixture.ts";
import { agree } from "./agreement.ts";
import { nodes, snapshotOf } from "./snapshot.fixture.ts";

const actions = [transfer(0, 1, 5n), deposit(2, 5n), withdrawal(1, 5n), deposit(3, 5n)];
const offerOf = (changes) => ({
  ...{ snapshot: snapshotOf(Array(4).fill(actions)), batch: 0, dropped: 0, canSend: true },
  ...changes,
});
const allOffer = (changes) => [0, 1, 2].map(() => offerOf(changes));

/** Starts a meeting. `rewrite` may change each text that node 2 sends. */
function start(offers, { rewrite = (text) => text, channels = localChannels() } = {}) {
  const { send, receive } = channels[2];
  const rewritten = (to, bytes) => send(to, Buffer.from(rewrite(Buffer.from(bytes).toString(), to)));
  const all = [channels[0], channels[1], { send: rewritten, receive }];
  return offers.map((offer, index) => agree(all[index], index, 31337, offer));
}
const meet = (...args) => Promise.all(start(...args));
const inProposal = (changes) => (text) =>
  text.startsWith("{") ? JSON.stringify({ ...JSON.parse(text), ...changes }) : text;
const NO_TASK = [undefined, undefined, undefined];

function withState(offer, change) {
  change(offer.snapshot.state);
  return offer;
}

async function expectFailure(meetings, message) {
  for (const { reason } of await Promise.allSettled(meetings)) expect(reason).toEqual(new PeerError(message));
}

test("three equal offers give all three the same task", async () => {
  const [task, ...others] = await meet(allOffer());
  expect(task).toMatchObject({ chainId: 31337, contract: addressOf(9000), batch: 0, actions, dropped: 0 });
  expect([...task.accounts.keys()]).toEqual([0, 1, 2, 3].map(addressOf));
  expect(others).toEqual([task, task]);
});

test.each([
  ["nothing", () => undefined],
  ["another batch", (offer) => ({ ...offer, batch: 1 })],
  [
    "another history",
    (offer) => withState(offer, (state) => Object.assign(state, { historyHash: zeroHash })),
  ],
])("if any node offers %s, none gets a task, and the next meeting is in step", async (_, change) => {
  const channels = localChannels();
  for (const odd of [0, 1, 2]) {
    const offers = allOffer().map((offer, index) => (index === odd ? change(offer) : offer));
    expect(await meet(offers, { channels })).toEqual(NO_TASK);
  }
  expect(await meet([undefined, undefined, undefined], { channels })).toEqual(NO_TASK);
  expect(await meet(allOffer(), { channels })).not.toContain(undefined);
});

test.each([
  ["other actions", (state) => Object.assign(state.batches[0], { actions: actions.slice(1) })],
  ["a seal in another block", (state) => Object.assign(state.batches[0], { sealedIn: 77 })],
  ["another old state", (state) => state.accounts.get(addressOf(0)).latest.hidden.cipher++],
])("if any node sees %s, all three give the meeting up", async (_, change) => {
  for (const odd of [0, 1, 2]) {
    const offers = allOffer();
    withState(offers[odd], change);
    await expectFailure(start(offers), "The nodes see different actions or states.");
  }
});

test("an action is dropped if any node says so", async () => {
  const tasks = await meet([0b0001, 0b0010, 0b1000].map((dropped) => offerOf({ dropped })));
  expect(tasks.map(({ dropped }) => dropped)).toEqual([0b1011, 0b1011, 0b1011]);
  expect([...tasks[0].accounts.keys()]).toEqual([addressOf(1)]);
});

test.each([
  ["a withdrawal", 0b00100],
  ["an action beyond the batch", 0b10000],
])("no peer can drop %s", async (_, dropped) => {
  await expectFailure(
    start([offerOf(), offerOf(), offerOf({ dropped })]),
    "A peer would drop what cannot be dropped.",
  );
});

test("each attempt has a new salt of 120 bits, even if both peers repeat themselves", async () => {
  const proposal = { batch: 0, history: offerOf().snapshot.state.historyHash, dropped: 0, canSend: true };
  const repeated = Buffer.from(JSON.stringify({ ...proposal, random: zeroHash }));
  const salts = [];
  for (const index of [0, 1, 2, 0, 1, 2]) {
    // The peers confirm whatever hash the node sends.
    const sent = [];
    const channel = {
      send: (_, message) => sent.push(message),
      receive: async () => (sent.length === 2 ? repeated : sent.at(-1)),
    };
    salts.push((await agree(channel, index, 31337, offerOf())).batchSalt);
  }
  expect(new Set(salts).size).toBe(6);
  expect(salts.every((salt) => salt < 2n ** 120n)).toBe(true);
  expect(salts.some((salt) => salt >= 2n ** 112n)).toBe(true);
});

test("a peer that tells the two others different things gives neither a task", async () => {
  for (const changes of [{ dropped: 1 }, { random: zeroHash }]) {
    const rewrite = (text, to) => (to === "next" ? inProposal(changes)(text) : text);
    await expectFailure(start(allOffer(), { rewrite }), "The nodes see different actions or states.");
  }
});

test.each([
  ["text that is not JSON", () => "{"],
  ["a list", () => "[]"],
  ["no random bytes", inProposal({ random: undefined })],
  ["too few random bytes", inProposal({ random: "0x00" })],
  ["negative bits", inProposal({ dropped: -1 })],
  ["bits that would wrap around", inProposal({ dropped: 2 ** 32 })],
  ["a batch that is no whole number", inProposal({ batch: 0.5 })],
  ["no hash to compare", (text) => (text.startsWith("{") ? text : "null")],
])("a peer that sends %s is refused", async (_, rewrite) => {
  await expectFailure(start(allOffer(), { rewrite }).slice(0, 2), "A peer sent a malformed message.");
});

test("the nodes take turns at sending, and one that cannot send passes its turn", async () => {
  async function callerOf(batch, able) {
    const tasks = await meet([0, 1, 2].map((index) => offerOf({ batch, canSend: able.includes(index) })));
    expect(tasks).toEqual(Array(3).fill(tasks[0]));
    return tasks[0] && nodes.findIndex(({ address }) => address === tasks[0].caller);
  }
  for (const batch of [0, 1, 2, 3]) expect(await callerOf(batch, [0, 1, 2])).toBe(batch % 3);
  expect(await callerOf(1, [0, 2])).toBe(2);
  expect(await callerOf(1, [0])).toBe(0);
  expect(await callerOf(1, [])).toBeUndefined();
});
