// What Slotpool knows of a chain. Names, coins and block times are viem's, and a preset adds what viem lacks.
import { type Chain, type Client, parseEther } from "viem";
import { getBlock, getChainId } from "viem/actions";
import { WEI_DECIMALS } from "../../protocol/coin.ts";
import { type Deployment, isLoopback, LOCAL_CHAIN_ID } from "../../protocol/deployment.ts";
import type { Confirmations } from "../../services/confirmations.ts";

/** `blockMs` is missing for a chain whose block time is not on record. */
export type Network = Pick<Deployment, "chainId" | "chainName" | "nativeCurrency" | "explorerUrl"> & {
  blockMs?: number;
};

type Preset = { chainId: number; confirmations: Confirmations; blockMs: number; isTestnet?: true };

// viem has no block time for Sepolia or Hedera, and an outdated one for BNB Chain. Hedera's blocks are final at once.
export const PRESETS: Record<string, Preset> = {
  local: { chainId: LOCAL_CHAIN_ID, confirmations: 0, blockMs: 2000 },
  sepolia: { chainId: 11155111, confirmations: 3, blockMs: 12_000, isTestnet: true },
  bnb: { chainId: 56, confirmations: "finalized", blockMs: 450 },
  "bnb-testnet": { chainId: 97, confirmations: "finalized", blockMs: 450, isTestnet: true },
  hedera: { chainId: 295, confirmations: 0, blockMs: 2000 },
  "hedera-testnet": { chainId: 296, confirmations: 0, blockMs: 2000, isTestnet: true },
};

const ETHER = { name: "Ether", symbol: "ETH", decimals: WEI_DECIMALS };

export const LOCAL_NETWORK = {
  chainId: LOCAL_CHAIN_ID,
  chainName: "Local chain",
  nativeCurrency: ETHER,
  maxLagBlocks: 64,
};

const ETHEREUM_BLOCK_MS = 12_000;
const MAX_LAG_MS = 120_000;
const SAMPLE_BLOCKS = 1000n;

const presetOf = (chainId: number): Preset | undefined =>
  Object.values(PRESETS).find((preset) => preset.chainId === chainId);

/** Finds a network by a preset's name or by its chain id. A chain that viem does not know is taken to use Ether. */
export async function networkOf(nameOrId: string): Promise<Network> {
  const chainId = /^[1-9]\d{0,14}$/.test(nameOrId) ? Number(nameOrId) : PRESETS[nameOrId]?.chainId;
  if (!chainId) {
    throw new Error(
      `There is no network ${nameOrId}. Choose from ${Object.keys(PRESETS).join(", ")}, or give a chain id.`,
    );
  }
  const blockMs = presetOf(chainId)?.blockMs;
  if (chainId === LOCAL_CHAIN_ID) return { ...LOCAL_NETWORK, blockMs };

  // This loads hundreds of modules, which no other command should wait for.
  const chains = Object.values(await import("viem/chains")) as Chain[];
  const found = chains.filter(({ id }) => id === chainId);
  // Some mainnets have taken the id of an old testnet.
  const chain = found.find(({ testnet }) => !testnet) ?? found[0];
  if (!chain) return { chainId, chainName: `Chain ${chainId}`, nativeCurrency: ETHER };
  const { name: chainName, nativeCurrency, blockTime, blockExplorers } = chain;
  if (nativeCurrency.decimals !== WEI_DECIMALS) {
    throw new Error(
      `${chainName}'s coin has ${nativeCurrency.decimals} decimals, and Slotpool counts gas in a coin of ${WEI_DECIMALS}.`,
    );
  }
  return {
    chainId,
    chainName,
    nativeCurrency,
    blockMs: blockMs ?? blockTime,
    explorerUrl: blockExplorers?.default.url,
  };
}

/** Throws unless the RPC is on the deployment's chain. */
export async function checkChain(rpc: Client, { chainId }: Pick<Deployment, "chainId">): Promise<void> {
  const theirs = await getChainId(rpc);
  if (theirs !== chainId)
    throw new Error(`The RPC is on chain ${theirs}, and the deployment on chain ${chainId}.`);
}

/** How many blocks an indexer may trail the chain by. A block time that is not on record is measured. */
export async function maxLagOf(network: Network, rpc: Client): Promise<number> {
  const blockMs = network.blockMs ?? (await measureBlockMs(rpc));
  return Math.max(Math.round(MAX_LAG_MS / blockMs), 10);
}

async function measureBlockMs(rpc: Client): Promise<number> {
  const last = await getBlock(rpc);
  // A genesis block's time says nothing of the chain's pace.
  if (last.number <= SAMPLE_BLOCKS) return ETHEREUM_BLOCK_MS;
  const first = await getBlock(rpc, { blockNumber: last.number - SAMPLE_BLOCKS });
  return Math.max(Number(((last.timestamp - first.timestamp) * 1000n) / SAMPLE_BLOCKS), 1);
}

/** How deep a seal must lie before a sequencer commits its batch, unless the operator says otherwise. */
export function confirmationsOf(chainId: number): Confirmations {
  return presetOf(chainId)?.confirmations ?? 3;
}

/** A sequencer's or a node's `--daily-loss` in wei, unless the operator says otherwise. */
export function dailyLossOf({ nativeCurrency }: Pick<Deployment, "nativeCurrency">): bigint {
  return parseEther(nativeCurrency.symbol === "HBAR" ? "100" : "0.05");
}

/** Whether a preset marks the chain as a testnet. viem's mark does not count, since a wrong one would risk real money. */
export function isTestnet(chainId: number): boolean {
  return Boolean(presetOf(chainId)?.isTestnet);
}

export function takesDevelopmentKeys(chainId: number, rpcUrls: string[]): boolean {
  return isTestnet(chainId) || (chainId === LOCAL_CHAIN_ID && rpcUrls.every(isLoopback));
}
