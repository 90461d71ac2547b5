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

export type PayerOptions = {
  stack: TestStack;
  pool: AmountPool;
  rpcs: string[];
  /** By seat. The run replaces those that it restarts. */
  processes: ServiceProcess[];
  random: SeededRandom;
  /** How many users play each part. */
  troupes: number;
  /** Whether no block that has been mined so far will be undone. */
  isFinal(): boolean;
  /** Puts an address on every sequencer's deny list, or takes it off. */
  setDenied(address: Address, isDenied: boolean): Promise<void>;
};

/** Each stage resolves once the chain shows all of it for good, and needs blocks to be mined meanwhile. */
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

export const PAYERS_PER_TROUPE = 6;

const POLL_MS = 400;
const ATTEMPT_MS = 90_000;
/** The longest that one thing that a payer wants may take. */
const GOAL_MS = 420_000;

/** Resolves once each has deposited, for which the chain must be mining by itself. */
export async function startPayers(options: PayerOptions): Promise<Payers> {
  const { stack, pool, random, troupes, isFinal, setDenied } = options;
  const client = await connect(options);
  const payments: Payment[] = [];
  const life = new AbortController();
  let page = new AbortController();

  /** Calls `attempt` until it returns true. A failure is expected under faults, and is told only if time runs out. */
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

  const holdsForGood = async (test: () => Promise<boolean>): Promise<boolean> =>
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

    /** Whether to send again is left to the SDK alone, so that the audit shows if it would pay twice. */
    function complete(wanted: Payment[], makePlan: () => Promise<Plan>): Promise<void> {
      payments.push(...wanted);
      let id: string | undefined;
      return until(`its payment to ${wanted[0]?.to}`, async () => {
        const operation = (await owner.operations()).find((each) => each.id === id);
        if (operation?.state === "done") return holdsForGood(() => isPaid(wanted.map(({ to }) => to)));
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
            holdsForGood(async () => (await queueOf(stack, pool)).committed > openBatch),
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

  const parts: ((payer: Payer) => Promise<void>)[] = [
    (payer) => payer.pay(1 + troupes, "relayer"),
    (payer) => payer.pay(troupes, "batched"),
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
    Array.from({ length: troupes * PAYERS_PER_TROUPE }, () => createPayer(createSeededRandom(random.hex()))),
  ).catch((error: unknown) => stop().then(() => Promise.reject(error)));
  const partOf = (at: number): (typeof parts)[number] | undefined => parts[at % PAYERS_PER_TROUPE];
  const latecomers = payers.filter((_, at) => !partOf(at));

  return {
    payments,
    underFaults: () => Promise.all(payers.map((payer, at) => partOf(at)?.(payer) ?? payer.awaitCommit())),
    duringOutage: () => Promise.all(latecomers.map((payer) => payer.pay(1, "account"))),
    afterOutage: () => Promise.all(latecomers.map((payer) => payer.pay(1, "batched"))),
    interrupt() {
      page.abort();
      page = new AbortController();
    },
    stop,
  };
}

/** A sequencer gets a new port at each start, so the client knows it by a name under the chain's URL. */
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
