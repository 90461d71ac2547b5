// How three nodes, each with its own view of the chain and its own lists, agree on a task before any share is sent.
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import { bytesToBigInt, bytesToHex, stringify } from "viem";
import * as z from "zod/mini";
import { type Channel, type Peer, PeerError } from "../../mpc/party.ts";
import { SALT_BYTES } from "../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { accountsFor, type Task } from "../../protocol/accounts/settlement.ts";
import type { AccountsSnapshot, ActionBatch } from "../../protocol/accounts/state.ts";
import { hasBit } from "../../protocol/batch.ts";
import { bytes32, count } from "../../protocol/json.ts";
import { turnsFor } from "./schedule.ts";

/** What a node would settle now. `dropped` is its own screening's verdict. */
export type Offer = { snapshot: AccountsSnapshot; batch: number; dropped: number; canSend: boolean };

const proposalSchema = z.nullable(
  z.object({
    batch: count,
    history: bytes32,
    dropped: count.check(z.lt(2 ** BATCH_ACTIONS)),
    canSend: z.boolean(),
    /** New for every attempt. A nonce that came twice would show the difference of two balances. */
    random: bytes32,
  }),
);

/** Gives the task, if all three offer the same batch of the same history, and one of them can send it. */
export async function agree(
  channel: Channel,
  index: number,
  chainId: number,
  offer?: Offer,
): Promise<Task | undefined> {
  const own = offer && {
    batch: offer.batch,
    history: offer.snapshot.state.historyHash,
    dropped: offer.dropped,
    canSend: offer.canSend,
    random: bytesToHex(randomBytes(32)),
  };
  const proposals = await tellAll(channel, index, proposalSchema, own ?? null);
  const agreed = proposals
    .filter((each) => each !== null)
    .filter(({ batch, history }) => batch === own?.batch && history === own.history);
  if (!offer || agreed.length < 3) return undefined;
  const { batch, snapshot } = offer;
  const caller =
    snapshot.contract.nodes[turnsFor(batch).find((node) => agreed[node]?.canSend) ?? -1]?.address;
  if (!caller) return undefined;

  const { actions, sealedIn } = snapshot.state.batches[batch] as ActionBatch;
  const dropped = agreed.reduce((bits, each) => bits | each.dropped, 0);
  if (
    dropped >= 2 ** actions.length ||
    actions.some(({ kind }, at) => kind === "withdrawal" && hasBit(dropped, at))
  )
    throw new PeerError("A peer would drop what cannot be dropped.");
  const joint = sha256(concatBytes(...agreed.map(({ random }) => utf8ToBytes(random))));
  const task: Task = {
    chainId,
    contract: snapshot.contract.address,
    batch,
    caller,
    actions,
    dropped,
    batchSalt: bytesToBigInt(joint.subarray(-SALT_BYTES)),
    accounts: accountsFor(snapshot.state, actions, dropped),
  };

  const hash = bytesToHex(sha256(utf8ToBytes(stringify([sealedIn, task, [...task.accounts]]))));
  const hashes = await tellAll(channel, index, bytes32, hash);
  // Links whose messages are out of step also fail here. The settler then drops them, and connects again.
  if (hashes.some((each) => each !== hash)) throw new PeerError("The nodes see different actions or states.");
  return task;
}

/** Sends a value to both peers as JSON, and gives all three nodes' by their index. */
export async function tellAll<T>(
  channel: Channel,
  index: number,
  schema: z.ZodMiniType<T>,
  own: T,
): Promise<T[]> {
  const peers: Peer[] = ["next", "previous"];
  for (const peer of peers) channel.send(peer, utf8ToBytes(JSON.stringify(own)));
  const values: T[] = [];
  values[index] = own;
  for (const [offset, peer] of peers.entries()) {
    const text = new TextDecoder().decode(await channel.receive(peer));
    try {
      values[(index + offset + 1) % 3] = schema.parse(JSON.parse(text));
    } catch {
      throw new PeerError("A peer sent a malformed message.");
    }
  }
  return values;
}
