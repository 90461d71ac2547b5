import type { Command } from "commander";
import { MAX_WITHDRAWALS } from "../../protocol/api.ts";
import { readPrivateKey } from "../account.ts";
import {
  DAY,
  parseSeconds,
  print,
  repeated,
  rpcOption,
  wholeNumber,
  withKeyOption,
  withServerOptions,
} from "../options.ts";

export function addSequencerCommand(program: Command): void {
  const texts = repeated(String);
  withKeyOption(withServerOptions(program.command("sequencer"), 4282))
    .description("index, screen, commit, list and relay for a deployment's pools")
    .requiredOption("--deployment <file or URL>", "the deployment.json of the pools")
    .option("--slot-keys <folder>", "the slot key that `deploy` wrote")
    .addOption(rpcOption("repeatable, in order of preference (default: the deployment's)"))
    .option("--deny-list <file or URL>", "repeatable", texts)
    .option("--allow-list <file or URL>", "repeatable; a depositor must then be on one", texts)
    .option(
      "--list-reload <seconds>",
      "how often a URL is downloaded, and how long a removal from a text deny list waits",
      wholeNumber(1, 7 * DAY),
      3600,
    )
    .option(
      "--list-max-age <seconds>",
      "screening pauses once a download or a file is older",
      wholeNumber(1, 36_500 * DAY),
      3 * DAY,
    )
    .option("--hold <seconds>", "how long a sealed batch waits before it is screened", parseSeconds, 0)
    .option("--confirmations <blocks>", 'of a seal, or "finalized" (default: the network\'s)', (text) =>
      text === "finalized" ? text : wholeNumber(0, 10_000)(text),
    )
    .option(
      "--batch-size <number>",
      "withdrawals that share a transaction",
      wholeNumber(1, MAX_WITHDRAWALS),
      16,
    )
    .option("--batch-wait <seconds>", "the longest that one waits for others", parseSeconds, 3600)
    .option(
      "--daily-loss <coins>",
      "the most that gas may cost beyond the fees in a day (default: 0.05, or 100 HBAR)",
    )
    .option(
      "--max-loss <coins>",
      "the most that one relayed transaction may lose (default: what is left for the day)",
    )
    .option(
      "--gas-money <coins>",
      "what a token's recipient can ask for (default: the gas of four transfers)",
    )
    .option(
      "--rate <symbol=amount>",
      "a token's amount that is worth one coin, or a file or URL that holds it; repeatable",
      texts,
    )
    .option(
      "--rate-max-age <seconds>",
      "a token gets no quotes once its rate's file or download is older",
      wholeNumber(1, 36_500 * DAY),
      DAY,
    )
    .option("--rate-limit <number>", "requests a minute from one client", wholeNumber(10, 100_000_000), 1200)
    .option("--poll <milliseconds>", "how often it looks at the chain", wholeNumber(50, 60_000), 1000)
    .action(async (options) => {
      const { runSequencer } = await import("../../tools/sequencer.ts");
      await runSequencer(
        options,
        () => readPrivateKey(options),
        (url) => print(options, { url }, `The sequencer service is running at ${url}`),
      );
    });
}
