// Judges a fault run on accounts. It keeps the books in the clear, from the final chain's actions and the owners' keys,
// and holds every bit, state and wei against them. It shares no code with the nodes' settling.
import { type Address, encodePacked, keccak256 } from "viem";
import { type Action, actionOf, depositOf, partiesOf, sidesOf } from "../../../protocol/accounts/action.ts";
import {
  AMOUNT_BOUND,
  type HiddenBalance,
  nonceOf,
  readBalance,
  unsealAmount,
} from "../../../protocol/accounts/cipher.ts";
import { type AccountsEvent, BATCH_ACTIONS, isQueued } from "../../../protocol/accounts/events.ts";
import { hasBit } from "../../../protocol/batch.ts";
import type { Owner } from "../../accounts-owners.ts";
import type { Ledger } from "./ledger.ts";
import type { Outage } from "./plan.ts";

/** A listing may have reached the batches from `mayFrom` on, and must have reached those from `mustFrom` on. */
export type Listing = { mayFrom: number; mustFrom: number };

/** What the run knows, and the chain does not show. */
type Secrets = {
  count: number;
  owners: readonly Owner[];
  /** It has code, so what a settlement by the nodes pays it is credited. */
  payee: Address;
  listings: ReadonlyMap<Address, Listing>;
  outage: Outage;
};

const DROP_CAUSES = ["falseOpens", "repeatedOpens", "tooLarge", "listed", "frozen"] as const;
const COUNTS = [
  "paid",
  "uncovered",
  "credited",
  ...DROP_CAUSES,
  "expired",
  "reclaimed",
  "cancelled",
  "settledOwn",
] as const;

type DropCause = (typeof DROP_CAUSES)[number];

/** The actions, counted by what became of them. A dropped one counts under its cause. */
export type Audit = Record<
  (typeof COUNTS)[number] | "actions" | "accounts" | "batches" | "nonces",
  number
> & {
  /** What the contract holds beyond all that it owes, in wei. */
  surplus: string;
  violations: string[];
};

/** What the audit expects of one owner. It has a `state` once its account is open. `thawedAt` is a position in the log. */
type Book = Owner &
  Record<"balance" | "gained" | "credit", bigint> & {
    state?: HiddenBalance;
    withdrawal?: number;
    thawedAt?: number;
  };

const batchOf = (index: number): number => Math.floor(index / BATCH_ACTIONS);

export function auditAccounts(ledger: Ledger, secrets: Secrets): Audit {
  const { fee, logs } = ledger;
  const violations: string[] = [];
  const counts = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Record<
    (typeof COUNTS)[number],
    number
  >;
  const books = new Map<Address, Book>(
    secrets.owners.map((owner) => [owner.address, { ...owner, balance: 0n, gained: 0n, credit: 0n }]),
  );
  const bookOf = (owner: Address): Book => books.get(owner) as Book;
  const actions = new Map<number, Action>();
  /** By action: its deposit and its fee, for as long as the contract holds them for its owner. */
  const held = new Map<number, bigint>();
  const [sealedAt, settled] = [new Map<number, number>(), new Set<number>()];

  function amountOf(action: Action): bigint {
    const { kind, owner, value } = action;
    return kind === "transfer" ? unsealAmount(bookOf(owner).key, action.salt, value) : value;
  }

  /** Why an action must be dropped, and why it may be: a node can have proved before a listing, or before a thaw. */
  function causesOf(action: Action, index: number): Record<"must" | "may", DropCause | undefined> {
    const [batch, book, parties] = [batchOf(index), bookOf(action.owner), partiesOf(action)];
    if (action.kind === "withdrawal") return { must: undefined, may: undefined };
    const isOpen = action.kind === "open";
    const earlier = Array.from({ length: index % BATCH_ACTIONS }, (_, back) => actions.get(index - 1 - back));
    const isListed = (from: keyof Listing): boolean =>
      parties.some((party) => batch >= (secrets.listings.get(party)?.[from] ?? Number.POSITIVE_INFINITY));
    const must = {
      falseOpens:
        isOpen && (action.publicKey !== book.publicKey || readBalance(book.key, action.first) !== 0n),
      repeatedOpens: isOpen && book.state !== undefined,
      tooLarge: amountOf(action) >= AMOUNT_BOUND,
      listed: isListed("mustFrom"),
      frozen: parties.map(bookOf).some(({ withdrawal = index }) => batchOf(withdrawal) < batch),
    };
    const may: Partial<typeof must> = {
      repeatedOpens: isOpen && earlier.some((each) => each?.kind === "open" && each.owner === action.owner),
      listed: isListed("mayFrom"),
      frozen: parties.map(bookOf).some(({ thawedAt = -1 }) => thawedAt > (sealedAt.get(batch) as number)),
    };
    return {
      must: DROP_CAUSES.find((cause) => must[cause]),
      may: DROP_CAUSES.find((cause) => must[cause] || may[cause]),
    };
  }

  /** Books an action as it should have gone, and compares that with its `paid` bit and its new states. */
  function apply(index: number, isPaid: boolean, stateOf: (side: number) => HiddenBalance): void {
    const action = actions.get(index) as Action;
    const [amount, sides] = [amountOf(action), sidesOf(action).map((owner) => owner && bookOf(owner))];
    const [sender, receiver] = sides;
    const isCovered = !sender || sender.balance >= amount;
    if (isPaid !== isCovered)
      violations.push(`Action ${index} was ${isPaid ? "paid without cover" : "covered, and not paid"}.`);
    if (isCovered && sender) sender.balance -= amount;
    if (isCovered && receiver) receiver.balance += amount;
    if (sender && !receiver) {
      sender.withdrawal = undefined;
      const isCredited = sender.address === secrets.payee && settled.has(batchOf(index));
      if (isCovered) sender[isCredited ? "credit" : "gained"] += amount;
      if (isCovered && isCredited) counts.credited++;
    }
    for (const [side, book] of sides.entries()) {
      if (!book) continue;
      book.state = stateOf(side);
      if (readBalance(book.key, book.state) !== book.balance)
        violations.push(`Action ${index} left ${book.address} with a wrong balance.`);
    }
    counts[isCovered ? "paid" : "uncovered"]++;
    held.delete(index);
  }

  function settle({ batch, dropped, paid, batchSalt, states }: AccountsEvent & { kind: "Settled" }): void {
    if (settled.has(batch)) violations.push(`Batch ${batch} was settled twice.`);
    settled.add(batch);
    for (let position = 0; position < BATCH_ACTIONS; position++) {
      const index = batch * BATCH_ACTIONS + position;
      const action = actions.get(index);
      if (!action) break;
      const { must, may } = causesOf(action, index);
      if (hasBit(dropped, position)) {
        if (may) counts[may]++;
        else violations.push(`Action ${index} was dropped without a cause.`);
        if (depositOf(action) === 0n) held.delete(index);
        else held.set(index, depositOf(action));
        continue;
      }
      if (must) violations.push(`Action ${index} was not dropped, although it is among the ${must}.`);
      apply(index, hasBit(paid, position), (side) => {
        const [cipher, tag] = states.slice(4 * position + 2 * side) as [bigint, bigint];
        return { cipher, tag, nonce: nonceOf(batchSalt, position, side) };
      });
    }
  }

  function refund(index: number): void {
    const owed = held.get(index);
    if (owed !== undefined) bookOf((actions.get(index) as Action).owner).gained += owed;
    else violations.push(`Action ${index} was paid back, although nothing was owed for it.`);
    held.delete(index);
  }

  for (const [time, log] of logs.entries()) {
    if (isQueued(log)) {
      const action = actionOf(log);
      actions.set(log.index, action);
      held.set(log.index, depositOf(action) + fee);
      bookOf(log.owner).gained -= depositOf(action) + fee;
      if (action.kind === "withdrawal") bookOf(log.owner).withdrawal = log.index;
    } else if (log.kind === "Sealed") sealedAt.set(log.batch, time);
    else if (log.kind === "Settled") settle(log);
    else if (log.kind === "Reclaimed") {
      refund(log.index);
      counts.reclaimed++;
    } else if (log.kind !== "CreditChanged") {
      const book = bookOf(log.owner);
      const index = book.withdrawal as number;
      refund(index);
      if (log.kind === "SettledOwn")
        apply(index, log.isPaid, () => ({ ...log, nonce: nonceOf(log.batchSalt, 0, 0) }));
      Object.assign(book, { withdrawal: undefined, thawedAt: time });
      counts[log.kind === "SettledOwn" ? "settledOwn" : "cancelled"]++;
    }
  }

  const expired = [...actions.keys()].map(batchOf).filter((batch) => !settled.has(batch));
  for (const batch of new Set(expired))
    if (batch < secrets.outage.first || batch >= secrets.outage.end)
      violations.push(`Batch ${batch} was never settled, although the nodes were up.`);
  if (actions.size !== secrets.count)
    violations.push(`${actions.size} of ${secrets.count} actions were queued.`);
  for (const index of held.keys()) violations.push(`Action ${index} is neither settled nor paid back.`);

  const debts = [...Array.from(books.values(), ({ balance, credit }) => balance + credit), ...held.values()];
  const surplus = debts.reduce((rest, debt) => rest - debt, ledger.coin);
  if (surplus !== 0n) violations.push(`The contract's balance is off by ${surplus} wei.`);
  violations.push(
    ...[...books.values()].flatMap((book) => auditHoldings(ledger, book)),
    ...auditNonces(ledger),
  );
  return {
    actions: actions.size,
    accounts: [...books.values()].filter(({ state }) => state).length,
    batches: settled.size,
    ...{ ...counts, expired: expired.length, nonces: ledger.nonces.length },
    ...{ surplus: String(surplus), violations },
  };
}

/** The 224 bits that the contract stores of a state. */
export function stateHashOf({ cipher, tag }: HiddenBalance): bigint {
  return BigInt.asUintN(224, BigInt(keccak256(encodePacked(["uint256", "uint256"], [cipher, tag]))));
}

function auditHoldings({ owners }: Ledger, { address, state, gained, credit }: Book): string[] {
  const found = owners.get(address);
  return [
    found?.stateHash !== (state ? stateHashOf(state) : 0n) &&
      `The contract stores another state for ${address}.`,
    found?.gained !== gained && `${address} has gained ${found?.gained} wei, and not ${gained}.`,
    found?.credit !== credit && `${address} has a credit of ${found?.credit} wei, and not ${credit}.`,
  ].filter((each) => each !== false);
}

function auditNonces({ nonces }: Ledger): string[] {
  const uses = nonces.map(({ owner, nonce }) => `${owner} has had the nonce ${nonce} twice.`).sort();
  return uses.filter((use, at) => use === uses[at - 1]);
}
