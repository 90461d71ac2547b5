import type { Command } from "commander";
import { type Address, createClient } from "viem";
import { privateKeyToAccount } from "viem/accounts";
import { rpcTransport } from "../../sdk/chain/failover.ts";
import { parseAddress, rpcOption, withKeyOption } from "../options.ts";
import { type Output, print, warn } from "../output.ts";
import { type KeyOptions, readPrivateKey } from "../signer.ts";

type Options = KeyOptions & Output & { deployment: string; rpc?: string[]; print?: boolean };

export function addReplaceSequencerCommand(program: Command): void {
  withKeyOption(program.command("replace-sequencer"))
    .description("give a sequencer's seat in every pool to a new key, as the seat's owner")
    .argument("<old>", "the address of the leaked or lost key", parseAddress)
    .argument("<new>", "the address of the new key", parseAddress)
    .requiredOption("--deployment <file or URL>", "the deployment.json of the pools")
    .addOption(rpcOption("an RPC to use in place of the deployment's"))
    .option("--print", "send nothing, and print the calls for a multisig or a hardware wallet")
    .option("--json", "print JSON")
    .action(replaceSequencer);
}

async function replaceSequencer(old: Address, next: Address, options: Options): Promise<void> {
  const { readDeployment } = await import("../../tools/deploy/deployment-file.ts");
  const { planReplacement, sendReplacement } = await import("../../tools/seats.ts");
  const deployment = await readDeployment(options.deployment);
  const transport = rpcTransport(options.rpc?.[0] ?? deployment.rpcUrl);
  const rpc = createClient({ transport, pollingInterval: 500 });
  const { calls, unchangeable } = await planReplacement(rpc, deployment, old, next);
  for (const pool of unchangeable) warn(`Pool ${pool} is of version 1, so ${old} keeps its seat there.`);

  const done = `${next} has the seat in every pool that allows it. Start the sequencer with its key.`;
  if (options.print) {
    const lines = calls.map(
      ({ from, to, data }) => `From ${from}, call ${to} with no value and the data ${data}`,
    );
    print(options, { calls, unchangeable }, lines.join("\n") || done);
  } else {
    const owner = createClient({ account: privateKeyToAccount(await readPrivateKey(options)), transport });
    print(options, { transactions: await sendReplacement(rpc, owner, calls), unchangeable }, done);
  }
}
