import type { Command } from "commander";
import { CIRCUIT_NAMES } from "../../protocol/circuits.ts";
import type { Contribution } from "../../prover/ceremony.ts";
import { listOf, oneOf, rpcOption } from "../options.ts";
import { type Output, print } from "../output.ts";

const load = () => import("../../tools/deploy/own-ceremony.ts");

export function addKeysCommand(program: Command): void {
  const ceremony = program.command("keys").description("run the ceremony that makes keys fit for real money");
  const step = (name: string): Command =>
    ceremony.command(name).argument("<folder>", "the ceremony's folder").option("--json", "print JSON");
  step("start")
    .description("set the circuits up, with no contribution yet")
    .requiredOption("--ptau <file>", "a published powers-of-tau file")
    .option(
      "--circuit <names>",
      `any of ${CIRCUIT_NAMES.join(", ")} (default: all but settle, which only private accounts need); fixed pools do not need spend`,
      listOf(oneOf(CIRCUIT_NAMES)),
    )
    .action(async (folder, options) => {
      await (await load()).startOwnCeremony(folder, options.ptau, options.circuit);
      const { MIN_CONTRIBUTIONS } = await import("../../tools/deploy/ceremony.ts");
      print(
        options,
        { folder },
        `Pass ${folder} to at least ${MIN_CONTRIBUTIONS} contributors in turn. Until then, anyone can forge its proofs.`,
      );
    });
  step("contribute")
    .description("mix a random secret into each key, and then forget the secret")
    .requiredOption("--name <name>", "the contributor's public name")
    .action(async (folder, options) => {
      const hashes = await (await load()).contributeToOwnCeremony(folder, options.name);
      const lines = Object.entries(hashes).map(([name, hash]) => `${name.padEnd(9)}${hash}`);
      print(
        options,
        hashes,
        ["Publish these hashes, and look for them in `keys verify` of the final keys:", ...lines].join("\n"),
      );
    });
  ceremony
    .command("verify")
    .description("check each key and list its contributions, and check a deployment against them")
    .argument("[folder]", "the ceremony's folder")
    .option("--ptau <file>", "the ceremony's powers-of-tau file")
    .option("--deployment <file or URL>", "a deployment.json, whose contracts and key files are checked too")
    .addOption(rpcOption("an RPC that you trust (default: the deployment's)"))
    .option("--json", "print JSON")
    .action(verify);
}

type VerifyOptions = Output & { ptau?: string; deployment?: string; rpc?: string[] };

async function verify(folder: string | undefined, options: VerifyOptions): Promise<void> {
  const { ptau, deployment, rpc } = options;
  if (Boolean(folder) !== Boolean(ptau) || !(folder || deployment))
    throw new Error("Give the ceremony's folder, and its powers-of-tau file with --ptau.");
  const verified = folder && ptau ? await (await load()).verifyOwnCeremony(folder, ptau) : undefined;
  const contributions = verified?.contributions ?? {};
  // A contributor's name is quoted, since it could hold control characters.
  const lines = Object.entries<Contribution[]>(contributions).flatMap(([circuit, list]) =>
    list.map(({ name, hash }) => `${circuit.padEnd(9)}${hash} ${JSON.stringify(name)}`),
  );
  if (verified) lines.unshift("The keys verify. Their contributions:");
  if (!deployment) return print(options, contributions, lines.join("\n"));

  const { verifyDeployment } = await import("../../tools/deploy/verify.ts");
  const checks = await verifyDeployment(deployment, { rpcUrl: rpc?.[0], ceremony: verified?.keys });
  for (const { subject, claim, problem } of checks) {
    const line = problem ? `FAILED  ${subject} ${claim}: ${problem}` : `Passed  ${subject} ${claim}`;
    lines.push(line.replace(/\p{Cc}+/gu, " "));
  }
  if (!rpc)
    lines.push("The chain was read through the deployment's own RPC. Name one that you trust with --rpc.");
  print(options, { ...contributions, checks }, lines.join("\n"));
  const failed = checks.filter(({ problem }) => problem).length;
  if (failed > 0) throw new Error(`${failed} of ${checks.length} checks failed or could not be made.`);
}
