import { type Command, Option } from "commander";
import { wholeNumber } from "../options.ts";
import { print } from "../output.ts";

export function addFaultsCommand(program: Command): void {
  program
    .command("faults")
    .description(
      "run three sequencers and both kinds of pool through kills, reorgs, a misbehaving RPC and an outage",
    )
    .option("--deposits <number>", "how many deposits are made", wholeNumber(10, 100_000), 1000)
    .option(
      "--withdrawals <number>",
      "instead, run a relayer with this many withdrawals through changing gas, dropped transactions and kills",
      wholeNumber(20, 10_000),
    )
    .addOption(
      new Option(
        "--actions <number>",
        "instead, run three nodes with this many account actions through kills, reorgs, garbage and an outage",
      )
        .argParser(wholeNumber(96, 10_000))
        .conflicts(["deposits", "withdrawals"]),
    )
    .option("--seed <number>", "the seed of what the users do, and of the faults", wholeNumber(0, 2 ** 31), 1)
    .option("--json", "print JSON")
    .action(async (options) => {
      const report = options.actions
        ? await (await import("../../tools/faults/accounts/run.ts")).runAccountFaults(options)
        : options.withdrawals
          ? await (await import("../../tools/faults/withdrawals.ts")).runWithdrawalFaults(options)
          : await (await import("../../tools/faults/run.ts")).runFaults(options);
      const width = Math.max(...Object.keys(report).map(({ length }) => length)) + 2;
      const lines = Object.entries(report).map(
        ([name, value]) => `${name.padEnd(width)}${String(value) || "none"}`,
      );
      print(options, report, lines.join("\n"));
      if (report.violations[0]) throw new Error(report.violations[0]);
    });
}
