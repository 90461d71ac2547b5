// What became of an account's operations. Its journal says what left the device, and the chain says all the rest.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { bytesToBigInt, type Hex, numberToBytes } from "viem";
import * as z from "zod/mini";
import { SALT_BYTES } from "../../protocol/accounts/cipher.ts";
import { placeOfAction } from "../../protocol/accounts/state.ts";
import { hasBit } from "../../protocol/batch.ts";
import { count } from "../../protocol/json.ts";
import { t } from "../../protocol/text.ts";
import type { AccountsReading } from "../chain/accounts.ts";
import { type Encrypted, openEncrypted } from "../encrypted.ts";
import { attemptSchema, OPERATIONS_KEPT } from "../journal.ts";
import { isCounted, type Order, orderSchema } from "./planning.ts";
import { type AccountSession, actionsOf } from "./view.ts";

/** An order's record, which is written before the order is handed to a wallet. */
const recordSchema = z.object({
  order: orderSchema,
  createdAt: count,
  /** Of an open, a deposit or a withdrawal: how many equal ones the account had queued before it. */
  ordinal: z.optional(count),
  attempt: attemptSchema,
  /** The user has been told how it ended, or has given it up. */
  isClosed: z.optional(z.boolean()),
  /** A `send` has resolved with it. */
  isReported: z.optional(z.boolean()),
  /** The positions of the payments that a later order has repeated, with the user's consent. */
  told: z.optional(z.array(count)),
});

const contentSchema = z.object({ version: z.literal(1), records: z.array(recordSchema) });

export type OrderRecord = z.output<typeof recordSchema>;
export type AccountJournal = Encrypted<z.output<typeof contentSchema>>;

type OrderState =
  /** It may be under way. `problem` is the word of a wallet, which the chain can still overrule. */
  | { state: "pending"; problem?: string }
  /** The chain shows its transaction. `indices` are those of the actions that it queued, which the history follows. */
  | { state: "done"; indices: number[] }
  | { state: "void"; problem: string };

/** `createdAt` is in milliseconds since 1970. It is unfinished until a `send` has reported its end, or it is dismissed. */
export type AccountOperation = Order &
  OrderState & { createdAt: number; transaction?: Hex; isUnfinished: boolean };

const keyBytes = ({ key }: AccountSession): Uint8Array => numberToBytes(key, { size: 32 });

export function openAccountJournal(session: AccountSession): AccountJournal {
  return openEncrypted(session, keyBytes(session), {
    parse: (json) => (json === undefined ? { version: 1, records: [] } : contentSchema.safeParse(json).data),
    encode({ version, records }) {
      // Only its record keeps a transfer that was cut short from being paid twice.
      const isNeeded = ({ order, isClosed, isReported, told = [] }: OrderRecord): boolean =>
        !isClosed || (!isReported && told.length < order.payments.length);
      const kept = records.filter((record, at) => isNeeded(record) || at >= records.length - OPERATIONS_KEPT);
      return z.encode(contentSchema, { version, records: kept });
    },
  });
}

/**
 * The salt of one of an order's payments. It follows from all that the payment is, so no two amounts ever share one,
 * and the chain alone shows any device whether the order has been paid.
 */
export function saltOf(session: AccountSession, { operation, payments }: Order, position: number): bigint {
  const { to, amount } = payments[position] ?? {};
  const message = utf8ToBytes(JSON.stringify(["salt", operation, position, to, String(amount)]));
  return bytesToBigInt(hmac(sha256, keyBytes(session), message).subarray(0, SALT_BYTES));
}

/** The indices of the account's actions that equal an open, a deposit or a withdrawal. */
export function equalActions(
  session: AccountSession,
  { state }: AccountsReading,
  { kind, amount }: Order,
): number[] {
  return actionsOf(session, state).flatMap(([index, action]) =>
    action.kind === kind && action.value === amount ? [index] : [],
  );
}

/** What the chain shows of an order, or `undefined`. An order is known by its effect, since a wallet may replace its transaction. */
export function effectOf(
  session: AccountSession,
  reading: AccountsReading,
  order: Order,
  ordinal?: number,
): OrderState | undefined {
  const { state } = reading;
  const { batch: number, position } = placeOfAction(order.index ?? 0);
  const batch = state.batches[number];
  const doneIf = (isDone: boolean, indices: number[] = []): OrderState | undefined =>
    isDone ? { state: "done", indices } : undefined;
  switch (order.kind) {
    case "transfer": {
      const salt = saltOf(session, order, 0);
      const own = actionsOf(session, state).find(
        ([, action]) => action.kind === "transfer" && action.owner === order.from && action.salt === salt,
      );
      // One transaction queues all its payments, one after the other.
      return (
        own &&
        doneIf(
          true,
          order.payments.map((_, at) => own[0] + at),
        )
      );
    }
    case "seal":
      return doneIf(number < state.openBatch);
    case "reclaim":
      return doneIf(hasBit(batch?.reclaimed ?? 0, position));
    case "settle":
    case "cancel": {
      const ending = batch?.endings[position];
      if (!ending) return undefined;
      const isAsAsked = (ending === "cancelled") === (order.kind === "cancel");
      const indices = order.kind === "settle" ? [order.index as number] : [];
      return (
        doneIf(isAsAsked, indices) ?? {
          state: "void",
          problem: t`The withdrawal was ended in the other way.`,
        }
      );
    }
    case "collect":
    case "collect-fees":
      return doneIf(!state.credits.get(order.from)?.[order.kind === "collect" ? "amount" : "fees"]);
    default: {
      const index = ordinal === undefined ? undefined : equalActions(session, reading, order)[ordinal];
      return index === undefined ? undefined : doneIf(true, [index]);
    }
  }
}

export function viewOperation(
  session: AccountSession,
  reading: AccountsReading,
  record: OrderRecord,
): AccountOperation {
  const { order, ordinal, attempt, createdAt, isClosed } = record;
  // One whose ordinal a later order has taken cannot be told from that one, so it is never called void.
  const isTraceable = ordinal !== undefined || !isCounted(order);
  const isOver = isTraceable && reading.cursor.block >= (attempt.nonceUsedIn ?? Number.POSITIVE_INFINITY);
  const now: OrderState =
    effectOf(session, reading, order, ordinal) ??
    (isOver
      ? { state: "void", problem: t`The transaction was reverted or cancelled, and cost only its gas.` }
      : { state: "pending", problem: attempt.problem });
  return {
    ...order,
    ...now,
    createdAt,
    transaction: attempt.transaction,
    isUnfinished: !isClosed && now.state !== "void",
  };
}
