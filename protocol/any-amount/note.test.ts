import { expect, test } from "vitest";
import { MODELS, pair, stateOf, VIEW_KEY } from "./model.fixture.ts";
import { depositOf, followDeposit } from "./note.ts";

test("a view key and the events give every note that came of a deposit, with what it held", () => {
  const describe = ({ index, origin, held, parent }) => ({ index, origin, held, parent: parent?.index });
  let longest = 0;
  for (const { events, entries } of MODELS) {
    const state = stateOf(events);
    const found = [];
    for (const { index, origin, held } of entries.filter(({ parent }) => !parent)) {
      const notes = followDeposit(pair, VIEW_KEY, state, { index, origin, held });
      expect(depositOf(notes.at(-1))).toBe(notes[0]);
      longest = Math.max(longest, notes.length);
      found.push(...notes);
    }
    found.sort((a, b) => a.index - b.index);
    expect(found.map(describe)).toEqual(entries.map(describe));
    expect(found.map(({ nullifierHash }) => state.withdrawals.has(nullifierHash))).toEqual(
      entries.map(({ isSpent = false }) => isSpent),
    );
  }
  expect(longest).toBeGreaterThan(3);
});
