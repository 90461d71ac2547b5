import { existsSync } from "node:fs";
import type { Command } from "commander";
import type { Address } from "viem";
import { parseAmount } from "../../protocol/amount.ts";
import { createNote, encodeNote } from "../../protocol/fixed/note.ts";
import { sharedKindOf } from "../../protocol/sharing.ts";
import { splitDeposit } from "../../sdk/deposit.ts";
import type { Deployment, Operation, Owner, Plan, PoolKind, Secret, Sum } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { describeSum, readAsset, TOKEN_OPTION } from "../assets.ts";
import { withClient } from "../client.ts";
import { openHoldings } from "../holdings.ts";
import { oneOf, withSendOptions } from "../options.ts";
import { print, warn } from "../output.ts";
import { readSecretFile, readSpendingFile, writeSecretFile } from "../secret-file.ts";
import { type Consent, type SendOptions, send, transactionsOf } from "../send.ts";
import { openSigner } from "../signer.ts";

type Options = SendOptions & {
  amount?: string;
  token?: string;
  pool?: PoolKind;
  resume?: boolean;
  giveUp?: boolean;
};

export function addDepositCommand(program: Command): void {
  withSendOptions(program.command("deposit"))
    .description(
      "deposit from a recovery phrase, pay a payment request, or make random notes, save them and deposit them",
    )
    .argument(
      "<file>",
      "a file with a phrase (- for standard input), a payment request or a file with one, or a new file for the notes",
    )
    .option("--amount <amount>", "how much to deposit, such as 1.5; the commit fee comes on top")
    .option(...TOKEN_OPTION)
    .option(
      "--pool <kind>",
      "any: one note of any amount; fixed: notes of the denominations (default: fixed if they add up to the amount)",
      oneOf<PoolKind>(["any", "fixed"]),
    )
    .option("--resume", "pay what is missing of the file's notes, or of the phrase's unfinished deposit")
    .option("--give-up", "first give up an unfinished deposit, although what it has sent may still arrive")
    .action(deposit);
}

async function deposit(file: string, options: Options): Promise<void> {
  const { amount, resume } = options;
  if (Boolean(amount) === Boolean(resume)) throw new Error("Give either --amount or --resume.");
  const given = await readGiven(file, options);
  if (!given && options.pool === "any")
    throw new Error(
      "A note of any amount comes from a phrase, and there is no such file. Make one with `slotpool phrase`.",
    );
  if (given && "notes" in given) {
    if (file === "-") throw new Error("The notes must be in a file before they are paid for. Give its path.");
    if (!resume)
      throw new Error(
        `${file} exists, and may hold money. Choose a new file, or finish its deposit with --resume.`,
      );
  }

  await withClient(options, async (client) => {
    const { from, signer } = await openSigner(client, options);
    const { deployment } = client;
    const requested = given && "request" in given ? (await client.open(given)).request : undefined;
    const readSum = (text: string): Sum => {
      const asset =
        requested && !options.token
          ? poolAt(deployment, requested.pool)
          : readAsset(deployment, options.token);
      return { token: asset.token, amount: parseAmount("--amount", text, asset) };
    };
    const sum = amount ? readSum(amount) : undefined;
    const secret = given ?? (await writeNotes(file, deployment, sum as Sum));
    const { owner, holdings, operations } = await openHoldings(client, secret);
    const deposits = operations.filter(({ kind }) => kind === "deposit");
    const unfinished = deposits.filter(({ isUnfinished }) => isUnfinished);
    if (options.giveUp) for (const { id } of unfinished) await owner.dismiss(id);

    let plan: Plan | undefined;
    if ("notes" in secret) {
      const mayLack = holdings.some(({ state }) => state === "unknown" || state === "unreadable");
      if (mayLack) plan = await owner.planDeposit({ from });
    } else if (sum) plan = await owner.planDeposit({ ...sum, from, pool: options.pool });
    else if (!options.giveUp) plan = await planRest(owner, deposits, from);
    if (!plan) return print(options, { file, transactions: [] }, "No deposit is left to pay for.");

    if (plan.smallNotes)
      warn(`${plan.smallNotes.message} Leave them out of --amount, or use --pool any with a phrase.`);
    const finish = "`deposit --resume` pays what is missing.";
    const steps = await send(client, owner, plan, {
      ...options,
      signer,
      finish,
      consent: consentOf(unfinished, from),
    });
    const received = plan.received.map((each) => describeSum(client, each)).join(" and ");
    print(
      options,
      { file, transactions: transactionsOf(steps) },
      requested
        ? `Paid ${received}. Keep the request: \`status\` shows whether it is accepted, and \`reclaim\` takes a refused payment back.`
        : `Deposited ${received}. Keep the ${"notes" in secret ? "notes" : "phrase"} private, and keep a backup.`,
    );
  });
}

/** Reads the file, or gives `undefined` if it is to be a new file of notes. A request is no secret, so it may stand in a file's place. */
async function readGiven(file: string, { resume }: Options): Promise<Secret | undefined> {
  if (file === "-" || existsSync(file)) return readSpendingFile(file);
  if (sharedKindOf(file) === "request") return { request: file };
  return resume ? readSpendingFile(file) : undefined;
}

/** Writes new random notes, and reads them back from the file, so that only saved notes are paid for. */
async function writeNotes(file: string, deployment: Deployment, { token, amount }: Sum): Promise<Secret> {
  const notes = splitDeposit(deployment, token, amount).map(({ address }) =>
    encodeNote(createNote(deployment.chainId, address)),
  );
  await writeSecretFile(
    file,
    `Slotpool notes. Whoever has one can withdraw its deposit.\n\n${notes.join("\n\n")}\n`,
  );
  warn(`Wrote new notes to ${file}, which is their only backup.`);
  return readSecretFile(file);
}

/** The rest of a phrase's unfinished deposit, or all of its last one if that was cut short before it paid anything. */
async function planRest(
  owner: Owner,
  deposits: readonly Operation[],
  from: Address,
): Promise<Plan | undefined> {
  const cut = deposits.findLast(
    ({ isUnfinished, state }, at) =>
      isUnfinished || (at === deposits.length - 1 && (state === "unsent" || state === "void")),
  );
  return cut && owner.planResume(cut.id, { from, resend: true });
}

/** Accepts only a repeat from the same account, which is safe: the SDK first waits for all that it has pending, and then takes its next nonce. */
function consentOf(unfinished: readonly Operation[], from: Address): Consent {
  return ({ code }) => {
    if (code !== "may-pay-twice") return "Finish it with --resume in place of --amount, or add --give-up.";
    const other = unfinished.find((each) => each.state === "pending" && each.from !== from);
    return !other || `Resume with the key of ${other.from ?? "the account that began it"}, or use --give-up.`;
  };
}
