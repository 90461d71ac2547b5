import type { Command } from "commander";
import { parseAmount } from "../../protocol/amount.ts";
import { parseRecipient } from "../../protocol/recipient.ts";
import type { Client, NoteChoice, Operation } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { readAsset } from "../assets.ts";
import {
  describeNotes,
  findHolding,
  type Holding,
  isWithdrawable,
  NO_NOTES,
  openHoldings,
} from "../holdings.ts";
import { print, warn } from "../output.ts";
import {
  consentToPay,
  describePaid,
  FINISH_PAYMENT,
  type PayOptions,
  withPayOptions,
  withRoute,
} from "../paying.ts";
import { readSpendingFile, SECRET_FILE } from "../secret-file.ts";
import { send, transactionsOf } from "../send.ts";

type Options = PayOptions & { to: string; amount?: string; note?: string; all?: boolean; gasMoney?: boolean };

/** What to withdraw and, if exactly that is left of an unfinished operation, that operation. */
type Chosen = { choice: NoteChoice; resumed?: Operation };

export function addWithdrawCommand(program: Command): void {
  withPayOptions(program.command("withdraw"))
    .description("prove a withdrawal, and send it through a relayer or from your own account")
    .argument("<file>", SECRET_FILE)
    .requiredOption("--to <address>", "the recipient")
    .option(
      "--amount <amount>",
      "what the recipient gets, with the fees on top (default: a whole note, less the fees)",
    )
    .option(
      "--token <symbol>",
      "the asset, by its symbol or address (default: the chain's coin for --amount, and otherwise every asset)",
    )
    .option("--note <name>", "withdraw this one of several notes, as `status` names it")
    .option("--all", "withdraw every spendable note, which links them")
    .option("--no-gas-money", "do not buy a token's recipient some of the chain's coin from the relayer")
    .action(withdraw);
}

async function withdraw(file: string, options: Options): Promise<void> {
  const { amount } = options;
  if (amount !== undefined && (options.note !== undefined || options.all))
    throw new Error("With --amount the notes are chosen for you. Leave out --note and --all.");
  const secret = await readSpendingFile(file);
  await withRoute(options, async (client, { via, from, signer }) => {
    const to = parseRecipient(options.to, client.deployment);
    const { owner, holdings, operations } = await openHoldings(client, secret);
    if (holdings.length === 0) throw new Error(NO_NOTES);
    const unfinished = operations.filter((each) => each.isUnfinished && each.to === to).reverse();
    const { choice, resumed } =
      amount === undefined
        ? chooseNotes(client, holdings, unfinished, options)
        : chooseAmount(client, unfinished, amount, options);

    // Where a withdrawal is resumed, the SDK knows whether its gas money has been paid.
    const route = { via, from, wideList: options.wideList, gasMoney: options.gasMoney ? undefined : false };
    if (resumed) warn(`Going on with the withdrawal to ${to}.`);
    const plan = await (resumed
      ? owner.planResume(resumed.id, { ...route, resend: true })
      : owner.planWithdrawal({ ...route, ...choice, to }));
    if (amount !== undefined && plan.kind === "withdrawal" && plan.steps.some(({ fee }) => fee > 0n))
      throw new Error(
        "A relayer's fee comes out of a fixed note, so that cannot pay an exact amount. Leave out --amount, or use --via account.",
      );

    const finish =
      plan.kind === "payment"
        ? FINISH_PAYMENT
        : "The same command goes on with it, and a note pays only once.";
    // Without --amount, several notes are only ever chosen by --all, in this run or in the one that is resumed.
    const consent = consentToPay(options, amount === undefined);
    const steps = await send(client, owner, plan, {
      ...options,
      signer,
      finish,
      consent,
    });
    print(options, { recipient: to, transactions: transactionsOf(steps) }, describePaid(client, steps, to));
  });
}

function chooseAmount(
  { deployment }: Client,
  unfinished: readonly Operation[],
  text: string,
  options: Options,
): Chosen {
  const asset = readAsset(deployment, options.token);
  const amount = parseAmount("--amount", text, asset);
  const resumed = unfinished.find(
    ({ steps }) =>
      steps.every(({ pool }) => poolAt(deployment, pool).token === asset.token) &&
      steps.reduce((sum, step) => sum + step.amount - step.fee, 0n) === amount,
  );
  return { choice: { token: asset.token, amount }, resumed };
}

function chooseNotes(
  client: Client,
  holdings: readonly Holding[],
  unfinished: readonly Operation[],
  { note, all, token }: Options,
): Chosen {
  const named = note === undefined ? holdings : [findHolding(client, holdings, note)];
  const asset = token === undefined ? undefined : readAsset(client.deployment, token);
  const ofAsset = named.filter((each) => !asset || each.token === asset.token);
  const notes = ofAsset.filter(isWithdrawable).map(({ id }) => id);
  if (notes.length === 0) {
    const what = asset ? `No ${asset.symbol}` : "Nothing";
    throw new Error(`${what} is spendable. ${describeNotes(client, named).join(" ")}`);
  }

  for (const resumed of unfinished) {
    // A payment of a part of a note is not what this command asks for.
    const isWhole = resumed.steps.every((step) =>
      holdings.some(({ id, amount }) => id === step.note && amount === step.amount),
    );
    const lacking = resumed.steps.flatMap((step) => (step.state === "done" ? [] : [step.note as string]));
    const isMeant =
      isWhole && lacking.every((id) => notes.includes(id)) && (!all || lacking.length === notes.length);
    if (isMeant) return { choice: { notes: lacking }, resumed };
  }
  if (notes.length > 1 && !all) {
    throw new Error(
      `${notes.length} notes are spendable, and one recipient would link them. Choose with --note, or give --all.`,
    );
  }
  return { choice: { notes } };
}
