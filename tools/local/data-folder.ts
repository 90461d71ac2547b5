import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Hex } from "viem";
import * as z from "zod/mini";
import { accountsSchema, deploymentSchema } from "../../protocol/deployment.ts";
import { address } from "../../protocol/json.ts";
import { replaceFile } from "../../sdk/replace-file.node.ts";
import { lockFolder } from "../../services/lock.ts";

const privateKey = z.custom<Hex>((key) => typeof key === "string");

/** The private accounts. Their nodes follow from the keys, and get new ports at each start. */
const localAccountsSchema = z.object({
  nodeKeys: z.array(privateKey),
  contracts: z.array(z.omit(accountsSchema, { nodes: true })),
  payees: z.array(address),
});

const stackSchema = z.object({
  sequencerKey: privateKey,
  deployment: z.omit(z.object(deploymentSchema.shape), { rpcUrl: true, apiUrl: true }),
  accounts: z.optional(localAccountsSchema),
});

/** What was deployed on the local chain. Its URLs depend on the port, and so are not part of it. */
export type LocalDeployment = z.output<typeof stackSchema>;

export type LocalAccounts = z.output<typeof localAccountsSchema>;

const MARKER = "SLOTPOOL";
const ENTRIES = {
  // Marks a finished deployment, so it is written last and deleted first.
  stack: "stack.json",
  chain: "chain.json",
  database: "sequencer",
  demoList: "demo-deny-list.txt",
  nodesDeployment: "nodes-deployment.json",
  /** The keys that the contracts were deployed with. Rebuilt ones would strand every note and balance. */
  served: "withdraw-keys",
  operators: "slot-keys",
};

export type DataFolder = {
  paths: typeof ENTRIES;
  /** The benchmark results' database, which belongs to no chain and outlives a reset. */
  results: string;
  readStack(): Promise<LocalDeployment | undefined>;
  writeStack(stack: LocalDeployment): Promise<void>;
  /** Deletes the chain and all that belongs to it, and nothing else. */
  clear(): Promise<void>;
  close(): Promise<void>;
};

export async function openDataFolder(folder: string): Promise<DataFolder> {
  const close = await lockFolder(folder);
  const present = await readdir(folder);
  const foreign = Object.values(ENTRIES).find((name) => present.includes(name));
  if (foreign && !present.includes(MARKER)) {
    throw new Error(
      `${folder} holds a ${foreign} that Slotpool did not make. Choose another folder with --data.`,
    );
  }
  await writeFile(join(folder, MARKER), "This folder holds a local Slotpool chain.\n");
  const paths = Object.fromEntries(
    Object.entries(ENTRIES).map(([entry, name]) => [entry, join(folder, name)]),
  ) as typeof ENTRIES;

  return {
    paths,
    results: join(folder, "results"),
    close,
    async readStack() {
      if (!existsSync(paths.stack)) return undefined;
      const lost = [paths.chain, paths.served, paths.operators].find((path) => !existsSync(path));
      if (lost) throw new Error(`${lost} is missing. Put it back, or start over with --reset.`);
      try {
        return stackSchema.parse(JSON.parse(await readFile(paths.stack, "utf8")));
      } catch (cause) {
        throw new Error(`${paths.stack} is damaged. Put it back, or start over with --reset.`, { cause });
      }
    },
    writeStack: (stack) =>
      replaceFile(paths.stack, JSON.stringify(z.encode(stackSchema, stack), null, 2), { mode: 0o600 }),
    async clear() {
      for (const path of Object.values(paths)) await rm(path, { recursive: true, force: true });
    },
  };
}
