// Makes and checks receipts, which prove where a withdrawal came from.
import { type Address, type Client, checksumAddress, numberToHex } from "viem";
import { describeAmount } from "../protocol/amount.ts";
import { amountEvidence, countCandidates, receiptClaim } from "../protocol/any-amount/receipt.ts";
import { type AmountPayout, feesOf } from "../protocol/any-amount/state.ts";
import { latestPath, spendStatement } from "../protocol/any-amount/statements.ts";
import { allPools, type FixedPool, isAmountPool, type Pool } from "../protocol/deployment.ts";
import { chooseLeaves, chosenPath, evidenceOf } from "../protocol/fixed/receipt.ts";
import { noteStatement } from "../protocol/fixed/statements.ts";
import type { Statement } from "../protocol/proof.ts";
import {
  addresseeSchema,
  type Claim,
  MAX_LISTED,
  parseReceipt,
  type Receipt,
  ReceiptError,
  type ReceiptEvidence,
  receiptContext,
  writeReceipt,
} from "../protocol/receipt.ts";
import { isAmountSnapshot, type Snapshot } from "../protocol/snapshot.ts";
import { t } from "../protocol/text.ts";
import type { HeldAmount } from "./any-amount/keyring.ts";
import { followPool, poolSystem } from "./chain/pool.ts";
import type { Context } from "./context.ts";
import { invalidInput, SlotpoolError, toSlotpoolError } from "./errors.ts";
import type { HeldNote } from "./keyring.ts";
import type { Keys } from "./keys.ts";
import { statusOf } from "./note-view.ts";
import type { Session } from "./session.ts";

/** That the withdrawal came from the note's own deposit (in an any-amount pool: from its origin), or from none of some addresses. */
export type ReceiptClaim =
  { kind: "deposit" | "origin" } | { kind: "not-listed"; addresses: readonly Address[] };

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

function limitsOf(pool: Pool): string {
  const shown = isAmountPool(pool)
    ? t`A receipt shows that the note which this withdrawal spent has an origin that fits its claim.`
    : t`A receipt shows that a deposit which fits its claim has this withdrawal's nullifier. Someone who forfeits a second deposit can make one for money that came from elsewhere.`;
  return t`${shown} It says nothing of where the depositor got the money, or of who hands you the receipt.`;
}

type Unproved = Omit<Receipt, "proof">;

/** A claim about a withdrawn note, with the deposits that it leaves possible, and how to prove it. */
type Subject = {
  claim: Claim;
  count(): Pick<ReceiptEvidence, "leaves" | "candidates">;
  complete(receipt: Unproved): { receipt: Unproved; statement: Statement };
};

const notWithdrawn = (): ReceiptError => new ReceiptError(t`A receipt is for a note that was withdrawn.`);

function subjectOf(session: Session, held: HeldNote | HeldAmount, given: ReceiptClaim): Subject {
  if (given.kind !== "not-listed")
    return "origin" in held ? amountSubject(session, held) : fixedSubject(session, held, given.kind);
  const addresses = [...new Set(given.addresses.map((address) => address.toLowerCase() as Address))].sort();
  if (addresses.length > MAX_LISTED)
    throw new ReceiptError(t`A receipt lists at most ${MAX_LISTED} addresses.`);
  const claim = { kind: given.kind, addresses };
  return "origin" in held ? amountSubject(session, held, claim) : fixedSubject(session, held, claim);
}

function fixedSubject(
  { pools, hashes }: Session,
  held: HeldNote,
  given: Claim | "deposit" | "origin",
): Subject {
  // A claim of the deposit shows more than one of the origin, so it does not stand in.
  if (given === "origin") throw new ReceiptError(t`A fixed pool has no receipts of this kind.`);
  const snapshot = pools.current(held.pool);
  const status = statusOf(snapshot, held);
  if (status.state !== "spent") throw notWithdrawn();
  const { note, nullifierHash } = held;
  const claim = given === "deposit" ? { kind: given, index: status.index } : given;
  return {
    claim,
    count: () => chooseLeaves(snapshot.state, { nullifierHash, claim }, status.index),
    complete(receipt) {
      const path = chosenPath(snapshot.state, hashes.node, receipt, status.index);
      return { receipt, statement: noteStatement(note, nullifierHash, path, receiptContext(receipt)) };
    },
  };
}

function amountSubject(
  { pools, hashes, keyring }: Session,
  note: HeldAmount,
  claim: Claim = { kind: "origin", address: note.origin },
): Subject {
  const snapshot = pools.current(note.pool);
  const { nullifierHash, origin } = note;
  if (!snapshot.state.withdrawals.has(nullifierHash)) throw notWithdrawn();
  if (claim.kind === "not-listed" && claim.addresses.includes(origin))
    throw new ReceiptError(t`This claim is not true of the note: its depositor is on the list.`);
  return {
    claim,
    count: () => countCandidates(snapshot.state, { nullifierHash, claim }),
    complete(receipt) {
      const spendKey = keyring.amounts?.keys.get(note.pool)?.spendKey;
      if (spendKey === undefined)
        throw new ReceiptError(t`A view key cannot make a receipt. That takes the phrase.`);
      const path = latestPath(snapshot, hashes.node, note.index);
      const statement = spendStatement(
        spendKey,
        note,
        path,
        receiptClaim(snapshot.state, hashes.node, receipt, origin),
      );
      return { receipt: { ...receipt, root: path.root }, statement };
    },
  };
}

/** How many of the deposits before the withdrawal a receipt would leave possible. */
export function previewReceipt(
  session: Session,
  held: HeldNote | HeldAmount,
  given: ReceiptClaim,
): Pick<ReceiptEvidence, "leaves" | "candidates"> {
  const { leaves, candidates } = subjectOf(session, held, given).count();
  return { leaves, candidates };
}

/** Gives the text of the receipt's file. */
export async function makeReceipt(
  session: Session,
  held: HeldNote | HeldAmount,
  given: ReceiptClaim,
  addressee: string,
): Promise<string> {
  const problem = addresseeSchema.safeParse(addressee).error?.issues[0]?.message;
  if (problem) throw invalidInput(`A receipt's addressee ${problem}.`);
  const { nullifierHash, pool } = held;
  const { claim, complete } = subjectOf(session, held, given);
  const { chainId } = session.deployment;
  const { receipt, statement } = complete({
    slotpoolReceipt: 1,
    chainId,
    pool: pool.address,
    nullifierHash,
    addressee,
    claim,
  });
  const { circuit } = await session.keys.of(pool);
  const proof = await session.prover
    .prove(circuit, statement, { signal: session.stopped })
    .catch((error: unknown) => Promise.reject(toSlotpoolError(error, "proof")));
  return writeReceipt({ ...receipt, proof });
}

/** What the chain says of a receipt, the signals that its proof must hold for, and what its recipient got. */
function examine(
  { hashes }: Context,
  snapshot: Snapshot,
  receipt: Receipt,
): { evidence: ReceiptEvidence; signals: bigint[]; paid: bigint } {
  if (isAmountSnapshot(snapshot)) {
    const { evidence, signals } = amountEvidence(snapshot.state, hashes.node, receipt);
    const payout = evidence.payout as AmountPayout;
    return { evidence, signals, paid: payout.amount - feesOf(payout, snapshot.pool) };
  }
  if (receipt.root !== undefined)
    throw new ReceiptError(t`A fixed pool's receipt names no root. Someone has added one.`);
  const evidence = evidenceOf(snapshot.state, hashes.node, receipt);
  const signals = [evidence.root, receipt.nullifierHash, receiptContext(receipt)];
  return {
    evidence,
    signals,
    paid: (snapshot.pool as FixedPool).denomination - evidence.payout.fee,
  };
}

function describeClaim(claim: Claim, { payout, deposit }: ReceiptEvidence): string {
  const to = checksumAddress(payout.recipient);
  switch (claim.kind) {
    case "deposit":
      return t`The withdrawal to ${to} came from deposit ${String(claim.index)}, made by ${deposit ? checksumAddress(deposit.depositor) : ""}.`;
    case "origin":
      return t`The withdrawal to ${to} came from a deposit made by ${checksumAddress(claim.address)}.`;
    case "not-listed":
      return t`The withdrawal to ${to} came from none of the addresses on the receipt's list of ${claim.addresses.length}.`;
  }
}

/**
 * Gives the function that checks receipts. It reads the pools anew from the RPC's logs, because it shows each
 * withdrawal's block, which no contract vouches for.
 */
export function receiptVerifier(
  context: Context,
  rpc: Client,
  keys: Keys,
): (texts: readonly string[]) => Promise<VerifiedReceipt[]> {
  const { deployment, hashes, prover } = context;
  const { chainId, chainName } = deployment;
  const pools = allPools(deployment);
  const followers = pools.map((pool) => followPool(poolSystem(pool, hashes), pool, { rpc }));

  /** Reads every pool, so that the RPC does not learn which one a receipt is for. */
  async function readAll(): Promise<(pool: Pool) => Snapshot> {
    const outcomes = await Promise.allSettled(followers.map((follower) => follower.refresh()));
    return (pool) => {
      const at = pools.indexOf(pool);
      const [outcome, reading] = [outcomes[at], followers[at]?.latest()];
      if (outcome?.status === "fulfilled" && reading) return reading.snapshot;
      const cause = outcome?.status === "rejected" && outcome.reason;
      throw new SlotpoolError(
        "unreadable",
        t`The pool could not be read from the RPC's logs, so the receipt was not checked.`,
        { cause },
      );
    };
  }

  async function verify(receipt: Receipt, read: (pool: Pool) => Promise<Snapshot>): Promise<VerifiedReceipt> {
    const pool = pools.find(({ address }) => address === receipt.pool);
    if (receipt.chainId !== chainId || !pool) {
      throw new ReceiptError(
        t`This receipt is for the pool ${receipt.pool} on chain ${String(receipt.chainId)}, which is not in this deployment.`,
      );
    }
    const { evidence, signals, paid } = examine(context, await read(pool), receipt);
    const { circuit, development } = await keys.of(pool);
    if (!(await prover.verify(circuit.verificationKey, signals, receipt.proof))) {
      throw new ReceiptError(
        t`Its proof does not hold for this withdrawal, claim and addressee. It was altered, or never true.`,
      );
    }

    const { payout, candidates, leaves } = evidence;
    const facts: VerifiedReceipt["facts"] = [
      [t`Made for`, receipt.addressee],
      [t`Chain`, `${chainName} (${chainId})`],
      [t`Pool`, checksumAddress(pool.address)],
      [t`Paid`, t`${describeAmount(paid, pool)}, in block ${String(payout.block)}`],
      [t`Nullifier hash`, numberToHex(receipt.nullifierHash, { size: 32 })],
      [t`Deposits that fit`, t`${candidates} of the ${leaves} accepted before it`],
    ];
    const statement = describeClaim(receipt.claim, evidence);
    return { receipt, evidence, development, statement, facts, limits: limitsOf(pool) };
  }

  return async (texts) => {
    let reading: ReturnType<typeof readAll> | undefined;
    async function read(pool: Pool): Promise<Snapshot> {
      reading ??= readAll();
      return (await reading)(pool);
    }
    const verified = new Map<string, VerifiedReceipt>();
    for (const [at, text] of texts.entries()) {
      try {
        const receipt = parseReceipt(text);
        const withdrawal = `${receipt.pool} ${receipt.nullifierHash}`;
        // A reader who adds the receipts up would count it twice.
        if (verified.has(withdrawal)) throw new ReceiptError(t`An earlier one is for the same withdrawal.`);
        verified.set(withdrawal, await verify(receipt, read));
      } catch (error) {
        if (texts.length === 1 || !(error instanceof ReceiptError)) throw error;
        throw new ReceiptError(t`Receipt ${at + 1} of ${texts.length} fails. ${error.message}`);
      }
    }
    return [...verified.values()];
  };
}
