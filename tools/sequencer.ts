// Turns an operator's options into a running sequencer.
import type { Logger } from "pino";
import type { Hex } from "viem";
import { parseAmount } from "../protocol/amount.ts";
import { allPools, type Deployment } from "../protocol/deployment.ts";
import type { Storage } from "../services/database.ts";
import type { Service } from "../services/http.ts";
import type { RateSource } from "../services/sequencer/rates.ts";
import { startReplica } from "../services/sequencer/replica.ts";
import { startSequencer } from "../services/sequencer/sequencer.ts";
import { buildKernel } from "./build/kernel.ts";
import { readDeployment } from "./deploy/deployment-file.ts";
import { readCircuit } from "./keys-folder.ts";
import { type OperatorOptions, operatorSettings } from "./operator.ts";
import { runWithStorage, type ServerOptions } from "./serve.ts";

type SequencerOptions = ServerOptions &
  OperatorOptions &
  Record<"hold" | "batchSize" | "batchWait" | "rateLimit" | "rateMaxAge", number> &
  Partial<Record<"maxLoss" | "gasMoney" | "slotKeys", string>> & { rate?: string[] };

/** How long a finished job is kept: longer than any reorg that a chain with finality allows. */
const KEEP_JOB_SECONDS = 1800;

/** Runs a sequencer, or a replica of its API, until it is stopped. A replica never asks for the private key. */
export function runSequencer(
  options: SequencerOptions,
  readPrivateKey: () => Promise<Hex>,
  onReady: (url: string) => void,
): Promise<never> {
  async function start(storage: Storage, log: Logger): Promise<Service> {
    const deployment = await readDeployment(options.deployment);
    const apiSettings = {
      deployment,
      log,
      rpcUrls: options.rpc ?? [deployment.rpcUrl],
      pollMs: options.poll,
      requestsPerMinute: options.rateLimit,
      behindProxy: options.behindProxy,
    };
    if (options.apiOnly && "url" in storage)
      return startReplica({ ...apiSettings, databaseUrl: storage.url });

    if (!options.slotKeys)
      throw new Error("A sequencer needs the slot key. Name its folder with --slot-keys.");
    await buildKernel();
    const { nativeCurrency } = deployment;
    const coins = (option: string, text?: string): bigint | undefined =>
      text === undefined ? undefined : parseAmount(option, text, nativeCurrency);
    return startSequencer({
      ...apiSettings,
      ...operatorSettings(deployment, options),
      storage,
      privateKey: await readPrivateKey(),
      slotCircuit: await readCircuit(options.slotKeys, "slot"),
      holdSeconds: options.hold,
      relaying: {
        bundleSize: options.batchSize,
        bundleWaitSeconds: options.batchWait,
        maxLoss: coins("--max-loss", options.maxLoss),
        gasMoney: coins("--gas-money", options.gasMoney),
        keepJobSeconds: KEEP_JOB_SECONDS,
      },
      rates: { sources: rateSourcesOf(deployment, options.rate ?? []), maxAgeSeconds: options.rateMaxAge },
    });
  }
  return runWithStorage("sequencer", options, start, onReady);
}

/** Reads the `--rate` options. Each is a token's symbol or address, "=", and an amount, or the path or URL of one. */
function rateSourcesOf(deployment: Deployment, given: readonly string[]): RateSource[] {
  const { nativeCurrency } = deployment;
  const byName = new Map(
    given.map((text) => [text.split("=", 1).join().toLowerCase(), text.slice(text.indexOf("=") + 1)]),
  );
  const byToken = new Map(allPools(deployment).flatMap((pool) => (pool.token ? [[pool.token, pool]] : [])));
  return Array.from(byToken, ([token, { symbol, decimals }]) => {
    const text = byName.get(token) ?? byName.get(symbol.toLowerCase());
    if (!text)
      throw new Error(
        `The relayer needs --rate ${symbol}=<the amount that one ${nativeCurrency.symbol} is worth>.`,
      );
    const isAmount = !/[\p{L}/\\]/u.test(text.replace(symbol, ""));
    const source = isAmount ? parseAmount("--rate", text, { symbol, decimals }) : text;
    if (source === 0n) throw new Error(`--rate ${symbol} must be above 0.`);
    return { token, symbol, decimals, source };
  });
}
