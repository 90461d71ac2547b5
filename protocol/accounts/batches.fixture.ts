// Random batches, each with what must come of it by plain bookkeeping.
import fc from "fast-check";
import { FIELD_PRIME } from "../field.ts";
import { AMOUNT_BOUND } from "./cipher.ts";
import { BATCH_ACTIONS } from "./events.ts";
import { deposit, falseOpening, opening, taskOf, transfer, withdrawal } from "./task.fixture.ts";

/** So few that most actions depend on earlier ones. */
const ACCOUNTS = 4;

const weighted = (weights) =>
  fc.constantFrom(...Object.entries(weights).flatMap(([name, weight]) => Array(weight).fill(name)));
const money = fc.oneof(fc.bigInt(0n, 100n), fc.bigInt(0n, 2n ** 95n));

const plan = fc.record({
  kind: weighted({ transfer: 6, withdrawal: 2, deposit: 1, open: 2 }),
  from: fc.nat(ACCOUNTS - 1),
  step: fc.integer({ min: 1, max: ACCOUNTS - 1 }),
  size: weighted({ some: 3, half: 3, all: 2, oneMore: 2, most: 1 }),
  some: money,
  fate: weighted({ kept: 6, dropped: 1, malformed: 2 }),
  tooMuch: fc.constantFrom(AMOUNT_BOUND, AMOUNT_BOUND + 1n, 2n ** 253n, FIELD_PRIME - 1n),
  wrongPart: fc.constantFrom("cipher", "tag"),
});

/** `expected.balances` has each action's two balances after it. */
function batchOf([first, plans, batchSalt]) {
  const balances = [...first];
  const expected = { dropped: 0, paid: 0, balances: [] };
  let screened = 0;
  const actions = plans.map(({ kind, from, step, size, some, fate, tooMuch, wrongPart }, position) => {
    const [to, held, bit] = [(from + step) % ACCOUNTS, balances[from], 2 ** position];
    const fresh = ACCOUNTS + position;
    const [sender, receiver] = {
      ...{ transfer: [from, to], withdrawal: [from, undefined] },
      ...{ deposit: [undefined, to], open: [undefined, fresh] },
    }[kind];
    const sizes = { some, half: held / 2n, all: held, oneMore: held + 1n, most: AMOUNT_BOUND - 1n };
    const amount = sender === undefined ? some : sizes[size];
    const isMalformed = fate === "malformed" && (kind === "transfer" || kind === "open");

    if (fate === "dropped") screened += bit;
    if (fate === "dropped" || isMalformed) {
      expected.dropped += bit;
      expected.balances.push([undefined, undefined]);
    } else {
      if (sender === undefined || held >= amount) {
        expected.paid += bit;
        if (sender !== undefined) balances[sender] -= amount;
        if (receiver !== undefined) balances[receiver] = (balances[receiver] ?? 0n) + amount;
      }
      expected.balances.push([balances[sender], balances[receiver]]);
    }

    if (kind === "transfer") return transfer(from, to, isMalformed ? tooMuch : amount);
    if (kind === "open") return isMalformed ? falseOpening(fresh, amount, wrongPart) : opening(fresh, amount);
    return kind === "deposit" ? deposit(to, amount) : withdrawal(from, amount);
  });
  return { task: taskOf(first, actions, { dropped: screened, batchSalt }), expected };
}

export const batches = (minLength = 1) =>
  fc.noBias(
    fc
      .tuple(
        fc.array(money, { minLength: ACCOUNTS, maxLength: ACCOUNTS }),
        fc.array(plan, { minLength, maxLength: BATCH_ACTIONS, size: "max" }),
        fc.bigInt(0n, 2n ** 120n - 1n),
      )
      .map(batchOf),
  );
