// Reading the errors of a chain or a database, and describing them without what they quote.
import { DrizzleQueryError } from "drizzle-orm/errors";
import { BaseError, ContractFunctionRevertedError, UnknownRpcError } from "viem";
import { describeRpcFailure } from "../sdk/chain/failover.ts";

/** Returns the name of the contract's error if a call reverted, and `undefined` for any other failure. */
export function revertOf(error: unknown): string | undefined {
  const revert =
    error instanceof BaseError && error.walk((cause) => cause instanceof ContractFunctionRevertedError);
  if (!(revert instanceof ContractFunctionRevertedError)) return undefined;
  // viem also reports a node's internal error as a revert. A real one has data, or says that it is one.
  const isRevert = (revert.raw ?? "0x") !== "0x" || /revert/i.test(revert.reason ?? "revert");
  return isRevert ? (revert.data?.errorName ?? "no reason") : undefined;
}

/** Describes an error in one line that is safe to log. The full messages of viem and drizzle can quote a recipient. */
export function describeFailure(error: unknown): string {
  const revert = revertOf(error);
  if (revert) return `The contract refused (${revert}).`;
  if (error instanceof DrizzleQueryError) return `The database failed: ${describeFailure(error.cause)}`;
  const ofRpc = describeRpcFailure(error);
  if (ofRpc) return ofRpc;
  if (error instanceof UnknownRpcError) return describeFailure(error.cause);
  const message =
    error instanceof BaseError ? error.shortMessage : error instanceof Error ? error.message : String(error);
  return message.split("\n", 1).join();
}
