// Prices a withdrawal from the relayers' quotes, and sends it through them. A relayer that has seen a proof can still
// send it, whatever it answers. So an answer may make the client try another relayer, but only the chain ends a step.

import { describeAmount } from "../protocol/amount.ts";
import type { Quote, Withdrawal } from "../protocol/api.ts";
import type { FixedPool, Pool } from "../protocol/deployment.ts";
import { t } from "../protocol/text.ts";
import { trueNow } from "./clock.ts";
import { SlotpoolError } from "./errors.ts";
import { ApiError } from "./http.ts";
import { type PlanStep, poolAt, type Via } from "./plan.ts";
import { type Run, readStep } from "./run.ts";
import type { Session } from "./session.ts";
import { type Claim, nextChange, nextPoll } from "./transaction.ts";
import { highFeePercent } from "./warnings.ts";

type Relayer = NonNullable<PlanStep["relayer"]>;
export type Price = Pick<PlanStep, "fee" | "gasMoney" | "relayer">;

/** A proof names its relayer, so each one that is tried takes a proof of its own. */
type Proved<W = Withdrawal> = { step: PlanStep; relayer: Relayer; withdrawal: W };

const SUBMISSIONS = 3;
/** How many polls the chain gets to show a withdrawal that no relayer has confirmed taking. */
const GRACE_POLLS = 3;
const NO_SUCH_JOB = 404;
const ALREADY_ON_ITS_WAY = 409;
const QUOTE_EXPIRED = 410;
const TOO_MANY_REQUESTS = 429;

/** The price of the first relayer whose whole fee is not high for `amount`, or else the lowest. */
export function findPrice(
  { sequencers }: Pick<Session, "sequencers">,
  pool: Pool,
  amount: bigint,
  via: Via,
  wantsGasMoney: boolean,
): Price | { problem: string } {
  const answers = sequencers.quotes(pool);
  const prices = answers.flatMap(({ url, quotes }): Price[] => {
    // A relayer gives no batched quote where that would be no cheaper.
    function find(withGasMoney: boolean): Quote | undefined {
      const fitting = quotes.filter(({ refund }) => refund > 0n === withGasMoney);
      return (
        fitting.find(({ speed }) => via === "batched" && speed === via) ??
        fitting.find(({ speed }) => speed === "now")
      );
    }
    const plain = find(false);
    const quote = (wantsGasMoney && pool.token && find(true)) || plain;
    if (!quote) return [];
    const price = plain && plain.fee < quote.fee ? quote.fee - plain.fee : 0n;
    return [
      {
        fee: quote.fee,
        relayer: { url, quote },
        ...(quote.refund > 0n && { gasMoney: { amount: quote.refund, price } }),
      },
    ];
  });

  const fair = prices.find(({ fee }) => highFeePercent({ fee, amount }) === undefined);
  const silence = sequencers.isAsking(pool) ? t`None has answered yet.` : t`None gives such a quote.`;
  const problem = answers.find((answer) => answer.problem)?.problem ?? silence;
  return fair ?? prices.toSorted((a, b) => Number(a.fee - b.fee))[0] ?? { problem };
}

/** The price of withdrawing a fixed note, or why it is left out. */
export function priceNote(
  session: Session,
  pool: FixedPool,
  via: Via,
  wantsGasMoney: boolean,
): Price | Pick<PlanStep, "leftOut"> {
  const price = findPrice(session, pool, pool.denomination, via, wantsGasMoney);
  if ("fee" in price && price.fee < pool.denomination) return price;
  const why =
    "fee" in price
      ? t`The fee of ${describeAmount(price.fee, pool)} would leave the recipient nothing.`
      : price.problem;
  return { leftOut: t`No relayer takes a note of ${describeAmount(pool.denomination, pool)} now. ${why}` };
}

/** The quotes that ask no more of the user than the plan did, in the order in which they are to be tried. */
function fittingQuotes(
  { deployment, sequencers }: Session,
  { pool, fee, gasMoney, relayer: planned }: PlanStep,
): Relayer[] {
  const fresh = sequencers
    .quotes(poolAt(deployment, pool))
    .flatMap(({ url, quotes }) =>
      quotes.toSorted((a, b) => Number(a.fee - b.fee)).map((quote) => ({ url, quote })),
    );
  // The planned quote holds until it expires, even if the relayer's newer ones are dearer.
  const kept =
    planned && planned.quote.expiresAt * 1000 > trueNow() && sequencers.api(planned.url) ? [planned] : [];
  return [...fresh, ...kept]
    .filter(
      ({ quote }) =>
        quote.fee <= fee &&
        quote.refund === (gasMoney?.amount ?? 0n) &&
        quote.wait <= (planned?.quote.wait ?? 0),
    )
    .sort((a, b) => Number(b.url === planned?.url) - Number(a.url === planned?.url));
}

/** The first relayer to try for a step. */
export function findRelayer(session: Session, step: PlanStep): Relayer {
  const [relayer] = fittingQuotes(session, step);
  if (relayer) return relayer;
  throw new SlotpoolError(
    "no-relayer",
    t`The relayer's quote has expired, and no relayer now takes the note at that fee.`,
  );
}

/**
 * Resolves once the chain shows the claimed withdrawal. `prove` makes the proof for another relayer, and `whyStale` says
 * why the pool would no longer take a proof, if so.
 */
export async function relay<W extends Withdrawal>(
  run: Run,
  claimed: Claim,
  first: Proved<W>,
  prove: (relayer: Relayer) => Promise<W>,
  whyStale: (withdrawal: W) => string | undefined = () => undefined,
): Promise<void> {
  const { step } = first;
  const tried = new Set<string>();
  const next = (): Relayer | undefined => fittingQuotes(run, step).find(({ url }) => !tried.has(url));

  for (let proved = first; ; ) {
    tried.add(proved.relayer.url);
    const problem = await handOver(run, claimed, proved, {
      hasOther: () => next() !== undefined,
      whyStale: () => whyStale(proved.withdrawal),
    });
    if (problem === undefined) return;
    await claimed.amend({ problem, sendBy: undefined });
    for (let polls = 0; polls < GRACE_POLLS && !next(); polls++) {
      await nextPoll(run);
      if (await isPaid(run, step)) return;
    }
    const relayer = next();
    if (!relayer)
      throw new SlotpoolError("unconfirmed", t`The chain does not show the withdrawal yet. ${problem}`);
    try {
      proved = { step, relayer, withdrawal: await prove(relayer) };
    } catch (error) {
      if (await isPaid(run, step)) return;
      throw error;
    }
  }
}

async function isPaid(run: Run, step: PlanStep): Promise<boolean> {
  const now = await readStep(run, step);
  if (now.state === "void") throw new SlotpoolError("void", now.problem);
  return now.state === "done";
}

/** Gives `undefined` once the chain shows the withdrawal, or else why this relayer is given up on. */
async function handOver(
  run: Run,
  claimed: Claim,
  proved: Proved,
  { hasOther, whyStale }: { hasOther(): boolean; whyStale(): string | undefined },
): Promise<string | undefined> {
  const { step, relayer } = proved;
  const api = run.sequencers.api(relayer.url);
  if (await isPaid(run, step)) return undefined;
  run.signal.throwIfAborted();
  run.report("relay", step);
  const job = await submit(run, proved).catch((error: unknown) =>
    error instanceof ApiError ? error : Promise.reject(error),
  );
  if (job instanceof ApiError && job.status !== ALREADY_ON_ITS_WAY) {
    return job.status
      ? t`The relayer refused it: “${job.message}”`
      : t`The relayer does not answer, and may or may not have it.`;
  }

  const sendBy = Math.ceil(Date.now() / 1000) + relayer.quote.wait;
  await claimed.amend({ sendBy, problem: undefined });
  run.report("wait", step);
  let failure: string | undefined;
  let askedAt = Date.now();
  // A relayer keeps its jobs while it is down, so the last one is waited for until it reports a failure.
  while (!(await isPaid(run, step))) {
    if (failure) return t`The relayer could not send it: “${failure}”`;
    if (whyStale()) return whyStale();
    if (Date.now() > sendBy * 1000 + run.patienceMs && hasOther()) return t`The relayer is late.`;
    if (typeof job === "string" && Date.now() - askedAt >= run.pollMs) {
      // No other question goes out until this one is answered, and the chain is watched meanwhile.
      askedAt = Number.POSITIVE_INFINITY;
      void api
        .job(job)
        .then(
          (answer) => (answer.state === "failed" ? answer.reason : undefined),
          ({ status, message }: ApiError) => (status === NO_SUCH_JOB ? message : undefined),
        )
        .then((reason) => {
          [askedAt, failure] = [Date.now(), reason];
        });
    }
    await nextChange(run);
  }
  return undefined;
}

/** Gives the job's id. A relayer answers a repeat with the same job, so a lost reply is simply asked for again. */
async function submit(run: Run, { step, relayer, withdrawal }: Proved): Promise<string> {
  const { url } = relayer;
  const liveQuote = (): Quote =>
    fittingQuotes(run, step).find(
      (each) =>
        each.url === url && each.quote.relayer === relayer.quote.relayer && each.quote.fee <= withdrawal.fee,
    )?.quote ?? relayer.quote;

  for (let tries = 1; ; tries++) {
    try {
      return await run.sequencers.api(url).submit(step.pool, { withdrawal, quote: liveQuote() });
    } catch (error) {
      const { status = 500 } = error as ApiError;
      if (tries === SUBMISSIONS || (status < 500 && status !== QUOTE_EXPIRED && status !== TOO_MANY_REQUESTS))
        throw error;
      if (status === QUOTE_EXPIRED) await run.sequencers.requote(url);
      else await nextPoll(run);
      if (await isPaid(run, step)) throw error;
    }
  }
}
