// From a command's file and options to the private account that they name.
import { setTimeout } from "node:timers/promises";
import { privateKeyToAddress } from "viem/accounts";
import { isLocal } from "../../protocol/deployment.ts";
import { isUrl } from "../../sdk/http.ts";
import type { Account, AccountsContract, Client } from "../../sdk/index.ts";
import { readDeployment } from "../../tools/deploy/deployment-file.ts";
import { chooseAsset } from "../assets.ts";
import { withClient } from "../client.ts";
import { warn } from "../output.ts";
import { readAccountFile } from "../secret-file.ts";
import { type SendOptions, TIMEOUT_SECONDS } from "../send.ts";
import { hasKey, readPrivateKey } from "../signer.ts";

export type AccountOptions = SendOptions & { token?: string; address?: string };

const POLL_MS = 500;

/** Runs `work` with a client whose deployment has accounts. A local stack may still be setting them up. */
export async function withAccounts(
  options: AccountOptions,
  work: (client: Client) => Promise<void>,
): Promise<void> {
  let isStarting = false;
  await withClient(options, async (client) => {
    const { accounts = [], accountsProgress } = client.deployment;
    if (accounts.length > 0) return work(client);
    if (!accountsProgress || !isLocal(client.deployment))
      throw new Error("This deployment has no private accounts.");
    if (!isUrl(options.deployment))
      throw new Error(
        "This file was saved before the local stack had its accounts. Give the URL of its deployment.json.",
      );
    isStarting = true;
  });
  if (!isStarting) return;
  await awaitStart(options);
  return withAccounts(options, work);
}

async function awaitStart({ deployment, timeout = TIMEOUT_SECONDS }: AccountOptions): Promise<void> {
  let shown: string | undefined;
  for (const end = Date.now() + 1000 * timeout; Date.now() < end; await setTimeout(POLL_MS)) {
    const { accountsProgress } = await readDeployment(deployment);
    if (!accountsProgress) return;
    if (accountsProgress !== shown) warn(`Waiting for the local stack: ${accountsProgress}`);
    shown = accountsProgress;
  }
  throw new Error(`The local stack's accounts are still starting after ${timeout} s. Nothing was sent.`);
}

export function chooseContract({ deployment }: Client, { token }: AccountOptions): AccountsContract {
  return chooseAsset(deployment.accounts ?? [], token);
}

/**
 * Runs `work` with the account that the file opens. An account key names its own address and asset, so only a command
 * that `signs`, or that is given a phrase, needs the address from its options.
 */
export async function withAccount(
  file: string,
  options: AccountOptions & { signs?: boolean },
  work: (account: Account, client: Client) => Promise<void>,
): Promise<void> {
  const secret = await readAccountFile(file);
  const needsAddress = "phrase" in secret && !options.address;
  if (needsAddress && !options.signs && !hasKey(options))
    throw new Error(
      "A phrase does not say whose account it reads. Give --address, or the address's key with --key-file.",
    );
  const address =
    options.signs || needsAddress ? privateKeyToAddress(await readPrivateKey(options)) : options.address;

  await withAccounts(options, async (client) => {
    const readToken = (): string | null => chooseContract(client, options).token;
    const account = await client.openAccount(
      "phrase" in secret
        ? { ...secret, address: address as string, token: readToken() }
        : { ...secret, address, token: options.token ? readToken() : undefined },
    );
    await work(account, client);
  });
}
