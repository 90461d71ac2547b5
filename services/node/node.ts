// The node process: one of the three that settle private accounts. It connects a follower, links and a settler for each
// contract that names it, serves its API, and watches their health. Its private key is all that it must keep.
import type { Logger } from "pino";
import { type Address, createClient, type Hex } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { readContract } from "viem/actions";
import { readProgram } from "../../mpc/program.ts";
import { accountsAbi } from "../../protocol/abi.ts";
import { nodeSecret, publicKeyOf } from "../../protocol/accounts/keys.ts";
import type { AccountsSnapshot } from "../../protocol/accounts/state.ts";
import type { Circuit } from "../../protocol/circuits.ts";
import { type AccountsContract, chainOf, type Deployment } from "../../protocol/deployment.ts";
import { toVerifyingKey, verifyingKeyHash } from "../../protocol/proof.ts";
import { startKernel } from "../../prover/kernel/kernel.ts";
import { loadTreeHashes } from "../../prover/kernel/tree-hashes.ts";
import { readProvingKey } from "../../prover/proving-key.ts";
import { accountsSystem } from "../../sdk/chain/accounts.ts";
import { createFailover } from "../../sdk/chain/failover.ts";
import { createFollower } from "../../sdk/chain/follower.ts";
import { findDataFee, readMarket } from "../../sdk/chain/gas.ts";
import { shareReads } from "../../sdk/chain/shared-reads.ts";
import type { Confirmations } from "../confirmations.ts";
import { createApi, httpError, type Service } from "../http.ts";
import { keepUp } from "../keep-up.ts";
import { memoryLedger } from "../ledger.ts";
import { createLoops } from "../loops.ts";
import { createMonitor } from "../monitor.ts";
import { watchOperator } from "../operator-health.ts";
import { createPace } from "../pace.ts";
import { createRateLimit } from "../rate-limits.ts";
import { checkHasList, type ListSettings, openLists } from "../screening/lists.ts";
import { createSender, POLLS_PER_REPEAT, type Wallet } from "../sender.ts";
import { createLinks, type Links, peerPath } from "./links.ts";
import { waitingBatches } from "./schedule.ts";
import { createSettler, type Settler } from "./settler.ts";
import { createShareRoute } from "./shares.ts";

export type NodeOptions = {
  deployment: Deployment;
  privateKey: Hex;
  /** The `settle` circuit, and its solver's program. */
  circuit: Circuit;
  solver: Uint8Array;
  rpcUrls: string[];
  lists: ListSettings;
  confirmations: Confirmations;
  /** The most that seals and settlements may cost beyond their fees in a day, in wei. */
  dailyLoss: bigint;
  pollMs: number;
  behindProxy: boolean;
  log: Logger;
};

type Served = { address: Address; latest(): AccountsSnapshot; links: Links; settler: Settler };

const MAX_BODY_BYTES = 8192;
const SHARE_RATE = { perClient: 30, overall: 1200, seconds: 60 };
/** The account counts as empty once it cannot pay for this much gas, which is several full settlements. */
const RESERVE_GAS = 10_000_000n;

export async function startNode(options: NodeOptions): Promise<Service> {
  const { deployment, privateKey, circuit, pollMs, log } = options;
  const { chainId } = deployment;
  checkHasList("node", deployment, options.lists);
  const loops = createLoops(log);
  const { signal } = loops;
  const failover = createFailover(options.rpcUrls, chainId, { signal });
  const account = privateKeyToAccount(privateKey);
  const wallet = createClient({ account, chain: chainOf(deployment), transport: failover.transport });
  const secret = nodeSecret(privateKey);
  const contracts = await findContracts(options, wallet, publicKeyOf(secret));

  const lists = await openLists(undefined, options.lists, Date.now, signal);
  const ledger = memoryLedger(options.dailyLoss);
  const sender = createSender(wallet, {
    ledger,
    signal,
    dataFee: await findDataFee(wallet),
    patienceMs: POLLS_PER_REPEAT * pollMs,
    onStuck: () => failover.switchFrom(failover.current()),
  });
  const pace = createPace({ deployment, pollMs, signal, isSending: sender.isSending });
  const shared = shareReads(wallet, chainId);
  const { keccak } = await loadTreeHashes();
  const prover = {
    program: readProgram(options.solver),
    key: readProvingKey(circuit.zkey),
    kernel: await startKernel(),
  };

  const monitor = createMonitor(loops);
  const limit = createRateLimit("requests", SHARE_RATE, options.behindProxy);
  const api = createApi(log, MAX_BODY_BYTES).use(monitor.count).route("/", monitor.routes);
  const served: Served[] = [];
  for (const { contract, index } of contracts) {
    const { address, nodes } = contract;
    const place = { chainId, contract: address };
    const follower = createFollower(accountsSystem(contract, keccak), { rpc: wallet, shared });
    const catchUp = keepUp(follower, { failover, pace, pollMs });
    function latest(): AccountsSnapshot {
      const reading = follower.latest();
      if (!reading) throw httpError(503, "The node has not caught up with the chain.");
      return reading.snapshot;
    }
    const links = createLinks(place, nodes, index, secret);
    const own = { place, contract, index, secret, latest };
    const refresh = (): Promise<AccountsSnapshot> => catchUp().then(latest);
    const settler = createSettler({
      ...options,
      ...own,
      refresh,
      links,
      prover,
      lists,
      wallet,
      sender,
      signal,
    });
    served.push({ address, latest, links, settler });

    const giveShare = createShareRoute(own);
    api.post(`/accounts/${address}/share`, (c) => limit(c).then(() => giveShare(c)));
    // Whatever fails here fails again in the loop, which reports it.
    await catchUp().catch(() => {});
    loops.start(`Following ${address}`, 0, async () => (await pace.next()) && catchUp());
    loops.start(`Sealing ${address}`, pollMs, settler.seal);
    loops.start(`Settling ${address}`, pollMs, settler.settle);
    loops.start(`Taking turns ${address}`, pollMs, settler.checkSending);
  }

  loops.start("Sending", pollMs, sender.tend);
  loops.start("Reading the lists", pollMs, lists.reload);
  watchOperator(
    { deployment, rpc: wallet, account: sender.address, ledger, lists, loops, monitor, pollMs },
    {
      reserve: async () => RESERVE_GAS * (await readMarket(wallet)).price,
      blockTimes: () => served.map(({ latest }) => latest().clock.now),
    },
  );

  const gauge = (name: string, help: string, read: (each: Served) => number): void =>
    monitor.gauge(name, help, "contract", () => served.map((each) => [each.address, read(each)]));
  gauge("indexed_block", "The last block that is checked", ({ latest }) => latest().clock.block);
  gauge("accounts", "Open accounts", ({ latest }) => latest().state.accounts.size);
  gauge("next_batch", "One past the last settled batch", ({ latest }) => latest().state.nextBatch);
  gauge(
    "waiting_batches",
    "Sealed batches that can still be settled",
    ({ latest }) => waitingBatches(latest()).length,
  );
  gauge("settlement_seconds", "What the last settlement took to compute", ({ settler }) => {
    const { outcomeMs = 0, witnessMs = 0, proofMs = 0 } = settler.lastEffort() ?? {};
    return (outcomeMs + witnessMs + proofMs) / 1000;
  });

  return {
    api,
    upgrade({ url }, socket) {
      socket.on("error", () => {});
      for (const { address, links } of served)
        for (const from of [0, 1])
          if (url?.endsWith(peerPath(address, from))) return links.accept(from, socket);
      socket.destroy();
    },
    failed: new Promise(() => {}),
    async stop() {
      const stopped = loops.stop();
      for (const { links } of served) links.stop();
      await Promise.all([stopped, prover.kernel.stop()]);
    },
  };
}

/** The contracts that name this node, and its index in each. Throws if its keys are not theirs. */
async function findContracts(
  { deployment, circuit }: NodeOptions,
  wallet: Wallet,
  publicKey: Hex,
): Promise<{ contract: AccountsContract; index: number }[]> {
  const own = wallet.account.address.toLowerCase();
  const contracts = (deployment.accounts ?? [])
    .map((contract) => ({ contract, index: contract.nodes.findIndex(({ address }) => address === own) }))
    .filter(({ index }) => index >= 0);
  if (contracts.length === 0) throw new Error(`The deployment has no accounts with the node ${own}.`);
  for (const { contract, index } of contracts) {
    const { address } = contract;
    if (contract.nodes[index]?.publicKey !== publicKey)
      throw new Error(
        `The accounts ${address} have another public key for this node than \`slotpool node-id\` gives.`,
      );
    const keyHash = await readContract(wallet, { address, abi: accountsAbi, functionName: "settleKeyHash" });
    if (keyHash !== verifyingKeyHash(toVerifyingKey(circuit.verificationKey)))
      throw new Error(`The settle key does not belong to the accounts ${address}.`);
  }
  return contracts;
}
