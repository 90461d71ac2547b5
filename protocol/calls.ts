// The calldata of the pools' functions. Most have one name in both kinds of pool, but different arguments.
import { type Address, encodeFunctionData, type Hex } from "viem";
import { amountPoolAbi, poolAbi } from "./abi.ts";
import type { Spend, Withdrawal } from "./api.ts";
import { type Entry, tagOf } from "./batch.ts";
import { isAmountPool, type Pool } from "./deployment.ts";
import type { Proof } from "./proof.ts";

type Insertion = { batch: number; entries: readonly Entry[]; newRoot: bigint; proof: Proof };

export const abiOf = (pool: Pool): typeof poolAbi | typeof amountPoolAbi =>
  isAmountPool(pool) ? amountPoolAbi : poolAbi;

/** An entry with the fields of both pools' structs. Each ABI picks its own. */
const withTag = (entry: Entry): Entry & { tag: bigint } => ({ ...entry, tag: tagOf(entry) });

export function encodeCommit(pool: Pool, insertion: Insertion & { accepted: number }): Hex {
  const { batch, entries, accepted, newRoot, proof } = insertion;
  const args = [BigInt(batch), entries.map(withTag), accepted, newRoot, proof] as const;
  return encodeFunctionData({ abi: abiOf(pool), functionName: "commit", args });
}

export function encodeCommitLate(insertion: Insertion & { isAlone: boolean }): Hex {
  const { batch, entries, isAlone, newRoot, proof } = insertion;
  const args = [BigInt(batch), entries.map(withTag), isAlone, newRoot, proof] as const;
  return encodeFunctionData({ abi: amountPoolAbi, functionName: "commitLate", args });
}

export function encodeReclaim(pool: Pool, batch: number, entries: readonly Entry[], position: number): Hex {
  const args = [BigInt(batch), entries.map(withTag), BigInt(position)] as const;
  return encodeFunctionData({ abi: abiOf(pool), functionName: "reclaim", args });
}

/** A `withdraw` of one, or a `withdrawMany` of several. An any-amount pool takes only spends. */
export function encodeWithdrawals(
  pool: Pool,
  withdrawals: readonly (Withdrawal | Spend)[],
  relayer: Address,
): Hex {
  const abi = abiOf(pool);
  const [first] = withdrawals;
  return first && withdrawals.length === 1
    ? encodeFunctionData({ abi, functionName: "withdraw", args: [first, relayer] })
    : encodeFunctionData({ abi, functionName: "withdrawMany", args: [withdrawals, relayer] });
}
