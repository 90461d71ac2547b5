import type { Command } from "commander";
import { MAX_PAYMENT_LIST_LENGTH, readPaymentList } from "../../protocol/payment-list.ts";
import type { Client, Operation, Owner, Plan } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { describeSum, readAsset, TOKEN_OPTION } from "../assets.ts";
import { openHoldings } from "../holdings.ts";
import { print, warn } from "../output.ts";
import {
  consentToPay,
  describePaid,
  FINISH_PAYMENT,
  type PayOptions,
  type Route,
  withPayOptions,
  withRoute,
} from "../paying.ts";
import { PHRASE_FILE, readSpendingFile } from "../secret-file.ts";
import { send, transactionsOf } from "../send.ts";
import { readTextFile } from "../text-file.ts";

type Options = PayOptions & {
  list?: string;
  yes?: boolean;
  resume?: boolean;
  giveUp?: boolean;
  gasMoney?: boolean;
};

export function addPayCommand(program: Command): void {
  withPayOptions(program.command("pay"))
    .description("pay a list of exact amounts from an any-amount pool, or finish a payment")
    .argument("<file>", PHRASE_FILE)
    .option("--list <file>", "an address and an amount in each row, as CSV or plain text")
    .option(...TOKEN_OPTION)
    .option("--yes", "send the list; without this, it is only shown for review")
    .option("--gas-money", "also buy each of a token's recipients some of the chain's coin")
    .option("--resume", "pay what is missing of the unfinished payment or list")
    .option("--give-up", "give up what is unfinished, although what it has sent may still arrive")
    .action(pay);
}

async function pay(file: string, options: Options): Promise<void> {
  const { list, resume, giveUp } = options;
  if ([list, resume, giveUp].filter(Boolean).length !== 1)
    throw new Error("Give one of --list, --resume and --give-up.");
  const secret = await readSpendingFile(file);
  const text = list && (await readTextFile(list, "The list of payments", MAX_PAYMENT_LIST_LENGTH));

  await withRoute(options, async (client, route) => {
    const { owner, operations } = await openHoldings(client, secret);
    const payments = operations.filter(({ kind }) => kind === "payment");
    const unfinished = payments.filter(({ isUnfinished }) => isUnfinished);
    if (giveUp) return giveUpAll(client, owner, unfinished, options);
    if (list && unfinished.length > 0)
      throw new Error(`A payment is unfinished. ${FINISH_PAYMENT} \`pay FILE --give-up\` drops its rest.`);

    const { via, from, signer } = route;
    const cut = resume ? unfinished[0] : undefined;
    const plan =
      text === undefined
        ? cut && (await owner.planResume(cut.id, { via, from, wideList: options.wideList }))
        : await planList(client, owner, text, options, route);
    if (!plan)
      return print(options, { transactions: [] }, "No payment is unfinished. `status` shows what was paid.");
    if (list && !options.yes) return review(client, plan, options);

    const steps = await send(client, owner, plan, {
      ...options,
      signer,
      finish: FINISH_PAYMENT,
      consent: consentToPay(options, false),
    });
    print(options, { transactions: transactionsOf(steps) }, describePaid(client, steps));
  });
}

async function giveUpAll(
  client: Client,
  owner: Owner,
  unfinished: readonly Operation[],
  options: Options,
): Promise<void> {
  for (const { id } of unfinished) await owner.dismiss(id);
  const steps = unfinished.flatMap((operation) => operation.steps);
  const done = steps.filter((step) => step.state === "done");
  const pending = steps
    .filter(({ state }) => state === "pending")
    .map(({ to }) => `A payment to ${to} may still arrive.`);
  const lines = [describePaid(client, done), ...pending, "Nothing more will be sent."];
  print(options, { transactions: transactionsOf(done) }, lines.filter(Boolean).join("\n"));
}

function planList(
  client: Client,
  owner: Owner,
  text: string,
  options: Options,
  { via, from }: Route,
): Promise<Plan> {
  const asset = readAsset(client.deployment, options.token);
  const payments = readPaymentList(text, asset, client.deployment);
  return owner.planPayments({
    token: asset.token,
    payments,
    via,
    from,
    gasMoney: options.gasMoney,
    wideList: options.wideList,
  });
}

function review(client: Client, { steps, paid, fees, warnings }: Plan, options: Options): void {
  const rows = steps.map(({ payment = 0, pool, to, amount, fee, changeOf }) => {
    const gets = describeSum(client, { token: poolAt(client.deployment, pool).token, amount: amount - fee });
    return `${payment + 1}. ${gets} to ${to}${changeOf === undefined ? "" : ", once its change is committed"}`;
  });
  const [total, fee] = [paid, fees].map((sums) => sums.map((sum) => describeSum(client, sum)).join(" and "));
  const payments = steps.map(({ to, amount, fee }) => ({
    to,
    amount: String(amount - fee),
    fee: String(fee),
  }));
  for (const { message } of warnings) warn(`Warning: ${message}`);
  print(
    options,
    { payments, warnings: warnings.map(({ code }) => code), transactions: [] },
    [
      ...rows,
      `It takes at most ${total}, of which ${fee} are fees. Nothing was sent: add --yes to pay.`,
    ].join("\n"),
  );
}
