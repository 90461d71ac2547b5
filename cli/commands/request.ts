import type { Command } from "commander";
import { renderUnicodeCompact } from "uqr";
import { parseAmount, writeAmount } from "../../protocol/amount.ts";
import { isUrl } from "../../sdk/http.ts";
import { readAsset, TOKEN_OPTION } from "../assets.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { parseUrl, withClientOptions } from "../options.ts";
import { print, warn } from "../output.ts";
import { PHRASE_FILE, readSpendingFile } from "../secret-file.ts";

type Options = ClientOptions & { payer: string; token?: string; amount?: string; site?: string };

export function addRequestCommand(program: Command): void {
  withClientOptions(program.command("request"))
    .description("make a payment request, as a link and a QR code, that shows the payer no address of yours")
    .argument("<file>", PHRASE_FILE)
    .requiredOption("--payer <address>", "the only address that can pay it")
    .option(...TOKEN_OPTION)
    .option("--amount <amount>", "what the link proposes to pay")
    .option("--site <URL>", "the app that the link opens (default: where --deployment is served)", parseUrl)
    .action(request);
}

async function request(file: string, options: Options): Promise<void> {
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) => {
    const asset = readAsset(client.deployment, options.token);
    const amount = options.amount && writeAmount(parseAmount("--amount", options.amount, asset), asset);
    const text = await (await client.open(secret)).makeRequest({ token: asset.token, payer: options.payer });

    const site = options.site
      ? `${options.site}/`
      : isUrl(options.deployment) && new URL(".", options.deployment);
    const link = site ? `${site}#/pay/${text}${amount ? `?amount=${amount}` : ""}` : undefined;
    warn(
      "A payment is not final until you have withdrawn it: if the payer is listed first, it can only go back to them.",
    );
    warn("A payer can choose a telling amount, so do not withdraw just what was paid.");
    if (!link) warn("For a link, name the app with --site.");
    print(options, { request: text, link }, `${renderUnicodeCompact(link ?? text)}\n\n${link ?? text}`);
  });
}
