import type { Command } from "commander";
import { parsePort } from "../options.ts";
import { print } from "../output.ts";

export function addLocalCommand(program: Command): void {
  program
    .command("local")
    .description(
      "run a chain, pools, a sequencer, private accounts with their three nodes, and the app on this machine",
    )
    .option("--port <number>", "the app's port", parsePort, 4280)
    .option("--data <folder>", "where the chain, the database and the keys are kept")
    .option(
      "--deny-list <file>",
      "addresses to refuse, in any form that `list` reads; a ban applies at once, and is lifted after 5 s",
    )
    .option("--reset", "start over with a new chain; notes and accounts of the old one are lost")
    .option(
      "--no-accounts",
      "run without private accounts and their nodes; those in the data folder are kept",
    )
    .option("--dev", "serve the app from its source, with hot reload")
    .option("--json", "print the URL as JSON")
    .action(async (options) => {
      const { runLocalStack } = await import("../../tools/local/local.ts");
      await runLocalStack(options, (url) =>
        print(options, { url }, `\nSlotpool is running at ${url}\nCtrl-C stops it, and keeps the chain.`),
      );
    });
}
