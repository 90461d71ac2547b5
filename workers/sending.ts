// How the page's wallet, and its wish to stop, reach an operation in the client's worker.
import { t } from "../protocol/text.ts";
import { unlessAborted } from "../sdk/abort.ts";
import { SlotpoolError } from "../sdk/errors.ts";
import type { Progress, SendOptions, WarningCode } from "../sdk/index.ts";
import type { Signer } from "../sdk/signer.ts";

type Call = { method: string; params?: unknown };

/** A wallet's `request`. It gives a failure as a value, because comlink would drop a thrown error's code. */
export type Wallet = (
  call: Call,
) => Promise<{ result: unknown } | { error: { code?: number; message: string } }>;

export type Sending<Plan> = {
  send(
    plan: Plan,
    accept: WarningCode[],
    wallet: Wallet | undefined,
    onProgress: (progress: Progress) => void,
  ): Promise<void>;
  /** Ends the `send` of an operation. */
  stop(operation: string): void;
};

export function adaptSend<Plan extends { operation: string }>(
  send: (plan: Plan, options: SendOptions) => Promise<unknown>,
): Sending<Plan> {
  const controllers = new Map<string, AbortController>();
  return {
    async send(plan, accept, wallet, onProgress) {
      const controller = new AbortController();
      const { signal } = controller;
      controllers.set(plan.operation, controller);
      const signer = wallet && (await unlessAborted(signal, () => signerOf(wallet)));
      await send(plan, { accept, signer, signal, onProgress: (progress) => void onProgress(progress) });
    },
    stop: (operation) =>
      controllers.get(operation)?.abort(new SlotpoolError("aborted", t`The operation was stopped.`)),
  };
}

export async function ask(wallet: Wallet, call: Call): Promise<unknown> {
  const answer = await wallet(call);
  if ("error" in answer) throw Object.assign(new Error(answer.error.message), answer.error);
  return answer.result;
}

/** Signs for the account that the wallet is on now, which the SDK holds against the plan's. */
export async function signerOf(wallet: Wallet): Promise<Signer> {
  const currentAccount = async (): Promise<string> =>
    ((await ask(wallet, { method: "eth_accounts" })) as string[])[0] ?? "";
  const address = await currentAccount().catch(({ message }: Error) => {
    throw new SlotpoolError("wallet", t`The wallet reported an error: “${message}”.`);
  });
  return {
    account: { address, type: "json-rpc" },
    async request(call: Call) {
      // The balance is asked before each transaction. An error from the sending itself would count as "may be under way".
      if (call.method === "eth_getBalance" && (await currentAccount()) !== address)
        throw new Error(t`It has moved to another account`);
      return ask(wallet, call);
    },
  };
}
