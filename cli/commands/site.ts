import type { Command } from "commander";
import { parseUrl, repeated } from "../options.ts";

export function addSiteCommand(program: Command): void {
  withBenchmarkOption(withSiteOptions(program.command("site")))
    .description("rebuild a deployment's site with this version, around its deployment.json and keys")
    .argument("<folder>", "what `deploy --out` wrote")
    .action(async (folder, options) => {
      await (await import("../../tools/deploy/static-site.ts")).writeSite(folder, options);
    });
}

export function withSiteOptions(command: Command): Command {
  return command
    .option(
      "--mirror <URL>",
      "a folder where you publish a copy of site/circuits/; repeatable, and replaces any earlier list",
      repeated(parseUrl),
    )
    .option(
      "--operator-name <name>",
      "who runs the site, as its first page tells visitors; needs --operator-url",
    )
    .option("--operator-url <URL>", "the operator's own page", parseUrl)
    .option(
      "--source-url <URL>",
      "where the site's source is published (default: an archive on the site)",
      parseUrl,
    );
}

export function withBenchmarkOption(command: Command): Command {
  return command.option("--no-benchmark", "do not build the circuits of the site's benchmark page");
}
