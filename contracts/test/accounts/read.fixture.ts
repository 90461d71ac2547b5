// The client's side of RealProofs.t.sol. From the contract's logs, it prints each open account's balance and the
// history hash. The request and the answer are ABI-encoded.
import { keccak_256 } from "@noble/hashes/sha3.js";
import { decodeAbiParameters, encodeAbiParameters, type Hex, parseAbiParameters } from "viem";
import { readBalance } from "../../../protocol/accounts/cipher.ts";
import { ACCOUNTS_EVENTS } from "../../../protocol/accounts/events.ts";
import { applyAccountsEvent, emptyAccountsState } from "../../../protocol/accounts/state.ts";
import { keyOf } from "../../../protocol/accounts/task.fixture.ts";

const REQUEST = parseAbiParameters("(bytes32[] topics, bytes data, address emitter)[] logs");
const ANSWER = parseAbiParameters("uint[] balances, bytes32 history");

const [logs] = decodeAbiParameters(REQUEST, process.argv[2] as Hex);
const state = emptyAccountsState();
for (const { topics, data } of logs)
  applyAccountsEvent(
    keccak_256,
    state,
    ACCOUNTS_EVENTS.decodeLog({ block: 1, topic: topics[0] as Hex, data }),
  );

const balances = Array.from(state.accounts, ([owner, { latest }]) =>
  readBalance(keyOf(owner.toLowerCase()), latest.hidden),
);
console.log(encodeAbiParameters(ANSWER, [balances, state.historyHash]));
