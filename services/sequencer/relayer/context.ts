// What the relayer's two halves share: submit.ts, which takes withdrawals in, and relayer.ts, which sends them.
import { type Address, type Client, encodeFunctionData } from "viem";
import { getCode } from "viem/actions";
import { poolAbi } from "../../../protocol/abi.ts";
import type { Withdrawal } from "../../../protocol/api.ts";
import { withdrawalWork } from "../../../sdk/chain/gas.ts";
import { revertOf } from "../../failure.ts";
import type { Call } from "../../sender.ts";
import type { Pricing } from "../pricing.ts";
import type { JobStore } from "./jobs.ts";
import type { Quotes } from "./quotes.ts";

/** All that the relayer needs for one pool, except its key. */
export type RelayerContext = {
  pool: Address;
  relayer: Address;
  /** The key of the HMACs behind quotes and job ids. */
  secret: string;
  pricing: Pricing;
  quotes: Quotes;
  jobs: JobStore;
  rpc: Client;
  /** Is called when a withdrawal takes more gas than was measured for it. */
  onDearer(): void;
  /**
   * The nullifier hashes of withdrawals that passed their simulation and then reverted in a block. They are not
   * sent again, because a recipient could otherwise burn the relayer's gas without end.
   */
  reverted: Set<bigint>;
  /** The time in seconds since 1970. */
  now(): number;
};

export const SPENT = "This note has already been withdrawn.";
const TOO_MUCH_GAS =
  "Paying this recipient takes more gas than the quote covers. Choose another, or send from your own wallet.";
export const REVERTED = "A withdrawal of this note failed on chain. Send it from your own wallet.";
const REASONS: Record<string, string> = {
  AlreadySpent: SPENT,
  InvalidProof: "The proof does not hold for this recipient, relayer and fee.",
  UnknownRoot: "The proof is for a tree that this pool never had.",
  PaymentFailed: "The recipient refuses the payment. Choose another address.",
};

class TooMuchGasError extends Error {}

/** Returns the call that pays these withdrawals in one transaction. */
export function callOf({ pool, relayer, pricing }: RelayerContext, withdrawals: Withdrawal[]): Call {
  const [first] = withdrawals;
  const data =
    first && withdrawals.length === 1
      ? encodeFunctionData({ abi: poolAbi, functionName: "withdraw", args: [first, relayer] })
      : encodeFunctionData({ abi: poolAbi, functionName: "withdrawMany", args: [withdrawals, relayer] });
  return { to: pool, data, value: pricing.gasMoneyOf(withdrawals), errors: poolAbi };
}

/**
 * Throws if a recipient's code makes its withdrawal take more gas than a quote covers. Any other withdrawal that does
 * so shows that the measure is wrong, which is no reason to refuse it.
 */
export async function checkGas(
  context: RelayerContext,
  { recipient, refund }: Withdrawal,
  gas: bigint,
): Promise<void> {
  if (gas <= (await context.pricing.gasOf(withdrawalWork({} as never, 1, refund > 0n)))) return;
  context.onDearer();
  if (await getCode(context.rpc, { address: recipient })) throw new TooMuchGasError();
}

/** Returns a message for the user if a simulation's failure is the withdrawal's own, and `undefined` if it is not. */
export function refusalOf(error: unknown): string | undefined {
  if (error instanceof TooMuchGasError) return TOO_MUCH_GAS;
  const revert = revertOf(error);
  return revert && (REASONS[revert] ?? `The pool or its token refuses this withdrawal (${revert}).`);
}
