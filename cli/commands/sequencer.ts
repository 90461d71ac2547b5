import type { Command } from "commander";
import { MAX_WITHDRAWALS } from "../../protocol/api.ts";
import {
  DAY,
  parseSeconds,
  repeated,
  wholeNumber,
  withOperatorOptions,
  withServerOptions,
} from "../options.ts";
import { print } from "../output.ts";
import { readPrivateKey } from "../signer.ts";

export function addSequencerCommand(program: Command): void {
  withOperatorOptions(withServerOptions(program.command("sequencer"), 4282))
    .description("index, screen, commit, list and relay for a deployment's pools")
    .requiredOption("--deployment <file or URL>", "the deployment.json of the pools")
    .option("--slot-keys <folder>", "the operators' keys that `deploy` wrote, for proving commits")
    .option("--hold <seconds>", "how long a sealed batch waits before it is screened", parseSeconds, 0)
    .option(
      "--batch-size <number>",
      "how many batched withdrawals share a transaction",
      wholeNumber(1, MAX_WITHDRAWALS),
      16,
    )
    .option(
      "--batch-wait <seconds>",
      "the longest that a batched withdrawal waits for others",
      parseSeconds,
      3600,
    )
    .option(
      "--max-loss <coins>",
      "the most that one relayed transaction may lose (default: what is left for the day)",
    )
    .option(
      "--gas-money <coins>",
      "the coins that a token's recipient can buy (default: the gas of four transfers)",
    )
    .option(
      "--rate <symbol=amount>",
      "a token's amount that is worth one coin, or a file or URL that holds it; repeatable",
      repeated(String),
    )
    .option(
      "--rate-max-age <seconds>",
      "a token gets no quotes once its rate's file or download is older than this",
      wholeNumber(1, 36_500 * DAY),
      DAY,
    )
    .option(
      "--rate-limit <number>",
      "the most requests a minute from one client",
      wholeNumber(10, 100_000_000),
      1200,
    )
    .action(async (options) => {
      const { runSequencer } = await import("../../tools/sequencer.ts");
      await runSequencer(
        options,
        () => readPrivateKey(options),
        (url) => print(options, { url }, `The sequencer service is running at ${url}`),
      );
    });
}
