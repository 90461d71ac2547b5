import type { Command } from "commander";
import { wholeNumber, withServerOptions } from "../options.ts";
import { print } from "../output.ts";

export function addResultsCommand(program: Command): void {
  withServerOptions(program.command("results"), 4281)
    .description("run the service that pools visitors' benchmark results")
    .option(
      "--max-rows <number>",
      "the most results that it stores (default: 200000)",
      wholeNumber(1, 10_000_000),
    )
    .action(async (options) => {
      const { runWithStorage } = await import("../../tools/serve.ts");
      const { startResults } = await import("../../services/results/results.ts");
      const { maxRows, behindProxy } = options;
      await runWithStorage(
        "results",
        options,
        (storage, log) => startResults({ storage, log, maxRows, behindProxy }),
        (url) => print(options, { url }, `The results service is running at ${url}`),
      );
    });
}
