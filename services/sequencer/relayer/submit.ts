// Taking a withdrawal from a client: the checks that it must pass to become a job. Replicas do this too.
import { createHmac } from "node:crypto";
import { getCode } from "viem/actions";
import * as z from "zod/mini";
import { type Submission, submissionSchema } from "../../../protocol/api.ts";
import { isAmountPool, type Pool } from "../../../protocol/deployment.ts";
import { httpError } from "../../http.ts";
import { simulate } from "../../sender.ts";
import {
  callOf,
  checkGas,
  LIST_NOT_USABLE,
  REVERTED,
  type RelayerContext,
  refusalOf,
  SPENT,
} from "./context.ts";
import { type NewJob, replaces, type StoredJob } from "./jobs.ts";
import { isSameOffer, isSpend, type Relayed } from "./payment.ts";

/**
 * Stores a job for a withdrawal that would succeed now, and returns the job's id. A client that lost the reply can
 * send the same submission again, to this process or another: for as long as the job is kept, it gets the same id,
 * whatever has become of the job or the quote. `charge` is called before the costly checks, and may throw to refuse.
 */
export async function submitWithdrawal(
  context: RelayerContext,
  submission: Submission,
  charge: () => Promise<void>,
): Promise<string> {
  const { pool, jobs, now } = context;
  const { withdrawal, quote } = submission;
  checkKind(pool, withdrawal);
  const wanted = {
    id: jobIdOf(context, submission),
    pool: pool.address,
    withdrawal,
    speed: quote.speed,
    sendBy: Math.floor(now()) + quote.wait,
  };

  async function add(): Promise<StoredJob> {
    try {
      await charge();
      const promised = await findPromise(context, wanted);
      if (promised)
        [wanted.speed, wanted.sendBy] = [promised.speed, Math.max(promised.sendBy, Math.floor(now()))];
      else checkQuote(context, submission);
      if (await checkWithdrawal(context, wanted)) wanted.sendBy = Math.floor(now());
    } catch (error) {
      // Another copy of this submission may have been taken, and even paid, during the checks.
      const other = await jobs.findEarlier(wanted);
      return other && !replaces(wanted, other) ? other : Promise.reject(error);
    }
    return jobs.addOnce(wanted);
  }

  const earlier = await jobs.findEarlier(wanted);
  const job = earlier && !replaces(wanted, earlier) ? earlier : await add();
  // A new proof of the same payment joins the job that is already making it.
  if (job.id === wanted.id || isSameOffer(job.withdrawal, withdrawal)) return job.id;
  const how = isSpend(withdrawal) ? "in another payment" : "to another address";
  throw httpError(409, job.outcome ? SPENT : `This note is already on its way, ${how} or at a higher fee.`);
}

/** Throws an HTTP error for a withdrawal of a kind that is not relayed in this pool. */
function checkKind(pool: Pool, withdrawal: Relayed): void {
  if (isSpend(withdrawal) && !isAmountPool(pool))
    throw httpError(400, "This is a fixed pool, and the withdrawal is a spend for an any-amount pool.");
  if (!isSpend(withdrawal) && isAmountPool(pool))
    throw httpError(
      400,
      "This is an any-amount pool. Its withdrawals need change, listRoot, seat, amount and isExit.",
    );
  if (isSpend(withdrawal) && withdrawal.isExit)
    throw httpError(400, "An exit pays no fee, so it is not relayed. Send it from your own wallet.");
}

/**
 * Returns the job that took on this same offer under an earlier list. Its quote still holds, since the client can help
 * neither that a list has moved on nor that the quote has run out while the job waited.
 */
async function findPromise({ jobs }: RelayerContext, wanted: NewJob): Promise<StoredJob | undefined> {
  if (!isSpend(wanted.withdrawal)) return undefined;
  return (await jobs.ofNote(wanted)).find(
    ({ withdrawal, outcome }) =>
      isSameOffer(withdrawal, wanted.withdrawal) &&
      (!outcome || (outcome.state === "failed" && outcome.reason === LIST_NOT_USABLE)),
  );
}

/** Derives a job's id from its submission. It is a version 8 UUID (RFC 9562), which takes the secret to compute. */
function jobIdOf({ pool, secret }: RelayerContext, submission: Submission): string {
  const hex = createHmac("sha256", secret)
    .update(JSON.stringify(["slotpool.job", pool.address, z.encode(submissionSchema, submission)]))
    .digest("hex");
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

/** Throws an HTTP error unless the withdrawal matches a valid quote. */
function checkQuote({ quotes }: RelayerContext, { withdrawal, quote }: Submission): void {
  quotes.check(quote);
  if (withdrawal.fee < quote.fee) throw httpError(400, "The withdrawal pays less than the quoted fee.");
  if (withdrawal.refund !== quote.refund)
    throw httpError(400, "The withdrawal's refund is not the quoted one.");
}

/**
 * Throws an HTTP error unless the withdrawal would succeed if it were sent alone now. Returns true for a batched one that
 * need not wait, because a recipient with code cannot share a transaction.
 */
async function checkWithdrawal(context: RelayerContext, { withdrawal, speed }: NewJob): Promise<boolean> {
  const { pricing, rpc, relayer, reverted } = context;
  let gas: bigint;
  try {
    gas = await simulate(rpc, relayer, callOf(context, [withdrawal]));
    await checkGas(context, withdrawal, gas);
  } catch (error) {
    const reason = refusalOf(error);
    throw reason ? httpError(422, reason) : error;
  }
  if (reverted.has(withdrawal.nullifierHash)) throw httpError(422, REVERTED);
  if (speed === "now" || !(await getCode(rpc, { address: withdrawal.recipient }))) return false;
  if (await pricing.affordsAlone(withdrawal, gas)) return true;
  throw httpError(
    422,
    "A recipient with code cannot share a transaction. Choose the quote that is not batched.",
  );
}
