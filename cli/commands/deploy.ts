import { type Command, InvalidArgumentError } from "commander";
import type { Node } from "../../tools/deploy/accounts-plan.ts";
import type { ContractOptions } from "../../tools/deploy/deploy.ts";
import { PRESETS } from "../../tools/deploy/networks.ts";
import {
  DAY,
  parseAddress,
  parseSeconds,
  parseUrl,
  repeated,
  rpcOption,
  wholeNumber,
  withKeyOption,
} from "../options.ts";
import { type Output, print } from "../output.ts";
import { type KeyOptions, readPrivateKey } from "../signer.ts";
import { withBenchmarkOption, withSiteOptions } from "./site.ts";

const load = () => import("../../tools/deploy/deploy.ts");

const NOTHING_SENT = "This was a dry run: nothing was sent or written.";

export function addDeployCommand(program: Command): void {
  withSiteOptions(withContractOptions(withAccountsOptions(withPoolOptions(program.command("deploy")))))
    .description("deploy pools and private accounts, and write their deployment.json and static site")
    .requiredOption("--network <name or id>", `${Object.keys(PRESETS).join(", ")}, or a chain id`)
    .requiredOption("--out <folder>", "a new folder, for the site and the operators' keys")
    .requiredOption(
      "--public-rpc <URL>",
      "a published RPC for visitors; repeatable: the first must serve logs, and clients compare the others with it",
      repeated(parseUrl),
    )
    .option("--results-url <URL>", "the service for benchmark results", parseUrl)
    .action(async (options) => {
      const { pathsIn } = await import("../../tools/deploy/static-site.ts");
      const deployment = await (await load()).deploy(options, () => readPrivateKey(options));
      const { site, keys } = pathsIn(options.out);
      const next = `Serve ${site}, and give ${keys.operators} to each sequencer and node. Back up both: the contracts are bound to these keys.`;
      print(options, deployment ?? {}, deployment ? next : NOTHING_SENT);
    });

  withContractOptions(withPoolOptions(program.command("add-pool")))
    .description(
      "deploy further pools, and add them to a deployment's site; --keys is needed only for a new kind of pool",
    )
    .argument("<folder>", "what `deploy --out` wrote")
    .action(adding("sequencer"));

  withContractOptions(withAccountsOptions(program.command("add-accounts")))
    .description(
      "deploy private accounts, and add them to a deployment's site; --keys is needed only if it has none yet",
    )
    .argument("<folder>", "what `deploy --out` wrote")
    .action(adding("node"));
}

/** Makes the handler of a command that adds contracts, which a `service` will serve. */
function adding(
  service: string,
): (out: string, options: ContractOptions & KeyOptions & Output) => Promise<void> {
  return async (out, options) => {
    const deployment = await (await load()).addContracts({ ...options, out }, () => readPrivateKey(options));
    const next = `Start or restart each ${service} on the new deployment.json, and then publish the site.`;
    print(options, deployment ?? {}, deployment ? next : NOTHING_SENT);
  };
}

function parseNode(text: string): Node {
  const [, address, publicKey, url] = /^([^,]+),(0x[0-9a-f]{64}),(.+)$/i.exec(text) ?? [];
  if (!address || !publicKey || !url)
    throw new InvalidArgumentError("Give what `slotpool node-id` prints, then a comma and the node's URL.");
  return { address: parseAddress(address), publicKey: publicKey.toLowerCase(), url: parseUrl(url) } as Node;
}

function parseSeat(text: string): string {
  const addresses = text.split(":");
  if (addresses.length > 2) throw new InvalidArgumentError("Give an address, or address:owner.");
  return addresses.map(parseAddress).join(":");
}

function withPoolOptions(command: Command): Command {
  return command
    .option(
      "--pool <amount:fee[:token]>",
      "a denomination or a range such as 0.01..100, the commit fee, and a token's address; repeatable",
      repeated(String),
    )
    .option(
      "--sequencer <address[:owner]>",
      "a pool's sequencer, and the cold address that may replace its key (default: the deploying account); repeatable",
      repeated(parseSeat),
    )
    .option(
      "--api-url <URL>",
      "a sequencer's public API, needed with a deployment's first pools; repeatable, the indexer first",
      repeated(parseUrl),
    )
    .option(
      "--turn-length <seconds>",
      "how long each sequencer has a batch before the next may commit it",
      parseSeconds,
      600,
    )
    .option(
      "--list-life <seconds>",
      "how long a seat's list is usable, in an any-amount pool",
      wholeNumber(60, 365 * DAY),
      DAY,
    );
}

function withAccountsOptions(command: Command): Command {
  return command
    .option(
      "--accounts <fee[:token]>",
      "private accounts: each action's fee in the chain's coin, and a token's address; repeatable",
      repeated(String),
    )
    .option(
      "--node <address,public key,URL>",
      "what `node-id` prints, and the node's public URL; accounts take three",
      repeated(parseNode),
    );
}

function withContractOptions(command: Command): Command {
  return withBenchmarkOption(withKeyOption(command))
    .addOption(rpcOption("the RPC to deploy through").makeOptionMandatory())
    .option("--max-wait <seconds>", "how long a partial batch stays open", wholeNumber(1, 365 * DAY), 600)
    .option(
      "--commit-deadline <seconds>",
      "how long a sealed batch waits before its deposits can be reclaimed",
      parseSeconds,
      DAY,
    )
    .option("--keys <folder>", "a finished ceremony (default: development keys, for test networks only)")
    .option("--ptau <file>", "the ceremony's powers-of-tau file")
    .option(
      "--daily-loss <coins>",
      "the --daily-loss of the sequencers and nodes, for the advice on fees (default: as theirs)",
    )
    .option("--dry-run", "only try the RPCs and tokens, and advise on the fees")
    .option("--json", "print JSON");
}
