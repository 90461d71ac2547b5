// The calls that paying in takes, and how a wallet's prompts group them.
import { type Address, type Client, encodeFunctionData, erc20Abi, type Hex } from "viem";
import { readContract } from "viem/actions";
import type { Pool } from "../protocol/deployment.ts";
import type { Traits } from "./wallet-traits.ts";

/** One call that pays into a pool or an accounts contract. `price` is in its asset, and includes any fee in that asset. */
export type Charge = { pool: Pick<Pool, "address" | "token">; price: bigint };

/** The setting of a token's allowance. */
export type Approval = { token: Address; spender: Address; amount: bigint };

/** `alone` is the number of prompts if each call has its own. */
export type Prompts = { approvals: number; deposits: number; alone: number; count: number };

/** For a depositor whom it does not know as its own, a restore tries only this many counters. */
export const FIRST_COUNTERS = 2;

export function approvalCall({ token, spender, amount }: Approval): { to: Address; data: Hex } {
  return {
    to: token,
    data: encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [spender, amount] }),
  };
}

export function readAllowance(
  rpc: Client,
  owner: Address,
  { token, spender }: Omit<Approval, "amount">,
): Promise<bigint> {
  return readContract(rpc, {
    address: token,
    abi: erc20Abi,
    functionName: "allowance",
    args: [owner, spender],
  });
}

/** The approvals that let each contract take its charges, and grant it no more than that. */
export async function approvalsFor(
  rpc: Client,
  owner: Address,
  charges: readonly Charge[],
): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (const [spender, token] of new Map(charges.map(({ pool }) => [pool.address, pool.token]))) {
    if (!token) continue;
    const amount = charges.reduce(
      (sum, { pool, price }) => (pool.address === spender ? sum + price : sum),
      0n,
    );
    const granted = await readAllowance(rpc, owner, { token, spender });
    if (granted >= amount) continue;
    // Some tokens, Tether among them, refuse to change an allowance that is not zero.
    if (granted > 0n) approvals.push({ token, spender, amount: 0n });
    approvals.push({ token, spender, amount });
  }
  return approvals;
}

/**
 * The charges that go into one call group each. A restore finds a depositor's later notes only if one of the first has
 * arrived, so a wallet that may carry out only some calls of a call group is given the first notes of each pool apart.
 */
export function roundsOf<Each extends Charge>(charges: readonly Each[], { callGroups }: Traits): Each[][] {
  const isFirst = ({ pool }: Charge, at: number): boolean =>
    callGroups === "atomic" ||
    charges.slice(0, at).filter((each) => each.pool.address === pool.address).length < FIRST_COUNTERS;
  const rounds = [charges.filter(isFirst), charges.filter((each, at) => !isFirst(each, at))];
  return callGroups ? rounds.filter((round) => round.length > 0) : [];
}

export async function countPrompts(
  rpc: Client,
  owner: Address,
  traits: Traits,
  charges: readonly Charge[],
): Promise<Prompts> {
  const approvals = (await approvalsFor(rpc, owner, charges)).length;
  const alone = approvals + charges.length;
  return { approvals, deposits: charges.length, alone, count: roundsOf(charges, traits).length || alone };
}
