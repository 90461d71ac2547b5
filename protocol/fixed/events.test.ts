import fc from "fast-check";
import { expect, test } from "vitest";
import { decodePage, encodePage } from "../pages.ts";
import { FIXED_EVENTS } from "./events.ts";

const word = fc.bigInt(0n, 2n ** 256n - 1n);
const account = fc.bigInt(0n, 2n ** 160n - 1n).map((value) => `0x${value.toString(16).padStart(40, "0")}`);
const small = fc.nat(2 ** 32 - 1);
const event = (kind, fields) =>
  fc.record({ kind: fc.constant(kind), block: small, ...fields }, { noNullPrototype: true });
const events = fc.oneof(
  event("Deposited", { commitment: word, depositor: account, index: small }),
  event("Sealed", { batch: small, count: small }),
  event("Committed", { batch: small, accepted: small, root: word }),
  event("Reclaimed", { index: small }),
  event("Withdrawn", { nullifierHash: word, recipient: account, relayer: account, fee: word }),
  event("SequencerReplaced", { seat: small, sequencer: account }),
);

test("a page reads back, and one that is cut inside an event is refused", () => {
  fc.assert(
    fc.property(fc.record({ full: fc.boolean(), block: small, events: fc.array(events) }), (page) => {
      const bytes = encodePage(FIXED_EVENTS.pages, page);
      expect(decodePage(FIXED_EVENTS.pages, bytes)).toEqual(page);
      expect(() => decodePage(FIXED_EVENTS.pages, bytes.slice(0, -1))).toThrow("cut off");
    }),
    { seed: 1 },
  );
});

test("a web page is not a page of events", () => {
  expect(() => decodePage(FIXED_EVENTS.pages, Buffer.from("<!doctype html><html></html>"))).toThrow(
    "not a page of events",
  );
});

test("a page of another version is refused, and the released version's bytes stay as they were", () => {
  const page = { full: true, block: 7, events: [{ kind: "Reclaimed", block: 6, index: 5 }] };
  expect(Buffer.from(encodePage(FIXED_EVENTS.pages, page)).toString("hex")).toBe(
    "01000000000703000000000600000005",
  );
  expect(() =>
    decodePage(FIXED_EVENTS.pages, encodePage({ ...FIXED_EVENTS.pages, version: 1 }, page)),
  ).toThrow("in version 0");
});
