// The users of the any-amount pool in a fault run. They go through the SDK as the app does, and after a failure or a
// reorg they do as a person would: look at the operation, and resume it if it is not done.

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Address, createWalletClient, http, parseEther, slice } from "viem";
import { foundry } from "viem/chains";
import type { AmountPool } from "../../protocol/deployment.ts";
import {
  type Client,
  createClient,
  createPhrase,
  memoryStore,
  type Plan,
  type Via,
} from "../../sdk/index.ts";
import { PUBLIC_CIRCUITS } from "../paths.ts";
import type { ServiceProcess } from "../spawn.ts";
import { queueOf, type TestStack } from "../test-stack.ts";
import type { Payment } from "./audit.ts";
import { logsOf, readLedger } from "./ledger.ts";
import { createSeededRandom, type SeededRandom } from "./random.ts";

type PayerOptions = {
  stack: TestStack;
  pool: AmountPool;
  rpcs: string[];
  /** By seat. The run replaces those that it restarts. */
  processes: ServiceProcess[];
  random: SeededRandom;
  /** How many groups of `PAYERS_PER_GROUP` there are. The payers of a group differ in what they do. */
  groups: number;
  /** Whether no block that has been mined so far will be undone. */
  isFinal(): boolean;
  /** Puts an address on every sequencer's deny list, or takes it off. */
  setDenied(address: Address, isDenied: boolean): Promise<void>;
};

/**
 * The stages of the payers' run. Each needs blocks to be mined, and resolves once its payments can no longer be
 * undone.
 */
export type Payers = {
  /** All that they have set out to pay. */
  payments: Payment[];
  underFaults(): Promise<unknown>;
  /** With no sequencer up, some pay from their own accounts. */
  duringOutage(): Promise<unknown>;
  /** They pay again from the change that the outage held up. */
  afterOutage(): Promise<unknown>;
  /** Stops all that is being sent, as closing the page would. */
  interrupt(): void;
  stop(): Promise<void>;
};

type Payer = Record<"awaitCommit" | "awaitShutOut" | "exit", () => Promise<void>> & {
  origin: Address;
  /** Makes `count` payments of odd amounts from its one note, as one operation. */
  pay(count: number, via: Via): Promise<void>;
};

export const PAYERS_PER_GROUP = 6;

const POLL_MS = 400;
const ATTEMPT_MS = 90_000;
/** The longest that a payer waits for one payment, commit or listing. */
const GOAL_MS = 420_000;

/** Resolves once each has deposited, for which the chain must be mining by itself. */
export async function startPayers(options: PayerOptions): Promise<Payers> {
  const { stack, pool, random, groups, isFinal, setDenied } = options;
  const client = await connect(options);
  const payments: Payment[] = [];
  const life = new AbortController();
  /** Stands for the open page. Aborting it stops every send. */
  let page = new AbortController();

  /** Calls `attempt` until it returns true. A failure is expected under faults, and is reported only if time runs out. */
  async function until(goal: string, attempt: () => Promise<boolean>): Promise<void> {
    let failure = "";
    for (const end = Date.now() + GOAL_MS; Date.now() < end; await setTimeout(POLL_MS, undefined, life)) {
      try {
        if (await attempt()) return;
      } catch (error) {
        failure = ` Its last failure: ${(error as Error).message}`;
      }
    }
    throw new Error(`A payer has waited in vain for ${goal}.${failure}`);
  }

  const holdsFinally = async (test: () => Promise<boolean>): Promise<boolean> =>
    isFinal() && (await test()) && isFinal();

  async function isPaid(recipients: readonly Address[]): Promise<boolean> {
    const spends = logsOf(await readLedger(stack.client, pool), "Withdrawn");
    return recipients.every((to) => spends.some(({ recipient }) => recipient === to));
  }

  async function createPayer(random: SeededRandom): Promise<Payer> {
    const freshAddress = (): Address => slice(random.hex(), 0, 20);
    const oddAmount = (least: string): bigint =>
      parseEther(least) + (BigInt(random.hex()) % parseEther(least));
    const origin = freshAddress();
    const signer = createWalletClient({ account: origin, chain: foundry, transport: http(stack.url) });
    const owner = await client.open({ phrase: createPhrase() });
    const hasNote = async (state: string): Promise<boolean> =>
      (await owner.notes()).some((note) => note.state === state);

    function send(plan: Plan): Promise<unknown> {
      // `AbortSignal.any` would let the timeout be collected before it fires.
      const attempt = new AbortController();
      page.signal.addEventListener("abort", () => attempt.abort(), { signal: attempt.signal });
      const timer = globalThis.setTimeout(() => attempt.abort(), ATTEMPT_MS);
      const accept = plan.warnings.map(({ code }) => code);
      return owner.send(plan, { accept, signer, signal: attempt.signal }).finally(() => {
        clearTimeout(timer);
        attempt.abort();
      });
    }

    /**
     * Sends and resumes a plan until it is paid. The SDK alone decides what to send again, so the audit shows if it
     * pays twice.
     */
    function complete(wanted: Payment[], makePlan: () => Promise<Plan>): Promise<void> {
      payments.push(...wanted);
      let id: string | undefined;
      return until(`its payment to ${wanted[0]?.to}`, async () => {
        const operation = (await owner.operations()).find((each) => each.id === id);
        if (operation?.state === "done") return holdsFinally(() => isPaid(wanted.map(({ to }) => to)));
        const plan = await (operation ? owner.planResume(operation.id, { resend: true }) : makePlan());
        id = plan.operation;
        await send(plan);
        return false;
      });
    }

    await stack.client.setBalance({ address: origin, value: parseEther("100") });
    await send(await owner.planDeposit({ token: null, amount: oddAmount("10"), pool: "any", from: origin }));
    const { openBatch } = await queueOf(stack, pool);

    return {
      origin,
      awaitCommit: () =>
        until(
          "its deposit's commit",
          async () =>
            (await hasNote("spendable")) &&
            holdsFinally(async () => (await queueOf(stack, pool)).committed > openBatch),
        ),
      awaitShutOut: () => until("its listing", async () => isFinal() && hasNote("shut-out")),
      pay(count, via) {
        const wanted = Array.from({ length: count }, () => ({
          origin,
          to: freshAddress(),
          amount: oddAmount("0.2"),
        }));
        const from = via === "account" ? origin : undefined;
        return complete(wanted, () => owner.planPayments({ token: null, payments: wanted, via, from }));
      },
      exit: () => complete([{ origin, to: origin }], () => owner.planExit({ from: origin })),
    };
  }

  /** What the first payers of each group do under faults. The others pay only during and after the outage. */
  const roles: ((payer: Payer) => Promise<void>)[] = [
    (payer) => payer.pay(1 + groups, "relayer"),
    (payer) => payer.pay(groups, "batched"),
    async ({ origin, pay, awaitShutOut, exit }) => {
      await pay(1, "relayer");
      await setDenied(origin, true);
      await awaitShutOut();
      await exit();
    },
    async ({ origin, pay, awaitCommit, awaitShutOut }) => {
      await awaitCommit();
      await setDenied(origin, true);
      // It keeps trying while it is listed, and so pays as soon as the pool lets it.
      await awaitShutOut();
      await Promise.all([pay(1, "relayer"), setTimeout(5 * POLL_MS).then(() => setDenied(origin, false))]);
    },
  ];

  const stop = (): Promise<void> => {
    life.abort();
    return client.stop();
  };
  const payers = await Promise.all(
    Array.from({ length: groups * PAYERS_PER_GROUP }, () => createPayer(createSeededRandom(random.hex()))),
  ).catch((error: unknown) => stop().then(() => Promise.reject(error)));
  const roleOf = (at: number): (typeof roles)[number] | undefined => roles[at % PAYERS_PER_GROUP];
  const outagePayers = payers.filter((_, at) => !roleOf(at));

  return {
    payments,
    underFaults: () => Promise.all(payers.map((payer, at) => roleOf(at)?.(payer) ?? payer.awaitCommit())),
    duringOutage: () => Promise.all(outagePayers.map((payer) => payer.pay(1, "account"))),
    afterOutage: () => Promise.all(outagePayers.map((payer) => payer.pay(1, "batched"))),
    interrupt() {
      page.abort();
      page = new AbortController();
    },
    stop,
  };
}

/**
 * The payers' client. A sequencer gets a new port at each start, so the client is given a fixed URL that is routed to
 * it.
 */
function connect({ stack, pool, rpcs, processes }: PayerOptions): Promise<Client> {
  const [apiUrl, ...otherRelayers] = processes.map((_, seat) => `${stack.url}/seats/${seat}`);
  const route: typeof fetch = async (input, init) => {
    const { pathname } = new URL(input instanceof Request ? input.url : input);
    const [, folder, name = "", ...rest] = pathname.split("/");
    if (folder === "circuits") return new Response(await readFile(join(PUBLIC_CIRCUITS, name)));
    if (folder !== "seats") return fetch(input, init);
    const url = await Promise.race([processes[Number(name)]?.url, undefined]);
    if (!url) throw new TypeError("The sequencer is starting.");
    return fetch([url, ...rest].join("/"), init);
  };
  const deployment = { ...stack.deployment, apiUrl, otherRelayers, pools: [], amountPools: [pool] };
  return createClient({ deployment, transport: rpcs, store: memoryStore(), fetch: route });
}
