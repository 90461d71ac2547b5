// The local chain's test token, which mints for whoever asks.
import { type Address, toFunctionSelector } from "viem";
import { waitForTransactionReceipt } from "viem/actions";
import type { Deployment } from "../protocol/deployment.ts";
import { t } from "../protocol/text.ts";
import { SlotpoolError } from "./errors.ts";
import { readBalance } from "./funds.ts";
import { parseAccount, poolsOf } from "./plan.ts";
import { openWallet, type Signer, walletFailed } from "./signer.ts";

/** Mints play money for the signer's account, and gives its new balance. */
export async function drawFromFaucet(
  deployment: Deployment,
  token: Address,
  signer: Signer,
): Promise<bigint> {
  const address = parseAccount(signer.account?.address);
  const wallet = await openWallet(deployment, signer, address, poolsOf(deployment, token)[0]);
  const { send } = await wallet.prepare({ to: token, data: toFunctionSelector("faucet()") });
  const sent = { hash: await send(), pollingInterval: 250 };
  const { status } = await waitForTransactionReceipt(wallet.rpc, sent).catch(walletFailed);
  if (status !== "success") throw new SlotpoolError("wallet", t`The transaction was reverted.`);
  return readBalance(wallet, token).catch(walletFailed);
}
