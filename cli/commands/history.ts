import { type Command, InvalidArgumentError, Option } from "commander";
import { privateKeyToAddress } from "viem/accounts";
import { describeAmount } from "../../protocol/amount.ts";
import { allContracts } from "../../protocol/deployment.ts";
import { addUpItems } from "../../sdk/history/item.ts";
import {
  type Client,
  filterItems,
  type HistoryItem,
  historyCsv,
  mergeItems,
  type Secret,
  SlotpoolError,
} from "../../sdk/index.ts";
import { unitOf } from "../../sdk/plan.ts";
import { withProgress } from "../../tools/progress.ts";
import { formatTable } from "../../tools/table.ts";
import { chooseAsset } from "../assets.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { parseAddress, repeated, withClientOptions, withKeyOption } from "../options.ts";
import { type Output, print, warn } from "../output.ts";
import { readSecretFile } from "../secret-file.ts";
import { hasKey, type KeyOptions, readPrivateKey } from "../signer.ts";

type Options = ClientOptions &
  KeyOptions & { csv?: boolean; token?: string; from?: string; until?: string; address?: string[] };

export function addHistoryCommand(program: Command): void {
  withKeyOption(withClientOptions(program.command("history")))
    .description("list the deposits and payments that the chain shows, with their dates in UTC")
    .argument("<file>", "a file with a recovery phrase, a view key or notes, or - for standard input")
    .addOption(new Option("--csv", "print CSV, for a spreadsheet").conflicts("json"))
    .option("--token <symbol>", "only this asset (default: all)")
    .option("--from <day>", "the period's first day, such as 2026-01-01", parseDay)
    .option("--until <day>", "the period's last day", parseDay)
    .option(
      "--address <address>",
      "repeatable; adds the phrase's private accounts of this address (default: the key's, if one is given)",
      repeated(parseAddress),
    )
    .action(history);
}

function parseDay(text: string): string {
  if (new Date(text).toJSON()?.slice(0, 10) === text) return text;
  throw new InvalidArgumentError("Give a day as year, month and day, such as 2026-01-31.");
}

async function history(file: string, options: Options): Promise<void> {
  const { from, until } = options;
  if (from && until && from > until) throw new Error("--from is after --until.");
  const secret = await readSecretFile(file);
  if (options.address && !("phrase" in secret))
    throw new Error("--address takes a phrase, which reads private accounts.");
  const isKeyUsed = "phrase" in secret && hasKey(options);
  const addresses =
    options.address ?? (isKeyUsed ? [privateKeyToAddress(await readPrivateKey(options))] : []);

  // A sequencer serves the first block of every day in one request, where an RPC takes about two for each day.
  await withClient({ ...options, usesSequencers: !options.rpc }, async (client) => {
    const { deployment } = client;
    const contracts = allContracts(deployment);
    const token = options.token ? chooseAsset(contracts, options.token).token : undefined;
    const owner = await client.open(secret);
    for (const problem of owner.problems) warn(problem);
    const pooled = await withProgress("Finding the dates", () => owner.history());
    // A statement that lacks a pool would not add up.
    const unread = pooled.unread.find(({ pool }) =>
      contracts.some((each) => each.address === pool && (token === undefined || each.token === token)),
    );
    if (unread) throw new SlotpoolError("unreadable", `${unread.pool}: ${unread.problem}`);

    const all = mergeItems(
      [...pooled.items, ...(await readAccounts(client, secret, addresses, options))],
      pooled.labels,
    );
    if (all.length === 0)
      warn("The chain shows nothing for this file. If it should, check every word, and the deployment.");
    const items = filterItems(all, { token, from, until });
    const undated = items.filter(({ date }) => !date).length;
    if (undated > 0) warn(`Items with no known date, which every period keeps: ${undated}.`);
    if (options.csv) process.stdout.write(historyCsv(deployment, items));
    else printItems(client, options, items);
  });
}

async function readAccounts(
  client: Client,
  secret: Secret,
  addresses: readonly string[],
  options: Options,
): Promise<HistoryItem[]> {
  const { accounts = [] } = client.deployment;
  if (!("phrase" in secret)) return [];
  if (accounts.length > 0 && addresses.length === 0)
    warn("Private accounts are left out. Name their owner with --address.");
  const items: HistoryItem[] = [];
  for (const address of addresses) {
    for (const { token, symbol } of accounts) {
      try {
        items.push(...(await (await client.openAccount({ ...secret, address, token })).history()));
      } catch (error) {
        // A key in the environment may own an account that has nothing to do with this phrase.
        if (options.address || !(error instanceof SlotpoolError && error.code === "wrong-key")) throw error;
        warn(`The ${symbol} account of ${address} is left out. It has another phrase.`);
      }
    }
  }
  return items;
}

function printItems({ deployment }: Client, output: Output, items: readonly HistoryItem[]): void {
  const describe = (amount: bigint | undefined, token: HistoryItem["token"]): string | undefined =>
    amount === undefined ? undefined : describeAmount(amount, unitOf(deployment, token));
  const totals = [...addUpItems(items)];
  const document = {
    items: items.map(({ block, spent, unspent, date = null, amount, fee, balanceChange, ...item }) => ({
      ...{ ...item, date, amount: amount?.toString() ?? null },
      ...{ fee: String(fee), balanceChange: String(balanceChange) },
    })),
    totals: totals.map(([token, amount]) => ({ token, amount: String(amount) })),
  };
  const table = formatTable(items, [
    ["Day (UTC)", ({ date = "unknown" }) => date],
    ["Reference", ({ reference }) => reference],
    ["Kind", ({ kind }) => kind],
    ["State", ({ state }) => state],
    ["Other party", ({ party }) => party],
    ["Amount", ({ amount, token }) => describe(amount, token)],
    ["Fee", ({ fee, feeToken }) => describe(fee, feeToken)],
    ["Balance change", ({ balanceChange, token }) => describe(balanceChange, token)],
    ["Label", ({ label }) => label],
  ]);
  const sums = totals.map(([token, amount]) => describe(amount, token)).join(", ");
  print(output, document, items.length > 0 ? `${table}\n\nTogether: ${sums}.` : "There is nothing to list.");
}
