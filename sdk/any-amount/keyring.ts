// An owner's notes in the any-amount pools, found on the chain from a phrase or a view key, or the deposits that pay a
// request. Nothing here sends a request to anyone.
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import pLimit from "p-limit";
import type { Address } from "viem";
import {
  type AmountNote,
  depositCommitment,
  deriveSpendKey,
  followDeposit,
  viewKeyOf,
} from "../../protocol/any-amount/note.ts";
import type { AmountState } from "../../protocol/any-amount/state.ts";
import { type Batch, type Entry, isChange, unpack, unpackOne } from "../../protocol/batch.ts";
import type { Place } from "../../protocol/context.ts";
import { type AmountPool, type Deployment, isLocal } from "../../protocol/deployment.ts";
import { deriveKey } from "../../protocol/phrase.ts";
import { encodeRequest, type PaymentRequest, readRequest, readViewKeys } from "../../protocol/sharing.ts";
import { t } from "../../protocol/text.ts";
import type { Context } from "../context.ts";
import { invalidInput } from "../errors.ts";
import { type Journal, openJournal } from "../journal.ts";
import type { Pools } from "../pools.ts";

/** A note that the owner can see. Its `id` tells nothing of it to whoever lacks the key. */
export type OwnEntry = Pick<AmountNote, "index" | "origin" | "held"> & { id: string; pool: AmountPool };

/** One that the owner can also follow, as the payer of a request cannot. */
export type HeldAmount = OwnEntry & AmountNote;

export const isHeld = (entry: OwnEntry): entry is HeldAmount => "nullifierHash" in entry;

/** What an owner has of one pool. A phrase has it all, a view key lacks `spendKey`, and a request has only `request`. */
export type PoolKeys = { spendKey?: bigint; viewKey?: bigint; request?: PaymentRequest };

export type AmountKeyring = {
  /** A view key has none, since it sends nothing. */
  journal?: Journal;
  keys: ReadonlyMap<AmountPool, PoolKeys>;
  /** By pool and index. Spent notes, and change of nothing, are among them. */
  list(): Promise<OwnEntry[]>;
  /** The commitment under which `origin` deposits for this owner, if it can. */
  commitmentOf(pool: AmountPool, origin: Address): bigint | undefined;
  idOf(pool: AmountPool, note: Pick<AmountNote, "index" | "origin" | "held">): string;
};

/** After this many batches, a search lets other work run. */
const BATCHES_PER_TURN = 256;

export function amountsOfSeed(
  context: Context,
  pools: Pools,
  seed: Uint8Array,
  journal: Journal,
): AmountKeyring {
  const { chainId, amountPools = [] } = context.deployment;
  const keys = amountPools.map((pool): [AmountPool, PoolKeys] => {
    const spendKey = deriveSpendKey(seed, { chainId, pool: pool.address });
    return [pool, { spendKey, viewKey: viewKeyOf(context.hashes.node, spendKey) }];
  });
  return createKeyring(context, pools, new Map(keys), journal);
}

/** Throws only if the text has no view key of this deployment. `problems` says why others are left out. */
export function amountsOfViewKey(
  context: Context,
  pools: Pools,
  text: string,
): { amounts: AmountKeyring; problems: string[] } {
  const keys = new Map<AmountPool, PoolKeys>();
  const problems = new Set<string>();
  for (const { viewKey, ...place } of readViewKeys(text)) {
    const pool = findPool(context.deployment, place, "viewKey");
    if (typeof pool === "string") problems.add(pool);
    else if (keys.has(pool))
      throw invalidInput(t`These view keys are of different phrases. Open one at a time.`);
    else keys.set(pool, { viewKey });
  }
  if (keys.size === 0) throw invalidInput([...problems].join(" "));
  return { amounts: createKeyring(context, pools, keys), problems: [...problems] };
}

export function amountsOfRequest(context: Context, pools: Pools, text: string): AmountKeyring {
  const request = readRequest(text);
  const pool = findPool(context.deployment, request, "request");
  if (typeof pool === "string") throw invalidInput(pool);
  const journal = openJournal(context, utf8ToBytes(encodeRequest(request)));
  return createKeyring(context, pools, new Map([[pool, { request }]]), journal);
}

/** Returns the pool, or else why the deployment lacks it. */
function findPool(
  deployment: Deployment,
  { chainId, pool }: Place,
  kind: "viewKey" | "request",
): AmountPool | string {
  const { chainName, chainId: here } = deployment;
  if (chainId !== here)
    return kind === "viewKey"
      ? t`This view key is for another chain (${chainId}), and this is ${chainName} (${here}).`
      : t`This payment request is for another chain (${chainId}), and this is ${chainName} (${here}).`;
  const why = isLocal(deployment)
    ? t`The local chain may have been reset since it was made.`
    : t`Open it where it was made.`;
  return (
    deployment.amountPools?.find(({ address }) => address === pool) ??
    (kind === "viewKey"
      ? t`This view key is for another pool (${pool}). ${why}`
      : t`This payment request is for another pool (${pool}). ${why}`)
  );
}

function createKeyring(
  { hashes, stopped }: Context,
  pools: Pools,
  keys: AmountKeyring["keys"],
  journal?: Journal,
): AmountKeyring {
  const inTurn = pLimit(1);
  /** The positions of the owner's deposits in each batch. One that an event or a reorg has changed is a new object. */
  const searched = new WeakMap<Batch, number[]>();
  const found = new WeakMap<AmountState, OwnEntry[]>();
  const commitments = new Map([...keys.keys()].map((pool) => [pool, new Map<Address, bigint>()]));

  function commitmentOf(pool: AmountPool, origin: Address): bigint | undefined {
    const { viewKey, request } = keys.get(pool) ?? {};
    if (viewKey === undefined) return request?.payer === origin ? request.commitment : undefined;
    const known = commitments.get(pool) as Map<Address, bigint>;
    const commitment = known.get(origin) ?? depositCommitment(hashes.node, viewKey, origin);
    known.set(origin, commitment);
    return commitment;
  }

  const idOf: AmountKeyring["idOf"] = (pool, { index, origin, held }) => {
    const { viewKey, request } = keys.get(pool) ?? {};
    const secret = utf8ToBytes(String(viewKey ?? request?.commitment));
    return bytesToHex(deriveKey(secret, `note id ${index} ${origin} ${held}`).subarray(0, 16));
  };

  async function search(pool: AmountPool, state: AmountState): Promise<OwnEntry[]> {
    const { viewKey } = keys.get(pool) as PoolKeys;
    const isOwn = (entry: Entry): boolean =>
      !isChange(entry) && entry.commitment === commitmentOf(pool, entry.depositor);
    const notes: Omit<OwnEntry, "id" | "pool">[] = [];
    let fresh = 0;
    for (const [number, batch] of state.batches.entries()) {
      let positions = searched.get(batch);
      if (!positions) {
        if (++fresh % BATCHES_PER_TURN === 0) await new Promise((resolve) => setTimeout(resolve));
        stopped.throwIfAborted();
        positions = unpack(batch.entries).flatMap((entry, position) => (isOwn(entry) ? [position] : []));
        searched.set(batch, positions);
      }
      for (const position of positions) {
        const { depositor, amount = 0n } = unpackOne(batch.entries, position);
        const deposit = { index: number * state.batchSize + position, origin: depositor, held: amount };
        notes.push(
          ...(viewKey === undefined ? [deposit] : followDeposit(hashes.node, viewKey, state, deposit)),
        );
      }
    }
    return notes.sort((a, b) => a.index - b.index).map((note) => ({ ...note, pool, id: idOf(pool, note) }));
  }

  async function list(): Promise<OwnEntry[]> {
    const all: OwnEntry[] = [];
    for (const pool of keys.keys()) {
      const state = pools.snapshot(pool)?.state;
      if (!state) continue;
      const notes = found.get(state) ?? (await search(pool, state));
      found.set(state, notes);
      all.push(...notes);
    }
    return all;
  }

  return { journal, keys, commitmentOf, idOf, list: () => inTurn(list) };
}
