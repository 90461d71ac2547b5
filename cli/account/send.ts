// Sends a private account's plans from a terminal. Only the chain can say that one which was sent has failed.

import { isDeepStrictEqual } from "node:util";
import { describeAmount } from "../../protocol/amount.ts";
import type {
  Account,
  AccountPlan,
  AccountView,
  Client,
  Remedy,
  SlotpoolError,
  WarningCode,
} from "../../sdk/index.ts";
import { CHECK_DATA_FOLDER } from "../client.ts";
import { warn } from "../output.ts";
import { acceptWarnings, TIMEOUT_SECONDS, watchSending } from "../send.ts";
import { openSigner } from "../signer.ts";
import type { AccountOptions } from "./open.ts";
import { currentView, printAccount } from "./show.ts";

export type ActionOptions = AccountOptions & { wait?: boolean; again?: boolean };

const NAMES: Record<AccountPlan["kind"], string> = {
  open: "opening",
  deposit: "deposit",
  transfer: "transfer",
  withdrawal: "withdrawal",
  seal: "seal",
  reclaim: "reclaim",
  settle: "settlement",
  cancel: "cancellation",
  collect: "collection",
  "collect-fees": "collection of fees",
};

const LOOK = "`slotpool account history` shows what becomes of it.";
const AGAIN = "If a second one is meant, give --again.";

/** What to do about a warning that is not of a repeat. */
const ADVICE: Partial<Record<WarningCode, string>> = {
  "no-record": CHECK_DATA_FOLDER,
  uncovered: "To withdraw it all the same, give --again.",
};

/** Gives a function that sends a plan and returns its transaction's hash, or no hash if another run has sent it. */
async function openSender(
  client: Client,
  account: Account,
  options: ActionOptions,
): Promise<(plan: AccountPlan) => Promise<string[]>> {
  const { signer } = await openSigner(client, options);
  const { timeout = TIMEOUT_SECONDS + account.contract.maxWait, wait, again } = options;
  const { signal, stages, show, pause, reasonOf } = watchSending(timeout);

  async function describeEnd({ kind }: AccountPlan, error: SlotpoolError): Promise<string> {
    const why = reasonOf(error);
    if (!error.sent)
      return `${why} Nothing was ${stages.has("approve") || stages.has("reset") ? "paid" : "sent"}.`;
    if (error.code === "void") {
      const { remedies } = await account.view();
      return remedies.length > 0 ? `${why} \`slotpool account rescue\` gets back what is owed.` : why;
    }
    const state = stages.has("settle")
      ? "is queued, and the nodes may still settle it"
      : "was sent, and may still arrive";
    return `The ${NAMES[kind]} ${state}. ${why} ${LOOK}`;
  }

  return async (plan) => {
    const accept = acceptWarnings(plan, ({ code }) => again || (ADVICE[code] ?? AGAIN));
    const until = wait ? "settled" : "queued";
    const { transaction } = await account
      .send(plan, { accept, signer, signal, until, onProgress: ({ stage }) => show(stage) })
      .catch(async (error: SlotpoolError) => {
        throw new Error(await describeEnd(plan, error), { cause: error });
      })
      .finally(pause);
    return transaction ? [transaction] : [];
  };
}

/** Sends an open, a deposit, a transfer or a withdrawal, and prints the result. */
export async function sendAction(
  client: Client,
  account: Account,
  plan: AccountPlan,
  options: ActionOptions,
): Promise<void> {
  const { kind, amount, payments } = plan;
  const unfinished = (await account.operations()).filter(
    (each) =>
      each.isUnfinished &&
      isDeepStrictEqual([each.kind, each.amount, each.payments], [kind, amount, payments]),
  );
  if (unfinished.length > 0 && !options.again)
    throw new Error(
      `An earlier, equal ${NAMES[kind]} was cut short here, and may have arrived or still may. ${LOOK} ${AGAIN}`,
    );
  for (const { operation } of unfinished) await account.dismiss(operation);

  const transactions = await (await openSender(client, account, options))(plan);
  const end = options.wait ? "is settled" : "is queued";
  const sum = (value: bigint): string => describeAmount(value, account.contract);
  const lines =
    kind === "transfer"
      ? payments.map((each) => `The transfer of ${sum(each.amount)} to ${each.to} ${end}.`)
      : [
          `The ${NAMES[kind]}${amount > 0n ? ` ${kind === "open" ? "with" : "of"} ${sum(amount)}` : ""} ${end}.`,
        ];
  const sent = transactions.map((hash) => `It was sent in ${hash}.`);
  printAccount(options, account, await account.view(), { transactions, lines: [...lines, ...sent] });
}

/** Carries out every remedy that the account has now. One may lead to another, as a payout that is credited does. */
export async function rescue(
  client: Client,
  account: Account,
  options: AccountOptions & { cancel?: boolean },
): Promise<void> {
  const send = await openSender(client, account, options);
  const [transactions, lines]: [string[], string[]] = [[], []];
  const nextOf = ({ remedies }: AccountView): Remedy | undefined =>
    remedies.find(({ kind }) => kind !== (options.cancel ? "settle" : "cancel"));

  let view = await currentView(account);
  for (let remedy = nextOf(view); remedy; remedy = nextOf(view)) {
    warn(`Preparing the ${NAMES[remedy.kind]}`);
    transactions.push(...(await send(await account.planRemedy(remedy))));
    view = await account.view();
    lines.push(describeRemedy(account, view, remedy));
  }

  const next = view.history.find(({ kind, state }) => kind !== "received" && state === "queued");
  if (next?.state === "queued") {
    const seconds = 1 + (next.sealed ? next.expiresAt : next.sealableAt) - view.now;
    lines.push(`An action still waits for the nodes. Unless they settle it, run this again in ${seconds} s.`);
  }
  if (lines.length === 0) lines.push("There is nothing to rescue.");
  printAccount(options, account, view, { transactions, lines });
}

function describeRemedy({ contract }: Account, { history }: AccountView, { kind, index }: Remedy): string {
  const entry = history.find((each) => each.index === index);
  const sum = describeAmount(entry?.amount ?? 0n, contract);
  switch (kind) {
    case "seal":
      return "Sealed the batch, which starts the nodes' deadline.";
    case "reclaim":
      return entry?.kind === "sent"
        ? "Reclaimed the fee of an expired transfer."
        : `Reclaimed a deposit of ${sum}${entry?.state === "expired" ? ", and its fee" : ""}.`;
    case "settle":
      return `Settled the withdrawal of ${sum} without the nodes.${entry?.state === "uncovered" ? " It was more than the balance, so nothing moved." : ""}`;
    case "cancel":
      return `Cancelled the withdrawal of ${sum}.`;
    case "collect":
      return `Collected the ${contract.symbol} that was credited.`;
    case "collect-fees":
      return "Collected the fees that were credited.";
  }
}
