import { type Command, Option } from "commander";
import { GAS_RULES, type GasRules } from "../../tools/geth.ts";
import { oneOf, rpcOption, withKeyOption } from "../options.ts";
import { type Output, print } from "../output.ts";
import { type KeyOptions, readPrivateKey } from "../signer.ts";

type Options = KeyOptions & Output & { rpc?: [string, ...string[]]; geth?: GasRules; yes?: boolean };

export function addGasCommand(program: Command): void {
  const rpc = rpcOption(
    "measure only the pools, on this chain and with an account that pays for it",
  ).conflicts("geth");
  // A variable that was set for another command must not make this one spend.
  rpc.envVar = undefined;
  withKeyOption(program.command("gas"))
    .description("measure every operation's gas on a chain of its own, with real proofs (a few minutes)")
    .addOption(
      new Option(
        "--geth <rules>",
        `run the geth on the PATH in place of anvil, under these rules: ${GAS_RULES.join(" or ")}`,
      ).argParser(oneOf(GAS_RULES)),
    )
    .addOption(rpc)
    .option("--yes", "spend real coins on a chain that is not for testing")
    .option("--json", "print JSON")
    .action(async (options: Options) => {
      const { measureOwnChain, measureRpc } = await import("../../tools/gas/report.ts");
      const report = await (options.rpc
        ? measureRpc(options.rpc[0], await readPrivateKey(options), Boolean(options.yes))
        : measureOwnChain(options.geth));
      print(options, report, (await import("../../tools/gas/format.ts")).formatReport(report));
    });
}
