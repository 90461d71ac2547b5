import { sha256, stringToHex } from "viem";
import { expect, test } from "vitest";
import { address, MODELS, POOL, pair, stateOf, VIEW_KEY } from "../../protocol/any-amount/model.fixture.ts";
import { followDeposit } from "../../protocol/any-amount/note.ts";
import { addUpItems } from "./item.ts";
import { amountItems } from "./pools.ts";

const pool = { ...POOL, address: address(7), token: null, maxDeposit: 10_000n };
const undated = { ofDeposit: () => ({}), ofReclaim: () => ({}), ofPayout: () => ({}) };

/** The history of an owner who made all of a model's deposits, after these events. */
function itemsOf({ batches, now, lastSealedAt }, events) {
  const state = stateOf(events);
  const notes = events
    .filter(({ kind }) => kind === "Deposited")
    .flatMap(({ index, depositor, amount }) =>
      followDeposit(pair, VIEW_KEY, state, { index, origin: depositor, held: amount }),
    )
    .sort((a, b) => a.index - b.index)
    .map((note) => ({ ...note, pool, id: sha256(stringToHex(String(note.index))).slice(2) }));
  const clock = { now, lastSealedAt, sealedAt: batches.map(({ sealedAt }) => sealedAt) };
  return amountItems({ pool, state, clock }, undated, notes);
}

const sum = (amounts) => amounts.reduce((total, amount) => total + amount, 0n);

test("a history adds up to what the notes hold, with an item for each deposit, payment and reclaim", () => {
  for (const model of MODELS) {
    const items = itemsOf(model, model.events);
    const hasExpired = ({ parent, batch }) => !parent && model.now > batch.sealedAt + POOL.commitDeadline;
    const unspent = model.entries.filter(({ isSpent }) => !isSpent);
    const counted = unspent.filter(
      (each) => each.state === "spendable" || (each.state === "queued" && !hasExpired(each)),
    );
    expect(addUpItems(items).get(null) ?? 0n).toBe(sum(counted.map(({ held }) => held)));

    const spendable = unspent.filter(({ state, isAlone }) => state === "spendable" || isAlone);
    expect(sum(items.map((item) => item.unspent?.amount ?? 0n))).toBe(sum(spendable.map(({ held }) => held)));

    const count = (list, wanted) => list.filter(({ kind }) => kind === wanted).length;
    expect(["deposit", "payment", "reclaim"].map((kind) => count(items, kind))).toEqual(
      ["Deposited", "Withdrawn", "Reclaimed"].map((kind) => count(model.events, kind)),
    );
  }
});

test("an item keeps its reference whatever happens later, and no two share one", () => {
  const named = (items) =>
    items.map(({ reference, kind, party, amount }) => [reference, kind, party, amount].join());
  for (const model of MODELS.slice(0, 20)) {
    const items = itemsOf(model, model.events);
    const earlier = itemsOf(model, model.events.slice(0, model.events.length / 2));
    expect(named(items)).toEqual(expect.arrayContaining(named(earlier)));
    expect(new Set(items.map(({ reference }) => reference)).size).toBe(items.length);
  }
});
