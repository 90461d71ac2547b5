// An account's key, which is the sum of three shares, and the nodes' own keys. docs/accounts.md has the derivations.
import { x25519 } from "@noble/curves/ed25519.js";
import { hkdf } from "@noble/hashes/hkdf.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { utf8ToBytes } from "@noble/hashes/utils.js";
import { type Address, bytesToBigInt, bytesToHex, encodePacked, type Hex, hexToBytes } from "viem";
import { privateKeyToAddress } from "viem/accounts";
import { mod } from "../field.ts";

/** One contract of accounts on one chain. */
export type Place = { chainId: number; contract: Address };

/** The X25519 secret of an address's account, from a phrase's seed. */
export function ownerSecret(seed: Uint8Array, place: Place, owner: Address): Uint8Array {
  return derive(seed, "slotpool.account", place, owner);
}

/** A node's X25519 secret, from the private key of its address. So one secret is all that a node must keep. */
export function nodeSecret(privateKey: Hex): Uint8Array {
  return hkdf(sha256, hexToBytes(privateKey), utf8ToBytes("slotpool.node"), undefined, 32);
}

/** What a contract knows of the node with this private key. */
export function nodeOf(privateKey: Hex): { address: Address; publicKey: Hex } {
  const address = privateKeyToAddress(privateKey).toLowerCase() as Address;
  return { address, publicKey: publicKeyOf(nodeSecret(privateKey)) };
}

export function publicKeyOf(secret: Uint8Array): Hex {
  return bytesToHex(x25519.getPublicKey(secret));
}

/**
 * One share of an account's key. The owner and the node each get it from their own secret and the other's public key.
 * Throws for a public key of small order, whose share anyone would know. Were the owner's address left out, a stranger
 * could open an account under the same key, replay its sealed amounts, and learn them from which ones are covered.
 */
export function keyShare(secret: Uint8Array, otherPublicKey: Hex, place: Place, owner: Address): bigint {
  return mod(bytesToBigInt(derive(agree(secret, otherPublicKey), "slotpool.share", place, owner, 48)));
}

/** The whole key, which only its owner ever holds. */
export function accountKey(
  secret: Uint8Array,
  nodes: readonly { publicKey: Hex }[],
  place: Place,
  owner: Address,
): bigint {
  return mod(nodes.reduce((sum, { publicKey }) => sum + keyShare(secret, publicKey, place, owner), 0n));
}

/** The pre-shared key of the TLS channel between two nodes. */
export function channelKey(secret: Uint8Array, peerPublicKey: Hex, place: Place): Uint8Array {
  return derive(agree(secret, peerPublicKey), "slotpool.channel", place);
}

/** The key under which a node sends an owner their share. */
export function replyCipherKey(
  secret: Uint8Array,
  otherPublicKey: Hex,
  place: Place,
  owner: Address,
): Uint8Array {
  return derive(agree(secret, otherPublicKey), "slotpool.reply", place, owner);
}

function agree(secret: Uint8Array, otherPublicKey: Hex): Uint8Array {
  return x25519.getSharedSecret(secret, hexToBytes(otherPublicKey));
}

function derive(
  material: Uint8Array,
  purpose: string,
  { chainId, contract }: Place,
  owner: Hex = "0x",
  length = 32,
): Uint8Array {
  const info = encodePacked(["uint64", "address", "bytes"], [BigInt(chainId), contract, owner]);
  return hkdf(sha256, material, utf8ToBytes(purpose), hexToBytes(info), length);
}
