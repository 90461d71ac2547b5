// What one pool's commits and withdrawals cost the sequencer and earn it, and the fees that it therefore asks.
// Costs and earnings are in wei. Fees and gas money are in the contract's units, which differ from wei on Hedera.
import type { Quote, Withdrawal } from "../../protocol/api.ts";
import { toWei } from "../../protocol/coin.ts";
import type { Pool } from "../../protocol/deployment.ts";
import { COMMIT, SEAL, TOKEN_TRANSFER, type Work, withdrawalWork } from "../../sdk/chain/gas.ts";
import { least, most } from "../bids.ts";
import type { GasMeter } from "./gas-meter.ts";
import type { RelayerConfig } from "./relayer/settings.ts";

/** A quote before it is signed. `refund` is the contract's name for gas money. */
type FeeOption = Pick<Quote, "speed" | "wait" | "fee" | "refund">;

type Paying = Pick<Withdrawal, "fee" | "refund">;

export type Pricing = {
  gasOf(work: Work): Promise<bigint>;
  /** What the commit fees of so many accepted deposits are worth. */
  feesOf(accepted: number): bigint;
  /** Those fees, less what a usual commit costs now: one whose only new storage word is its root's. */
  gainOf(accepted: number): Promise<bigint>;
  /** Whether the fees of so many deposits and the day's budget cover sealing and committing them now. */
  affordsBatch(count: number): Promise<boolean>;
  /** Whether a withdrawal's fee and the day's budget cover sending it alone now, for this much gas. */
  affordsAlone(withdrawal: Paying, gas: bigint): Promise<boolean>;
  feeOptions(): Promise<FeeOption[]>;
  /** What a withdrawal earns: its fee less its gas money. */
  incomeOf(withdrawal: Paying): bigint;
  /** The gas money that a transaction must carry for these withdrawals, in wei. */
  gasMoneyOf(withdrawals: readonly Paying[]): bigint;
  /** The most that a batched withdrawal's quote can have been below that for sending it at once. */
  discountOf(withdrawal: Paying): Promise<bigint>;
};

/** A quote still pays for its withdrawal if gas rises by this much. */
export const MARGIN_PERCENT = 25n;
/** Unless the operator sets an amount, gas money pays for this many transfers of the token. */
const GAS_MONEY_TRANSFERS = 4n;
const COIN = 10n ** 18n;

/** `config` gives the latest settings, rates and budget. */
export function createPricing(pool: Pool, meter: GasMeter, config: () => RelayerConfig): Pricing {
  const { token } = pool;
  const unit = toWei(config().chainId, 1n);

  function rate(): bigint {
    const known = token ? config().conditions.rates[token] : COIN / unit;
    if (!known) throw new Error(`The sequencer has no rate for the token ${token}.`);
    return known;
  }

  /** The most that one withdrawal's transaction may lose. */
  function mayLose(): bigint {
    const { settings, conditions } = config();
    return least(conditions.budget, settings.maxLoss ?? conditions.budget);
  }

  async function costOf(work: Work): Promise<bigint> {
    const [{ gas, dataFee }, price] = await Promise.all([meter.costOf(pool, work), meter.price()]);
    return gas * price + dataFee;
  }

  /** What a withdrawal costs alone, and in a full bundle. Both assume a recipient that is new to the chain. */
  async function withdrawalCosts(refund: bigint): Promise<{ alone: bigint; share: bigint }> {
    const { bundleSize } = config().settings;
    const [alone, bundle] = await Promise.all([
      costOf(withdrawalWork(pool, 1, refund > 0n)),
      costOf(withdrawalWork(pool, Math.min(bundleSize, 2), refund > 0n)),
    ]);
    // A pair shows what each further withdrawal adds. A chain may refuse to estimate a whole bundle.
    return { alone, share: (alone + BigInt(bundleSize - 1) * most(bundle - alone, 0n)) / BigInt(bundleSize) };
  }

  async function optionsWith(refund: bigint): Promise<FeeOption[]> {
    const { settings } = config();
    const { alone, share } = await withdrawalCosts(refund);
    const withMargin = (cost: bigint): bigint => (cost * (100n + MARGIN_PERCENT)) / 100n + 1n;
    // A batched withdrawal is sent alone if no other arrives in time, so its discount may be lost.
    const discount = least(withMargin(alone) - withMargin(share), mayLose());
    const feeOf = (cost: bigint): bigint => roundUp(((cost + refund * unit) * rate() + COIN - 1n) / COIN, 3);
    const now = { speed: "now", wait: 0, fee: feeOf(withMargin(alone)), refund } as const;
    const fee = feeOf(withMargin(alone) - discount);
    return fee < now.fee ? [now, { speed: "batched", wait: settings.bundleWaitSeconds, fee, refund }] : [now];
  }

  const worth = (amount: bigint): bigint => (amount * COIN) / rate();
  const feesOf = (accepted: number): bigint => worth(BigInt(accepted) * pool.commitFee);
  const incomeOf = ({ fee, refund }: Paying): bigint => worth(fee) - refund * unit;
  const gainOf = async (accepted: number): Promise<bigint> =>
    feesOf(accepted) - (await costOf({ ...commitWork(accepted), words: Math.min(accepted, 1) }));

  return {
    feesOf,
    gainOf,
    incomeOf,
    gasOf: async (work) => (await meter.costOf(pool, work)).gas,
    affordsBatch: async (count) => (await gainOf(count)) + config().conditions.budget >= (await costOf(SEAL)),
    gasMoneyOf: (withdrawals) => withdrawals.reduce((sum, { refund }) => sum + refund * unit, 0n),
    affordsAlone: async (withdrawal, gas) => gas * (await meter.price()) <= incomeOf(withdrawal) + mayLose(),
    async feeOptions() {
      if (!token) return optionsWith(0n);
      const { settings, conditions } = config();
      if (conditions.expired.includes(token)) return [];
      // One digit keeps the amount the same for many withdrawals, so that it does not date a quote.
      const gasMoney = settings.gasMoney ?? roundUp(GAS_MONEY_TRANSFERS * (await costOf(TOKEN_TRANSFER)), 1);
      return (await Promise.all([...new Set([0n, gasMoney / unit])].map(optionsWith))).flat();
    },
    async discountOf(withdrawal) {
      const { alone, share } = await withdrawalCosts(withdrawal.refund);
      const discount = (incomeOf(withdrawal) * (alone - share)) / most(share, 1n) + 1n;
      return least(discount, config().settings.maxLoss ?? discount);
    },
  };
}

/** The work of a commit. The contract checks no proof for a batch with no accepted entry. */
export function commitWork(accepted: number): Work {
  return accepted > 0 ? COMMIT : { bytes: COMMIT.bytes, words: 2 };
}

/** Rounds up to so many significant digits, which makes a fee and the amount that is left easy to read. */
function roundUp(amount: bigint, digits: number): bigint {
  const step = 10n ** BigInt(Math.max(String(amount).length - digits, 0));
  return ((amount + step - 1n) / step) * step;
}
