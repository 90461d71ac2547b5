// A model of an any-amount pool's contract. It emits events, and keeps its own books to check their sum against.
import fc from "fast-check";
import { numberToHex, zeroAddress } from "viem";
import { applyAmountEvent, emptyAmountState } from "./state.ts";

export const POOL = { commitFee: 3n, maxWait: 10, commitDeadline: 100 };
export const VIEW_KEY = 77n;

/** Stands in for the tree's hash where only its inputs matter, since a model takes thousands. */
export const pair = (left, right) => (left << 200n) + right;

export const address = (value) => numberToHex(value, { size: 20 });

export function stateOf(events) {
  const state = emptyAmountState();
  for (const event of events) applyAmountEvent(state, event);
  return state;
}

/** The events by which a pool accepts these deposits, each a depositor's number and an amount, as its first batch. */
export function firstBatch(deposits) {
  return [
    ...deposits.map(([depositor, amount], index) => ({
      kind: "Deposited",
      commitment: 1n,
      depositor: address(depositor),
      amount,
      index,
    })),
    { kind: "Sealed", batch: 0, count: deposits.length },
    { kind: "Committed", batch: 0, accepted: 2 ** deposits.length - 1, root: 1n },
  ];
}

/** Each step that the contract would refuse does nothing. `choice` picks the step's target and its amounts. */
function play(steps) {
  const events = [];
  const batches = [{ entries: [] }];
  const entries = [];
  const model = { events, entries, batches, balance: 0n, root: undefined, now: 0, lastSealedAt: 0 };
  let nextBatch = 0;

  const emit = (kind, fields) => events.push({ kind, block: events.length, ...fields });
  const isLate = ({ sealedAt }) => model.now > sealedAt + POOL.commitDeadline;
  const isWaiting = ({ state }) => state === "queued";
  const pick = (list, choice) => list[choice % list.length];

  function seal() {
    const open = batches.at(-1);
    if (open.entries.length === 0) return;
    open.sealedAt = model.lastSealedAt = model.now;
    emit("Sealed", { batch: batches.length - 1, count: open.entries.length });
    batches.push({ entries: [] });
  }

  function enqueue(note, kind, fields) {
    const batch = batches.at(-1);
    const index = 16 * (batches.length - 1) + batch.entries.length;
    const entry = { ...note, index, batch, state: "queued" };
    batch.entries.push(entry);
    entries.push(entry);
    emit(kind, { ...fields, index });
    if (batch.entries.length === 16) seal();
  }

  function accept(accepted) {
    for (const entry of accepted) entry.state = "spendable";
    model.balance -= BigInt(accepted.length) * POOL.commitFee;
    model.root = BigInt(events.length);
  }
  const bitsOf = (some) => some.reduce((bits, { index }) => bits + 2 ** (index % 16), 0);

  const actions = {
    seal,
    wait(choice) {
      model.now += pick([1, POOL.commitDeadline], choice);
    },
    deposit(choice) {
      const [origin, amount] = [address(1 + (choice % 3)), 1000n + BigInt(choice)];
      model.balance += amount + POOL.commitFee;
      enqueue({ origin, held: amount }, "Deposited", { commitment: 1n, depositor: origin, amount });
    },
    rush(choice) {
      for (let count = 0; count < 9; count++) actions.deposit(choice + count);
    },
    commit(choice) {
      const number = batches.findIndex((batch, at) => at >= nextBatch && !isLate(batch));
      if (number === batches.length - 1) return;
      const all = batches[number].entries;
      const accepted = all.filter(({ parent }, position) => parent || (choice + position) % 4 !== 0);
      for (const entry of all) entry.state = "refused";
      accept(accepted);
      nextBatch = number + 1;
      emit("Committed", { batch: number, accepted: bitsOf(accepted), root: model.root });
    },
    commitLate(choice) {
      const overdue = entries.filter((entry) => entry.parent && isWaiting(entry) && isLate(entry.batch));
      const batch = pick(overdue, choice)?.batch;
      if (!batch) return;
      const change = batch.entries.filter(({ parent }) => parent);
      const isAlone = choice % 3 === 0;
      if (isAlone) for (const entry of change) entry.isAlone = true;
      else accept(change);
      const root = BigInt(events.length);
      emit("CommittedLate", { batch: batches.indexOf(batch), accepted: bitsOf(change), isAlone, root });
    },
    reclaim(choice) {
      const due = (entry) => entry.state === "refused" || (isWaiting(entry) && isLate(entry.batch));
      const entry = pick(
        entries.filter((entry) => !entry.parent && due(entry)),
        choice,
      );
      if (!entry) return;
      entry.state = "reclaimed";
      model.balance -= entry.held + POOL.commitFee;
      emit("Reclaimed", { index: entry.index });
    },
    withdraw(choice) {
      const canSpend = ({ state, isAlone, isSpent }) => !isSpent && (state === "spendable" || isAlone);
      const parent = pick(entries.filter(canSpend).reverse(), choice % 3);
      if (!parent) return;
      parent.isSpent = true;
      const hasChange = choice % 5 !== 0 && parent.held >= 2n * POOL.commitFee;
      const amount = hasChange && choice % 7 !== 0 ? parent.held / 2n : parent.held;
      const nullifierHash = pair(VIEW_KEY, 2n ** 160n + BigInt(parent.index));
      const fields = {
        nullifierHash,
        amount,
        listRoot: 1n,
        recipient: address(8),
        relayer: address(9),
        fee: 0n,
      };
      model.balance -= hasChange ? amount - POOL.commitFee : amount;
      if (!hasChange) emit("Withdrawn", { ...fields, change: 0n, index: 0 });
      else
        enqueue({ origin: parent.origin, held: parent.held - amount, parent }, "Withdrawn", {
          ...fields,
          change: 2n,
        });
    },
    postList(choice) {
      const edit = { added: [address(choice % 3)], removed: choice % 2 ? [zeroAddress] : [] };
      emit("ListPosted", { seat: choice % 2, root: 1n, postedAt: model.now, ...edit });
    },
  };

  for (const [action, choice] of steps) actions[action](choice);
  return model;
}

const ACTIONS =
  "deposit rush seal seal commit wait wait withdraw withdraw withdraw commitLate reclaim postList";
const step = fc.tuple(fc.constantFrom(...ACTIONS.split(" ")), fc.nat(999));

/** Histories of the pool, the same ones in every run. */
export const MODELS = fc
  .sample(fc.array(step, { minLength: 60, maxLength: 120 }), { seed: 1, numRuns: 60, unbiased: true })
  .map(play);
