// Replacing a sequencer's key in each pool of a deployment, which only its seat's owner can do.
import {
  type Account,
  type Address,
  type Client,
  encodeFunctionData,
  getAddress,
  type Hex,
  isAddressEqual,
  type Transport,
  zeroAddress,
} from "viem";
import { readContract, sendTransaction, waitForTransactionReceipt } from "viem/actions";
import { poolAbi } from "../protocol/abi.ts";
import { allPools, type Deployment } from "../protocol/deployment.ts";
import { checkChain } from "./deploy/networks.ts";

/** One call of `replaceSequencer`. `from` is the seat's owner, and `to` the pool. */
type SeatCall = { from: Address; to: Address; data: Hex };

/** `unchangeable` lists the pools of version 1 in which the old key keeps its seat. */
type Replacement = { calls: SeatCall[]; unchangeable: Address[] };

/**
 * Finds the calls to make. It skips a pool in which the key is replaced already, so a second run finishes an
 * interrupted one.
 */
export async function planReplacement(
  rpc: Client,
  deployment: Pick<Deployment, "chainId" | "pools" | "amountPools">,
  old: Address,
  next: Address,
): Promise<Replacement> {
  if (next === zeroAddress) throw new Error("The new sequencer cannot be the zero address.");
  await checkChain(rpc, deployment);

  const plan: Replacement = { calls: [], unchangeable: [] };
  let isDoneSomewhere = false;
  for (const { address, version } of allPools(deployment)) {
    const keys = await readContract(rpc, { address, abi: poolAbi, functionName: "sequencers" });
    const seat = keys.findIndex((key) => isAddressEqual(key, old));
    const hasNext = keys.some((key) => isAddressEqual(key, next));
    if (seat < 0) isDoneSomewhere ||= hasNext;
    else if (version === 1) plan.unchangeable.push(address);
    else if (hasNext) throw new Error(`${next} already has a seat in pool ${address}. Make a new key.`);
    else {
      const owners = await readContract(rpc, { address, abi: poolAbi, functionName: "seatOwners" });
      const args = [BigInt(seat), next] as const;
      const data = encodeFunctionData({ abi: poolAbi, functionName: "replaceSequencer", args });
      plan.calls.push({ from: owners[seat] as Address, to: getAddress(address), data });
    }
  }
  if (plan.calls.length > 0 || isDoneSomewhere) return plan;
  throw new Error(
    plan.unchangeable.length > 0
      ? `${old} has seats only in pools of version 1, whose sequencers cannot be replaced. Deploy new pools.`
      : `${old} has no seat in any pool of this deployment.`,
  );
}

/** Sends nothing unless `owner` owns every seat. Returns the transactions, once they have succeeded. */
export async function sendReplacement(
  rpc: Client,
  owner: Client<Transport, undefined, Account>,
  calls: readonly SeatCall[],
): Promise<Hex[]> {
  const { address } = owner.account;
  const other = calls.find(({ from }) => !isAddressEqual(from, address));
  if (other) {
    throw new Error(
      `The seat in pool ${other.to} belongs to ${other.from}, and this key is that of ${address}. Use the owner's key, or --print.`,
    );
  }
  const transactions: Hex[] = [];
  for (const { to, data } of calls) {
    const hash = await sendTransaction(owner, { to, data, chain: null });
    const { status } = await waitForTransactionReceipt(rpc, { hash, checkReplacement: false });
    if (status !== "success") throw new Error(`Pool ${to} refused the new key, in transaction ${hash}.`);
    transactions.push(hash);
  }
  return transactions;
}
