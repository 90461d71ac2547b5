// The route by which an owner who has lost the phrase gets this node's share of their account's key.
import { gcm } from "@noble/ciphers/aes.js";
import { managedNonce } from "@noble/ciphers/utils.js";
import type { Context } from "hono";
import { bytesToHex, type Hex, hashTypedData, isAddressEqual, numberToBytes, recoverAddress } from "viem";
import {
  SHARE_REQUEST_LIFE,
  shareRequestMessage,
  shareRequestSchema,
} from "../../protocol/accounts/calls.ts";
import { keyShare, replyCipherKey } from "../../protocol/accounts/keys.ts";
import { httpError, readJson } from "../http.ts";
import type { SettlerOptions } from "./settler.ts";

type Served = Pick<SettlerOptions, "place" | "contract" | "index" | "secret" | "latest">;

export function createShareRoute(served: Served): (c: Context) => Promise<Response> {
  const { place, contract, index, secret, latest } = served;
  const node = contract.nodes[index]?.address as Hex;
  /** The requests that were answered, until they expire. A restart forgets them, but an answer is of use only to its signer. */
  const answered = new Map<Hex, number>();

  return async (c) => {
    const { signature, ...request } = await readJson(c, shareRequestSchema);
    const { owner, expiry, replyKey } = request;
    const now = Date.now() / 1000;
    if (expiry < now)
      throw httpError(403, "The request has expired. Check this device's clock, and sign a new one.");
    if (expiry > now + 2 * SHARE_REQUEST_LIFE)
      throw httpError(403, "The request would last too long. Check this device's clock, and sign a new one.");
    const account = latest().state.accounts.get(owner);
    if (!account) throw httpError(404, "This address has no account.");

    const hash = hashTypedData(shareRequestMessage(place, node, request));
    const signer = await recoverAddress({ hash, signature }).catch(() => undefined);
    // A smart account's signature is not taken. Only the RPC could vouch for it, so its provider could collect every share.
    if (!signer || !isAddressEqual(signer, owner))
      throw httpError(
        403,
        "The request is not signed for this node, with the private key of the account's address.",
      );
    for (const [each, until] of answered) if (until < now) answered.delete(each);
    if (answered.has(hash)) throw httpError(409, "This request has been answered already. Sign a new one.");

    let cipherKey: Uint8Array;
    try {
      cipherKey = replyCipherKey(secret, replyKey, place, owner);
    } catch {
      throw httpError(400, "The key for the reply is of small order, so anyone could read it.");
    }
    answered.set(hash, expiry);
    const share = numberToBytes(keyShare(secret, account.publicKey, place, owner), { size: 32 });
    return c.json({ share: bytesToHex(managedNonce(gcm)(cipherKey).encrypt(share)) });
  };
}
