// What an owner can queue, and its form in the contract.
import { type Address, bytesToBigInt, type Hex, zeroAddress, zeroHash } from "viem";
import type { Hashes } from "../hashes/hashes.ts";
import { encodeWords } from "../words.ts";
import type { HiddenBalance } from "./cipher.ts";
import type { QueuedEvent } from "./events.ts";

/** `value` is a transfer's sealed amount, and any other action's amount. */
export type Action = { owner: Address; value: bigint } & (
  | { kind: "open"; publicKey: Hex; first: HiddenBalance }
  | { kind: "deposit" }
  | { kind: "transfer"; receiver: Address; salt: bigint }
  | { kind: "withdrawal" }
);

/** The contract's `Action`, with its fields in order. */
type ActionStruct = {
  kind: number;
  owner: Address;
  value: bigint;
  receiver: Address;
  salt: bigint;
  publicKey: Hex;
  firstStateHash: bigint;
};

const KINDS: Action["kind"][] = ["open", "deposit", "transfer", "withdrawal"];

export function actionOf(event: QueuedEvent): Action {
  const { owner } = event;
  switch (event.kind) {
    case "OpenQueued": {
      const { amount, publicKey, cipher, tag } = event;
      return { kind: "open", owner, value: amount, publicKey, first: { cipher, tag, nonce: 0n } };
    }
    case "TransferQueued":
      return {
        kind: "transfer",
        owner,
        value: event.sealedAmount,
        receiver: event.receiver,
        salt: event.salt,
      };
    default:
      return { kind: event.kind === "DepositQueued" ? "deposit" : "withdrawal", owner, value: event.amount };
  }
}

/** The account that an action takes from, and the one that it gives to. */
export function sidesOf(action: Action): [sender: Address | undefined, receiver: Address | undefined] {
  if (action.kind === "transfer") return [action.owner, action.receiver];
  return action.kind === "withdrawal" ? [action.owner, undefined] : [undefined, action.owner];
}

export const partiesOf = (action: Action): Address[] => sidesOf(action).filter((side) => side !== undefined);

/** What an action has paid in, besides its fee. */
export function depositOf({ kind, value }: Action): bigint {
  return kind === "open" || kind === "deposit" ? value : 0n;
}

export function toStruct(keccak: Hashes["keccak"], action: Action): ActionStruct {
  const { kind, owner, value } = action;
  const { receiver = zeroAddress, salt = 0n } = kind === "transfer" ? action : {};
  const { publicKey = zeroHash, first } = kind === "open" ? action : {};
  const firstStateHash = first ? lowBits(224, keccak(encodeWords(first.cipher, first.tag))) : 0n;
  return { kind: KINDS.indexOf(kind), owner, value, receiver, salt, publicKey, firstStateHash };
}

/** Extends a batch's digest by one action, as the contract does. */
export function nextDigest(keccak: Hashes["keccak"], digest: bigint, action: Action): bigint {
  const hash = bytesToBigInt(keccak(encodeWords(...Object.values(toStruct(keccak, action)))));
  return lowBits(216, keccak(encodeWords(digest, hash, 0)));
}

const lowBits = (count: number, hash: Uint8Array): bigint => BigInt.asUintN(count, bytesToBigInt(hash));
