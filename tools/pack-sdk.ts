// Builds the package slotpool-sdk: bundled JavaScript with the kernel in it, the types, and a manifest.
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { isAbsolute, join, relative, resolve } from "node:path";
import { execa } from "execa";
import { type BuildOptions, build } from "rolldown";
import { buildKernel } from "./build/kernel.ts";
import { BUILD, ROOT } from "./paths.ts";
import { withProgress } from "./progress.ts";

type Manifest = Record<"version" | "license", string> &
  Record<"engines" | "dependencies", Record<string, string>>;

/** Each file of the package, by name, and its source. */
const BUNDLES = {
  index: "sdk/index.ts",
  prover: "prover/index.ts",
  "store.node": "sdk/store.node.ts",
  "store.browser": "sdk/store.browser.ts",
};

const README = `# slotpool-sdk

The client of Slotpool, for private payments on EVM chains. It runs in Node and in browsers, and makes its proofs on the
device. Install it beside viem. It has not been audited.

It is free software under the GPL, version 3, and includes snarkjs and its libraries, by iden3, under the same licence.
Its manual follows. The files that it names are in Slotpool's repository.
`;

/** Writes the package's file into `destination`, and gives its name. */
export async function packSdk(destination: string): Promise<string> {
  await buildKernel();
  await mkdir(destination, { recursive: true });
  // Inside the checkout, where the compiler finds the dependencies.
  const scratch = await mkdtemp(join(BUILD, "sdk-"));
  const folder = join(scratch, "package");
  try {
    return await withProgress("Packing the SDK", async () => {
      const imports = await bundle(folder);
      await writeTypes(scratch, join(folder, "types"));
      await writeFile(join(folder, "package.json"), JSON.stringify(await manifestOf(imports), null, 2));
      await writeFile(join(folder, "README.md"), `${README}\n${await readManual()}`);
      await cp(join(ROOT, "LICENSE"), join(folder, "LICENSE"));
      const flags = ["--loglevel=error", "--json=false", "--pack-destination", resolve(destination)];
      return (await execa("npm", ["pack", ...flags], { cwd: folder })).stdout;
    });
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/**
 * Writes the two entries and the two stores, of which `#store` chooses one where the package is used. Gives what they
 * import. snarkjs is bundled in its browser build, which also runs in Node, since installed it is many times larger.
 */
async function bundle(folder: string): Promise<string[]> {
  const isBundled = (id: string, importer = ""): boolean =>
    id.startsWith(".") || isAbsolute(id) || ["snarkjs", "#kernel"].includes(id) || isLibrary(importer);
  const bundles = await build(
    Object.entries(BUNDLES).map(
      ([name, source]): BuildOptions => ({
        input: join(ROOT, source),
        cwd: ROOT,
        platform: "browser",
        external: (id, importer) => !isBundled(id, importer),
        output: { file: join(folder, `${name}.js`), codeSplitting: false },
      }),
    ),
  );
  return bundles.flatMap(({ output: [chunk] }) => chunk.imports);
}

/** Writes the declarations that the entries' own lead to, and no others. */
async function writeTypes(scratch: string, folder: string): Promise<void> {
  const all = join(scratch, "types");
  async function tsc(files: string[], compilerOptions: object): Promise<string[]> {
    const project = join(scratch, "tsconfig.json");
    const config = { extends: join(ROOT, "tsconfig.json"), include: [], files, compilerOptions };
    await writeFile(project, JSON.stringify(config));
    const options = { cwd: ROOT, preferLocal: true, lines: true } as const;
    return (await execa("tsc", ["--project", project], options)).stdout;
  }

  const sources = [BUNDLES.index, BUNDLES.prover, "prover/snarkjs.d.ts"].map((path) => join(ROOT, path));
  const emit = { noEmit: false, declaration: true, emitDeclarationOnly: true };
  await tsc(sources, { ...emit, rootDir: ROOT, outDir: all });
  const reached = await tsc(
    ["sdk", "prover"].map((entry) => join(all, entry, "index.d.ts")),
    { listFiles: true },
  );
  for (const path of reached.map((file) => relative(all, file))) {
    if (!path.startsWith("..")) await cp(join(all, path), join(folder, path));
  }
}

/** The package.json. Its dependencies are what the bundles import, in the versions that the checkout asks for. */
async function manifestOf(imports: readonly string[]): Promise<object> {
  const ours: Manifest = JSON.parse(await readFile(join(ROOT, "package.json"), "utf8"));
  const names = imports
    .filter((id) => id !== "#store" && !isBuiltin(id))
    .map((id) => id.split("/", id.startsWith("@") ? 2 : 1).join("/"));
  const unlisted = names.find((name) => !ours.dependencies[name]);
  if (unlisted) throw new Error(`The SDK imports ${unlisted}, which is not among the dependencies.`);
  const { viem, ...dependencies } = Object.fromEntries(
    names.sort().map((name) => [name, ours.dependencies[name]]),
  );
  return {
    name: "slotpool-sdk",
    version: ours.version,
    description: "The client of Slotpool: private payments on EVM chains, in Node and in browsers",
    license: ours.license,
    type: "module",
    engines: ours.engines,
    exports: {
      ".": { types: "./types/sdk/index.d.ts", default: "./index.js" },
      "./prover": { types: "./types/prover/index.d.ts", default: "./prover.js" },
    },
    imports: { "#store": { node: "./store.node.js", default: "./store.browser.js" } },
    dependencies,
    peerDependencies: { viem },
  };
}

/** docs/sdk.md without its title, and without its links, which lead into the repository. */
async function readManual(): Promise<string> {
  const page = await readFile(join(ROOT, "docs/sdk.md"), "utf8");
  return page.slice(page.indexOf("## ")).replace(/\[([^\]]+)\]\([^)]+\)/g, "$1");
}

function isLibrary(path: string): boolean {
  return relative(ROOT, path).includes("node_modules");
}
