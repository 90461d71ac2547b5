// Runs forge on this package with the arguments given, and exits as it does.
import { execa } from "execa";
import { buildContracts } from "./build/contracts.ts";
import { foundryBinary } from "./foundry.ts";
import { ROOT } from "./paths.ts";

const args = process.argv.slice(2);
const [command] = args;
if (command === "test") await buildContracts();
const forge = await execa(foundryBinary("forge"), args, {
  cwd: ROOT,
  // foundry.toml says why these two have profiles of their own.
  env: command === "lint" || command === "test" ? { FOUNDRY_PROFILE: command } : {},
  stdio: "inherit",
  reject: false,
});
if (forge.exitCode === undefined) console.error(forge.shortMessage);
process.exitCode = forge.exitCode ?? 1;
