import { type Command, InvalidArgumentError } from "commander";
import { PRESETS } from "../../tools/deploy/networks.ts";
import {
  DAY,
  parseAddress,
  parseSeconds,
  parseUrl,
  print,
  repeated,
  rpcOption,
  wholeNumber,
  withKeyOption,
} from "../options.ts";
import { readPrivateKey } from "../signer.ts";
import { withBenchmarkOption, withMirrorOption } from "./site.ts";

const load = () => import("../../tools/deploy/deploy.ts");

const NOTHING_SENT = "This was a dry run: nothing was sent or written.";

export function addDeployCommand(program: Command): void {
  withMirrorOption(withPoolOptions(program.command("deploy")))
    .description("deploy pools, and write their deployment.json and static site")
    .requiredOption("--network <name or id>", `${Object.keys(PRESETS).join(", ")}, or a chain id`)
    .requiredOption("--out <folder>", "a new folder, for the site and the slot key")
    .requiredOption(
      "--api-url <URL>",
      "a sequencer's public API; repeatable, the indexer first",
      repeated(parseUrl),
    )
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
      const next = `Serve ${site}, and give ${keys.operators} to each sequencer. Back up both: the pools are bound to these keys.`;
      print(options, deployment ?? {}, deployment ? next : NOTHING_SENT);
    });

  withPoolOptions(program.command("add-pool"))
    .description(
      "deploy further pools, and add them to a deployment's site; only the first of its kind needs --keys",
    )
    .argument("<folder>", "what `deploy --out` wrote")
    .action(async (out, options) => {
      const deployment = await (await load()).addPools({ ...options, out }, () => readPrivateKey(options));
      const next = "Restart each sequencer on the new deployment.json, and then publish the site.";
      print(options, deployment ?? {}, deployment ? next : NOTHING_SENT);
    });
}

function parseSeat(text: string): string {
  const addresses = text.split(":");
  if (addresses.length > 2) throw new InvalidArgumentError("Give an address, or address:owner.");
  return addresses.map(parseAddress).join(":");
}

function withPoolOptions(command: Command): Command {
  return withBenchmarkOption(withKeyOption(command))
    .requiredOption(
      "--pool <amount:fee[:token]>",
      "a denomination or a range such as 0.01..100, the commit fee, and a token's address; repeatable",
      repeated(String),
    )
    .requiredOption(
      "--sequencer <address[:owner]>",
      "a sequencer, and the cold address that may replace its key (default: the deploying account); repeatable",
      repeated(parseSeat),
    )
    .addOption(rpcOption("the RPC to deploy through").makeOptionMandatory())
    .option("--max-wait <seconds>", "before a partial batch is sealed", wholeNumber(1, 365 * DAY), 600)
    .option("--turn-length <seconds>", "of each sequencer", parseSeconds, 600)
    .option("--commit-deadline <seconds>", "after which a sealed batch can be reclaimed", parseSeconds, DAY)
    .option(
      "--list-life <seconds>",
      "for which a seat's list is usable, in an any-amount pool",
      wholeNumber(60, 365 * DAY),
      DAY,
    )
    .option("--keys <folder>", "a finished ceremony (default: development keys, for test networks only)")
    .option("--ptau <file>", "its powers-of-tau file")
    .option("--daily-loss <coins>", "the sequencer's, for the advice on fees (default: as the sequencer's)")
    .option("--dry-run", "only try the RPCs and tokens, and advise on the fees")
    .option("--json", "print JSON");
}
