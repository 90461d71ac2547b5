// Sending one transaction through a wallet, and waiting until the chain shows what became of it.
import { type Address, encodeFunctionData, erc20Abi, formatUnits } from "viem";
import { call, getCode, readContract } from "viem/actions";
import { toWei } from "../protocol/coin.ts";
import type { Deployment, Pool } from "../protocol/deployment.ts";
import { unlessAborted } from "./abort.ts";
import type { Context, ProofStage } from "./context.ts";
import { SlotpoolError } from "./errors.ts";
import type { Attempt } from "./journal.ts";
import { type Call, type Trace, type Wallet, walletFailed } from "./signer.ts";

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
export type Recorded = {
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
    controller.abort(new SlotpoolError("aborted", "The operation was stopped."));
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

/** Throws unless the account can pay in `amount` of an asset, and could be paid it back. */
export async function checkFunds(
  deployment: Deployment,
  account: Wallet,
  { token, decimals, symbol }: Pick<Pool, "token" | "decimals" | "symbol">,
  amount: bigint,
): Promise<void> {
  const { address, rpc } = account;
  if (token) {
    const balance = await readContract(rpc, {
      address: token,
      abi: erc20Abi,
      functionName: "balanceOf",
      args: [address],
    }).catch(walletFailed);
    if (balance >= amount) return;
    throw new SlotpoolError(
      "funds",
      `This account holds ${formatUnits(balance, decimals)} ${symbol}, too little to cover this.`,
    );
  }
  await account.checkCoins(amount);
  // A refund can only go to the depositor. New pools check this too, but those of version 1 do not.
  if (!(await getCode(rpc, { address }).catch(walletFailed))) return;
  await call(rpc, { account: address, to: address, value: toWei(deployment.chainId, amount) }).catch(
    (cause: unknown) => {
      throw new SlotpoolError(
        "wallet",
        "This account cannot receive the chain's coin, so a refused deposit could never come back to it.",
        { cause },
      );
    },
  );
}

/** Lets a contract take `amount` of a token, and grants it no more than that. */
export async function allow(
  wait: Wait,
  account: Wallet,
  token: Address,
  spender: Address,
  amount: bigint,
): Promise<void> {
  const allowance = (): Promise<bigint> =>
    readContract(account.rpc, {
      address: token,
      abi: erc20Abi,
      functionName: "allowance",
      args: [account.address, spender],
    });

  async function approve(value: bigint): Promise<void> {
    const prepared = await account.prepare({
      to: token,
      data: encodeFunctionData({ abi: erc20Abi, functionName: "approve", args: [spender, value] }),
    });
    wait.signal.throwIfAborted();
    wait.report(value === 0n ? "reset" : "approve");
    let trace = await account.inspect({ ...prepared.trace, transaction: await prepared.send() });
    wait.report("approving");
    for (const deadline = Date.now() + wait.patienceMs; ; trace = await account.inspect(trace)) {
      const now = await allowance().catch(() => undefined);
      // A wallet may let its user raise the amount.
      if (now !== undefined && (value === 0n ? now === 0n : now >= value)) return;
      if (now !== undefined && trace.nonceUsedIn !== undefined)
        throw new SlotpoolError("wallet", "The approval was reverted, cancelled or lowered.");
      if (Date.now() > deadline)
        throw new SlotpoolError("wallet", "The approval has not arrived yet. Try again once it has.");
      await nextPoll(wait);
    }
  }

  const granted = await allowance().catch(walletFailed);
  if (granted >= amount) return;
  // Some tokens, Tether among them, refuse to change an allowance that is not zero.
  if (granted > 0n) await approve(0n);
  await approve(amount);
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
        "This account has a transaction pending, which may be a payment here. Wait for it, or cancel it.",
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
        "The client's RPC is behind the wallet's, so it cannot tell what has been paid already.",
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
        "The account has no transaction pending, so it may have been dropped, or still wait in the wallet.";
      throw new SlotpoolError("unconfirmed", `The chain does not show the transaction yet. ${why}`);
    }

    if (Date.now() - lookedAt >= wait.pollMs) {
      lookedAt = Date.now();
      const seen: Trace = attempt.from === account.address ? await account.inspect(attempt) : attempt;
      // If the pool lacks a transaction that has succeeded, a reorg has undone it, and it may well come back.
      const trace = { nonce: seen.nonce, nonceUsedIn: seen.hasSucceeded ? undefined : seen.nonceUsedIn };
      if (trace.nonce !== attempt.nonce || trace.nonceUsedIn !== attempt.nonceUsedIn)
        await recorded.amend(attempt.id, trace);
      const isOverdue = Date.now() - began > (attempt.problem ? 2 * wait.pollMs : wait.patienceMs);
      if (isOverdue) idleIn ??= await account.settledIn().catch(() => undefined);
    }
    await nextChange(wait);
  }
}
