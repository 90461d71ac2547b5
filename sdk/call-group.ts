// A call group: several calls that a wallet takes in one prompt (EIP-5792). The wallet sets their gas. What it reports
// of them is not trusted: only the chain says which have happened.
import { randomBytes } from "@noble/hashes/utils.js";
import { type Address, bytesToHex, getAddress, numberToHex } from "viem";
import { getTransactionCount } from "viem/actions";
import { toWei } from "../protocol/coin.ts";
import type { Attempt } from "./journal.ts";
import { type Call, type Wallet, walletError, walletFailed } from "./signer.ts";
import type { Claim, Wait } from "./transaction.ts";

/**
 * The errors by which a wallet says that it has not taken a call group up: it lacks the method (three codes), a capability
 * or the chain, the call group is too large, the user refused an upgrade of the account, or it cannot be atomic.
 */
const NOT_TAKEN: unknown[] = [4200, -32601, -32004, 5700, 5710, 5740, 5750, 5760];
/** Of a loose call group, this could be a node's answer to a later call. */
const INVALID_PARAMS = -32602;

/**
 * Hands the calls of some claimed steps to the wallet as one call group. Gives false, with the steps released, if the
 * wallet has certainly sent none of them and may take them one by one.
 */
export async function handOverCallGroup(
  wait: Wait,
  account: Wallet,
  claims: readonly Claim[],
  calls: readonly Call[],
): Promise<boolean> {
  const { rpc, address, chainId } = account;
  const isAtomic = account.callGroups === "atomic";
  // With an id of our own, the wallet can be asked about a call group whose reply was lost.
  const id = bytesToHex(randomBytes(32));
  const countSent = (): Promise<number> => getTransactionCount(rpc, { address, blockTag: "pending" });
  async function amend(facts: Partial<Attempt>): Promise<true> {
    for (const claim of claims) await claim.amend(facts);
    return true;
  }

  let sentBefore: number;
  try {
    await account.checkCoins(calls.reduce((sum, { value = 0n }) => sum + value, 0n));
    sentBefore = await countSent().catch(walletFailed);
    await amend({ bundle: id });
    wait.signal.throwIfAborted();
  } catch (error) {
    await releaseAll(claims, "unsent");
    throw error;
  }

  wait.report("sign");
  let answer: string | { id?: unknown } | null;
  try {
    answer = await rpc.request({
      method: "wallet_sendCalls",
      params: [requestOf(id, address, chainId, isAtomic, calls)],
    });
  } catch (cause) {
    const error = walletError(cause);
    const { code } = cause as { code?: unknown };
    const isDeclined = error.code === "declined";
    const isRefusal = isDeclined || NOT_TAKEN.includes(code) || (isAtomic && code === INVALID_PARAMS);
    // A wallet that asks for each call may have sent some before its user declined one.
    const isUnsent = isRefusal && (isAtomic || (await countSent().catch(() => undefined)) === sentBefore);
    if (!isUnsent) return amend({ problem: error.message });
    await releaseAll(claims, isDeclined ? "declined" : "unsent");
    if (isDeclined) throw error;
    return false;
  }
  // A Safe gives an id of its own, and the standard's draft gave the id bare.
  const theirs = typeof answer === "string" ? answer : answer?.id;
  return typeof theirs !== "string" || theirs === id || amend({ bundle: theirs });
}

function requestOf(
  id: string,
  from: Address,
  chainId: number,
  atomicRequired: boolean,
  calls: readonly Call[],
) {
  return {
    version: "2.0.0",
    id,
    from: getAddress(from),
    chainId: numberToHex(chainId),
    atomicRequired,
    calls: calls.map(({ to, data, value = 0n }) => ({ to, data, value: numberToHex(toWei(chainId, value)) })),
  };
}

export async function releaseAll(claims: readonly Claim[], reason: "unsent" | "declined"): Promise<void> {
  for (const claim of claims.toReversed()) await claim.release(reason);
}
