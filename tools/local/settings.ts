import { parseEther, parseUnits } from "viem";
import type { Pool } from "../../protocol/deployment.ts";
import type { ListSettings } from "../../services/screening/lists.ts";
import type { SequencerOptions } from "../../services/sequencer/sequencer.ts";

export const TIMES = { maxWait: 10, turnLength: 10, commitDeadline: 600 };

export const TOKEN_DECIMALS = 6;

/** What the demo account starts with. */
export const DEMO_TOKENS = "10000";

/** The local fixed pools, with amounts in whole units. The app opens the first. */
export const POOLS = [
  { isToken: false, denomination: "1", commitFee: "0.0001", demoDeposits: 40 },
  { isToken: false, denomination: "0.1", commitFee: "0.0001", demoDeposits: 8 },
  { isToken: false, denomination: "10", commitFee: "0.0001", demoDeposits: 8 },
  { isToken: true, denomination: "100", commitFee: "0.2", demoDeposits: 8 },
];

/**
 * The local any-amount pools. The demo deposits of each fill one batch, which is sealed at once and takes one commit.
 * Some share a round amount, as a real crowd's would.
 */
export const AMOUNT_POOLS = [
  {
    isToken: false,
    minDeposit: "0.001",
    maxDeposit: "1000",
    commitFee: "0.0001",
    demoDeposits: "1 5 0.25 10 1 2 100 1 0.05 10 3.42 1 25 5 1 10".split(" "),
  },
  {
    isToken: true,
    minDeposit: "1",
    maxDeposit: "1000000",
    commitFee: "0.2",
    demoDeposits: "2000 500 5000 2000 1000 2500 2000 3000 250 2000 2875.5 1000 2000 5000 100 4000".split(" "),
  },
];

/** What the contracts of private accounts share. An action waits only briefly for others to join its batch. */
export const ACCOUNT_TERMS = {
  maxWait: 3,
  commitDeadline: TIMES.commitDeadline,
  actionFee: parseEther("0.0001"),
};

/** How many addresses get an account in each asset, so that a lone visitor has someone to pay. */
export const DEMO_PAYEES = 3;

/** A list's life is long, so that the one seat need not post at every start. A lone seat's list stays usable anyway. */
export const LIST_LIFE = 30 * 86_400;

const LIST_RELOAD_SECONDS = 5;
const DAILY_LOSS = "100";

/** Screening on the local stack, where a list never counts as too old, and a ban is lifted within a batch's wait. */
export function localLists(deny: string[]): ListSettings {
  return {
    deny,
    allow: [],
    reloadSeconds: LIST_RELOAD_SECONDS,
    maxAgeSeconds: Number.POSITIVE_INFINITY,
    mayStartBlank: true,
  };
}

/** A local node's options. It screens as the sequencer does, and its lists may be a hundred years old. */
export function localNodeOptions(deny: string[]): string[] {
  return [
    ...deny.flatMap((list) => ["--deny-list", list]),
    ...["--list-reload", String(LIST_RELOAD_SECONDS), "--list-max-age", String(36_500 * 86_400)],
    ...["--confirmations", "0", "--daily-loss", DAILY_LOSS, "--poll", "500"],
  ];
}

/** The local sequencer's prices. Its budget is large, so that a lone visitor always gets the batched price too. */
export function localPrices(
  pools: readonly Pool[],
): Pick<SequencerOptions, "relaying" | "rates" | "dailyLoss"> {
  const sources = pools.flatMap(({ token, symbol, decimals }) =>
    token ? [{ token, symbol, decimals, source: parseUnits("2000", decimals) }] : [],
  );
  return {
    relaying: { bundleSize: 16, bundleWaitSeconds: 10, gasMoney: parseEther("0.001"), keepJobSeconds: 60 },
    rates: { sources, maxAgeSeconds: Number.POSITIVE_INFINITY },
    dailyLoss: parseEther(DAILY_LOSS),
  };
}
