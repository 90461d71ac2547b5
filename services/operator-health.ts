// The checks and metrics that a sequencer and a node have in common: of the account, the screening lists and the chain.
import { type Address, type Client, formatEther } from "viem";
import { getBalance } from "viem/actions";
import { type Deployment, isLocal } from "../protocol/deployment.ts";
import type { Ledger } from "./ledger.ts";
import type { Loops } from "./loops.ts";
import type { Monitor } from "./monitor.ts";
import type { Lists } from "./screening/lists.ts";

/** The parts of a service that screens and sends transactions. */
export type Operator = {
  deployment: Deployment;
  rpc: Client;
  account: Address;
  ledger: Ledger;
  lists: Lists;
  loops: Loops;
  monitor: Monitor;
  pollMs: number;
};

type Readings = {
  /** The balance below which the account counts as empty, in wei. */
  reserve(): Promise<bigint>;
  /** For each contract, the time of the block at which it was last read, in seconds. */
  blockTimes(): number[];
};

/** The account's check takes several requests to the RPC. */
const POLLS_PER_ACCOUNT_CHECK = 60;
const OLD_BLOCK_SECONDS = 300;

const inCoins = (wei: bigint): number => Number(formatEther(wei));

export function watchOperator(operator: Operator, { reserve, blockTimes }: Readings): void {
  const { deployment, rpc, account, ledger, lists, loops, monitor, pollMs } = operator;
  let balance = 0n;
  loops.start("Account", POLLS_PER_ACCOUNT_CHECK * pollMs, async () => {
    balance = await getBalance(rpc, { address: account });
    // Gas cannot be measured from an account that has nothing.
    if (balance === 0n || balance < (await reserve()))
      throw new Error(
        `The account ${account} is empty, or nearly. Send it ${deployment.nativeCurrency.symbol}.`,
      );
  });
  loops.start("Screening", 5 * pollMs, lists.current);
  // The local chain is exempt, because it makes no blocks while it is idle.
  if (!isLocal(deployment)) {
    loops.start("Chain", 5 * pollMs, async () => {
      if (blockTimes().every((time) => Date.now() / 1000 - time > OLD_BLOCK_SECONDS))
        throw new Error("The RPC's latest block is over five minutes old.");
    });
  }

  monitor.gauge("list_age_seconds", "Since a list was last known to be current", "list", lists.ages);
  monitor.gauge("balance", "The account's coins", "account", () => [[account, inCoins(balance)]]);
  monitor.gauge(
    "ledger",
    "In coins: all income and all cost so far, and what is left of today's budget for losses",
    "entry",
    async () => {
      const entries = { ...(await ledger.totals()), budget: await ledger.budgetLeft() };
      return Object.entries(entries).map(([entry, wei]) => [entry, inCoins(wei)]);
    },
  );
}
