// Owners who send their actions straight to a stack's accounts in ETH, so that nothing checks them first.
import { type Address, encodeFunctionData, type Hex, hexToBytes, keccak256, parseEther, slice } from "viem";
import { accountsAbi as abi } from "../protocol/abi.ts";
import { type Action, depositOf } from "../protocol/accounts/action.ts";
import { hideBalance, sealAmount } from "../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../protocol/accounts/events.ts";
import { accountKey, type Place, publicKeyOf } from "../protocol/accounts/keys.ts";
import type { AccountsContract } from "../protocol/deployment.ts";
import type { AccountsStack } from "./accounts-stack.ts";

export type Owner = { address: Address; publicKey: Hex; key: bigint };

/** What each owner's address starts with. */
export const OWNER_COIN = parseEther("100000");

/** Enough for any call of an owner's on anvil. Estimating each of many would be slow. */
const CALL_GAS = 1_500_000n;

export const contractOf = ({ deployment }: AccountsStack): AccountsContract =>
  deployment.accounts[0] as AccountsContract;

export function placeOf(stack: AccountsStack): Place {
  return { chainId: stack.deployment.chainId, contract: contractOf(stack).address };
}

/** Makes an owner with coins. `secret` gives both its address, which anvil signs for, and its account key. */
export async function createOwner(stack: AccountsStack, secret: Hex): Promise<Owner> {
  const [address, bytes] = [slice(keccak256(secret), 12), hexToBytes(secret)];
  await stack.client.setBalance({ address, value: OWNER_COIN });
  const key = accountKey(bytes, contractOf(stack).nodes, placeOf(stack), address);
  return { address, publicKey: publicKeyOf(bytes), key };
}

export function openingBy({ address, publicKey, key }: Owner, value: bigint): Action & { kind: "open" } {
  return { kind: "open", owner: address, value, publicKey, first: hideBalance(key, 0n, 0n) };
}

export function transferBy({ address, key }: Owner, receiver: Address, amount: bigint, salt: bigint): Action {
  return { kind: "transfer", owner: address, receiver, salt, value: sealAmount(key, salt, amount) };
}

/** Calls the contract from `account`, and does not wait for the transaction to be mined. */
export function callAs(stack: AccountsStack, account: Address, data: Hex, value = 0n): Promise<Hex> {
  return stack.client.sendTransaction({ account, to: contractOf(stack).address, data, value, gas: CALL_GAS });
}

export function sendAction(stack: AccountsStack, action: Action): Promise<Hex> {
  return callAs(stack, action.owner, calldataOf(action), depositOf(action) + contractOf(stack).actionFee);
}

function calldataOf(action: Action): Hex {
  const { kind, value } = action;
  if (kind === "open")
    return encodeFunctionData({ abi, functionName: kind, args: [action.publicKey, action.first, value] });
  if (kind === "transfer")
    return encodeFunctionData({ abi, functionName: kind, args: [action.receiver, value, action.salt] });
  return encodeFunctionData({ abi, functionName: kind === "deposit" ? kind : "withdraw", args: [value] });
}

/** `nextBatch` is one past the last settled batch, and `nextIndex` is the index that the next action will get. */
export async function readQueue(stack: AccountsStack): Promise<Record<"nextBatch" | "nextIndex", number>> {
  const { address } = contractOf(stack);
  const [next, open, count] = await stack.client.readContract({ address, abi, functionName: "queue" });
  return { nextBatch: Number(next), nextIndex: Number(open) * BATCH_ACTIONS + Number(count) };
}
