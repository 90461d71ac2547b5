// Turns an operator's options into the pools and accounts to deploy, and advises on them. It sends nothing.
import type { Account, Address, Chain, Client, Transport } from "viem";
import { readContract } from "viem/actions";
import { poolAbi } from "../../protocol/abi.ts";
import { parseAmount } from "../../protocol/amount.ts";
import { allPools, type Deployment } from "../../protocol/deployment.ts";
import { type AccountsOptions, type PlannedAccounts, planAccounts } from "./accounts-plan.ts";
import { adviseOnActionFee, adviseOnCommitFee } from "./fee-advice.ts";
import { dailyLossOf, type Network } from "./networks.ts";
import { type PlannedPool, planPool } from "./pool-plan.ts";

export type PlanOptions = AccountsOptions & {
  pool?: string[];
  listLife: number;
  /** Each is an address, or `address:owner`. */
  sequencer?: string[];
  dailyLoss?: string;
};

type Seats = Record<"sequencers" | "seatOwners", Address[]>;

export type Plan = { pools: PlannedPool[]; seats: Seats; accounts: PlannedAccounts[] };

/** Plans the contracts, and prints the advice. `old` is what the deployment has already. */
export async function plan(
  wallet: Client<Transport, Chain, Account>,
  network: Network,
  options: PlanOptions,
  old: Pick<Deployment, "pools" | "amountPools" | "accounts"> = { pools: [] },
): Promise<Plan> {
  const { pool = [], sequencer = [], listLife, maxWait } = options;
  const { accounts: oldAccounts = [] } = old;
  const from = wallet.account.address;
  const pools = await Promise.all(pool.map((text) => planPool(text, listLife, network, wallet)));
  const accounts = await planAccounts(options, oldAccounts, network, wallet);
  if (pools.length + accounts.length === 0)
    throw new Error("There is nothing to deploy. Give --pool or --accounts.");
  if (pools.length > 0 && sequencer.length === 0) throw new Error("A pool needs at least one --sequencer.");
  if (pools.length === 0 && sequencer.length > 0)
    throw new Error("Sequencers only serve pools. Give --pool too.");

  const dailyLoss = options.dailyLoss
    ? parseAmount("--daily-loss", options.dailyLoss, network.nativeCurrency)
    : dailyLossOf(network);
  const assumptions = { network, from, maxWait, dailyLoss };
  for (const each of pools) console.error(await adviseOnCommitFee(wallet, each, assumptions));
  for (const each of accounts) console.error(await adviseOnActionFee(wallet, each, assumptions));

  const seats = planSeats(sequencer, from);
  const sequencers = lowered(seats.sequencers);
  const seated = [...sequencers];
  for (const { address } of allPools(old)) {
    const theirs = lowered(await readContract(wallet, { address, abi: poolAbi, functionName: "sequencers" }));
    seated.push(...theirs);
    if (pools.length === 0 || theirs.join() === sequencers.join()) continue;
    console.error(
      `The pool ${address} has other sequencers (${theirs.join(", ")}). ` +
        "A sequencer needs a copy of deployment.json without the pools in which it has no seat.",
    );
  }
  const both = [...oldAccounts, ...accounts]
    .flatMap(({ nodes }) => nodes)
    .find(({ address }) => seated.includes(address));
  if (both) {
    throw new Error(
      `${both.address} would be both a node and a sequencer, whose transactions would replace each other. Give each a key of its own.`,
    );
  }
  return { pools, seats, accounts };
}

const lowered = (addresses: readonly Address[]): string[] =>
  addresses.map((each) => each.toLowerCase()).sort();

/** Reads the `--sequencer` options, and says who will own each seat. */
function planSeats(texts: string[], deployer: Address): Seats {
  const seats = texts.map((text) => {
    const [sequencer, named] = text.split(":") as [Address, Address?];
    const owner = named ?? deployer;
    console.error(
      `The seat of ${sequencer} belongs to ${named ?? `the deploying account, ${deployer}`}. ` +
        (owner.toLowerCase() === sequencer.toLowerCase()
          ? "That is the sequencer's own key, so whoever steals it can keep the seat. Name a cold owner with --sequencer address:owner."
          : "Keep that key offline: it can replace the sequencer's."),
    );
    return { sequencer, owner };
  });
  return { sequencers: seats.map(({ sequencer }) => sequencer), seatOwners: seats.map(({ owner }) => owner) };
}
