// The any-amount pool's events.
import type { Address } from "viem";
import { amountPoolAbi } from "../abi.ts";
import { AMOUNT_BATCH_SIZE } from "../batch.ts";
import {
  account,
  accounts,
  type Event,
  eventFormat,
  flag,
  QUEUE_FIELDS,
  type QueueEvent,
  small,
  time,
  word,
} from "../events.ts";

/** `amount` left the note, fees included. `listRoot` is 0 for an exit. `index` is the change's entry, or 0 with no change. */
export type Spent = { amount: bigint; listRoot: bigint; change: bigint; index: number };

export type ListEdit = { seat: number; added: Address[]; removed: Address[] };

export type AmountEvent =
  | QueueEvent
  | Event<"Deposited", { commitment: bigint; depositor: Address; amount: bigint; index: number }>
  | Event<"Withdrawn", Spent & { nullifierHash: bigint; recipient: Address; relayer: Address; fee: bigint }>
  | Event<"CommittedLate", { batch: number; accepted: number; isAlone: boolean; root: bigint }>
  | Event<"ListPosted", ListEdit & { root: bigint; postedAt: number }>;

export const AMOUNT_EVENTS = eventFormat<AmountEvent>(
  amountPoolAbi,
  {
    ...QUEUE_FIELDS,
    Deposited: { commitment: word, depositor: account, amount: word, index: small },
    Withdrawn: {
      ...{ nullifierHash: word, amount: word, listRoot: word },
      ...{ recipient: account, relayer: account, fee: word, change: word, index: small },
    },
    CommittedLate: { batch: small, accepted: small, isAlone: flag, root: word },
    ListPosted: { seat: small, root: word, postedAt: time, added: accounts, removed: accounts },
  },
  {
    version: 1,
    batchSize: AMOUNT_BATCH_SIZE,
    entryOf: (event) => (event.kind === "Deposited" || event.kind === "Withdrawn" ? event.index : 0),
  },
);
