import { mkdir } from "node:fs/promises";
import { createRequire } from "node:module";
import { basename, join, parse } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { ROOT } from "../paths.ts";

const { resolve } = createRequire(import.meta.url);

const COMPILER = resolve("circom2/cli.js");
const LIBRARIES = join(resolve("circomlib/package.json"), "../..");

/** The inputs of a build step that compiles a circuit of `circuits/`. */
export const CIRCUIT_INPUTS = [
  "circuits/**/*.circom",
  "tools/build/circom.ts",
  "node_modules/circom2/package.json",
  "node_modules/circomlib/package.json",
];

type CompileOptions = {
  /** circom's level. It is required, since circom's default has changed and constraint counts depend on it. */
  optimisation: 0 | 1 | 2;
  outDir: string;
  /** If true, it writes the signals' names to a `.sym` file beside the R1CS, and no witness program. */
  symbols?: boolean;
  /** Further folders that the source may include from. */
  includeFolders?: string[];
};

/** The absolute paths of a circuit's constraints and witness program. */
export type CompiledFiles = { r1cs: string; wasm: string };

export function compiledFiles(source: string, outDir: string): CompiledFiles {
  const name = basename(source, ".circom");
  return { r1cs: join(outDir, `${name}.r1cs`), wasm: join(outDir, `${name}_js`, `${name}.wasm`) };
}

/** Compiles in a child process. A source may include from `circuits/` and from circomlib, wherever it lies. */
export async function compileCircuit(
  source: string,
  { optimisation, outDir, symbols, includeFolders = [] }: CompileOptions,
): Promise<CompiledFiles> {
  await mkdir(outDir, { recursive: true });
  const libraries = [LIBRARIES, join(ROOT, "circuits"), ...includeFolders].flatMap((folder) => [
    "-l",
    folder,
  ]);
  const { failed, all } = await execa(
    process.execPath,
    [
      COMPILER,
      source,
      `--O${optimisation}`,
      "--r1cs",
      symbols ? "--sym" : "--wasm",
      ...libraries,
      "-o",
      outDir,
    ],
    // The compiler makes every path relative, and cannot follow a library path that starts with "..".
    { cwd: parse(ROOT).root, all: true, reject: false },
  );
  if (failed) throw new Error(`circom could not compile ${source}.\n${stripVTControlCharacters(all)}`);
  return compiledFiles(source, outDir);
}

/** The compiler's version, such as "circom compiler 2.2.3". That of its npm package differs. */
export async function compilerVersion(): Promise<string> {
  return (await execa(process.execPath, [COMPILER, "--version"])).stdout.trim().split("\n").at(-1) as string;
}
