import type { Command } from "commander";
import { MAX_RECEIPT_BYTES } from "../../protocol/receipt.ts";
import type { VerifiedReceipt } from "../../sdk/index.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { withClientOptions } from "../options.ts";
import { print } from "../output.ts";
import { readTextFile } from "../text-file.ts";

export function addReceiptCommand(program: Command): void {
  withClientOptions(program.command("receipt"))
    .description("check a receipt, or a file of several, against the chain")
    .argument("<file>", "the receipt, or - for standard input")
    .action(async (file: string, options: ClientOptions) => {
      const text = await readTextFile(file, "The receipt's file", MAX_RECEIPT_BYTES);
      await withClient(options, async (client) => {
        const all = await client.verifyReceipts(text);
        const receipts = all.map(toJson);
        const document = text.trimStart().startsWith("[") ? { valid: true, receipts } : receipts[0];
        print(options, document, all.map(describe).join("\n\n---\n\n"));
      });
    });
}

function toJson({ receipt, evidence, development }: VerifiedReceipt): object {
  const { chainId, pool, addressee, claim } = receipt;
  const { payout, deposit, candidates, leaves } = evidence;
  const found = { recipient: payout.recipient, block: payout.block, depositor: deposit?.depositor };
  return { valid: true, chainId, pool, addressee, claim, ...found, candidates, leaves, development };
}

function describe({ receipt: { claim }, statement, facts, development, limits }: VerifiedReceipt): string {
  const paragraphs = [
    `Valid. ${statement}`,
    facts.map(([label, value]) => `${label.padEnd(19)}${value}`).join("\n"),
    claim.kind === "not-listed" && ["The list, to compare with yours:", ...claim.addresses].join("\n"),
    development && "This pool uses development keys. Whoever made them could forge a receipt.",
    limits,
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
