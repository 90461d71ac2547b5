import { expect, test } from "vitest";
import { listTree } from "../../protocol/any-amount/lists.ts";
import { poseidon2Node } from "../../protocol/hashes/poseidon2.ts";
import { auditDeposits, auditLists, auditPayments } from "./audit.ts";

const [address, honest, thief, denied, shop, fence] = [..."123456"].map((digit) => `0x${digit.repeat(40)}`);
const [EMPTY, WITH_THIEF] = [[], [thief]].map((listed) => listTree(poseidon2Node, new Set(listed)).root);

/** Two payments whose change is committed late, a listing by both seats, and an exit. Fees are 1 wei. */
function cleanRun() {
  const deposit = (index, depositor) => ({
    kind: "Deposited",
    index,
    depositor,
    commitment: 7n,
    amount: 100n,
  });
  const spend = (index, recipient, time) => ({
    kind: "Withdrawn",
    index,
    recipient,
    time,
    amount: 12n,
    listRoot: EMPTY,
    change: 9n,
  });
  const post = (seat, postedAt) => ({
    kind: "ListPosted",
    seat,
    postedAt,
    root: WITH_THIEF,
    added: [thief],
    removed: [],
  });
  const logs = {
    deposits: [honest, thief, denied].map((depositor, index) => deposit(index, depositor)),
    commit: { kind: "Committed", batch: 0, accepted: 0b011 },
    refund: { kind: "Reclaimed", index: 2 },
    payment: spend(16, shop, 10),
    firstPost: post(0, 20),
    // Seat 1's list is usable, and lacks the thief.
    theft: spend(17, fence, 30),
    secondPost: post(1, 40),
    late: { kind: "CommittedLate", batch: 1, accepted: 0b11 },
    exit: { ...spend(0, thief, 50), amount: 88n, listRoot: 0n, change: 0n },
  };
  const payments = [
    { origin: honest, to: shop, amount: 10n },
    { origin: thief, to: fence, amount: 10n },
    { origin: thief, to: thief },
  ];
  const balances = { [address]: 88n, [shop]: 10n, [fence]: 10n };
  return { logs, payments, balances, expired: [1], denyList: new Set([denied, thief]) };
}

function audit({ logs, payments, balances, expired, denyList }) {
  const pool = { address, maxDeposit: 1000n, listLife: 100 };
  const ledger = { pool, balances, logs: Object.values(logs).flat() };
  return [
    ...auditDeposits(ledger, { count: 3, denied: new Set([denied]), expired }),
    ...auditPayments(ledger, payments),
    ...auditLists(ledger, { seats: 2, payments, denyList }),
  ].join("\n");
}

test("a run in which all went right has no violation", () => {
  expect(audit(cleanRun())).toBe("");
});

test.for([
  ["a missing wei", ({ balances }) => balances[address]--, "off by -1 wei"],
  ["a lost deposit", ({ logs }) => logs.deposits.pop(), "2 of 3 deposits"],
  ["a stranded deposit", ({ logs }) => delete logs.refund, "Deposit 2 ended 0 times"],
  [
    "a denied deposit that was accepted",
    ({ logs }) => Object.assign(logs.commit, { accepted: 0b111 }),
    "wrongly accepted",
  ],
  [
    "an honest deposit that was refused",
    ({ logs }) => Object.assign(logs.commit, { accepted: 0b010 }),
    "wrongly left out",
  ],
  ["a commit after the deadline", ({ expired }) => expired.push(0), "Deposit 0 was wrongly accepted"],
  ["a second commit", ({ logs }) => Object.assign(logs, { again: logs.commit }), "committed twice"],
  ["a payment that was never made", ({ logs }) => delete logs.payment, "made 0 times"],
  [
    "a payment that was made twice",
    ({ logs }) => Object.assign(logs, { again: logs.payment }),
    "made 2 times",
  ],
  ["a payment that is a wei short", ({ balances }) => balances[shop]--, "got 9 wei, and not 10"],
  ["a payment that no one meant", ({ payments }) => payments.shift(), "no one meant"],
  ["an exit that leaves a wei", ({ logs }) => logs.exit.amount--, `exit to ${thief} is off by 1 wei`],
  [
    "change that was left out",
    ({ logs }) => Object.assign(logs.late, { accepted: 0b01 }),
    "Change 17 was committed 0 times",
  ],
  [
    "a listed origin that was paid in private",
    ({ logs }) => Object.assign(logs.exit, { listRoot: EMPTY }),
    "in private",
  ],
  [
    "a listed origin that was paid under a list that had lapsed",
    ({ logs }) => {
      logs.deposits.push({ ...logs.secondPost, postedAt: -100, root: EMPTY, added: [] });
    },
    "in private",
  ],
  [
    "a root of other addresses",
    ({ logs }) => Object.assign(logs.firstPost, { root: EMPTY }),
    "Seat 0 posted a wrong root",
  ],
  ["a listing that was not posted", ({ logs }) => delete logs.secondPost, "seat 1 differs"],
  ["an unlisting that was not posted", ({ denyList }) => denyList.delete(thief), "seat 0 differs"],
])("the audit finds %s", ([, spoil, violation]) => {
  const run = cleanRun();
  spoil(run);
  expect(audit(run)).toContain(violation);
});
