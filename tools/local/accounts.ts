// The local stack's private accounts. They are set up while the page is already served, and their three nodes run as an
// operator's do: each in a process of its own, with its own key and no other.
import { join } from "node:path";
import getPort from "get-port";
import type { Address } from "viem";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import type { AccountsContract, Deployment } from "../../protocol/deployment.ts";
import { createChild } from "../../services/child.ts";
import { describeFailure } from "../../services/failure.ts";
import { connect } from "../anvil.ts";
import { compileOwn } from "../build/circuits.ts";
import { saveDeployment } from "../deploy/deployment-file.ts";
import { withProgress } from "../progress.ts";
import { type ServiceProcess, spawnService } from "../spawn.ts";
import type { Queue } from "./chain.ts";
import type { DataFolder, LocalAccounts, LocalDeployment } from "./data-folder.ts";
import { createWallet, deployLocalAccounts } from "./deploy.ts";
import type { SettleKeysChild } from "./keys-child.ts";
import { DEMO_PAYEES, localNodeOptions } from "./settings.ts";

type AccountsOptions = {
  data: DataFolder;
  stack: LocalDeployment;
  /** The pools' deployment, with the RPC for services. */
  deployment: Deployment;
  denyLists: string[];
  /** Saves the chain. */
  save(): Promise<void>;
};

export type RunningAccounts = {
  /** Sets up what the data folder lacks, and starts the nodes. A failure is printed, and the pools go on. */
  start(): Promise<void>;
  /** What deployment.json says of the accounts now, with the nodes at these URLs. */
  describe(urlOf: (index: number) => string): Pick<Deployment, "accounts" | "accountsProgress" | "demo">;
  /** The contracts whose actions may wait for the chain's clock. */
  queues(): Queue[];
  /** Where the nodes listen. */
  nodeUrls(): string[];
  stop(): Promise<void>;
};

type Deployed = Omit<LocalAccounts, "payees">;

export function createAccounts({
  data,
  stack,
  deployment,
  denyLists,
  save,
}: AccountsOptions): RunningAccounts {
  const chain = { url: deployment.rpcUrl, client: connect(deployment.rpcUrl) };
  const builder = createChild<SettleKeysChild>(join(import.meta.dirname, "keys-child.ts"));
  const stopping = new AbortController();
  const { signal } = stopping;
  let progress: string | undefined = "Starting the accounts";
  let deployed: Deployed | undefined = stack.accounts;
  let saved = stack.accounts;
  let urls: string[] = [];
  let nodes: ServiceProcess[] = [];

  function step<T>(title: string, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    progress = title;
    return withProgress(title, work);
  }

  /** Resolves once all three serve, with the deployment that they were given, which has their own ports as URLs. */
  async function startNodes(accounts: Deployed): Promise<Deployment> {
    const ports = await Promise.all(accounts.nodeKeys.map(() => getPort({ host: "127.0.0.1" })));
    urls = ports.map((port) => `http://127.0.0.1:${port}`);
    const contracts = withNodes(accounts, (index) => urls[index] as string);
    const direct = { ...deployment, pools: [], amountPools: [], accounts: contracts };
    const { nodesDeployment, operators } = data.paths;
    await saveDeployment(nodesDeployment, direct);
    signal.throwIfAborted();

    const args = ["--deployment", nodesDeployment, "--keys", operators, ...localNodeOptions(denyLists)];
    nodes = accounts.nodeKeys.map((key, index) =>
      spawnService("node", [...args, "--port", String(ports[index]), "--json"], {
        SLOTPOOL_KEY: key,
        SLOTPOOL_RPC: undefined,
      }),
    );
    await Promise.all(nodes.map(({ url }) => url));
    return direct;
  }

  /** Rejects once a node has ended. */
  async function awaitNodeExit(): Promise<never> {
    const index = await Promise.race(nodes.map(({ exited }, at) => exited.then(() => at)));
    throw new Error(`Node ${index + 1} of 3 has stopped, and is not restarted.`);
  }

  /** Opens each payee's accounts as any owner does. Their phrases are thrown away. */
  async function openPayees(direct: Deployment): Promise<Address[]> {
    const { createClient, createPhrase, memoryStore } = await import("../../sdk/index.ts");
    const options = { store: memoryStore(), sequencers: [], prefetchKeys: false, pollMs: 200 };
    const client = await createClient({ ...options, deployment: direct });
    async function openOne(): Promise<Address> {
      const [signer, phrase] = [await createWallet(chain), createPhrase()];
      const address = signer.account.address.toLowerCase() as Address;
      const queued = [];
      for (const { token } of direct.accounts ?? []) {
        const account = await client.openAccount({ address, token, phrase });
        const plan = await account.planOpen();
        await account.send(plan, { signer, until: "queued" });
        queued.push({ account, plan });
      }
      for (const { account, plan } of queued) await account.send(plan, { signer });
      return address;
    }
    const opening = Promise.all(Array.from({ length: DEMO_PAYEES }, openOne));
    return Promise.race([opening, awaitNodeExit()]).finally(client.stop);
  }

  /**
   * Makes the keys, deploys the accounts, opens the payees and saves it all. If it is killed, the next start begins
   * anew.
   */
  async function setUp(): Promise<void> {
    progress = "Compiling the accounts' circuit";
    await compileOwn("settle");
    const { served, operators } = data.paths;
    await step("Making the accounts' keys", () => builder.call({ served, operators }).finally(builder.stop));
    const fresh = await step("Deploying the accounts", () => deployLocalAccounts(chain, data, stack));
    deployed = fresh;
    const direct = await step("Starting the three nodes", () => startNodes(fresh));
    const accounts = { ...fresh, payees: await step("Opening the demo accounts", () => openPayees(direct)) };
    await save();
    signal.throwIfAborted();
    await data.writeStack({ ...stack, accounts });
    saved = accounts;
  }

  async function stopProcesses(): Promise<void> {
    builder.stop();
    // A node keeps nothing, so it has nothing to finish.
    await Promise.all(nodes.map((node) => node.stop("SIGKILL")));
  }

  return {
    async start() {
      try {
        const kept = stack.accounts;
        await (kept ? step("Starting the three nodes", () => startNodes(kept)) : setUp());
        progress = undefined;
        console.error("Private accounts are ready.");
        await awaitNodeExit();
      } catch (error) {
        progress = undefined;
        if (signal.aborted) return;
        const outcome = saved
          ? "Until the next start no action of an account is settled, and owners can only take their money out alone."
          : "Until the next start there are no private accounts.";
        console.error(`${describeFailure(error)} ${outcome} The pools go on.`);
        if (saved) return;
        deployed = undefined;
        await stopProcesses();
      }
    },
    describe(urlOf) {
      if (progress || !saved) return { accountsProgress: progress };
      const { demo } = deployment;
      return { accounts: withNodes(saved, urlOf), demo: demo && { ...demo, payees: saved.payees } };
    },
    queues: () => deployed?.contracts ?? [],
    nodeUrls: () => urls,
    stop() {
      stopping.abort();
      return stopProcesses();
    },
  };
}

function withNodes({ nodeKeys, contracts }: Deployed, urlOf: (index: number) => string): AccountsContract[] {
  const nodes = nodeKeys.map((key, index) => ({ ...nodeOf(key), url: urlOf(index) }));
  return contracts.map((contract) => ({ ...contract, nodes: nodes as AccountsContract["nodes"] }));
}
