import { createInterface } from "node:readline";
import { execa } from "execa";
import { type Account, createTestClient, createWalletClient, http, publicActions, walletActions } from "viem";
import { foundry } from "viem/chains";
import { foundryBinary } from "./foundry.ts";
import { endWithThisProcess, HAS_PROCESS_GROUPS } from "./spawn.ts";

export type AnvilClient = ReturnType<typeof connect>;

export type Anvil = {
  url: string;
  client: AnvilClient;
  /** Resolves when the process has ended, for whatever reason. */
  exited: Promise<unknown>;
  stop(): Promise<void>;
};

/**
 * Starts anvil on a free loopback port. It gets a process group of its own, because a terminal sends Ctrl-C to the whole
 * group, and its caller may still need it then.
 */
export async function startAnvil(args: string[] = []): Promise<Anvil> {
  const anvil = execa(
    foundryBinary("anvil"),
    ["--host", "127.0.0.1", "--port", "0", "--hardfork", "osaka", ...args],
    {
      reject: false,
      buffer: { stdout: false },
      stdin: "ignore",
      detached: HAS_PROCESS_GROUPS,
    },
  );
  endWithThisProcess(anvil);
  for await (const line of createInterface({ input: anvil.stdout })) {
    const host = /^Listening on (\S+)/.exec(line)?.[1];
    if (!host) continue;
    // Anvil logs each request, and would stall on a full pipe.
    setImmediate(() => anvil.stdout.resume());
    const url = `http://${host}`;
    const stop = async (): Promise<void> => {
      anvil.kill();
      await anvil;
    };
    return { url, client: connect(url), exited: anvil, stop };
  }
  const { stderr, shortMessage } = await anvil;
  throw new Error(`anvil did not start: ${stderr || shortMessage}`);
}

/** A client that can also mine, set balances and move the clock. */
export function connect(url: string) {
  const transport = http(url, { retryCount: 0, timeout: 60_000 });
  return createTestClient({ mode: "anvil", chain: foundry, transport, pollingInterval: 25, cacheTime: 0 })
    .extend(publicActions)
    .extend(walletActions);
}

/** A wallet for `account` on a local chain, which can also read that chain. */
export function walletOf(url: string, account: Account) {
  const wallet = createWalletClient({ account, chain: foundry, transport: http(url), pollingInterval: 25 });
  return wallet.extend(publicActions);
}
