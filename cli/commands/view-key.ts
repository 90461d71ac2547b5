import type { Command } from "commander";
import { type ClientOptions, withClient } from "../client.ts";
import { withClientOptions } from "../options.ts";
import { print } from "../output.ts";
import { PHRASE_FILE, readSecretFile, writeSecretFile } from "../secret-file.ts";

const HEADING =
  "Slotpool view key. Whoever has it sees all that its phrase does in the any-amount pools, and can spend nothing.";

export function addViewKeyCommand(program: Command): void {
  withClientOptions(program.command("view-key"))
    .description("write a key that shows a phrase's any-amount notes, and can spend nothing")
    .argument("<file>", PHRASE_FILE)
    .requiredOption(
      "--out <file>",
      "a new file for the view key, which `status` and `history` take in place of the phrase",
    )
    .action(async (file: string, options: ClientOptions & { out: string }) => {
      const secret = await readSecretFile(file);
      await withClient(options, async (client) => {
        const viewKey = await (await client.open(secret)).exportViewKey();
        await writeSecretFile(options.out, `${HEADING}\n\n${viewKey}\n`);
        print(
          options,
          { file: options.out },
          `Wrote the view key to ${options.out}. It also shows future payments, and cannot be taken back.`,
        );
      });
    });
}
