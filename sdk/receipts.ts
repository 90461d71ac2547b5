// Makes and checks receipts, which prove where a withdrawal came from.
import { type Address, type Client, checksumAddress, formatUnits, numberToHex } from "viem";
import type { Pool } from "../protocol/deployment.ts";
import {
  addresseeSchema,
  type Claim,
  chooseLeaves,
  chosenPath,
  evidenceOf,
  MAX_LISTED,
  parseReceipt,
  type Receipt,
  ReceiptError,
  type ReceiptEvidence,
  receiptContext,
  writeReceipt,
} from "../protocol/fixed/receipt.ts";
import { noteStatement } from "../protocol/fixed/statements.ts";
import type { PoolState } from "../protocol/state.ts";
import { followPool, poolSystem } from "./chain/pool.ts";
import type { Context } from "./context.ts";
import { SlotpoolError, toSlotpoolError } from "./errors.ts";
import type { HeldNote } from "./keyring.ts";
import type { Keys } from "./keys.ts";
import { statusOf } from "./note-view.ts";
import type { Session } from "./session.ts";

/** That the withdrawal came from the note's own deposit, or from none of some addresses. */
export type ReceiptClaim = { kind: "deposit" } | { kind: "not-listed"; addresses: readonly Address[] };

/** A receipt that holds. `statement`, `facts` and `limits` put it in words, the same on a page and in a terminal. */
export type VerifiedReceipt = {
  receipt: Receipt;
  evidence: ReceiptEvidence;
  /** Whoever made development keys could forge a receipt. */
  development: boolean;
  statement: string;
  facts: [label: string, value: string][];
  limits: string;
};

const LIMITS =
  "A receipt shows that a deposit which fits its claim has this withdrawal's nullifier. Someone who forfeits a " +
  "second deposit can make one for money that came from elsewhere. It says nothing of where the depositor got " +
  "the money, or of who hands you the receipt.";

function subjectOf(
  { pools }: Session,
  held: HeldNote,
  given: ReceiptClaim,
): { state: PoolState; index: number; claim: Claim } {
  const snapshot = pools.current(held.pool);
  const status = statusOf(snapshot, held);
  if (status.state !== "spent") throw new ReceiptError("A receipt is for a note that was withdrawn.");
  const { index } = status;
  if (given.kind === "deposit") return { state: snapshot.state, index, claim: { kind: "deposit", index } };
  const addresses = [...new Set(given.addresses.map((address) => address.toLowerCase() as Address))].sort();
  if (addresses.length > MAX_LISTED)
    throw new ReceiptError(`A receipt lists at most ${MAX_LISTED} addresses.`);
  return { state: snapshot.state, index, claim: { kind: "not-listed", addresses } };
}

/** How many of the deposits before the withdrawal a receipt would leave possible. */
export function previewReceipt(
  session: Session,
  held: HeldNote,
  given: ReceiptClaim,
): Pick<ReceiptEvidence, "leaves" | "candidates"> {
  const { state, index, claim } = subjectOf(session, held, given);
  const { leaves, candidates } = chooseLeaves(state, { nullifierHash: held.nullifierHash, claim }, index);
  return { leaves, candidates };
}

/** Gives the text of the receipt's file. */
export async function makeReceipt(
  session: Session,
  held: HeldNote,
  given: ReceiptClaim,
  addressee: string,
): Promise<string> {
  const problem = addresseeSchema.safeParse(addressee).error?.issues[0]?.message;
  if (problem) throw new SlotpoolError("invalid-input", `A receipt's addressee ${problem}.`);
  const { note, nullifierHash, pool } = held;
  const { state, index, claim } = subjectOf(session, held, given);
  const receipt = {
    slotpoolReceipt: 1,
    chainId: note.chainId,
    pool: pool.address,
    nullifierHash,
    addressee,
    claim,
  } as const;
  const path = chosenPath(state, session.hashes.node, receipt, index);
  const { circuit } = await session.keys.of(pool);
  const proof = await session.prover
    .prove(circuit, noteStatement(note, nullifierHash, path, receiptContext(receipt)), {
      signal: session.stopped,
    })
    .catch((error: unknown) => Promise.reject(toSlotpoolError(error, "proof")));
  return writeReceipt({ ...receipt, proof });
}

/** It reads the pools anew from the RPC's logs, because it shows the withdrawal's block, which no contract vouches for. */
export function receiptVerifier(
  context: Context,
  rpc: Client,
  keys: Keys,
): (text: string) => Promise<VerifiedReceipt> {
  const { deployment, hashes, prover } = context;
  const { chainId, chainName, pools } = deployment;
  const followers = pools.map((pool) => followPool(poolSystem(pool, hashes), pool, { rpc }));

  /** Reads every pool, so that the RPC does not learn which one the receipt is for. */
  async function read(pool: Pool): Promise<PoolState> {
    const at = pools.indexOf(pool);
    const outcome = (await Promise.allSettled(followers.map((follower) => follower.refresh())))[at];
    const reading = followers[at]?.latest();
    if (outcome?.status === "fulfilled" && reading) return reading.snapshot.state;
    const cause = outcome?.status === "rejected" && outcome.reason;
    throw new SlotpoolError(
      "unreadable",
      "The pool could not be read from the RPC's logs, so the receipt was not checked.",
      { cause },
    );
  }

  return async (text) => {
    const receipt = parseReceipt(text);
    const pool = pools.find(({ address }) => address === receipt.pool);
    if (receipt.chainId !== chainId || !pool) {
      throw new ReceiptError(
        `This receipt is for the pool ${receipt.pool} on chain ${receipt.chainId}, which is not in this deployment.`,
      );
    }
    const evidence = evidenceOf(await read(pool), hashes.node, receipt);
    const { circuit, development } = await keys.of(pool);
    const signals = [evidence.root, receipt.nullifierHash, receiptContext(receipt)];
    if (!(await prover.verify(circuit.verificationKey, signals, receipt.proof))) {
      throw new ReceiptError(
        "Its proof does not hold for this withdrawal, claim and addressee. It was altered, or never true.",
      );
    }

    const { claim } = receipt;
    const { payout, deposit, candidates, leaves } = evidence;
    const origin =
      claim.kind === "deposit"
        ? `deposit ${claim.index}, made by ${deposit && checksumAddress(deposit.depositor)}`
        : `none of the addresses on the receipt's list of ${claim.addresses.length}`;
    const facts: VerifiedReceipt["facts"] = [
      ["Made for", receipt.addressee],
      ["Chain", `${chainName} (${chainId})`],
      ["Pool", checksumAddress(pool.address)],
      [
        "Paid",
        `${formatUnits(pool.denomination - payout.fee, pool.decimals)} ${pool.symbol}, in block ${payout.block}`,
      ],
      ["Nullifier hash", numberToHex(receipt.nullifierHash, { size: 32 })],
      ["Deposits that fit", `${candidates} of the ${leaves} accepted before it`],
    ];
    const statement = `The withdrawal to ${checksumAddress(payout.recipient)} came from ${origin}.`;
    return { receipt, evidence, development, statement, facts, limits: LIMITS };
  };
}
