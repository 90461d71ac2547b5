// The local stack: a chain, pools, a sequencer, accounts and their nodes, the results service and the app, on one port.
import { writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { pino } from "pino";
import { allPools, isAmountPool } from "../../protocol/deployment.ts";
import { closeServer, listen } from "../../services/http.ts";
import { createLoops } from "../../services/loops.ts";
import { startResults } from "../../services/results/results.ts";
import { readList } from "../../services/screening/read-list.ts";
import { startSequencer } from "../../services/sequencer/sequencer.ts";
import { build } from "../build/build.ts";
import { readCircuit } from "../keys-folder.ts";
import { defaultDataFolder } from "../paths.ts";
import { withProgress } from "../progress.ts";
import { serveOnLoopback, serveUntilStopped } from "../serve.ts";
import { createAccounts } from "./accounts.ts";
import { hasWaitingEntries, type Queue, startChain } from "./chain.ts";
import { openDataFolder } from "./data-folder.ts";
import { addAmountPools, deployLocalPools } from "./deploy.ts";
import { createGateway, createRpc, deploymentAt } from "./gateway.ts";
import { localLists, localPrices } from "./settings.ts";
import { builtSite, liveSite } from "./site.ts";

type LocalOptions = {
  port: number;
  data?: string;
  denyList?: string;
  reset?: boolean;
  dev?: boolean;
  accounts: boolean;
};

const POLL_MS = 400;
const LAST_SAVE_MS = 600_000;
/** A long chain takes seconds to save. Between routine saves the stack rests for this many times as long. */
const RESTS_PER_SAVE = 10;
const MINE = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "evm_mine", params: [] });

/** Builds what is missing, and runs the stack until it is stopped. */
export function runLocalStack(options: LocalOptions, onReady: (url: string) => void): Promise<never> {
  return serveUntilStopped(async (defer) => {
    // The options are checked first, before a long build and before anything is deleted.
    if (options.denyList) await readList(options.denyList, { mayBeBlank: true });
    let app = new Hono().all("*", (c) => c.text("Slotpool is starting.", 503, { refresh: "2" }));
    const server = await listen(
      getRequestListener((request, env) => app.fetch(request, env)),
      options.port,
    );
    defer(() => closeServer(server));
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const data = await openDataFolder(resolve(options.data ?? defaultDataFolder("local")));
    defer(data.close);

    await build({ site: !options.dev, accounts: false });

    const kept = options.reset ? undefined : await data.readStack();
    if (!kept) await data.clear();
    const chain = await startChain(data.paths.chain);
    defer(() => chain.save().finally(chain.stop), LAST_SAVE_MS);
    // A data folder that has no any-amount pools gains them. New pools are listed only after the chain is saved, so a
    // start that is killed in between leaves nothing half made: the next one deploys others.
    const stack = kept?.deployment.amountPools
      ? kept
      : await withProgress("Deploying and seeding the pools", async () =>
          addAmountPools(chain, data, kept ?? (await deployLocalPools(chain, data))),
        );
    await chain.save();
    if (stack !== kept) await data.writeStack(stack);

    const { pools, demo } = stack.deployment;
    const all = allPools(stack.deployment);
    const isWaiting = async (among: Queue[]): Promise<boolean> =>
      (await Promise.all(among.map((queue) => hasWaitingEntries(chain.client, queue)))).includes(true);
    const log = pino({ level: "warn", base: null }, process.stderr);
    const loops = createLoops(log);
    defer(loops.stop);
    loops.start("Saving the chain", POLL_MS, async () => {
      const start = performance.now();
      await chain.save();
      await setTimeout(RESTS_PER_SAVE * (performance.now() - start), undefined, { signal: loops.signal });
    });
    // The services get an RPC of their own. Its answers do not wait for a save, but it takes no transaction during one.
    const rpc = await serveOnLoopback(createRpc(chain));
    defer(rpc.close);
    const deployment = { ...deploymentAt(url, stack), rpcUrl: rpc.url };
    const denyLists = [data.paths.demoList, ...(options.denyList ? [options.denyList] : [])];
    const accounts = options.accounts
      ? createAccounts({ data, stack, deployment, denyLists, save: chain.save })
      : undefined;
    const queues = (): Queue[] => [...all, ...(accounts?.queues() ?? [])];
    loops.start("Mining", 1000, async () => (await isWaiting(queues())) && chain.request(MINE));

    await writeFile(data.paths.demoList, `# The demo account that is refused\n${demo?.deniedAccount}\n`);
    const sequencer = await withProgress("Starting the sequencer", async () =>
      startSequencer({
        deployment,
        privateKey: stack.sequencerKey,
        slotCircuit: await readCircuit(data.paths.operators, "slot"),
        rpcUrls: [rpc.url],
        storage: { folder: data.paths.database },
        lists: localLists(denyLists),
        confirmations: 0,
        holdSeconds: 0,
        // Every tab and test on this machine counts as one client.
        requestsPerMinute: 100_000,
        ...localPrices(pools),
        pollMs: POLL_MS,
        log,
      }),
    );
    defer(sequencer.stop);
    const results = await startResults({ storage: { folder: data.results }, log });
    defer(results.stop);
    if (stack !== kept) {
      const seeded = kept ? all.filter(isAmountPool) : all;
      await withProgress("Committing the demo deposits", async () => {
        while (await isWaiting(seeded)) await setTimeout(POLL_MS);
      });
    }

    const site = options.dev ? await liveSite(server) : builtSite();
    app = createGateway({
      stack,
      chain,
      accounts,
      api: sequencer.api,
      results: results.api,
      log,
      circuits: data.paths.served,
      site,
    });
    onReady(url);
    if (accounts) defer(accounts.stop);
    void accounts?.start();

    const exited = chain.exited.then(() => new Error("anvil stopped. Start again: the chain is saved."));
    throw await Promise.race([exited, sequencer.failed, results.failed]);
  });
}
