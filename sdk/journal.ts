// What this device has sent, or means to send, that the chain may not show yet. Each fixed note has a journal of
// what is done with it, so its history is there whether it was opened alone or through its phrase. A phrase, or a
// payment request, has one of all else. A journal holds no secret, but would tell of a person's payments, so it is
// named and encrypted under the secret that it belongs to. Losing one loses no note.
import type { Hex } from "viem";
import * as z from "zod/mini";
import type { Deployment } from "../protocol/deployment.ts";
import { address, count, uint256 } from "../protocol/json.ts";
import type { Context } from "./context.ts";
import { type Encrypted, openEncrypted } from "./encrypted.ts";
import { headerSchema, stepSchema } from "./plan.ts";

/** Which of a phrase's notes in a pool. One of version 1 has no depositor. */
const derivationSchema = z.object({ depositor: z.optional(address), counter: count });

/** An attempt at a step. It is written before a wallet or a relayer gets it, and then gains what becomes known. */
export const attemptSchema = z.object({
  id: z.string(),
  from: z.optional(address),
  transaction: z.optional(z.custom<Hex>()),
  nonce: z.optional(count),
  /** The wallet's id of the call group that the step went in. Journals have it under this name. */
  bundle: z.optional(z.string()),
  /** A block by which the account had used `nonce`, or its call group was over. If the pool lacks the step there, the transaction has failed. */
  nonceUsedIn: z.optional(count),
  /** When the relayer means to send it at the latest, in seconds since 1970. */
  sendBy: z.optional(count),
  /** What a wallet or a relayer said. It is their word, and decides nothing. */
  problem: z.optional(z.string()),
  /** The user declined it. A withdrawal's attempt is kept even so: the wallet has seen a proof that anyone could send. */
  isDeclined: z.optional(z.boolean()),
});

const recordSchema = z.object({
  header: headerSchema,
  /** In milliseconds since 1970. */
  createdAt: count,
  step: stepSchema,
  derivation: z.optional(derivationSchema),
  /** Of a deposit into an any-amount pool: how many equal ones the pool had before it. */
  ordinal: z.optional(count),
  /** Of a payment or an exit: the note that it was proved for, and the pool's root and block then. */
  spends: z.optional(z.object({ nullifierHash: uint256, index: count, root: uint256, block: count })),
  /** An equal payment of a later operation has taken its note, and the chain cannot tell the two apart. */
  isOvertaken: z.optional(z.boolean()),
  /** The lists that its proofs have named. Whoever saw several for one note knows that its origin is on none. */
  named: z.optional(z.array(z.object({ nullifierHash: uint256, seat: count, edits: count }))),
  /** A `send` has resolved with its operation, so the user has been told that it is paid. */
  isReported: z.optional(z.boolean()),
  attempt: z.optional(attemptSchema),
  /** The user gave the operation up, or a later one took its note over. What was sent may still arrive. */
  isDismissed: z.optional(z.boolean()),
});

const contentSchema = z.object({
  version: z.literal(2),
  records: z.array(recordSchema),
  /** The ids of a phrase's notes that were exported. Even after a reorg they are not deposited again. */
  exported: z.array(z.string()),
});

const versionOneSchema = z.object({
  series: z.array(
    z.object({
      id: z.string(),
      isClosed: z.boolean(),
      steps: z.array(z.object({ pool: address, counter: z.optional(count) })),
    }),
  ),
});

export type Derivation = z.output<typeof derivationSchema>;
export type Attempt = z.output<typeof attemptSchema>;
export type StepRecord = z.output<typeof recordSchema>;
export type JournalContent = z.output<typeof contentSchema>;

export type Journal = Encrypted<JournalContent>;

/** A journal keeps this many of its latest operations, and older ones only if they could be paid twice. */
export const OPERATIONS_KEPT = 50;

export function openJournal(context: Context, secret: Uint8Array): Journal {
  return openEncrypted(context, secret, {
    parse(json) {
      if (json === undefined) return { version: 2, records: [], exported: [] };
      const old = versionOneSchema.safeParse(json).data;
      return old ? migrate(context.deployment, old) : contentSchema.safeParse(json).data;
    },
    encode(content) {
      const kept = [...new Set(content.records.map(({ header }) => header.operation))].slice(
        -OPERATIONS_KEPT,
      );
      // Only its records keep a deposit or a payment that is under way, or was cut short, from being paid twice.
      for (const { header, step, attempt, spends, isReported } of content.records)
        if (!isReported && (spends || (attempt && step.kind === "deposit"))) kept.push(header.operation);
      const records = content.records.filter(({ header }) => kept.includes(header.operation));
      return z.encode(contentSchema, { ...content, records });
    },
  });
}

/** Records that `send` has resolved with an operation. It then counts as the latest, and so is the last to be dropped. */
export function markReported(journal: Journal, operation: string): Promise<void> {
  return journal.update((content) => {
    const own = content.records.filter(({ header }) => header.operation === operation);
    for (const record of own) record.isReported = true;
    content.records = [...content.records.filter((record) => !own.includes(record)), ...own];
  });
}

/** Version 1 recorded only deposits. A step had a counter once a wallet had been asked to pay for it. */
function migrate({ pools }: Deployment, { series }: z.output<typeof versionOneSchema>): JournalContent {
  const records = series.flatMap(({ id, isClosed, steps }) =>
    steps.map(({ pool, counter }, position): StepRecord => {
      const { denomination = 0n, commitFee = 0n } = pools.find(({ address }) => address === pool) ?? {};
      return {
        header: { operation: id, kind: "deposit" },
        createdAt: 0,
        step: { kind: "deposit", position, pool, amount: denomination, fee: commitFee },
        ...(counter !== undefined && { derivation: { counter }, attempt: { id: `${id} ${position}` } }),
        isDismissed: isClosed,
      };
    }),
  );
  return { version: 2, records, exported: [] };
}
