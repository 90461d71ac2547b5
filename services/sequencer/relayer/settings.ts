// The relayer's settings, and the stored copy through which its replicas give and honour the same quotes.
import type { Address } from "viem";
import * as z from "zod/mini";
import { count, uint256 } from "../../../protocol/json.ts";
import type { Database } from "../../database.ts";
import { jobs, relayerConfigs } from "../schema.ts";

/** A bundle is a group of withdrawals that share one transaction. Amounts are in wei. */
const settingsSchema = z.object({
  /** A bundle is sent once this many withdrawals wait. The batched fee assumes a bundle of this size. */
  bundleSize: count,
  /** A smaller bundle is sent once a withdrawal has waited this long. */
  bundleWaitSeconds: count,
  /** The most that one transaction may cost beyond its fees. Without it, only the day's budget limits that. */
  maxLoss: z.optional(uint256),
  /** The coins that a token's recipient can buy with the withdrawal. Without it, the amount follows the price of gas. */
  gasMoney: z.optional(uint256),
  /** How long a finished job is kept, in case a reorg undoes its outcome. */
  keepJobSeconds: count,
});

/** What changes while the writer runs. */
const conditionsSchema = z.object({
  /** For each token's address, how many of its smallest units are worth 10^18 wei. */
  rates: z.record(z.string(), uint256),
  /** The tokens whose rate is too old to quote with. It still serves for what was quoted before. */
  expired: z.array(z.string()),
  /** What is left of the day's budget for losses, in wei. */
  budget: uint256,
  /** For each pool's address, the deposits in its open batch, and whether a fault keeps the writer from committing. */
  pools: z.record(z.string(), z.object({ openCount: count, hasFault: z.boolean() })),
});

const storedSchema = z.object({ settings: settingsSchema, conditions: conditionsSchema });

export type RelayerSettings = z.output<typeof settingsSchema>;
export type Conditions = z.output<typeof conditionsSchema>;

/** What the writer and its replicas must agree on. `quoteSecret` is for quotes and job ids, not transactions. */
export type RelayerConfig = z.output<typeof storedSchema> & {
  chainId: number;
  relayer: Address;
  quoteSecret: string;
};

/** Replaces the stored config. Refuses another chain's database, whose nonces, jobs and logs would mislead. */
export function saveRelayerConfig(db: Database, config: RelayerConfig): Promise<void> {
  const { chainId, relayer, quoteSecret } = config;
  const row = { chainId, relayer, quoteSecret, settings: z.encode(storedSchema, config) };
  return db.transaction(async (tx) => {
    const [earlier] = await tx.select().from(relayerConfigs);
    if (earlier && earlier.chainId !== chainId) {
      throw new Error(`This database belongs to chain ${earlier.chainId}. Give this chain one of its own.`);
    }
    // The nonces were another account's.
    if (earlier?.relayer !== relayer) await tx.update(jobs).set({ nonce: null });
    await (earlier ? tx.update(relayerConfigs).set(row) : tx.insert(relayerConfigs).values(row));
  });
}

/** PostgreSQL's code for that error. */
const NO_SUCH_TABLE = "42P01";

export async function loadRelayerConfig(db: Database): Promise<RelayerConfig> {
  const [row] = await db
    .select()
    .from(relayerConfigs)
    .catch((error: { cause?: { code?: string } }) =>
      error.cause?.code === NO_SUCH_TABLE ? [] : Promise.reject(error),
    );
  const stored = storedSchema.safeParse(row?.settings).data;
  if (!row || !stored)
    throw new Error("No sequencer of this version has set this database up. Start one before its replicas.");
  return { ...row, ...stored };
}
