import { type Address, createWalletClient, type Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { createFailover } from "../sdk/chain/failover.ts";
import type { Client, Signer } from "../sdk/index.ts";
import type { ClientOptions } from "./client.ts";
import { readTextFile } from "./text-file.ts";

export type KeyOptions = { keyFile?: string };

const SECP256K1_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

export function hasKey({ keyFile }: KeyOptions): boolean {
  return Boolean(keyFile || process.env.SLOTPOOL_KEY);
}

/** A pipe can be read only once. */
const keyFiles = new Map<string, Promise<string>>();

/** No message quotes what it was given. */
export async function readPrivateKey({ keyFile }: KeyOptions): Promise<Hex> {
  if (keyFile && !keyFiles.has(keyFile)) keyFiles.set(keyFile, readTextFile(keyFile, "The key's file", 1000));
  const text = keyFile ? await keyFiles.get(keyFile) : process.env.SLOTPOOL_KEY;
  if (!text)
    throw new Error("This needs an account. Give its key with --key-file, or in the variable SLOTPOOL_KEY.");
  const digits = /^(?:0x)?([0-9a-f]{64})$/i.exec(text.trim())?.[1];
  if (!digits || BigInt(`0x${digits}`) === 0n || BigInt(`0x${digits}`) >= SECP256K1_ORDER) {
    throw new Error("That is not a private key, which is 64 hex digits.");
  }
  return `0x${digits}`;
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
