// A chain on real geth, under the gas rules of today or of the next fork. Anvil knows only the first.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { type Address, numberToHex, parseEther } from "viem";
import { LOCAL_CHAIN_ID } from "../protocol/deployment.ts";

export const GAS_RULES = ["osaka", "amsterdam"] as const;

export type GasRules = (typeof GAS_RULES)[number];

export type GethOptions = {
  rules: GasRules;
  /** Each starts with a million coins. */
  funded: readonly Address[];
  chainId?: number;
  /** With 0, a block is made for each transaction. */
  blockSeconds?: number;
  /** Offers `debug_setHead`. Other `debug` methods write files, so no web page may then call the node. */
  canRewind?: boolean;
};

type Geth = { url: string; stop(): Promise<void> };

const BLOCK_GAS = 60_000_000;

/** Starts the `geth` that is on the path, on a free loopback port and with no peers. */
export async function startGeth(options: GethOptions): Promise<Geth> {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-geth-"));
  const genesis = join(folder, "genesis.json");
  await writeFile(genesis, JSON.stringify(await genesisOf(options)));
  await execa("geth", ["--datadir", folder, "init", genesis]);
  const geth = execa(
    "geth",
    [
      ...["--datadir", folder, "--cache", "64", "--ipcdisable", "--nodiscover", "--maxpeers", "0"],
      ...["--dev", "--dev.period", String(options.blockSeconds ?? 0), "--miner.gaslimit", String(BLOCK_GAS)],
      ...["--http", "--http.addr", "127.0.0.1", "--http.port", "0"],
      // geth would send a local transaction again after its block was undone.
      ...(options.canRewind ? ["--http.api", "eth,debug", "--txpool.nolocals"] : ["--http.corsdomain", "*"]),
    ],
    { reject: false, buffer: false, stdin: "ignore", stdout: "ignore" },
  );
  async function stop(): Promise<void> {
    geth.kill("SIGKILL");
    await geth;
    await rm(folder, { recursive: true });
  }

  let last = "";
  for await (last of createInterface({ input: geth.stderr })) {
    const host = /HTTP server started\s+endpoint=(\S+)/.exec(last)?.[1];
    if (!host) continue;
    // geth logs each block, and would stall on a full pipe.
    setImmediate(() => geth.stderr.resume());
    return { url: `http://${host}`, stop };
  }
  await stop();
  throw new Error(`geth did not start: ${last}`);
}

/** geth's development genesis, less the forks that come after `rules`. */
async function genesisOf({ rules, funded, chainId = LOCAL_CHAIN_ID }: GethOptions): Promise<object> {
  const { config, alloc, ...header } = JSON.parse((await execa("geth", ["--dev", "dumpgenesis"])).stdout);
  const balance = numberToHex(parseEther("1000000"));
  return {
    ...header,
    blockAccessListHash: undefined,
    slotNumber: undefined,
    gasLimit: numberToHex(BLOCK_GAS),
    config: { ...config, chainId, bogotaTime: undefined, amsterdamTime: rules === "osaka" ? undefined : 0 },
    alloc: { ...alloc, ...Object.fromEntries(funded.map((address) => [address, { balance }])) },
  };
}
