import type { Command } from "commander";
import { describeAmount, parseAmount } from "../../protocol/amount.ts";
import { MAX_PAYMENT_LIST_LENGTH, readPaymentList } from "../../protocol/payment-list.ts";
import type { Account, AccountPlan, Client } from "../../sdk/index.ts";
import { type AccountOptions, chooseContract, withAccount, withAccounts } from "../account/open.ts";
import { type ActionOptions, rescue, sendAction } from "../account/send.ts";
import { currentView, printAccount, printHistory } from "../account/show.ts";
import { describeSum, TOKEN_OPTION } from "../assets.ts";
import { parseAddress, withClientOptions, withKeyOption, withSendOptions } from "../options.ts";
import { print, warn } from "../output.ts";
import { ACCOUNT_FILE, PHRASE_FILE, writeSecretFile } from "../secret-file.ts";
import { openSigner, readPrivateKey } from "../signer.ts";
import { readTextFile } from "../text-file.ts";

type Options = ActionOptions & Partial<Record<"amount" | "to" | "list", string>> & { yes?: boolean };
type KeyFileOptions = AccountOptions & { out: string };

const OUT_OPTION = [
  "--out <file>",
  "a new file for the account key, which the other commands take in place of the phrase",
] as const;
const KEY_HEADING =
  "Slotpool account key. Whoever has it sees all of this account's amounts, past and future, and can spend nothing.";

export function addAccountCommand(program: Command): void {
  const parent = program
    .command("account")
    .description(
      "use a private account, which hides its balance and the amounts that it pays, but not whom it pays",
    );
  const sending = (name: string, description: string, file = ACCOUNT_FILE): Command =>
    withSendOptions(parent.command(name))
      .description(description)
      .argument("<file>", file)
      .option(...TOKEN_OPTION);
  const action = (name: string, description: string, file?: string): Command =>
    sending(name, description, file)
      .option("--no-wait", "end once it is queued, without waiting for the nodes")
      .option(
        "--again",
        "go on although an equal action has arrived or still may, or queued transfers may leave a withdrawal uncovered",
      );
  const reading = (name: string, description: string): Command =>
    withKeyOption(withClientOptions(parent.command(name)))
      .description(description)
      .argument("<file>", ACCOUNT_FILE)
      .option(...TOKEN_OPTION)
      .option(
        "--address <address>",
        "whose account it is (default: the account key's, or the private key's)",
        parseAddress,
      );

  action("open", "open an account for the key's address", PHRASE_FILE)
    .option("--amount <amount>", "a first deposit, which is public")
    .action(sendPlan((account, amount) => account.planOpen({ amount })));
  action("deposit", "top the account up, in public")
    .requiredOption("--amount <amount>", "how much to deposit, such as 1.5")
    .action(sendPlan((account, amount) => account.planDeposit({ amount: amount as bigint })));
  action("transfer", "pay hidden amounts to other accounts")
    .option("--to <address>", "the receiver, who must have an account")
    .option("--amount <amount>", "what the receiver gets")
    .option(
      "--list <file>",
      "an address and an amount in each row, as CSV or plain text; all go in one transaction",
    )
    .option("--yes", "send the list; without this, it is only shown for review")
    .action(transfer);
  action("withdraw", "pay from the account to its own address, in public")
    .option("--amount <amount>", "how much to withdraw (default: all that is available)")
    .option("--to <address>", "if given, it must be the account's own address", parseAddress)
    .action(sendPlan(planWithdrawal));
  sending("rescue", "without the nodes: seal a batch, reclaim, settle an expired withdrawal, and collect")
    .option("--cancel", "give an expired withdrawal up, instead of settling it")
    .action((file: string, options: AccountOptions) =>
      withAccount(file, { ...options, signs: true }, (account, client) => rescue(client, account, options)),
    );

  reading("balance", "show the balance").action((file: string, options: AccountOptions) =>
    withAccount(file, options, async (account) => printAccount(options, account, await currentView(account))),
  );
  reading("history", "show every action, with its amount and what became of it").action(
    (file: string, options: AccountOptions) =>
      withAccount(file, options, async (account) =>
        printHistory(options, account, await currentView(account)),
      ),
  );
  reading("export-key", "write a key that shows the account, and can spend nothing")
    .requiredOption(...OUT_OPTION)
    .action(exportKey);
  withKeyOption(withClientOptions(parent.command("recover")))
    .description(
      "get the account key back from the three nodes, with the address's private key and no phrase",
    )
    .option(...TOKEN_OPTION)
    .requiredOption(...OUT_OPTION)
    .action(recover);
}

/** Makes the handler of a command that plans one action from its `--amount`. */
function sendPlan(
  plan: (account: Account, amount: bigint | undefined, options: Options) => Promise<AccountPlan>,
): (file: string, options: Options) => Promise<void> {
  return (file, options) =>
    withAccount(file, { ...options, signs: true }, async (account, client) => {
      const amount =
        options.amount === undefined ? undefined : parseAmount("--amount", options.amount, account.contract);
      await sendAction(client, account, await plan(account, amount, options), options);
    });
}

function planWithdrawal(account: Account, amount: bigint | undefined, { to }: Options): Promise<AccountPlan> {
  if (to && to !== account.address)
    throw new Error(
      `A withdrawal goes only to the account's own address, ${account.address}. \`account transfer\` pays another account.`,
    );
  return account.planWithdrawal({ amount });
}

async function transfer(file: string, options: Options): Promise<void> {
  const { to, amount, list } = options;
  if (list === undefined && to !== undefined && amount !== undefined)
    return sendPlan((account, sum) => account.planTransfer({ payments: [{ to, amount: sum as bigint }] }))(
      file,
      options,
    );
  if (list === undefined || to !== undefined || amount !== undefined)
    throw new Error("Give either --to and --amount, or --list.");

  const text = await readTextFile(list, "The list of payments", MAX_PAYMENT_LIST_LENGTH);
  await withAccount(file, { ...options, signs: true }, async (account, client) => {
    const plan = await account.planTransfer({
      payments: readPaymentList(text, account.contract, client.deployment),
    });
    return options.yes ? sendAction(client, account, plan, options) : review(client, account, plan, options);
  });
}

function review(client: Client, { contract }: Account, plan: AccountPlan, options: Options): void {
  const rows = plan.payments.map(
    ({ to, amount }, at) => `${at + 1}. ${describeAmount(amount, contract)} to ${to}`,
  );
  const [total, fee] = [
    describeAmount(plan.amount, contract),
    describeSum(client, { token: null, amount: plan.fee }),
  ];
  const payments = plan.payments.map(({ to, amount }) => ({ to, amount: String(amount) }));
  for (const { message } of plan.warnings) warn(`Warning: ${message}`);
  print(
    options,
    { payments, warnings: plan.warnings.map(({ code }) => code), transactions: [] },
    [
      ...rows,
      `It takes ${total} from the account, and ${fee} and gas from the address. Nothing was sent: add --yes to pay.`,
    ].join("\n"),
  );
}

function exportKey(file: string, options: KeyFileOptions): Promise<void> {
  return withAccount(file, options, async (account) => {
    // Until an account is opened, nothing shows that this phrase is its own.
    if ((await currentView(account)).state === "none")
      throw new Error(`${account.address} has no ${account.contract.symbol} account.`);
    await writeKey(await account.exportKey(), options);
  });
}

async function recover(options: KeyFileOptions): Promise<void> {
  await readPrivateKey(options);
  await withAccounts(options, async (client) => {
    const { from: address, signer } = await openSigner(client, options);
    const { token } = chooseContract(client, options);
    const onNode = (index: number): void => warn(`Asking node ${index + 1} of 3 for its share`);
    await writeKey(await client.recoverAccountKey({ address, token, signer, onNode }), options);
  });
}

async function writeKey(key: string, options: KeyFileOptions): Promise<void> {
  await writeSecretFile(options.out, `${KEY_HEADING}\n\n${key}\n`);
  print(
    options,
    { file: options.out },
    `Wrote the account key to ${options.out}. It also shows future payments, and cannot be taken back.`,
  );
}
