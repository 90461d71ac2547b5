// Sends a plan from a terminal: flags give the consent, stderr shows the progress, and every wait has an end.
import type {
  Client,
  Operation,
  Owner,
  Plan,
  Progress,
  Signer,
  SlotpoolError,
  StepView,
  Warning,
  WarningCode,
} from "../sdk/index.ts";
import { poolAt } from "../sdk/plan.ts";
import { type ClientOptions, describeError } from "./client.ts";
import { warn } from "./output.ts";
import type { KeyOptions } from "./signer.ts";

/** The options that `withSendOptions` declares. */
export type SendOptions = ClientOptions & KeyOptions & { timeout?: number };

/** Gives `true` for a warning that the command's flags accept, and otherwise the advice with which it stops. */
export type Consent = (warning: Warning) => true | string;

/** A step that the chain shows. */
export type DoneStep = StepView & { state: "done" };

export const TIMEOUT_SECONDS = 600;

const STAGES: Partial<Record<Progress["stage"], string>> = {
  earlier: "Waiting for the account's earlier transaction",
  reset: "Clearing the token's allowance",
  approve: "Approving the token",
  change: "Waiting for change to be committed",
  keys: "Fetching the keys",
  witness: "Proving",
  sign: "Sending",
  relay: "Handing over to the relayer",
  wait: "Waiting for the chain",
  settle: "Waiting for the nodes to settle it",
};

type Sending = Pick<SendOptions, "timeout"> & {
  signer?: Signer;
  consent: Consent;
  /** Says how to go on with an operation that is cut short. */
  finish?: string;
};

type Watch = {
  /** Is aborted by Ctrl-C, and by a stage that lasts too long. */
  signal: AbortSignal;
  /** The stages that the send has reached. */
  stages: ReadonlySet<Progress["stage"]>;
  show(stage: Progress["stage"], detail?: string): void;
  /** Stops the clock until the next stage. */
  pause(): void;
  /** Why a send has ended. */
  reasonOf(error: SlotpoolError): string;
};

/** Shows each stage of a send on stderr, and allows it so many seconds. */
export function watchSending(seconds: number): Watch {
  const controller = new AbortController();
  const { signal } = controller;
  // These stay to the end, since npm passes a Ctrl-C on to a process that has already had it from the terminal.
  for (const name of ["SIGINT", "SIGTERM"])
    process.on(name, () => controller.abort("The command was stopped."));

  let timer: NodeJS.Timeout | undefined;
  let shown: string | undefined;
  const stages = new Set<Progress["stage"]>();
  return {
    signal,
    stages,
    show(stage, detail = "") {
      stages.add(stage);
      const line = `${STAGES[stage]}${detail}`;
      if (!STAGES[stage] || line === shown) return;
      shown = line;
      warn(line);
      // A first proof waits for nobody, so the clock starts after it.
      if (stage !== "witness" && stage !== "keys")
        timer ??= setTimeout(() => controller.abort(`The wait ended after ${seconds} s.`), seconds * 1000);
      timer?.refresh();
    },
    pause() {
      clearTimeout(timer);
      [timer, shown] = [undefined, undefined];
    },
    reasonOf: (error) => (error.code === "aborted" && signal.aborted ? signal.reason : describeError(error)),
  };
}

/** Sends a plan, and gives its steps once the chain shows them all. */
export async function send(
  client: Client,
  owner: Owner,
  plan: Plan,
  { signer, consent, timeout, finish = "The same command goes on with it." }: Sending,
): Promise<DoneStep[]> {
  const accept = acceptWarnings(plan, consent);
  const seconds = timeout ?? TIMEOUT_SECONDS + longestWait(client, plan);
  const { signal, stages, show, pause, reasonOf } = watchSending(seconds);
  function onProgress({ stage, position }: Progress): void {
    const at = plan.steps.findIndex((step) => step.position === position);
    show(stage, at >= 0 && plan.steps.length > 1 ? ` (${at + 1} of ${plan.steps.length})` : "");
  }

  const operation = await owner
    .send(plan, { accept, signer, signal, onProgress })
    .catch(async (error: SlotpoolError) => {
      const operations = await owner.operations().catch(() => []);
      const now = operations.find(({ id }) => id === plan.operation);
      if (now?.state === "done") return now;
      const why = reasonOf(error);
      const end = error.sent ? describeEnd(plan, now, why, finish) : `${why} ${describeUnsent(plan, stages)}`;
      throw new Error(end, { cause: error });
    })
    .finally(pause);
  return operation.steps.filter(
    (step): step is DoneStep =>
      step.state === "done" && plan.steps.some(({ position }) => position === step.position),
  );
}

/** The seconds for which a step may have to wait: for its change to be sealed, and then for its relayer. */
function longestWait({ deployment }: Client, { steps }: Plan): number {
  const forChange = steps.map(({ kind, pool }) =>
    kind === "payment" || kind === "exit" ? poolAt(deployment, pool).maxWait : 0,
  );
  return Math.max(...forChange) + Math.max(...steps.map(({ relayer }) => relayer?.quote.wait ?? 0));
}

/** Stops at once with every warning that is not accepted, so that a flag is never given for only half of what it accepts. */
export function acceptWarnings({ warnings }: Pick<Plan, "warnings">, consent: Consent): WarningCode[] {
  const refused = warnings.filter((warning) => consent(warning) !== true);
  if (refused.length > 0) {
    throw new Error([...refused.map(({ message }) => message), ...new Set(refused.map(consent))].join(" "));
  }
  for (const { message } of warnings) warn(`Warning: ${message}`);
  return warnings.map(({ code }) => code);
}

/** Says what this run has not sent. One that has paid nothing may still have followed one that did, or have approved a token. */
function describeUnsent({ steps }: Plan, stages: ReadonlySet<Progress["stage"]>): string {
  if (stages.has("earlier") || steps.some(({ repeats }) => repeats))
    return "What was sent before may still arrive: keep the file, and look at `slotpool status`.";
  return stages.has("approve") || stages.has("reset") ? "Nothing was paid." : "Nothing was sent.";
}

/** Says how far an operation got before it was cut short. Only the chain can say that something which was sent has failed. */
function describeEnd({ kind }: Plan, operation: Operation | undefined, why: string, finish: string): string {
  if (!operation || operation.state === "pending") {
    return `The ${kind} was sent, and may still arrive: look at \`slotpool status\`. ${why} ${finish}`;
  }
  const done = operation.steps.filter(({ state }) => state === "done").length;
  return `${why} The chain shows ${done} of the ${kind}'s ${operation.steps.length} transactions. ${finish}`;
}

/** The hashes of the steps' transactions. One is missing only if the RPC serves no logs, or if it was mined long before this run. */
export function transactionsOf(steps: readonly DoneStep[]): string[] {
  return [...new Set(steps.flatMap(({ transaction }) => transaction ?? []))];
}
