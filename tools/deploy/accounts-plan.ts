// What an operator's `--accounts` and `--node` options mean, and whether the action fee would pay for today's gas.
import { x25519 } from "@noble/curves/ed25519.js";
import { type Address, bytesToHex, type Client, type Hex, hexToBytes, isAddress } from "viem";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { parseAmount } from "../../protocol/amount.ts";
import { coinOf, toWei } from "../../protocol/coin.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import { SEAL, type Work } from "../../sdk/chain/gas.ts";
import type { Network } from "./networks.ts";
import { describeBudget, formatCoins, type Outlook, priceWork, readToken } from "./pool-plan.ts";

export type PlannedAccounts = Omit<AccountsContract, "address" | "firstBlock">;
export type Node = AccountsContract["nodes"][number];

export type AccountsOptions = Pick<AccountsContract, "maxWait" | "commitDeadline"> & {
  accounts?: string[];
  node?: Node[];
};

/** A batch must get its confirmations, be proved and be mined within the deadline, with time for a second attempt. */
const MIN_COMMIT_DEADLINE = 600;

/** Settling a batch of so many transfers. The rest is mostly two words that each overwrites, and the batch's polynomial. */
export function settleWork(transfers: number): Work {
  const work = { bytes: 900 + 480 * transfers, pairs: 4, multiplications: 3, hasFee: true };
  return { ...work, restPercent: 45 + 4 * transfers };
}

/** Reads the options, and asks each token for its symbol and decimals. `old` are the accounts that the deployment has. */
export async function planAccounts(
  { accounts = [], node = [], maxWait, commitDeadline }: AccountsOptions,
  old: readonly AccountsContract[],
  network: Network,
  rpc: Client,
): Promise<PlannedAccounts[]> {
  if (accounts.length === 0) {
    if (node.length > 0) throw new Error("Nodes only settle private accounts. Give --accounts too.");
    return [];
  }
  const nodes = checkNodes(node);
  if (commitDeadline < MIN_COMMIT_DEADLINE) {
    throw new Error(
      `Batches could expire while the nodes prove them. Give a --commit-deadline of at least ${MIN_COMMIT_DEADLINE} seconds.`,
    );
  }

  const planned: PlannedAccounts[] = [];
  for (const text of accounts) {
    const [fee = "", given, ...more] = text.split(":");
    if (more.length > 0 || (given !== undefined && !isAddress(given)))
      throw new Error(`--accounts ${text} is not a fee, with :address after it for a token.`);
    const token = (given?.toLowerCase() ?? null) as Address | null;
    const { symbol, decimals } = token ? await readToken(token, network, rpc) : coinOf(network);
    // Clients find a contract by its asset, so a second would hide the first one's balances.
    if ([...old, ...planned].some((each) => each.token === token))
      throw new Error(
        `A deployment has one contract of accounts for each asset, and this would be its second for ${symbol}.`,
      );
    const actionFee = parseAmount("--accounts", fee, coinOf(network));
    planned.push({ token, symbol, decimals, actionFee, nodes, maxWait, commitDeadline });
  }
  return planned;
}

function checkNodes(nodes: readonly Node[]): AccountsContract["nodes"] {
  if (nodes.length !== 3)
    throw new Error(`Private accounts take exactly three --node options, and not ${nodes.length}.`);
  // One X25519 key can be written in several ways, which all give the same shared secret.
  const probe = x25519.utils.randomSecretKey();
  function secretWith({ address, publicKey }: Node): Hex {
    try {
      return bytesToHex(x25519.getSharedSecret(probe, hexToBytes(publicKey)));
    } catch (cause) {
      throw new Error(
        `The public key of the node ${address} is of small order, so anyone would know its shares. Take it from \`slotpool node-id\`.`,
        { cause },
      );
    }
  }
  for (const [name, values] of Object.entries({
    address: nodes.map(({ address }) => address),
    "public key": nodes.map(secretWith),
    URL: nodes.map(({ url }) => new URL(url).href),
  })) {
    if (new Set(values).size < nodes.length)
      throw new Error(`Two nodes have the same ${name}. Each needs its own.`);
  }
  return nodes as AccountsContract["nodes"];
}

/** Says what a batch of transfers would cost a node now, and how far the fees and `dailyLoss` would go. */
export async function adviseOnActionFee(
  rpc: Client,
  { symbol, actionFee }: PlannedAccounts,
  outlook: Outlook,
): Promise<string> {
  const { network } = outlook;
  const works = [settleWork(BATCH_ACTIONS), settleWork(1), SEAL];
  // The fees are in the chain's coin, and a transfer moves no token.
  const [full, lone, seal] = (await priceWork(rpc, null, outlook, works)) as [bigint, bigint, bigint];
  const title = `Accounts in ${symbol}`;
  if (full === 0n) return `${title}: gas is free on this chain today.`;

  const coins = (wei: bigint): string => formatCoins(wei, network);
  const opening = `${title}: at today's gas a full batch costs a node about ${coins(full)}, and a batch of one ${coins(lone + seal)}.`;
  const [fee, size] = [toWei(network.chainId, actionFee), BigInt(BATCH_ACTIONS)];
  const loss = lone + seal - fee;
  if (loss <= 0n) return `${opening} A batch of one action pays for itself.`;

  const costOf = (count: bigint): bigint =>
    count === size ? full : seal + lone + ((full - lone) * (count - 1n)) / (size - 1n);
  const counts = Array.from({ length: BATCH_ACTIONS }, (_, at) => BigInt(at + 1));
  const least = counts.find((count) => count * fee >= costOf(count));
  const fees = least
    ? `A batch pays for itself from ${least} actions.`
    : `Even a full batch loses money: it needs a fee of ${coins(full / size)}.`;
  return `${opening} ${fees} ${describeBudget(loss, "action", outlook)}`;
}
