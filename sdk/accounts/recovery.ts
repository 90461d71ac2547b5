// Getting an account's key back from its three nodes, with the wallet alone.

import { gcm } from "@noble/ciphers/aes.js";
import { managedNonce } from "@noble/ciphers/utils.js";
import { randomBytes } from "@noble/hashes/utils.js";
import { type Address, bytesToBigInt, type Hex, hexToBytes } from "viem";
import { SHARE_REQUEST_LIFE, shareReplySchema, shareRequestMessage } from "../../protocol/accounts/calls.ts";
import { publicKeyOf, replyCipherKey } from "../../protocol/accounts/keys.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { mod } from "../../protocol/field.ts";
import { t } from "../../protocol/text.ts";
import { trueNow } from "../clock.ts";
import type { Context } from "../context.ts";
import { SlotpoolError } from "../errors.ts";
import { type ApiError, httpClient } from "../http.ts";
import { openWallet, type Signer } from "../signer.ts";

/** It takes one signature for each node. `onNode` is called before each, with the node's index. */
export async function fetchKey(
  { deployment, fetch }: Context,
  contract: AccountsContract,
  owner: Address,
  signer: Signer,
  onNode?: (index: number) => void,
): Promise<bigint> {
  const wallet = await openWallet(deployment, signer, owner, contract);
  const place = { chainId: deployment.chainId, contract: contract.address };
  const secret = randomBytes(32);
  let key = 0n;
  for (const [index, node] of contract.nodes.entries()) {
    onNode?.(index);
    const request = {
      owner,
      replyKey: publicKeyOf(secret),
      expiry: Math.floor(trueNow() / 1000) + SHARE_REQUEST_LIFE,
    };
    const signature = await wallet.sign(shareRequestMessage(place, node.address, request));
    const name = t`Node ${index + 1} of 3`;
    const { share } = await httpClient(node.url, () => name, { fetch })
      .json(shareReplySchema, `/accounts/${contract.address}/share`, { ...request, signature })
      .catch((cause: ApiError) => {
        const said = cause.isQuoted ? t`${name} says: “${cause.message}”` : cause.message;
        throw new SlotpoolError("node", t`${said} Recovering a key takes all three.`, { cause });
      });
    try {
      const cipher = managedNonce(gcm)(replyCipherKey(secret, node.publicKey, place, owner));
      key += bytesToBigInt(cipher.decrypt(hexToBytes(share as Hex)));
    } catch (cause) {
      throw new SlotpoolError(
        "node",
        t`The answer at the address of node ${index + 1} of 3 is not from that node.`,
        { cause },
      );
    }
  }
  return mod(key);
}
