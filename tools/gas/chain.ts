// The chain on which gas is measured: one of its own, or any that has an RPC and a funded account.
import { setTimeout } from "node:timers/promises";
import {
  type Account,
  type Chain,
  createClient,
  createWalletClient,
  custom,
  type Hex,
  numberToHex,
  type PublicActions,
  parseEther,
  publicActions,
  type Transport,
  type WalletClient,
} from "viem";
import { generatePrivateKey, privateKeyToAccount, privateKeyToAddress } from "viem/accounts";
import { getChainId } from "viem/actions";
import { chainOf, isLoopback, LOCAL_CHAIN_ID } from "../../protocol/deployment.ts";
import { rpcTransport } from "../../sdk/chain/failover.ts";
import { connect, startAnvil } from "../anvil.ts";
import { networkOf } from "../deploy/networks.ts";
import { type GasRules, startGeth } from "../geth.ts";

export type GasClient = WalletClient<Transport, Chain, Account> & PublicActions<Transport, Chain, Account>;

export type GasChain = {
  client: GasClient;
  /** A deposit is one coin divided by this. */
  divisor: bigint;
  /** Returns a function that undoes all later blocks. Only a chain of our own can do that. */
  snapshot?: () => Promise<() => Promise<void>>;
  stop(): Promise<void>;
};

/** The chain ids of anvil and of `geth --dev`. */
const DEVELOPMENT_CHAINS = [LOCAL_CHAIN_ID, 1337];

/** The divisor on another's chain, where the deposits do not come back. It leaves a fee of at least one of Hedera's units. */
const TINY = 100_000n;

export function isDevelopment({ client }: GasChain): boolean {
  return DEVELOPMENT_CHAINS.includes(client.chain.id);
}

/** Starts geth under `rules`, or else anvil. */
export async function startChain(rules?: GasRules): Promise<GasChain> {
  const key = generatePrivateKey();
  const address = privateKeyToAddress(key);
  const { url, stop } = await (rules
    ? startGeth({ rules, funded: [address], canRewind: true })
    : startAnvil());
  const node = connect(url);
  if (!rules) {
    await node.setBalance({ address, value: parseEther("1000") });
    // As on geth, each block is a second later, so that no seal has to wait.
    await node.setBlockTimestampInterval({ interval: 1 });
  }

  async function snapshot(): Promise<() => Promise<void>> {
    if (rules) {
      const head = numberToHex(await node.getBlockNumber());
      return () => node.request({ method: "debug_setHead", params: [head] } as never);
    }
    const id = await node.snapshot();
    return async () => {
      // A transaction that anvil still held as pending would count in the next estimate, although its block is undone.
      while ((await node.getTxpoolStatus()).pending > 0) await setTimeout(10);
      await node.revert({ id });
    };
  }
  return { ...(await connectChain(url, key)), divisor: 1n, snapshot, stop };
}

/** The same chain, for another account. */
export function withKey(chain: GasChain, key: Hex): GasChain {
  const { chain: network, pollingInterval, cacheTime } = chain.client;
  const settings = { chain: network, pollingInterval, cacheTime, transport: custom(chain.client) };
  const client = createWalletClient({ ...settings, account: privateKeyToAccount(key) }).extend(publicActions);
  return { ...chain, client };
}

export async function connectChain(rpcUrl: string, key: Hex): Promise<GasChain> {
  const transport = rpcTransport(rpcUrl, { timeout: 60_000 });
  const network = await networkOf(String(await getChainId(createClient({ transport }))));
  const client = createWalletClient({
    account: privateKeyToAccount(key),
    // No transaction is sent again, so its price must outlast a rise.
    chain: { ...chainOf({ ...network, rpcUrl }), fees: { baseFeeMultiplier: 2 } },
    transport,
    pollingInterval: isLoopback(rpcUrl) ? 25 : 1000,
    cacheTime: 0,
  }).extend(publicActions);
  return { client, divisor: TINY, stop: async () => {} };
}
