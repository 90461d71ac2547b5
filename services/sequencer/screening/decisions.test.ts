import { expect, test } from "vitest";
import { applyEvent } from "../../../protocol/fixed/state.ts";
import { emptyState } from "../../../protocol/state.ts";
import { acceptedBits, screen } from "./decisions.ts";

const list = (kind, label, ...addresses) => ({ kind, label, addresses: new Set(addresses) });
const denying = [list("deny", "sanctions", "mallory")];
const entry = (depositor, commitment) => ({ depositor, commitment });
const verdicts = (...given) => screen(...given).map(({ verdict }) => verdict);
const EMPTY = { state: emptyState(32), ahead: [] };

/** One entry with commitment 1: in a commit on the chain, and in one that is on its way. */
function histories(accepted) {
  const state = emptyState(32);
  applyEvent(state, { kind: "Deposited", index: 0, ...entry(`0x${"a".repeat(40)}`, 1n) });
  applyEvent(state, { kind: "Sealed", batch: 0, count: 1 });
  applyEvent(state, { kind: "Committed", batch: 0, accepted, root: 1n });
  return [
    { state, ahead: [] },
    { ...EMPTY, ahead: [{ entries: [entry("alice", 1n)], accepted }] },
  ];
}

test("a denied depositor is refused, and the others are accepted", () => {
  expect(
    acceptedBits(screen([entry("alice", 1n), entry("mallory", 2n), entry("bob", 3n)], EMPTY, denying)),
  ).toBe(0b101);
});

test("with allow lists, a depositor must be on one of them, and a deny list still wins", () => {
  const lists = [...denying, list("allow", "staff", "alice", "mallory"), list("allow", "clients", "bob")];
  const entries = ["alice", "bob", "carol", "mallory"].map((name, at) => entry(name, BigInt(at)));
  expect(screen(entries, EMPTY, lists)).toMatchObject([
    { verdict: "accepted", lists: ["sanctions", "staff", "clients"] },
    { verdict: "accepted" },
    { verdict: "not-allowed", lists: ["staff", "clients"] },
    { verdict: "denied", lists: ["sanctions"] },
  ]);
});

test.for(histories(1))("a commitment becomes a leaf once (%#)", (history) => {
  expect(verdicts([entry("bob", 1n), entry("bob", 2n), entry("carol", 2n)], history, denying)).toEqual([
    "repeated",
    "accepted",
    "repeated",
  ]);
});

test.for(histories(0))(
  "a denied address cannot censor a deposit by copying its commitment first (%#)",
  (history) => {
    expect(verdicts([entry("mallory", 1n), entry("alice", 1n)], history, denying)).toEqual([
      "denied",
      "accepted",
    ]);
  },
);

test("a full batch sets all 32 bits", () => {
  const entries = Array.from({ length: 32 }, (_, at) => entry("alice", BigInt(at)));
  expect(acceptedBits(screen(entries, EMPTY, denying))).toBe(2 ** 32 - 1);
});
