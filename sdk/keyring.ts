// The notes that an owner has opened: given one by one, or found on the chain from a phrase. Nothing here sends a
// request.

import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import pLimit from "p-limit";
import type { Address } from "viem";
import { type Batch, unpack } from "../protocol/batch.ts";
import { type FixedPool, poolOf } from "../protocol/deployment.ts";
import { encodeNote, type Note, NoteError, readNotes } from "../protocol/fixed/note.ts";
import type { NoteHashes } from "../protocol/fixed/note-state.ts";
import { entriesWith } from "../protocol/lookup.ts";
import { deriveKey, deriveNote, parsePhrase } from "../protocol/phrase.ts";
import type { PoolState } from "../protocol/state.ts";
import { type AmountKeyring, amountsOfSeed } from "./any-amount/keyring.ts";
import type { HashingContext } from "./context.ts";
import { type Labels, openLabels } from "./history/labels.ts";
import { type Derivation, type Journal, openJournal } from "./journal.ts";
import type { Pools } from "./pools.ts";
import { FIRST_COUNTERS } from "./prompts.ts";

/** A fixed pool's note with all that it takes to look it up. Its `id` tells nothing of it to whoever lacks the note. */
export type HeldNote = NoteHashes & {
  id: string;
  note: Note;
  pool: FixedPool;
  journal: Journal;
  derivation?: Derivation;
};

export type Keyring = {
  /** The fixed notes that were given, or those of the phrase that a pool has seen. */
  list(): Promise<HeldNote[]>;
  /** Why some of the given notes are left out. */
  problems: string[];
  amounts?: AmountKeyring;
  /** A phrase and a view key have them. */
  labels?: Labels;
  phrase?: { journal: Journal; noteAt(pool: FixedPool, derivation: Derivation): HeldNote };
};

/** For a depositor whom it knows as its own, a restore gives up after this many unused counters in a row. */
export const COUNTER_GAP = 100;

/** After this many depositors, a restore lets other work run. */
const DEPOSITORS_PER_TURN = 2000;

function hold(context: HashingContext, note: Note, pool: FixedPool, derivation?: Derivation): HeldNote {
  const secret = utf8ToBytes(encodeNote(note));
  return {
    id: bytesToHex(deriveKey(secret, "note id").subarray(0, 16)),
    note,
    pool,
    derivation,
    commitment: context.hashes.commitments([note])[0] as bigint,
    nullifierHash: context.hashes.nullifierHash(note.nullifier),
    journal: openJournal(context, secret),
  };
}

/** Throws only if the text has no note of this deployment. */
export function keyringOfNotes(context: HashingContext, text: string): Keyring {
  const { notes, problems } = readNotes(text);
  const held: HeldNote[] = [];
  const strangers = new Set<string>();
  for (const note of notes) {
    try {
      held.push(hold(context, note, poolOf(context.deployment, note)));
    } catch (error) {
      if (!(error instanceof NoteError)) throw error;
      strangers.add(error.message);
    }
  }
  problems.push(...strangers);
  if (held.length === 0) throw new NoteError(problems.join(" "));
  return { list: async () => held, problems };
}

export function keyringOfPhrase(context: HashingContext, pools: Pools, text: string): Keyring {
  const { deployment, hashes } = context;
  const { seed } = parsePhrase(text);
  const journal = openJournal(context, seed);
  const inTurn = pLimit(1);
  /** The addresses that are known to have deposited notes of this phrase. */
  const depositors = new Set<Address>();
  /** The batches whose depositors were tried. One that an event or a reorg has changed is a new object. */
  const searched = new WeakSet<Batch>();
  const commitments = new Map<string, bigint[]>();
  const held = new Map<string, HeldNote>();

  const derive = (pool: FixedPool, { depositor, counter }: Derivation): Note =>
    deriveNote(seed, { chainId: deployment.chainId, pool: pool.address, depositor }, counter);

  function noteAt(pool: FixedPool, derivation: Derivation): HeldNote {
    const key = `${pool.address} ${derivation.depositor} ${derivation.counter}`;
    const note = held.get(key) ?? hold(context, derive(pool, derivation), pool, derivation);
    held.set(key, note);
    return note;
  }

  /** Tries the first notes of each depositor in the batches that are new since the last search. */
  async function findDepositors(pool: FixedPool, state: PoolState): Promise<void> {
    const fresh = state.batches.filter((batch) => !searched.has(batch));
    const all = [
      ...new Set(fresh.flatMap(({ entries }) => unpack(entries).map(({ depositor }) => depositor))),
    ];
    for (let start = 0; start < all.length && !context.stopped.aborted; start += DEPOSITORS_PER_TURN) {
      if (start > 0) await new Promise((resolve) => setTimeout(resolve));
      const tried = all
        .slice(start, start + DEPOSITORS_PER_TURN)
        .flatMap((depositor) =>
          Array.from({ length: FIRST_COUNTERS }, (_, counter) => ({ depositor, counter })),
        );
      const found = hashes.commitments(tried.map((derivation) => derive(pool, derivation)));
      for (const [at, { depositor }] of tried.entries())
        if (entriesWith(state, found[at] as bigint).length > 0) depositors.add(depositor);
    }
    for (const batch of fresh) searched.add(batch);
  }

  /** One depositor's notes that the pool has seen, up to the first long gap. */
  function notesOf(pool: FixedPool, state: PoolState, depositor: Address | undefined): HeldNote[] {
    const known = commitments.get(`${pool.address} ${depositor}`) ?? [];
    commitments.set(`${pool.address} ${depositor}`, known);
    const notes: HeldNote[] = [];
    for (let counter = 0, end = COUNTER_GAP; counter < end; counter++) {
      if (counter === known.length) {
        const next = Array.from({ length: end - counter }, (_, at) =>
          derive(pool, { depositor, counter: counter + at }),
        );
        known.push(...hashes.commitments(next));
      }
      if (entriesWith(state, known[counter] as bigint).length === 0) continue;
      notes.push(noteAt(pool, { depositor, counter }));
      end = counter + 1 + COUNTER_GAP;
    }
    return notes;
  }

  /** By pool: first the notes of version 1, by counter, and then the rest, as they were deposited. */
  async function list(): Promise<HeldNote[]> {
    for (const { derivation } of (await journal.read()).records) {
      if (derivation?.depositor) depositors.add(derivation.depositor);
    }
    const states = deployment.pools.flatMap((pool) => {
      const state = pools.latest(pool)?.snapshot.state;
      return state ? [{ pool, state }] : [];
    });
    for (const { pool, state } of states) await findDepositors(pool, state);
    return states.flatMap(({ pool, state }) => {
      const indexOf = ({ commitment }: HeldNote): number => entriesWith(state, commitment)[0] as number;
      const notes = [...depositors].flatMap((depositor) => notesOf(pool, state, depositor));
      return [...notesOf(pool, state, undefined), ...notes.sort((a, b) => indexOf(a) - indexOf(b))];
    });
  }

  const amounts = amountsOfSeed(context, pools, seed, journal);
  return {
    list: () => inTurn(list),
    problems: [],
    amounts,
    labels: openLabels(context, seed),
    phrase: { journal, noteAt },
  };
}
