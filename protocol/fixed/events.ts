// The fixed pool's events.
import { poolAbi } from "../abi.ts";
import { BATCH_SIZE } from "../batch.ts";
import { account, eventFormat, type PoolEvent, QUEUE_FIELDS, small, word } from "../events.ts";

export type FixedEvent = Exclude<PoolEvent, { kind: "CommittedLate" | "ListPosted" }>;

const { SequencerReplaced, ...batchFields } = QUEUE_FIELDS;

export const FIXED_EVENTS = eventFormat<FixedEvent>(
  poolAbi,
  {
    Deposited: { commitment: word, depositor: account, index: small },
    ...batchFields,
    Withdrawn: { nullifierHash: word, recipient: account, relayer: account, fee: word },
    SequencerReplaced,
  },
  { version: 0, batchSize: BATCH_SIZE, entryOf: (event) => (event.kind === "Deposited" ? event.index : 0) },
);
