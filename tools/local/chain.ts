import { existsSync } from "node:fs";
import { createGunzip } from "node:zlib";
import pLimit from "p-limit";
import type { Block, Hex } from "viem";
import { poolAbi } from "../../protocol/abi.ts";
import type { Pool } from "../../protocol/deployment.ts";
import { replaceFile } from "../../sdk/replace-file.node.ts";
import { describeFailure } from "../../services/failure.ts";
import { type Anvil, type AnvilClient, startAnvil } from "../anvil.ts";

export type LocalChain = Anvil & {
  /** Answers the body of a JSON-RPC request. A request that may change the chain waits while the chain is saved. */
  request(body: string): Promise<string>;
  /** Writes the chain to its file, if it has changed since the last time. */
  save(): Promise<void>;
  /** Resolves once the file has every transaction that is mined by now. Empty blocks can wait for `save`. */
  saveTransactions(): Promise<void>;
};

/** A pool, or a contract of accounts. */
export type Queue = Pick<Pool, "address" | "commitDeadline">;

/** The methods that can change the chain. */
const CHANGING = /"(eth_send|anvil_|evm_|hardhat_)/;
/** A longer run of new blocks is saved without a search for transactions in it. */
const MAX_SEARCHED_BLOCKS = 64n;
const MAX_DUMPS = 5;

/** Anvil's first ten accounts stay free for a visitor's own tools. The demo uses those after them. */
export const FREE_ACCOUNTS = 10;

/**
 * Starts anvil from the chain saved in `file`, if there is one. Saving is done here, because anvil's own `--state`
 * does not save when it is killed, and a save that is cut off would stop it from starting again.
 */
export async function startChain(file: string): Promise<LocalChain> {
  const state = existsSync(file) ? ["--load-state", file] : [];
  const anvil = await startAnvil(["--accounts", String(2 * FREE_ACCOUNTS), ...state]);
  const { client } = anvil;

  // A chain whose clock was moved ahead must go on from there.
  const { timestamp } = await client.getBlock();
  if (timestamp > Date.now() / 1000) await client.setNextBlockTimestamp({ timestamp: timestamp + 1n });
  await client.mine({ blocks: 1 });

  async function post(body: string): Promise<string> {
    const headers = { "content-type": "application/json" };
    return (await fetch(anvil.url, { method: "POST", headers, body })).text();
  }

  /** Returns the whole chain, gzipped. It does not use viem, which refuses an answer of over 10 MB. */
  async function dump(): Promise<Buffer> {
    const request = { jsonrpc: "2.0", id: 1, method: "anvil_dumpState", params: [] };
    const { result, error } = JSON.parse(await post(JSON.stringify(request)));
    if (error) throw new Error(error.message);
    return Buffer.from(result.slice("0x".length), "hex");
  }

  const inTurn = pLimit(1);
  let savedHash: Hex | undefined;
  /** Whether a test method, such as `anvil_setBalance`, may have changed the chain without a block. */
  let isEdited = false;
  /** The newest block up to which the file has every transaction. */
  let covered: { number: bigint; hash: Hex } | undefined;

  async function write(): Promise<void> {
    let head = await client.getBlock();
    if (head.hash === savedHash && !isEdited) return;
    for (let dumps = 1; ; dumps++) {
      const gzipped = await dump();
      // Anvil copies the blocks before the accounts. A block that is mined in between would leave changes without logs.
      const after = await client.getBlock();
      if (after.hash === head.hash || dumps === MAX_DUMPS) {
        await replaceFile(file, createGunzip({ chunkSize: 2 ** 20 }).end(gzipped), { draft: `${file}.new` });
        [savedHash, covered, isEdited] = [head.hash, head, false];
        return;
      }
      head = after;
    }
  }

  /** Whether the file has this block of the current chain, which it does if that is at or below the covered one. */
  async function isSaved({ number }: { number: bigint }): Promise<boolean> {
    if (!covered || covered.number < number) return false;
    // A chain that was rolled back no longer has the covered block.
    const kept = await client.getBlock({ blockNumber: covered.number }).catch(() => undefined);
    return kept?.hash === covered.hash;
  }

  function explain(cause: unknown): never {
    throw new Error(`The chain cannot be saved to ${file} (${describeFailure(cause)}).`, { cause });
  }

  /** Whether only empty blocks lie between the covered block and `head`. If so, `head` becomes the covered one. */
  async function isCovered(head: Block<bigint, false, "latest">): Promise<boolean> {
    const from = covered;
    if (!from || head.number - from.number > MAX_SEARCHED_BLOCKS) return false;
    for (
      let block = head;
      block.hash !== from.hash;
      block = await client.getBlock({ blockHash: block.parentHash })
    )
      if (block.number <= from.number || block.transactions.length > 0) return false;
    if (covered === from) covered = head;
    return true;
  }

  return {
    ...anvil,
    request(body) {
      if (!CHANGING.test(body)) return post(body);
      return inTurn(() => {
        isEdited = true;
        return post(body);
      });
    },
    save: () => inTurn(write).catch(explain),
    async saveTransactions() {
      const head = await client.getBlock();
      // A save that was under way or queued may be all that this block needs.
      if (!(await isCovered(head))) await inTurn(async () => (await isSaved(head)) || write()).catch(explain);
    },
  };
}

/**
 * Whether a pool's or an account's entry waits to be sealed, to be decided or to expire. That needs blocks: an idle
 * anvil's clock stands still.
 */
export async function hasWaitingEntries(
  client: AnvilClient,
  { address, commitDeadline }: Queue,
): Promise<boolean> {
  const [[nextBatch, openBatch, openCount, , lastSealedAt], { timestamp }] = await Promise.all([
    client.readContract({ address, abi: poolAbi, functionName: "queue" }),
    client.getBlock(),
  ]);
  return openCount > 0n || (nextBatch < openBatch && timestamp <= lastSealedAt + BigInt(commitDeadline));
}
