// The calldata that carries a batch's actions, and the two messages that are signed under EIP-712.
import { keccak_256 } from "@noble/hashes/sha3.js";
import { type Address, encodeFunctionData, type Hex, type TypedDataDefinition } from "viem";
import * as z from "zod/mini";
import { accountsAbi as abi } from "../abi.ts";
import { hasBit } from "../batch.ts";
import { address, bytes32, count } from "../json.ts";
import type { Proof } from "../proof.ts";
import { type Action, nextDigest, toStruct } from "./action.ts";
import type { Place } from "./keys.ts";
import { type Change, changesOf, type Outcome, type Task } from "./settlement.ts";

/** A batch's outcome, with its proof and the two public signals that the contract or a signer needs. */
export type Settlement = { outcome: Outcome; alpha: bigint; beta: bigint; proof: Proof };

/** What a node may spend on one payout of a token, as `TokenAccounts.sol` allows it. */
export const PAYOUT_GAS = 500_000n;

/** For how many seconds a client's request for a share holds. A node allows twice that, for a clock that is ahead. */
export const SHARE_REQUEST_LIFE = 600;

/** `expiry` is in seconds since 1970, and `replyKey` is the X25519 key that the share is to be encrypted to. */
export const shareRequestSchema = z.object({
  owner: address,
  expiry: count,
  replyKey: bytes32,
  signature: z.custom<Hex>((text) => typeof text === "string" && /^0x([0-9a-f]{2})+$/i.test(text)),
});

type ShareRequest = z.output<typeof shareRequestSchema>;

export const shareReplySchema = z.object({ share: z.string().check(z.regex(/^0x([0-9a-f]{2})+$/)) });

const structsOf = (actions: readonly Action[]) => actions.map((action) => toStruct(keccak_256, action));

/** `signatures` are those of the node after the caller, and of the one after that. */
export function encodeSettle(task: Task, { outcome, beta, proof }: Settlement, signatures: [Hex, Hex]): Hex {
  const settlement = {
    ...{ batch: BigInt(task.batch), actions: structsOf(task.actions), changes: changesOf(task, outcome) },
    ...{ dropped: outcome.dropped, paid: outcome.paid, batchSalt: task.batchSalt, beta, proof },
  };
  return encodeFunctionData({ abi, functionName: "settle", args: [settlement, signatures] });
}

/** `task` has the withdrawal as its only action. In its own batch, of `actions`, it stands at `position`. */
export function encodeSettleOwn(
  task: Task,
  { outcome, beta, proof }: Omit<Settlement, "alpha">,
  actions: readonly Action[],
  position: number,
): Hex {
  const change = changesOf(task, outcome)[0]?.[0] as Change;
  const isPaid = hasBit(outcome.paid, 0);
  const args = [structsOf(actions), BigInt(position), change, isPaid, task.batchSalt, beta, proof] as const;
  return encodeFunctionData({ abi, functionName: "settleOwn", args });
}

export function encodeReclaimAction(batch: number, actions: readonly Action[], position: number): Hex {
  const args = [BigInt(batch), structsOf(actions), BigInt(position)] as const;
  return encodeFunctionData({ abi, functionName: "reclaim", args });
}

/** What a node signs for a settlement that it has helped to compute. `digest` fixes its actions, and `alpha` its values and caller. */
export function settlementMessage(task: Task, alpha: bigint): TypedDataDefinition {
  const digest = task.actions.reduce((before, action) => nextDigest(keccak_256, before, action), 0n);
  return {
    domain: domainOf(task),
    types: {
      Settlement: [
        { name: "batch", type: "uint256" },
        { name: "digest", type: "uint256" },
        { name: "alpha", type: "uint256" },
      ],
    },
    primaryType: "Settlement",
    message: { batch: BigInt(task.batch), digest, alpha },
  };
}

/** What an owner signs to get one node's share of their key. It names the node, so that node cannot replay it to the others. */
export function shareRequestMessage(
  place: Place,
  node: Address,
  { owner, expiry, replyKey }: Omit<ShareRequest, "signature">,
): TypedDataDefinition {
  return {
    domain: domainOf(place),
    types: {
      RevealMyAccountKey: [
        { name: "owner", type: "address" },
        { name: "node", type: "address" },
        { name: "expiry", type: "uint256" },
        { name: "replyKey", type: "bytes32" },
      ],
    },
    primaryType: "RevealMyAccountKey",
    message: { owner, node, expiry: BigInt(expiry), replyKey },
  };
}

function domainOf({ chainId, contract }: Place): TypedDataDefinition["domain"] {
  return { name: "Slotpool accounts", version: "1", chainId, verifyingContract: contract };
}
