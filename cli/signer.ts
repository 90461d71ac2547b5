import { type Address, createWalletClient, type Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { createFailover } from "../sdk/chain/failover.ts";
import type { Client, Signer } from "../sdk/index.ts";
import type { ClientOptions } from "./client.ts";
import { MAX_KEY_FILE_LENGTH, parsePrivateKey } from "./private-key.ts";
import { readTextFile } from "./text-file.ts";

export type KeyOptions = { keyFile?: string };

export function hasKey({ keyFile }: KeyOptions): boolean {
  return Boolean(keyFile || process.env.SLOTPOOL_KEY);
}

/** Each key file's text, by path. The file may be a pipe, which can be read only once. */
const keyFiles = new Map<string, Promise<string>>();

export async function readPrivateKey({ keyFile }: KeyOptions): Promise<Hex> {
  if (keyFile && !keyFiles.has(keyFile))
    keyFiles.set(keyFile, readTextFile(keyFile, "The key's file", MAX_KEY_FILE_LENGTH));
  const text = keyFile ? await keyFiles.get(keyFile) : process.env.SLOTPOOL_KEY;
  if (!text)
    throw new Error("This needs an account. Give its key with --key-file, or in the variable SLOTPOOL_KEY.");
  return parsePrivateKey(text, process.env.SLOTPOOL_KEY_PASSWORD);
}

/** The key's account, on the RPCs that the client reads. */
export async function openSigner(
  { deployment }: Client,
  options: KeyOptions & ClientOptions,
): Promise<{ from: Address; signer: Signer }> {
  const account = privateKeyToAccount(await readPrivateKey(options));
  const { transport } = createFailover(options.rpc ?? [deployment.rpcUrl], deployment.chainId);
  const signer = createWalletClient({ account, transport });
  return { from: account.address.toLowerCase() as Address, signer };
}
