// Sending one transaction through a wallet, and waiting until the chain shows what became of it.

import { call, getCode } from "viem/actions";
import { describeAmount } from "../protocol/amount.ts";
import { toWei } from "../protocol/coin.ts";
import type { Pool } from "../protocol/deployment.ts";
import { t } from "../protocol/text.ts";
import { unlessAborted } from "./abort.ts";
import type { Context, ProofStage } from "./context.ts";
import { SlotpoolError } from "./errors.ts";
import { readBalance } from "./funds.ts";
import type { Attempt } from "./journal.ts";
import { type Approval, approvalCall, readAllowance } from "./prompts.ts";
import { type Call, type Wallet, walletFailed } from "./signer.ts";

/**
 * "earlier" is the wait for a transaction that the account already had pending. "reset" and "approve" are a wallet's
 * prompts for a token's allowance. A note is "proved" while it waits for the others' proofs. "change" is a payment's
 * wait for the change that it is to spend. "keys" is a download of key files, and "settle" an action's wait for the nodes.
 */
export type Stage =
  | "check"
  | "earlier"
  | "reset"
  | "approve"
  | "approving"
  | "change"
  | "tree"
  | "keys"
  | ProofStage
  | "proved"
  | "sign"
  | "relay"
  | "wait"
  | "settle";

/** What a wait needs of the operation that it is part of. */
export type Wait = Pick<Context, "subscribe" | "pollMs" | "patienceMs"> & {
  signal: AbortSignal;
  report(stage: Stage): void;
  /** Whether the client has read the operation's contracts up to this block. */
  isReadUpTo(block: number): boolean;
  refresh(): Promise<void>;
};

/** A step that this run has marked as sent. */
export type Claim<Decision = unknown> = {
  decision: Decision;
  amend(facts: Partial<Attempt>): Promise<void>;
  /** Takes the mark back, from a step that has not left the device or that a wallet has declined. */
  release(reason: "unsent" | "declined"): Promise<void>;
};

/** A step in its journal, and its state on the chain. */
type Recorded = {
  read(): Promise<
    { attempt?: Attempt } & (
      | { state: "void"; problem: string }
      | { state: "unsent" | "pending" | "done"; problem?: string }
    )
  >;
  amend(attempt: string, facts: Partial<Attempt>): Promise<void>;
};

/** Runs an operation's `work` with a signal that the caller's, or the client's stop, aborts. */
export async function untilStopped<T>(
  context: Context,
  given: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const { signal } = controller;
  function abort(): void {
    controller.abort(new SlotpoolError("aborted", t`The operation was stopped.`));
    context.changed();
  }
  const unsubscribe = context.subscribe(() => context.stopped.aborted && !signal.aborted && abort());
  given?.addEventListener("abort", abort);
  if (context.stopped.aborted || given?.aborted) abort();
  try {
    // A wallet's prompt cannot be taken back, so after an abort `work` lives on to record the answer.
    return await unlessAborted(signal, () => work(signal));
  } finally {
    unsubscribe();
    given?.removeEventListener("abort", abort);
  }
}

/** Resolves when the client has looked at the chain again, or anything else has changed. */
export function nextChange({ subscribe, signal }: Wait): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const unsubscribe = subscribe(wake);
    function wake(): void {
      unsubscribe();
      if (signal.aborted) reject(signal.reason);
      else resolve();
    }
  });
}

/** Lets one poll's time pass, so that a loop that asks a server keeps the client's pace. */
export async function nextPoll(wait: Wait): Promise<void> {
  for (const end = Date.now() + wait.pollMs; Date.now() < end; ) await nextChange(wait);
}

/**
 * For a token, throws unless the account holds `amount`. For the coin, whose balance `checkCoins` has checked, throws
 * unless the account could be paid `amount` back.
 */
export async function checkAsset(
  account: Wallet,
  asset: Pick<Pool, "token" | "decimals" | "symbol">,
  amount: bigint,
): Promise<void> {
  const { address, rpc, chainId } = account;
  if (asset.token) {
    const balance = await readBalance(account, asset.token).catch(walletFailed);
    if (balance >= amount) return;
    const [held, needed] = [describeAmount(balance, asset), describeAmount(amount, asset)];
    throw new SlotpoolError(
      "funds",
      t`This account holds ${held}, too little to cover this. It needs ${needed}.`,
    );
  }
  // A reclaim can only go to the depositor. New pools check this too, but those of version 1 do not.
  if (!(await getCode(rpc, { address }).catch(walletFailed))) return;
  await call(rpc, { account: address, to: address, value: toWei(chainId, amount) }).catch(
    (cause: unknown) => {
      throw new SlotpoolError(
        "wallet",
        t`This account cannot receive the chain's coin, so a refused deposit could never come back to it.`,
        { cause },
      );
    },
  );
}

/** Sends an approval in a transaction of its own, and waits until the token shows it. */
export async function approve(wait: Wait, account: Wallet, approval: Approval): Promise<void> {
  const { amount } = approval;
  const prepared = await account.prepare(approvalCall(approval));
  wait.signal.throwIfAborted();
  wait.report(amount === 0n ? "reset" : "approve");
  let trace = await account.inspect({ ...prepared.trace, transaction: await prepared.send() });
  wait.report("approving");
  for (const deadline = Date.now() + wait.patienceMs; ; trace = await account.inspect(trace)) {
    const now = await readAllowance(account.rpc, account.address, approval).catch(() => undefined);
    // A wallet may let its user raise the amount.
    if (now !== undefined && (amount === 0n ? now === 0n : now >= amount)) return;
    if (now !== undefined && trace.nonceUsedIn !== undefined)
      throw new SlotpoolError("wallet", t`The approval was reverted, cancelled or lowered.`);
    if (Date.now() > deadline)
      throw new SlotpoolError("wallet", t`The approval has not arrived yet. Try again once it has.`);
    await nextPoll(wait);
  }
}

/**
 * Waits until the client has read all that the account has sent, and gives whether anything was pending. Another device may
 * have sent a payment that this one must not repeat, and the account's nonce is the only trace of it.
 */
export async function awaitEarlier(wait: Wait, account: Wallet): Promise<boolean> {
  const deadline = Date.now() + wait.patienceMs;
  let block = await account.settledIn();
  const wasPending = block === undefined;
  for (; block === undefined; block = await account.settledIn()) {
    if (Date.now() > deadline) {
      throw new SlotpoolError(
        "wallet",
        t`This account has a transaction pending, which may be a payment here. Wait for it, or cancel it.`,
      );
    }
    wait.report("earlier");
    await nextPoll(wait);
  }
  if (!wait.isReadUpTo(block)) void wait.refresh();
  while (!wait.isReadUpTo(block)) {
    if (Date.now() > deadline + wait.pollMs) {
      throw new SlotpoolError(
        "unreadable",
        t`The client's RPC is behind the wallet's, so it cannot tell what has been paid already.`,
      );
    }
    await nextChange(wait);
  }
  return wasPending;
}

/** Hands a claimed step to the account. A wallet can fail after it has broadcast, so only a refusal releases it. */
export async function handOver(wait: Wait, account: Wallet, claimed: Claim, call: Call): Promise<void> {
  let send: () => Promise<Attempt["transaction"]>;
  try {
    const prepared = await account.prepare(call);
    await claimed.amend(prepared.trace);
    wait.signal.throwIfAborted();
    send = prepared.send;
  } catch (error) {
    await claimed.release("unsent");
    throw error;
  }

  wait.report("sign");
  const answer = await send().catch((error: SlotpoolError) => error);
  if (!(answer instanceof SlotpoolError)) return claimed.amend({ transaction: answer });
  if (answer.code !== "declined") return claimed.amend({ problem: answer.message });
  await claimed.release("declined");
  throw answer;
}

/** Waits until the chain shows a step that an account was asked for. Gives false if it turns out not to have been sent. */
export async function awaitOutcome(wait: Wait, account: Wallet, recorded: Recorded): Promise<boolean> {
  wait.report("wait");
  const began = Date.now();
  let lookedAt = 0;
  /** A block by which the account had nothing pending, after the step was overdue. */
  let idleIn: number | undefined;

  for (;;) {
    const { attempt, ...now } = await recorded.read();
    if (now.state === "void") throw new SlotpoolError("void", now.problem);
    if (now.state !== "pending" || !attempt) return now.state === "done";
    // Only a payment is still pending then: its proof outlives its transaction.
    const isOver = attempt.nonceUsedIn !== undefined && wait.isReadUpTo(attempt.nonceUsedIn);
    if (isOver && now.problem) throw new SlotpoolError("unconfirmed", now.problem);
    if (idleIn !== undefined && attempt.nonceUsedIn === undefined && wait.isReadUpTo(idleIn)) {
      const why =
        attempt.problem ??
        (account.kind === "contract"
          ? t`An account such as a Safe sends it only once its owners have signed and executed it, which may take days.`
          : t`The account has no transaction pending, so it may have been dropped, or still wait in the wallet.`);
      throw new SlotpoolError("unconfirmed", t`The chain does not show the transaction yet. ${why}`);
    }

    if (Date.now() - lookedAt >= wait.pollMs) {
      lookedAt = Date.now();
      const facts = attempt.from === account.address ? await inspect(account, attempt) : {};
      if (Object.entries(facts).some(([name, fact]) => attempt[name as keyof Attempt] !== fact))
        await recorded.amend(attempt.id, facts);
      const isOverdue = Date.now() - began > (attempt.problem ? 2 * wait.pollMs : wait.patienceMs);
      if (isOverdue) idleIn ??= await account.settledIn().catch(() => undefined);
    }
    await nextChange(wait);
  }
}

async function inspect(account: Wallet, attempt: Attempt): Promise<Partial<Attempt>> {
  if (attempt.bundle)
    return attempt.nonceUsedIn === undefined ? inspectCallGroup(account, attempt.bundle) : {};
  const seen = await account.inspect(attempt);
  // If the pool lacks a transaction that has succeeded, a reorg has undone it, and it may well come back.
  return { nonce: seen.nonce, nonceUsedIn: seen.hasSucceeded ? undefined : seen.nonceUsedIn };
}

type CallsStatus = { status?: unknown; receipts?: { blockNumber?: string }[] };

/**
 * What has become known of a call group. It is over only once it has failed in a block, and the account has nothing pending.
 * Even then the pool says which of its steps are done.
 */
async function inspectCallGroup(account: Wallet, id: string): Promise<Partial<Attempt>> {
  try {
    const answer: CallsStatus = await account.rpc.request({ method: "wallet_getCallsStatus", params: [id] });
    const status = Number(answer.status);
    if (!(status >= 400 && status < 700)) return {};
    const blocks = (answer.receipts ?? []).map(({ blockNumber }) => Number(blockNumber));
    // A wallet may also say this of a transaction that it has replaced with a faster one.
    if (status < 500 || blocks.length === 0 || !blocks.every((block) => block > 0))
      return { problem: t`The wallet says that it was cancelled or has failed.` };
    const settledIn = await account.settledIn();
    return settledIn === undefined ? {} : { nonceUsedIn: Math.max(settledIn, ...blocks) };
  } catch {
    return {};
  }
}
