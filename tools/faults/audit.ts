// Judges a fault run by the chain's own logs and balances. Each audit returns the violations that it finds.
import type { Address } from "viem";
import { listTree } from "../../protocol/any-amount/lists.ts";
import { type AmountPool, type FixedPool, isAmountPool } from "../../protocol/deployment.ts";
import { poseidon2Node } from "../../protocol/hashes/poseidon2.ts";
import {
  commitCounter,
  type DepositLog,
  type Ledger,
  type Log,
  logsOf,
  placeIn,
  type SpendLog,
} from "./ledger.ts";

/** What the run did to a pool. `expired` are the batches that were waiting when it let their deadline pass. */
type DepositPlan = { count: number; denied: ReadonlySet<Address>; expired: readonly number[] };

/** `to` is an address that gets nothing else. An exit has no `amount`: it takes what is left to its origin. */
export type Payment = { origin: Address; to: Address; amount?: bigint };

/**
 * What a run did in both pools together. `surplus` is in wei, and `bundled` counts the payments that shared a
 * transaction.
 */
export type Outcome = Record<"deposits" | "leaves" | "refunds" | "batches", number> &
  Record<"payments" | "bundled" | "exits" | "listings" | "unlistings" | "lateCommits", number> & {
    surplus: string;
  };

export function outcomeOf(ledgers: readonly Ledger[]): Outcome {
  const all = <Kind extends Log["kind"]>(kind: Kind): Extract<Log, { kind: Kind }>[] =>
    ledgers.flatMap((ledger) => logsOf(ledger, kind));
  const payments = all("Withdrawn").filter(({ listRoot }) => listRoot !== 0n);
  const isBundled = (one: SpendLog): boolean =>
    payments.some((other) => other !== one && other.transaction === one.transaction);
  return {
    deposits: all("Deposited").length,
    leaves: ledgers.flatMap(acceptedIn).length,
    refunds: all("Reclaimed").length,
    batches: all("Committed").length,
    lateCommits: all("CommittedLate").length,
    payments: payments.length,
    bundled: payments.filter(isBundled).length,
    exits: all("Withdrawn").length - payments.length,
    listings: all("ListPosted").flatMap(({ added }) => added).length,
    unlistings: all("ListPosted").flatMap(({ removed }) => removed).length,
    surplus: String(ledgers.reduce((sum, ledger) => sum + surplusOf(ledger), 0n)),
  };
}

function acceptedIn(ledger: Ledger): DepositLog[] {
  const commitsOf = commitCounter(ledger);
  return logsOf(ledger, "Deposited").filter(({ index }) => commitsOf(index) > 0);
}

/** What a pool holds beyond its notes, in wei, once no entry is waiting and all that was refused is reclaimed. */
function surplusOf(ledger: Ledger): bigint {
  const { pool, balances } = ledger;
  return (
    (balances[pool.address] ?? 0n) -
    sumOf(ledger, acceptedIn(ledger)) +
    sumOf(ledger, logsOf(ledger, "Withdrawn"))
  );
}

function sumOf({ pool }: Ledger, logs: readonly { amount?: bigint }[]): bigint {
  return logs.reduce((sum, { amount = (pool as FixedPool).denomination }) => sum + amount, 0n);
}

/** Looks for any deposit or wei that is out of place, in either kind of pool. */
export function auditDeposits(ledger: Ledger, { count, denied, expired }: DepositPlan): string[] {
  const violations: string[] = [];
  const [deposits, refunds] = [logsOf(ledger, "Deposited"), logsOf(ledger, "Reclaimed")];
  const commitsOf = commitCounter(ledger);
  const leaves = new Set<bigint>();
  for (const { index, depositor, commitment } of deposits) {
    const isLeaf = commitsOf(index) > 0;
    const endings = commitsOf(index) + refunds.filter((each) => each.index === index).length;
    const isRepeat = leaves.has(commitment) && !isAmountPool(ledger.pool);
    const deserves = !denied.has(depositor) && !isRepeat && !expired.includes(placeIn(ledger, index).batch);
    if (endings !== 1) violations.push(`Deposit ${index} ended ${endings} times.`);
    if (isLeaf !== deserves)
      violations.push(`Deposit ${index} was wrongly ${deserves ? "left out" : "accepted"}.`);
    if (isLeaf) leaves.add(commitment);
  }
  const batches = logsOf(ledger, "Committed").map(({ batch }) => batch);
  const surplus = surplusOf(ledger);
  if (deposits.length !== count) violations.push(`${deposits.length} of ${count} deposits were made.`);
  if (new Set(batches).size !== batches.length) violations.push("A batch was committed twice.");
  if (surplus !== 0n) violations.push(`The pool's balance is off by ${surplus} wei.`);
  return violations;
}

/** Each payment must be made once with its exact amount, no other may be, and all change must be committed. */
export function auditPayments(ledger: Ledger, payments: readonly Payment[]): string[] {
  const violations: string[] = [];
  const spends = logsOf(ledger, "Withdrawn");
  const commitsOf = commitCounter(ledger);
  for (const { to, origin, amount } of payments) {
    const count = spends.filter(({ recipient }) => recipient === to).length;
    if (count !== 1) violations.push(`The payment to ${to} was made ${count} times.`);
    else if (amount === undefined) {
      const deposits = logsOf(ledger, "Deposited").filter(({ depositor }) => depositor === origin);
      const taken = spends.filter(({ recipient }) => originOf(payments, recipient) === origin);
      const left = sumOf(ledger, deposits) - sumOf(ledger, taken);
      if (left !== 0n) violations.push(`The exit to ${to} is off by ${left} wei.`);
    } else if (ledger.balances[to] !== amount)
      violations.push(`${to} got ${ledger.balances[to]} wei, and not ${amount}.`);
  }
  for (const { recipient, change, index } of spends) {
    if (!originOf(payments, recipient)) violations.push(`${recipient} was paid, although no one meant to.`);
    if (change !== 0n && commitsOf(index) !== 1)
      violations.push(`Change ${index} was committed ${commitsOf(index)} times.`);
  }
  return violations;
}

/** The origin of the payment to `recipient`. The chain does not show it, but the run knows. */
function originOf(payments: readonly Payment[], recipient: Address): Address | undefined {
  return payments.find(({ to }) => to === recipient)?.origin;
}

/**
 * No origin may be paid in private while every usable list has it, and each seat's list must end as the depositors
 * with an accepted deposit who are on `denyList`. Only a list's root is computed with the sequencers' own code.
 */
export function auditLists(
  ledger: Ledger,
  {
    seats,
    payments,
    denyList,
  }: { seats: number; payments: readonly Payment[]; denyList: ReadonlySet<Address> },
): string[] {
  const violations: string[] = [];
  const { listLife } = ledger.pool as AmountPool;
  // A seat that has not posted counts as usable, which can only excuse a payment. Its list is found wanting below.
  const lists = Array.from({ length: seats }, () => ({
    listed: new Set<Address>(),
    until: Number.POSITIVE_INFINITY,
  }));
  let lastPoster = 0;
  for (const log of ledger.logs) {
    if (log.kind === "ListPosted") {
      const { seat, root, postedAt, added, removed } = log;
      const kept = [...(lists[seat]?.listed ?? [])].filter((each) => !removed.includes(each));
      const listed = new Set([...kept, ...added]);
      [lists[seat], lastPoster] = [{ listed, until: postedAt + listLife }, seat];
      if (listTree(poseidon2Node, listed).root !== root) violations.push(`Seat ${seat} posted a wrong root.`);
    } else if (log.kind === "Withdrawn" && log.listRoot !== 0n) {
      const origin = originOf(payments, log.recipient) as Address;
      const usable = lists.filter(({ until }, seat) => log.time <= until || seat === lastPoster);
      if (usable.every(({ listed }) => listed.has(origin)))
        violations.push(`${origin} was paid in private while every usable list had it.`);
    }
  }

  const wanted = new Set(
    acceptedIn(ledger)
      .map(({ depositor }) => depositor)
      .filter((each) => denyList.has(each)),
  );
  for (const [seat, { listed }] of lists.entries()) {
    if (listed.size !== wanted.size || [...wanted].some((each) => !listed.has(each)))
      violations.push(`The list of seat ${seat} differs from its screening.`);
  }
  return violations;
}
