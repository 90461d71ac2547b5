import type { Command } from "commander";
import { nodeOf } from "../../protocol/accounts/keys.ts";
import { withKeyOption, withOperatorOptions, withPortOptions } from "../options.ts";
import { print } from "../output.ts";
import { readPrivateKey } from "../signer.ts";

export function addNodeCommand(program: Command): void {
  withOperatorOptions(withPortOptions(program.command("node"), 4284))
    .description("screen and settle a deployment's private accounts, as one of their three nodes")
    .requiredOption("--deployment <file or URL>", "the deployment.json of the accounts")
    .requiredOption("--keys <folder>", "the operators' keys that `deploy` wrote")
    .action(async (options) => {
      const { runNode } = await import("../../tools/node.ts");
      await runNode(options, await readPrivateKey(options), (url) =>
        print(options, { url }, `The node is running at ${url}`),
      );
    });

  withKeyOption(program.command("node-id"))
    .description("print the address and the public key of a node's private key, which `deploy` needs")
    .option("--json", "print JSON")
    .action(async (options) => {
      const { address, publicKey } = nodeOf(await readPrivateKey(options));
      print(options, { address, publicKey }, `${address},${publicKey}`);
    });
}
