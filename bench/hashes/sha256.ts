import { _SHA256 } from "@noble/hashes/sha2.js";
import { numberToBytes } from "viem";

/** SHA-256's compression function, which noble opens only to a subclass. */
class Compression extends _SHA256 {
  compress(block: Uint8Array): bigint {
    this.process(new DataView(block.buffer, block.byteOffset, block.length), 0);
    return this.get().reduce((state, word) => (state << 32n) | BigInt(word >>> 0), 0n);
  }
}

/** The node hash of Zcash's Sprout: one SHA-256 compression of two big-endian 256-bit children, unpadded. */
export function sha256Node(left: bigint, right: bigint): bigint {
  return new Compression().compress(numberToBytes((left << 256n) | right, { size: 64 }));
}
