// The parsers of option values, and the options that several commands share.
import { type Command, InvalidArgumentError, Option } from "commander";
import { isAddress } from "viem";

type Parse<T> = (text: string) => T;

export function wholeNumber(least: number, most: number): Parse<number> {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export const DAY = 86_400;

export const parsePort = wholeNumber(0, 65535);
export const parseSeconds = wholeNumber(0, 365 * DAY);

export function parseAddress(text: string): string {
  if (isAddress(text)) return text.toLowerCase();
  throw new InvalidArgumentError("Give an address, whose capitals match its checksum.");
}

/** For an option that may be given several times. */
export function repeated<T>(parse: Parse<T>): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)];
}

const isWebUrl = (text: string): boolean => /^https?:\/\//.test(text) && URL.canParse(text);

export function parseUrl(text: string): string {
  if (isWebUrl(text)) return text.replace(/\/$/, "");
  throw new InvalidArgumentError("Give a URL that starts with http:// or https://.");
}

/** `--rpc`, as a list of URLs. Its error is not commander's, which would quote a URL that may hold a key. */
export function rpcOption(description: string): Option {
  return new Option("--rpc <URL>", description)
    .env("SLOTPOOL_RPC")
    .argParser((text, earlier: string[] = []) => {
      const urls = text.trim().split(/\s+/);
      if (urls.every(isWebUrl)) return [...earlier, ...urls];
      throw new Error("Each RPC must be a URL that starts with http:// or https://.");
    });
}

/** For a command that signs. The key is never an argument, since arguments show in the process list and the shell's history. */
export function withKeyOption(command: Command): Command {
  return command.option(
    "--key-file <file>",
    "holds the private key: alone, as a .env file, or as a keystore that SLOTPOOL_KEY_PASSWORD opens (default: the variable SLOTPOOL_KEY)",
  );
}

export function oneOf<T extends string>(choices: readonly T[]): Parse<T> {
  return (text) => {
    const choice = choices.find((choice) => choice === text.toLowerCase());
    if (choice) return choice;
    throw new InvalidArgumentError(`Choose from ${choices.join(", ")}.`);
  };
}

export function listOf<T>(parse: Parse<T>): Parse<T[]> {
  return (text) => [...new Set(text.split(",").map((item) => parse(item.trim())))];
}

const RPCS = "an RPC to use; repeatable, in order of preference (default: the deployment's)";

/** For a command that reads a deployment's pools. */
export function withClientOptions(command: Command): Command {
  return command
    .requiredOption("--deployment <file or URL>", "the deployment.json of the pools")
    .addOption(rpcOption(RPCS))
    .option("--circuits <folder or URL>", "the key files (default: circuits/ beside deployment.json)")
    .option("--json", "print JSON");
}

/** For a command that sends transactions to a deployment's pools. */
export function withSendOptions(command: Command): Command {
  return withKeyOption(withClientOptions(command)).option(
    "--timeout <seconds>",
    "how long to wait for each transaction (default: 600, plus any wait for a batch or a relayer)",
    wholeNumber(1, 7 * DAY),
  );
}

/** For a command that listens on a port. */
export function withPortOptions(command: Command, port: number): Command {
  return command
    .option("--port <number>", "its port", parsePort, port)
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--behind-proxy", "believe X-Forwarded-For from any peer (default: only from loopback)")
    .option("--json", "print the URL as JSON");
}

/** For a service that follows the chain, screens, and sends transactions. */
export function withOperatorOptions(command: Command): Command {
  const texts = repeated(String);
  return withKeyOption(command)
    .addOption(rpcOption(RPCS))
    .option("--deny-list <file or URL>", "a screening list of depositors to refuse; repeatable", texts)
    .option(
      "--allow-list <file or URL>",
      "a screening list of depositors to allow; repeatable, and each must be on one",
      texts,
    )
    .option(
      "--list-reload <seconds>",
      "how often a list's URL is downloaded, and how long a removal from a text deny list waits",
      wholeNumber(1, 7 * DAY),
      3600,
    )
    .option(
      "--list-max-age <seconds>",
      "screening pauses once a list's download or file is older than this",
      wholeNumber(1, 36_500 * DAY),
      3 * DAY,
    )
    .option(
      "--confirmations <blocks>",
      'how many blocks confirm a seal, or "finalized" (default: the network\'s)',
      (text) => (text === "finalized" ? text : wholeNumber(0, 10_000)(text)),
    )
    .option(
      "--daily-loss <coins>",
      "the most that gas may cost beyond the fees in a day (default: 0.05, or 100 HBAR)",
    )
    .option("--poll <milliseconds>", "how often it looks at the chain", wholeNumber(50, 60_000), 1000);
}

/** For a command that runs a service with a database. */
export function withServerOptions(command: Command, port: number): Command {
  return withPortOptions(command, port)
    .option(
      "--data <folder>",
      "where its database is kept, unless the variable DATABASE_URL names a PostgreSQL one",
    )
    .option("--api-only", "run as a replica, on the writer's DATABASE_URL");
}
