// The events of a contract of accounts.
import type { Address, Hex } from "viem";
import { accountsAbi } from "../abi.ts";
import { account, bytes, type Event, eventFormat, flag, small, time, word, words } from "../events.ts";

export const BATCH_ACTIONS = 16;

type Queued<Kind, Fields> = Event<Kind, { owner: Address; index: number } & Fields>;
type NewState = { batchSalt: bigint; time: number };

export type QueuedEvent =
  | Queued<"OpenQueued", { amount: bigint; publicKey: Hex; cipher: bigint; tag: bigint }>
  | Queued<"DepositQueued", { amount: bigint }>
  | Queued<"TransferQueued", { receiver: Address; sealedAmount: bigint; salt: bigint }>
  | Queued<"WithdrawalQueued", { amount: bigint }>;

export type AccountsEvent =
  | QueuedEvent
  | Event<"Sealed", { batch: number; count: number }>
  | Event<"Settled", NewState & { batch: number; dropped: number; paid: number; states: bigint[] }>
  | Event<"Reclaimed", { index: number }>
  | Event<"SettledOwn", NewState & { owner: Address; isPaid: boolean; cipher: bigint; tag: bigint }>
  | Event<"Cancelled", { owner: Address }>
  | Event<"CreditChanged", { owner: Address; amount: bigint; fees: bigint }>;

/** An index has as many bits as a time, 40, because the number of batches has no limit. */
const index = time;

export const ACCOUNTS_EVENTS = eventFormat<AccountsEvent>(
  accountsAbi,
  {
    OpenQueued: { owner: account, amount: word, publicKey: bytes, cipher: word, tag: word, index },
    DepositQueued: { owner: account, amount: word, index },
    TransferQueued: { owner: account, receiver: account, sealedAmount: word, salt: word, index },
    WithdrawalQueued: { owner: account, amount: word, index },
    Sealed: { batch: small, count: small },
    Settled: { batch: small, dropped: small, paid: small, batchSalt: word, time, states: words },
    Reclaimed: { index },
    SettledOwn: { owner: account, isPaid: flag, batchSalt: word, time, cipher: word, tag: word },
    Cancelled: { owner: account },
    CreditChanged: { owner: account, amount: word, fees: word },
  },
  { version: 2, batchSize: BATCH_ACTIONS, entryOf: (event) => (isQueued(event) ? event.index : 0) },
);

export function isQueued(event: AccountsEvent): event is QueuedEvent {
  return event.kind.endsWith("Queued");
}
