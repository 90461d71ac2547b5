// What the owners of a fault run do, sound or not. It follows from the seed alone.
import { type Address, type Hex, parseEther, zeroHash } from "viem";
import type { Action } from "../../../protocol/accounts/action.ts";
import { AMOUNT_BOUND, SALT_BYTES } from "../../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../../../protocol/accounts/events.ts";
import { FIELD_PRIME, mod } from "../../../protocol/field.ts";
import { type Owner, openingBy, transferBy } from "../../accounts-owners.ts";
import type { SeededRandom } from "../random.ts";

/** The contract takes the action only once the batch `after` is settled. That is always an earlier batch than its own. */
export type Step = { action: Action; after: number };

/** `payee` has code, and `listed` is on the deny list from the start. */
type Users = { owners: Owner[]; payee: Owner; listed: Owner };

/** The batches from `first` up to `end` expire. The frozen accounts stay so until the batch `end` is settled. */
export type Outage = { first: number; end: number };

/** `balance` is a guess, since listings and reorgs change it. `freedBy` is the batch that ends its last withdrawal. */
type Account = { owner: Owner; openedIn: number; freedBy: number; balance: bigint };

/** X25519 keys of order 2, 4 and 8. */
const SMALL_ORDER_KEYS: Hex[] = [
  zeroHash,
  `0x01${"00".repeat(31)}`,
  "0xe0eb7a7c3b41b8ae1656e3faf19fc46ada098deb9c32b1fd866205165f49b800",
];

export function planOutage(actions: number): Outage {
  const batches = Math.ceil(actions / BATCH_ACTIONS);
  const end = batches - 1 - Math.ceil(batches / 8);
  return { first: end - Math.ceil(batches / 16), end };
}

export function planActions(count: number, users: Users, outage: Outage, random: SeededRandom): Step[] {
  const steps: Step[] = [];
  const accounts: Account[] = [];
  const unopened = [users.payee, ...users.owners];
  const batchNow = (): number => Math.floor(steps.length / BATCH_ACTIONS);
  const willExpire = (): boolean => batchNow() >= outage.first && batchNow() < outage.end;
  const upTo = (bound: bigint): bigint => BigInt(random.hex()) % (bound + 1n);
  const coins = (): bigint => upTo(parseEther("20"));
  const add = (action: Action, ...after: number[]): void =>
    void steps.push({ action, after: Math.max(-1, ...after) });

  const openAccounts = (): Account[] => accounts.filter(({ openedIn }) => openedIn < batchNow());
  const freeAccounts = (): Account[] => openAccounts().filter(({ freedBy }) => freedBy < batchNow());

  function open(isRepeated = false): void {
    const owner = unopened[0] as Owner;
    const action = openingBy(owner, random.below(8) === 0 ? 0n : coins());
    if (!willExpire()) {
      accounts.push({ owner, openedIn: batchNow(), freedBy: -1, balance: action.value });
      unopened.shift();
    }
    add(action);
    if (isRepeated) add({ ...action, value: coins() });
  }

  /** Adds an `open` that the nodes must drop. It is the last owner's, who never opens a real account. */
  function openFalsely(how: "cipher" | "tag" | "key"): void {
    const action = openingBy(unopened.at(-1) as Owner, random.pick([0n, coins()]));
    if (how === "key") add({ ...action, publicKey: random.pick(SMALL_ORDER_KEYS) });
    else add({ ...action, first: { ...action.first, [how]: mod(action.first[how] + 1n) } });
  }

  /** Draws an amount. Most are a part of the balance. The rest are all of it, one wei more, the largest amount, or 0. */
  function amountFor({ balance }: Account): bigint {
    const edges = [balance, balance + 1n, balance + 1n, AMOUNT_BOUND - 1n, 0n];
    return random.below(4) === 0 ? random.pick(edges) : upTo(balance / 3n);
  }

  function move(amount: bigint, sender?: Account, receiver?: Account): void {
    if (willExpire() || (sender && sender.balance < amount)) return;
    if (sender) sender.balance -= amount;
    if (receiver) receiver.balance += amount;
  }

  function transfer(sender = random.pick(openAccounts()), amount = amountFor(sender)): void {
    const receiver = random.pick(openAccounts().filter((each) => each !== sender));
    const salt = BigInt.asUintN(8 * SALT_BYTES, BigInt(random.hex()));
    move(amount, sender, receiver);
    add(transferBy(sender.owner, receiver.owner.address, amount, salt), sender.openedIn, receiver.openedIn);
  }

  /** Adds a transfer of more than any amount may be. Sealing a random field element gives random garbage. */
  function transferGarbage(): void {
    const tooMuch = [AMOUNT_BOUND, AMOUNT_BOUND + coins(), FIELD_PRIME - 1n];
    transfer(undefined, random.pick([random.pick(tooMuch), upTo(FIELD_PRIME - 1n)]));
  }

  function deposit(account = random.pick(openAccounts())): void {
    const value = coins();
    move(value, undefined, account);
    add({ kind: "deposit", owner: account.owner.address, value }, account.openedIn);
  }

  function withdraw(account = random.pick(freeAccounts()), value = amountFor(account)): void {
    move(value, account);
    add({ kind: "withdrawal", owner: account.owner.address, value }, account.openedIn, account.freedBy);
    account.freedBy = willExpire() ? outage.end : batchNow();
  }

  const accountOf = (address: Address): Account =>
    accounts.find(({ owner }) => owner.address === address) as Account;

  function withdrawSome(account: Account): void {
    withdraw(account, account.balance / 7n);
  }

  /** The actions with which a batch begins, so that even the shortest run meets each case. */
  function beginBatch(batch: number): void {
    if (batch === 0) {
      add(openingBy(users.listed, coins()));
      for (const how of ["cipher", "key"] as const) openFalsely(how);
      open(true);
    } else if (batch === 1) {
      const payee = accountOf(users.payee.address);
      deposit(payee);
      withdrawSome(payee);
      transferGarbage();
      transfer(payee, AMOUNT_BOUND - 1n);
    } else if (batch === outage.first) {
      for (const account of freeAccounts().slice(0, 3)) withdrawSome(account);
      deposit();
    } else if (batch === outage.end) {
      const frozen = accounts.find(({ freedBy }) => freedBy === outage.end);
      deposit(frozen);
      transfer(frozen);
    }
  }

  /** Adds a random action. A false `open` may be dropped as a repeat of another in its batch, which does no harm. */
  function addAny(): void {
    const roll = random.below(100);
    const hasRoomForTwo = (steps.length + 1) % BATCH_ACTIONS !== 0;
    if (unopened.length > 1 && (batchNow() === 0 || roll < 12)) open(hasRoomForTwo && random.below(5) === 0);
    else if (batchNow() === 0 || roll >= 96) openFalsely(random.pick(["cipher", "tag", "key"] as const));
    else if (roll >= 89) transferGarbage();
    else if (roll >= 77) deposit();
    else if (roll >= 63 && freeAccounts().length > 3) withdraw();
    else transfer();
  }

  while (steps.length < count) {
    if (steps.length % BATCH_ACTIONS === 0) beginBatch(batchNow());
    addAny();
  }
  return steps.slice(0, count);
}
