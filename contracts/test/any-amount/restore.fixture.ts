// The client's side of RealProofs.t.sol. From a view key and a pool's logs, it prints that key's notes and the
// pool's history hash. The request and the answer are ABI-encoded.
import { decodeAbiParameters, encodeAbiParameters, type Hex, keccak256, parseAbiParameters } from "viem";
import { AMOUNT_EVENTS } from "../../../protocol/any-amount/events.ts";
import { depositCommitment, followDeposit } from "../../../protocol/any-amount/note.ts";
import {
  amountHistoryWords,
  applyAmountEvent,
  emptyAmountState,
} from "../../../protocol/any-amount/state.ts";
import { poseidon2Node as hash } from "../../../protocol/hashes/poseidon2.ts";
import { EMPTY_HISTORY_HASH, nextHistoryHash } from "../../../protocol/state.ts";

const REQUEST = parseAbiParameters("uint viewKey, (bytes32[] topics, bytes data, address emitter)[] logs");
const ANSWER = parseAbiParameters(
  "(uint32 index, address origin, uint held, bool isSpent)[] notes, bytes32 history",
);

const [viewKey, logs] = decodeAbiParameters(REQUEST, process.argv[2] as Hex);
const events = logs.map(({ topics, data }) =>
  AMOUNT_EVENTS.decodeLog({ block: 1, topic: topics[0] as Hex, data }),
);

const state = emptyAmountState();
let history = EMPTY_HISTORY_HASH;
for (const event of events) {
  applyAmountEvent(state, event);
  history = nextHistoryHash((bytes) => keccak256(bytes, "bytes"), history, amountHistoryWords(event));
}

const notes = events
  .filter((event) => event.kind === "Deposited")
  .filter(({ commitment, depositor }) => commitment === depositCommitment(hash, viewKey, depositor))
  .flatMap(({ index, depositor, amount }) =>
    followDeposit(hash, viewKey, state, { index, origin: depositor, held: amount }),
  )
  .map((note) => ({ ...note, isSpent: state.withdrawals.has(note.nullifierHash) }));
console.log(encodeAbiParameters(ANSWER, [notes, history]));
