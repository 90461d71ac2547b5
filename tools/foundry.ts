import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a Foundry tool's binary. Its npm launcher is not used, since it loses the exit code. */
export function foundryBinary(tool: "forge" | "anvil"): string {
  const { platform, arch } = process;
  const name = `@foundry-rs/${tool}-${platform}-${arch === "x64" ? "amd64" : arch}`;
  try {
    // The binary's package is the launcher's dependency, and need not be visible from here.
    const launcher = createRequire(import.meta.url).resolve(`@foundry-rs/${tool}/package.json`);
    const folder = dirname(createRequire(launcher).resolve(`${name}/package.json`));
    return join(folder, "bin", platform === "win32" ? `${tool}.exe` : tool);
  } catch (cause) {
    throw new Error(`${name} is not installed. Run "npm install" with optional dependencies.`, { cause });
  }
}
