import type { Command } from "commander";
import { print } from "../output.ts";

export function addListCommand(program: Command): void {
  program
    .command("list")
    .description("show how a screening list is read")
    .argument("<file or URL>", "OFAC's XML, JSON, text or CSV")
    .option("--json", "print JSON")
    .action(async (source, options) => {
      const { readList } = await import("../../services/screening/read-list.ts");
      const { addresses, sha256, format, date, skipped } = await readList(source);
      const summary = [
        `# ${addresses.length} addresses, read as ${format}, of ${date}`,
        `# ${skipped} entries skipped, as not EVM addresses`,
        `# SHA-256 ${sha256}`,
      ];
      // The text can itself be read as a list.
      print(options, { addresses, sha256, format, date, skipped }, [...summary, ...addresses].join("\n"));
    });
}
