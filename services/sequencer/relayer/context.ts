// What the relayer's two halves share: submit.ts, which takes withdrawals in, and relayer.ts, which sends them.
import type { Address, Client } from "viem";
import { getCode } from "viem/actions";
import { AMOUNT_BATCH_SIZE } from "../../../protocol/batch.ts";
import { abiOf, encodeWithdrawals } from "../../../protocol/calls.ts";
import type { Pool } from "../../../protocol/deployment.ts";
import { SEAL, withdrawalWork } from "../../../sdk/chain/gas.ts";
import { revertOf } from "../../failure.ts";
import type { Call } from "../../sender.ts";
import type { Pricing } from "../pricing.ts";
import type { JobStore } from "./jobs.ts";
import { hasChange, type Relayed } from "./payment.ts";
import type { Quotes } from "./quotes.ts";

/** All that the relayer needs for one pool, except its key. */
export type RelayerContext = {
  pool: Pool;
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
export const LIST_NOT_USABLE =
  "The list that the proof names is not usable. Prove again under a current list.";
const REASONS: Record<string, string> = {
  AlreadySpent: SPENT,
  InvalidProof: "The proof does not hold for this recipient, relayer and fee.",
  UnknownRoot: "The proof is for a tree that this pool never had.",
  ListNotUsable: LIST_NOT_USABLE,
  FeeTooHigh: "The amount does not cover the fees.",
  PoolFull: "The pool is full, and takes no more change. Withdraw the whole note.",
  PaymentFailed: "The recipient refuses the payment. Choose another address.",
};

class TooMuchGasError extends Error {}

/** Returns the call that pays these withdrawals in one transaction. */
export function callOf({ pool, relayer, pricing }: RelayerContext, withdrawals: Relayed[]): Call {
  const data = encodeWithdrawals(pool, withdrawals, relayer);
  return { to: pool.address, data, value: pricing.gasMoneyOf(withdrawals), errors: abiOf(pool) };
}

/** The gas of the most seals that these withdrawals' change can bring about. That depends on who is mined before them. */
export async function sealGasOf({ pricing }: RelayerContext, withdrawals: Relayed[]): Promise<bigint> {
  const seals = Math.ceil(withdrawals.filter(hasChange).length / AMOUNT_BATCH_SIZE);
  return seals === 0 ? 0n : BigInt(seals) * (await pricing.gasOf(SEAL));
}

/**
 * Throws if a recipient's code makes its withdrawal take more gas than a quote covers. Any other withdrawal that does
 * so shows that the measure is wrong, which is no reason to refuse it.
 */
export async function checkGas(context: RelayerContext, withdrawal: Relayed, gas: bigint): Promise<void> {
  const { recipient, refund } = withdrawal;
  const measured = await context.pricing.gasOf(withdrawalWork(context.pool, 1, refund > 0n));
  if (gas <= measured + (await sealGasOf(context, [withdrawal]))) return;
  context.onDearer();
  if (await getCode(context.rpc, { address: recipient })) throw new TooMuchGasError();
}

/** Returns a message for the user if a simulation's failure is the withdrawal's own, and `undefined` if it is not. */
export function refusalOf(error: unknown): string | undefined {
  if (error instanceof TooMuchGasError) return TOO_MUCH_GAS;
  const revert = revertOf(error);
  return revert && (REASONS[revert] ?? `The pool or its token refuses this withdrawal (${revert}).`);
}
