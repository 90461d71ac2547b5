import { expect, test } from "vitest";
import { addressOf, deposit, opening, transfer, withdrawal } from "../../protocol/accounts/task.fixture.ts";
import { dueBatch, screenBatch, waitingBatches } from "./schedule.ts";
import { snapshotOf } from "./snapshot.fixture.ts";

/** Unless `options` say otherwise, a batch expires 1,000 s after its seal, and so needs 60 s. */
const at = (now, sealedAt, options) =>
  snapshotOf(Array(sealedAt.length).fill([deposit(0, 1n)]), { now, sealedAt, ...options });
const listOf = (kind, ...who) => ({ kind, label: { name: kind }, addresses: new Set(who.map(addressOf)) });

test("a batch waits from its seal until it is settled, or until the last second of its deadline", () => {
  expect(waitingBatches(at(1100, [0, 100, 200]))).toEqual([1, 2]);
  expect(waitingBatches(at(1101, [0, 100, 200]))).toEqual([2]);
  expect(waitingBatches(at(300, [0, 100, 200], { nextBatch: 2 }))).toEqual([2]);
  expect(dueBatch(at(1201, [0, 100, 200]))).toBeUndefined();
  expect(dueBatch(at(300, [0], { nextBatch: 1 }))).toBeUndefined();
});

test.each([
  ["the oldest, while there is time for it", at(940, [0, 200, 400]), 0],
  ["the oldest, even if the next was sealed with it", at(0, [0, 0, 400]), 0],
  ["the next, once the oldest would expire first", at(941, [0, 200, 400]), 1],
  ["the first with time left, however many lack it", at(990, [0, 20, 49, 50, 300]), 3],
  ["the oldest, if none has time left", at(950, [0, 0, 0]), 0],
  ["the oldest with a quarter of a short deadline left", at(30, [0, 20], { commitDeadline: 40 }), 0],
  ["the next with less than that left", at(31, [0, 20], { commitDeadline: 40 }), 1],
])("the due batch is %s", (_, snapshot, batch) => {
  expect(dueBatch(snapshot)).toBe(batch);
});

test("under a backlog the nodes keep settling, where the oldest batch would always expire first", () => {
  const [PROVING, END] = [50, 6000];
  const seals = Array.from({ length: END / 20 }, (_, batch) => 20 * batch);
  function settledLate(choose) {
    let [nextBatch, count] = [0, 0];
    for (let now = 0; now < END; ) {
      const sealed = seals.filter((time) => time <= now);
      const batch = choose(at(now, sealed, { nextBatch }));
      // It can be sent only once the batches that it passes over have expired.
      now = Math.max(now + PROVING, batch > nextBatch ? seals[batch - 1] + 1001 : 0);
      if (now <= seals[batch] + 1000) [nextBatch, count] = [batch + 1, count + Number(now > END / 2)];
    }
    return count;
  }
  expect(settledLate((snapshot) => waitingBatches(snapshot)[0])).toBe(0);
  expect(settledLate(dueBatch)).toBeGreaterThanOrEqual(END / 2 / 80);
});

const mixed = [
  transfer(0, 1, 1n),
  transfer(1, 0, 1n),
  deposit(0, 1n),
  withdrawal(0, 1n),
  transfer(1, 2, 1n),
  opening(7, 1n),
];

test.each([
  ["no list drops nothing", [], 0],
  [
    "a denied party is dropped as sender, receiver and depositor, but can withdraw",
    [listOf("deny", 0)],
    0b000111,
  ],
  ["a denied address cannot open an account", [listOf("deny", 7)], 0b100000],
  ["both parties must be on the allow list", [listOf("allow", 1, 2)], 0b100111],
  ["a deny list overrules an allow list", [listOf("allow", 0, 1, 2, 7), listOf("deny", 2)], 0b010000],
])("%s", (_, lists, dropped) => {
  expect(screenBatch(snapshotOf([mixed]).state, 0, lists)).toBe(dropped);
});

test("what the contract rules out is dropped with no list: a frozen party, and a second opening", () => {
  const actions = [transfer(1, 0, 1n), opening(7, 1n), opening(7, 1n), opening(2, 1n), deposit(1, 1n)];
  const { state } = snapshotOf([[withdrawal(0, 1n)], actions]);
  state.accounts.get(addressOf(0)).withdrawal = 0;
  expect(screenBatch(state, 1, [])).toBe(0b01101);
  expect(screenBatch(state, 0, [])).toBe(0);
});
