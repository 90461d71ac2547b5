// A private key as people keep it: alone, in a `.env` file, or in an encrypted keystore. No message quotes any of it.
import { parseEnv } from "node:util";
import * as Keystore from "ox/Keystore";
import type { Hex } from "viem";

export const MAX_KEY_FILE_LENGTH = 100_000;

const SECP256K1_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
const KEY = /^(?:0x)?([0-9a-f]{64})$/i;

/** Reads the key in any of these forms. Only a keystore needs the `password`. */
export function parsePrivateKey(text: string, password: string | undefined): Hex {
  if (text.length > MAX_KEY_FILE_LENGTH)
    throw new Error("The key's file is too large to hold a private key.");
  const given = text.trim();
  const found = given.startsWith("{")
    ? decrypt(given, password)
    : given.includes("=")
      ? fromVariables(given)
      : given;
  const digits = KEY.exec(found)?.[1];
  if (!digits || BigInt(`0x${digits}`) === 0n || BigInt(`0x${digits}`) >= SECP256K1_ORDER)
    throw new Error("That is not a private key, which is 64 hex digits.");
  return `0x${digits}`;
}

/** The variable SLOTPOOL_KEY, or else the one key among those whose names say that they hold one. */
function fromVariables(text: string): string {
  const variables = parseEnv(text) as Record<string, string>;
  if (variables.SLOTPOOL_KEY) return variables.SLOTPOOL_KEY;
  const named = Object.entries(variables).filter(([name, value]) => /key|pk/i.test(name) && KEY.test(value));
  const [first, ...others] = named;
  if (!first) throw new Error("No variable in the key's file holds a private key. Name it SLOTPOOL_KEY.");
  if (others.some(([, value]) => value !== first[1]))
    throw new Error(
      "Several variables in the key's file hold a private key. Name the one to use SLOTPOOL_KEY.",
    );
  return first[1];
}

/** Version 3 of Ethereum's keystores, as geth and Foundry write it. Older ethers spells `crypto` with a capital. */
function decrypt(text: string, password: string | undefined): Hex {
  let keystore: Keystore.Keystore;
  try {
    const json = JSON.parse(text);
    keystore = { ...json, crypto: json.crypto ?? json.Crypto };
  } catch {
    throw new Error("The key's file starts as JSON, but is cut off or malformed.");
  }
  if (keystore.version !== 3 || keystore.crypto?.cipher !== "aes-128-ctr")
    throw new Error("The key's file is JSON, but not an Ethereum keystore of version 3.");
  if (password === undefined)
    throw new Error(
      "The key's file is an encrypted keystore. Give its password in the variable SLOTPOOL_KEY_PASSWORD.",
    );
  try {
    return Keystore.decrypt(keystore, Keystore.toKey(keystore, { password }));
  } catch {
    throw new Error(
      "SLOTPOOL_KEY_PASSWORD does not open the keystore. The password is wrong, or the file is damaged.",
    );
  }
}
