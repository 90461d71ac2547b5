import fc from "fast-check";
import { numberToHex } from "viem";
import { describe, expect, test } from "vitest";
import { encodeLog } from "../tools/encode-log.ts";
import { accountsAbi, amountPoolAbi, poolAbi } from "./abi.ts";
import { ACCOUNTS_EVENTS } from "./accounts/events.ts";
import { AMOUNT_EVENTS } from "./any-amount/events.ts";
import { FIXED_EVENTS } from "./fixed/events.ts";
import { appendToPages, decodePage, encodePage } from "./pages.ts";

const word = fc.bigInt(0n, 2n ** 256n - 1n);
const account = fc.bigInt(0n, 2n ** 160n - 1n).map((value) => numberToHex(value, { size: 20 }));
const accounts = fc.array(account, { maxLength: 4 });
const small = fc.nat(2 ** 32 - 1);
const record = (fields) => fc.record(fields, { noNullPrototype: true });

const deposit = { commitment: word, depositor: account, index: small };
const withdrawal = { nullifierHash: word, recipient: account, relayer: account, fee: word };
const FIXED_FIELDS = {
  Deposited: deposit,
  Sealed: { batch: small, count: small },
  Committed: { batch: small, accepted: small, root: word },
  Reclaimed: { index: small },
  Withdrawn: withdrawal,
  SequencerReplaced: { seat: small, sequencer: account },
};
const AMOUNT_FIELDS = {
  ...FIXED_FIELDS,
  Deposited: { ...deposit, amount: word },
  Withdrawn: { ...withdrawal, amount: word, listRoot: word, change: word, index: small },
  CommittedLate: { batch: small, accepted: small, isAlone: fc.boolean(), root: word },
  ListPosted: { seat: small, root: word, postedAt: fc.nat(2 ** 40 - 1), added: accounts, removed: accounts },
};

const index = fc.nat(2 ** 36 - 1);
const newState = { batchSalt: fc.bigInt(0n, 2n ** 120n - 1n), time: fc.nat(2 ** 40 - 1) };
const queued = { owner: account, amount: word, index };
const ACCOUNTS_FIELDS = {
  OpenQueued: {
    ...queued,
    publicKey: word.map((value) => numberToHex(value, { size: 32 })),
    cipher: word,
    tag: word,
  },
  DepositQueued: queued,
  TransferQueued: { owner: account, receiver: account, sealedAmount: word, salt: newState.batchSalt, index },
  WithdrawalQueued: queued,
  Sealed: FIXED_FIELDS.Sealed,
  Settled: {
    batch: small,
    dropped: small,
    paid: small,
    ...newState,
    states: fc.array(word, { maxLength: 4 }),
  },
  Reclaimed: { index },
  SettledOwn: { owner: account, isPaid: fc.boolean(), ...newState, cipher: word, tag: word },
  Cancelled: { owner: account },
  CreditChanged: { owner: account, amount: word, fees: word },
};

describe.each([
  ["a fixed pool", FIXED_EVENTS, poolAbi, FIXED_FIELDS],
  ["an any-amount pool", AMOUNT_EVENTS, amountPoolAbi, AMOUNT_FIELDS],
  ["a contract of accounts", ACCOUNTS_EVENTS, accountsAbi, ACCOUNTS_FIELDS],
])("%s", (_, { pages, decodeLog }, abi, fields) => {
  const event = fc.oneof(
    ...Object.entries(fields).map(([kind, rest]) =>
      record({ kind: fc.constant(kind), block: small, ...rest }),
    ),
  );

  test("every event of the contract has a place in a page", () => {
    // OpenZeppelin declares this one for contracts whose domain can change. None of ours emits it.
    const names = abi
      .filter(({ type, name }) => type === "event" && name !== "EIP712DomainChanged")
      .map(({ name }) => name);
    expect(pages.kinds.toSorted()).toEqual(names.toSorted());
  });

  test("a log reads back in either case, and one that is cut anywhere is refused", () => {
    fc.assert(
      fc.property(event, fc.nat(), (event, cut) => {
        const log = { block: event.block, ...encodeLog(abi, event) };
        expect(decodeLog(log)).toEqual(event);
        expect(decodeLog({ ...log, data: `0x${log.data.slice(2).toUpperCase()}` })).toEqual(event);
        expect(() => decodeLog({ ...log, data: log.data.slice(0, cut % log.data.length) })).toThrow(
          "cut off",
        );
      }),
      { seed: 1 },
    );
  });

  test("a page reads back", () => {
    fc.assert(
      fc.property(record({ full: fc.boolean(), block: small, events: fc.array(event) }), (page) => {
        expect(decodePage(pages, encodePage(pages, page))).toEqual(page);
      }),
      { seed: 1 },
    );
  });

  test("a page that is cut anywhere inside its head or an event is refused", () => {
    const head = encodePage(pages, { full: false, block: 1, events: [] }).length;
    fc.assert(
      fc.property(event, (event) => {
        const bytes = encodePage(pages, { full: false, block: 1, events: [event] });
        for (const end of bytes.keys()) {
          if (end !== head) expect(() => decodePage(pages, bytes.subarray(0, end))).toThrow("cut off");
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  });

  test("a web page is not a page of events", () => {
    expect(() => decodePage(pages, Buffer.from("<!doctype html><html></html>"))).toThrow(
      "not a page of events",
    );
  });

  test("an unknown kind of event is refused", () => {
    const bytes = encodePage(pages, { full: true, block: 7, events: [reclaimed] });
    expect(() => decodePage(pages, bytes.with(6, pages.kinds.length))).toThrow("unknown kind");
    expect(() => decodeLog({ block: 6, topic: numberToHex(1, { size: 32 }), data: "0x" })).toThrow(
      "Block 6 holds a log that no such contract emits.",
    );
  });
});

const reclaimed = { kind: "Reclaimed", block: 6, index: 5 };

test("neither kind of pool reads the other's pages, and the released bytes stay as they were", () => {
  const page = { full: true, block: 7, events: [reclaimed] };
  const fixed = encodePage(FIXED_EVENTS.pages, page);
  expect(Buffer.from(fixed).toString("hex")).toBe("01000000000703000000000600000005");
  expect(() => decodePage(AMOUNT_EVENTS.pages, fixed)).toThrow("in version 1");
  expect(() => decodePage(FIXED_EVENTS.pages, encodePage(AMOUNT_EVENTS.pages, page))).toThrow("in version 0");
});

test("a list that claims four billion addresses is refused, in a page and in a log", () => {
  const event = { kind: "ListPosted", block: 1, seat: 0, root: 1n, postedAt: 1, added: [], removed: [] };
  // The length of `removed` comes last in both.
  const page = encodePage(AMOUNT_EVENTS.pages, { full: false, block: 1, events: [event] }).fill(0xff, -4);
  expect(() => decodePage(AMOUNT_EVENTS.pages, page)).toThrow("A ListPosted event is cut off.");
  const { topic, data } = encodeLog(amountPoolAbi, event);
  expect(() => AMOUNT_EVENTS.decodeLog({ block: 1, topic, data: `${data.slice(0, -8)}ffffffff` })).toThrow(
    "A ListPosted event is cut off.",
  );
});

test("in an any-amount pool, the entry that opens every 128th batch opens a page, even if it is change", () => {
  const zero = numberToHex(0, { size: 20 });
  const deposited = { kind: "Deposited", commitment: 1n, depositor: zero, amount: 1n };
  const paid = { nullifierHash: 1n, amount: 1n, listRoot: 1n, recipient: zero, relayer: zero, fee: 0n };
  const events = [
    { ...deposited, index: 0 },
    { ...deposited, index: 2047 },
    { kind: "Withdrawn", ...paid, change: 0n, index: 0 },
    { kind: "Withdrawn", ...paid, change: 1n, index: 2048 },
    { kind: "Reclaimed", index: 2048 },
    { ...deposited, index: 4096 },
  ].map((event, block) => ({ ...event, block }));
  const pages = { full: [], open: [] };
  for (const event of events) appendToPages(AMOUNT_EVENTS.pages, pages, event);

  expect(pages.full.map(({ bytes }) => decodePage(AMOUNT_EVENTS.pages, bytes))).toEqual([
    { full: true, block: 3, events: events.slice(0, 3) },
    { full: true, block: 5, events: events.slice(3, 5) },
  ]);
  expect(pages.open).toEqual(events.slice(5));
});

test("among accounts, any action that opens a 128th batch opens a page, which no pool reads", () => {
  const owner = numberToHex(1, { size: 20 });
  const events = [
    { kind: "DepositQueued", owner, amount: 1n, index: 0 },
    { kind: "Reclaimed", index: 2048 },
    { kind: "TransferQueued", owner, receiver: owner, sealedAmount: 1n, salt: 1n, index: 2048 },
    { kind: "WithdrawalQueued", owner, amount: 1n, index: 2 ** 32 },
  ].map((event, block) => ({ ...event, block }));
  const pages = { full: [], open: [] };
  for (const event of events) appendToPages(ACCOUNTS_EVENTS.pages, pages, event);

  const full = pages.full.map(({ bytes }) => decodePage(ACCOUNTS_EVENTS.pages, bytes).events);
  expect([...full, pages.open]).toEqual([events.slice(0, 2), [events[2]], [events[3]]]);
  expect(() => decodePage(AMOUNT_EVENTS.pages, pages.full[0].bytes)).toThrow("in version 1");
});

test("a full page keeps the bytes that were served only if they are that very page", () => {
  const format = FIXED_EVENTS.pages;
  const opener = {
    kind: "Deposited",
    block: 7,
    commitment: 1n,
    depositor: `0x${"1".repeat(40)}`,
    index: 4096,
  };
  const honest = { full: true, block: 7, events: [reclaimed] };
  const lies = [{ block: 8 }, { full: false }, { events: [] }, { events: [{ ...reclaimed, index: 6 }] }];
  for (const page of [honest, ...lies.map((lie) => ({ ...honest, ...lie }))]) {
    const [pages, bytes] = [{ full: [], open: [reclaimed] }, encodePage(format, page)];
    appendToPages(format, pages, opener, { ...page, bytes });
    expect(decodePage(format, pages.full[0].bytes)).toEqual(honest);
    expect(pages.full[0].bytes === bytes).toBe(page === honest);
  }
});
