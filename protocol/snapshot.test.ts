import { expect, test } from "vitest";
import { MODELS, POOL, stateOf } from "./any-amount/model.fixture.ts";
import { entryState } from "./snapshot.ts";

function expectedOf({ now, lastSealedAt, batches }, { index, state, batch, parent, origin }) {
  const reclaim = { index, batch: batches.indexOf(batch), position: index % 16, depositor: origin };
  if (state === "refused") return { state, reclaim };
  if (state !== "queued") return { state };
  if (batch === batches.at(-1)) return { state, sealed: false, sealableAt: lastSealedAt + POOL.maxWait };
  const expiresAt = batch.sealedAt + POOL.commitDeadline;
  if (now <= expiresAt) return { state, sealed: true, expiresAt };
  return parent ? { state: "overdue" } : { state: "expired", reclaim };
}

test("each entry is in the state that the contract has it in", () => {
  const seen = new Set();
  for (const model of MODELS) {
    const clock = { ...model, sealedAt: model.batches.map(({ sealedAt }) => sealedAt) };
    const snapshot = { pool: POOL, state: stateOf(model.events), clock };
    const states = model.entries.map(({ index }) => entryState(snapshot, index));
    expect(states).toMatchObject(
      model.entries.map((entry) => ({ index: entry.index, ...expectedOf(model, entry) })),
    );
    for (const { state, expiresAt } of states) seen.add(expiresAt === model.now ? "at its deadline" : state);
  }
  expect(seen).toEqual(
    new Set(["queued", "at its deadline", "refused", "expired", "overdue", "reclaimed", "spendable"]),
  );
});
