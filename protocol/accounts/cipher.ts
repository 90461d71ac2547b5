// How an account's key hides its balance and the amounts that it sends. Both use at most two of the Poseidon2
// permutation's three outputs, because all three together would give the key away.
import { randomBytes } from "@noble/hashes/utils.js";
import { bytesToBigInt } from "viem";
import { mod } from "../field.ts";
import { poseidon2Permutation } from "../hashes/poseidon2.ts";

export const AMOUNT_BITS = 100;
export const AMOUNT_BOUND = 2n ** BigInt(AMOUNT_BITS);
export const SALT_BYTES = 15;

const [FOR_BALANCE, FOR_AMOUNT] = [1n, 2n];

/** An account's state. The contract keeps a hash of `cipher` and `tag`, and its events give all three. */
export type HiddenBalance = { cipher: bigint; tag: bigint; nonce: bigint };

/** Encrypts a balance. A key must never reuse a nonce: two such states would show the difference of their balances. */
export function hideBalance(key: bigint, nonce: bigint, balance: bigint): HiddenBalance {
  const [mask, tag] = poseidon2Permutation([key, nonce, FOR_BALANCE]);
  return { cipher: mod(balance + mask), tag, nonce };
}

/** Returns `undefined` if the key is not the account's. */
export function readBalance(key: bigint, { cipher, tag, nonce }: HiddenBalance): bigint | undefined {
  const empty = hideBalance(key, nonce, 0n);
  return empty.tag === tag ? mod(cipher - empty.cipher) : undefined;
}

export function sealAmount(key: bigint, salt: bigint, amount: bigint): bigint {
  return mod(amount + poseidon2Permutation([key, salt, FOR_AMOUNT])[0]);
}

/** With any other key than the one that sealed the amount, the result is a random element. */
export function unsealAmount(key: bigint, salt: bigint, sealedAmount: bigint): bigint {
  return mod(sealedAmount - sealAmount(key, salt, 0n));
}

/** The nonce of a new state. `side` is 0 for the sender and 1 for the receiver. */
export function nonceOf(batchSalt: bigint, position: number, side: number): bigint {
  return batchSalt * 2n ** 8n + BigInt(2 * position + side + 1);
}

export function randomSalt(): bigint {
  return bytesToBigInt(randomBytes(SALT_BYTES));
}
