// What an operator's `--accounts` and `--node` options mean.
import { x25519 } from "@noble/curves/ed25519.js";
import { type Address, bytesToHex, type Client, type Hex, hexToBytes, isAddress } from "viem";
import { parseAmount } from "../../protocol/amount.ts";
import { coinOf } from "../../protocol/coin.ts";
import type { AccountsContract } from "../../protocol/deployment.ts";
import type { Network } from "./networks.ts";
import { readToken } from "./token.ts";

export type PlannedAccounts = Omit<AccountsContract, "address" | "firstBlock">;
export type Node = AccountsContract["nodes"][number];

export type AccountsOptions = Pick<AccountsContract, "maxWait" | "commitDeadline"> & {
  accounts?: string[];
  node?: Node[];
};

/** A batch must get its confirmations, be proved and be mined within the deadline, with time for a second attempt. */
const MIN_COMMIT_DEADLINE = 600;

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
