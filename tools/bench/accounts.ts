// Times three nodes, each in a process of its own, as they settle a backlog of full batches. The stages are the paper's:
// "witness" includes all that settling would take without a proof, and with "proof" it makes the whole.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { parseEther } from "viem";
import { generatePrivateKey } from "viem/accounts";
import * as z from "zod/mini";
import { median } from "../../bench/statistics.ts";
import type { Action } from "../../protocol/accounts/action.ts";
import { hideBalance, randomSalt } from "../../protocol/accounts/cipher.ts";
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { settleInClear } from "../../protocol/accounts/settlement.ts";
import { type AccountsContract, deploymentSchema } from "../../protocol/deployment.ts";
import { stopThreads } from "../../prover/engines.ts";
import { prove } from "../../prover/groth16.ts";
import type { Effort } from "../../services/node/settler.ts";
import {
  contractOf,
  createOwner,
  type Owner,
  openingBy,
  placeOf,
  readQueue,
  sendAction,
  transferBy,
} from "../accounts-owners.ts";
import { type AccountsStack, startAccountsStack } from "../accounts-stack.ts";
import { circuitFiles } from "../build/circuits.ts";
import { readCircuit } from "../keys-folder.ts";
import { withProgress } from "../progress.ts";
import { onLog } from "../spawn.ts";
import {
  type AccountsResult,
  formatAccounts,
  type Kind,
  type NetworkRow,
  PAPER,
  STAGES,
  type StageRow,
} from "./accounts-report.ts";
import { startDelayProxy } from "./delay-proxy.ts";

/** A node's log entry for one batch. */
type Proved = Effort & Record<"node" | "batch" | "paid", number> & { msg: string };

/** `settledAt` is when each batch was first seen on the chain. */
type Backlog = { proved: Proved[]; settledAt: number[] };

const TIMES = { maxWait: 86_400, commitDeadline: 86_400 };
const NODES = [0, 1, 2];
const BALANCE = parseEther("10");
const AMOUNT = parseEther("0.0123");
/** The batches of deposits, and of withdrawals. An account has one withdrawal at a time, and there are accounts for two batches. */
const MOST_OTHER_BATCHES = 2;
const MOST_PLAIN_PROOFS = 5;
const POLL_MS = 50;
const SETTLE_TIMEOUT_MS = 300_000;

export async function benchAccounts(options: {
  batches: number;
  delay: number[];
}): Promise<{ document: AccountsResult; text: string }> {
  const { batches } = options;
  const stack = await startAccountsStack(TIMES);
  try {
    const owners = await Promise.all(
      Array.from({ length: 2 * BATCH_ACTIONS }, () => createOwner(stack, generatePrivateKey())),
    );
    const openings = owners.map((owner) => openingBy(owner, BALANCE));
    await withProgress("Opening accounts", () => settleBacklog(stack, openings, 0));
    const plainProofMs = await withProgress("Proving alone", () =>
      timePlainProof(stack, owners, Math.min(batches, MOST_PLAIN_PROOFS)),
    );

    const others = Math.min(batches, MOST_OTHER_BATCHES);
    const kinds = [
      ...Array<Kind>(1 + batches).fill("transfer"),
      ...Array<Kind>(others).fill("deposit"),
      ...Array<Kind>(others).fill("withdrawal"),
    ];
    const [rows, networks]: [StageRow[], NetworkRow[]] = [[], []];
    for (const delayMs of options.delay) {
      const actions = kinds.flatMap((kind, batch) => batchOf(kind, owners, batch));
      const { proved, settledAt } = await withProgress(`Settling with ${delayMs} ms between the nodes`, () =>
        settleBacklog(stack, actions, delayMs),
      );
      const warm = (kind: Kind): Proved[] => proved.filter(({ batch }) => batch > 0 && kinds[batch] === kind);
      for (const kind of new Set(kinds)) rows.push(...stagesOf(warm(kind), kind, delayMs));
      const processorMs = Math.max(
        ...NODES.map((index) =>
          median(warm("transfer").flatMap(({ node, processorMs }) => (node === index ? processorMs : []))),
        ),
      );
      const seconds = ((settledAt[batches] as number) - (settledAt[0] as number)) / 1000;
      const transfersPerSecond = (batches * BATCH_ACTIONS) / seconds;
      networks.push({ delayMs, transfersPerSecond, processorMs, processorRatio: processorMs / plainProofMs });
    }
    const document = { batches, rows, networks, plainProofMs, paper: PAPER };
    return { document, text: formatAccounts(document) };
  } finally {
    await Promise.all([stack.close(), stopThreads()]);
  }
}

/** A full batch in which no account appears twice. The two halves of the owners act by turns. */
function batchOf(kind: Kind, owners: readonly Owner[], batch: number): Action[] {
  const half = (number: number): Owner[] => owners.filter((_, at) => at % 2 === number % 2);
  return half(batch).map((owner, at) =>
    kind === "transfer"
      ? transferBy(owner, (half(batch + 1)[at] as Owner).address, AMOUNT, randomSalt())
      : { kind, owner: owner.address, value: AMOUNT },
  );
}

/** Queues the actions, and only then starts the nodes. Batches are numbered from the first of these. */
async function settleBacklog(stack: AccountsStack, actions: Action[], delayMs: number): Promise<Backlog> {
  const { nextBatch: first } = await readQueue(stack);
  for (const action of actions)
    await stack.client.waitForTransactionReceipt({ hash: await sendAction(stack, action) });

  const network = await startNetwork(stack, delayMs);
  const { proved, settledAt }: Backlog = { proved: [], settledAt: [] };
  const processes = NODES.map((node) => stack.spawn(node, network.args));
  for (const [node, child] of processes.entries()) {
    onLog<Proved>(child, (entry) => {
      if (entry.msg === "Proved a settlement") proved.push({ ...entry, node, batch: entry.batch - first });
    });
  }
  try {
    await Promise.all(processes.map(({ url }) => url));
    for (const start = performance.now(); settledAt.length < actions.length / BATCH_ACTIONS; ) {
      await setTimeout(POLL_MS);
      const { nextBatch } = await readQueue(stack);
      while (first + settledAt.length < nextBatch) settledAt.push(performance.now());
      if (performance.now() > (settledAt.at(-1) ?? start) + SETTLE_TIMEOUT_MS)
        throw new Error(`The nodes do not settle batch ${nextBatch}.`);
    }
  } finally {
    await Promise.all(processes.map((child) => child.stop()));
    network.close();
  }
  if (proved.some(({ paid }) => paid !== 2 ** BATCH_ACTIONS - 1))
    throw new Error("An action was not paid, so the times are not those of full batches.");
  return { proved, settledAt };
}

/** Gives the options with which the nodes reach each other through delaying proxies. Their RPC is not delayed. */
async function startNetwork(
  stack: AccountsStack,
  delayMs: number,
): Promise<{ args: string[]; close(): void }> {
  if (delayMs === 0) return { args: [], close() {} };
  const contract = contractOf(stack);
  const proxies = await Promise.all(
    contract.nodes.map(({ url }) => startDelayProxy(Number(new URL(url).port), delayMs)),
  );
  const nodes = contract.nodes.map((node, at) => ({ ...node, url: proxies[at]?.url }));
  const deployment = { ...stack.deployment, accounts: [{ ...contract, nodes } as AccountsContract] };
  const file = join(stack.folder, "delayed.json");
  await writeFile(file, JSON.stringify(z.encode(deploymentSchema, deployment)));
  return {
    args: ["--deployment", file],
    close() {
      for (const proxy of proxies) proxy.close();
    },
  };
}

/** Each figure is the median over the nodes and the batches. */
function stagesOf(efforts: readonly Effort[], kind: Kind, delayMs: number): StageRow[] {
  const figures = {
    "without proof": (each: Effort) => [each.outcomeMs, each.outcomeRounds, each.outcomeBytes],
    witness: (each: Effort) => [
      each.outcomeMs + each.witnessMs,
      each.rounds - each.proofRounds,
      each.bytes - each.proofBytes,
    ],
    proof: (each: Effort) => [each.proofMs, each.proofRounds, each.proofBytes],
    "in all": (each: Effort) => [each.outcomeMs + each.witnessMs + each.proofMs, each.rounds, each.bytes],
  };
  return STAGES.map((stage) => {
    const middle = (at: number): number => median(efforts.map((each) => figures[stage](each)[at] as number));
    return { delayMs, kind, stage, ms: middle(0), rounds: middle(1), bytes: middle(2) };
  });
}

/** The median processor time that someone with every key takes to prove a batch of transfers, after one to warm up. */
async function timePlainProof(stack: AccountsStack, owners: readonly Owner[], runs: number): Promise<number> {
  const circuit = await readCircuit(circuitFiles("settle"), "settle");
  const keys = new Map(owners.map(({ address, key }) => [address, key]));
  const accounts = new Map(
    owners.map(({ address, publicKey, key }) => [
      address,
      { publicKey, hidden: hideBalance(key, 1n, BALANCE) },
    ]),
  );
  const task = {
    ...placeOf(stack),
    batch: 0,
    caller: contractOf(stack).nodes[0].address,
    accounts,
    actions: batchOf("transfer", owners, 0),
    dropped: 0,
    batchSalt: randomSalt(),
  };
  const { statement } = settleInClear(task, (owner) => keys.get(owner) as bigint);
  const times: number[] = [];
  for (let run = 0; run <= runs; run++) {
    const usage = process.cpuUsage();
    const { engine } = await prove(circuit, statement, undefined, "fast");
    if (engine !== "fast") throw new Error("The fast prover failed, so there is no proof to compare with.");
    const { user, system } = process.cpuUsage(usage);
    times.push((user + system) / 1000);
  }
  return median(times.slice(1));
}
