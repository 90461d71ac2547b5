import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import type { Abi, Hex } from "viem";
import { foundryBinary } from "../foundry.ts";
import { BUILD, ROOT } from "../paths.ts";
import { runStep } from "./step.ts";

const CONTRACTS = [
  "NativePool",
  "TokenPool",
  "NativeAmountPool",
  "TokenAmountPool",
  "NativeAccounts",
  "TokenAccounts",
  "StoredKey",
  "TestToken",
] as const;

export type Contract = (typeof CONTRACTS)[number];

/** The output that is deployed. It is apart from forge's usual one, so that no other forge command changes it. */
const RELEASE = join(BUILD, "contracts/release");
const ABI_MODULE = join(ROOT, "protocol/abi.ts");

/** Compiles the contracts, without their tests, and brings `protocol/abi.ts` up to date. */
export async function buildContracts(): Promise<void> {
  await runStep({
    name: "contracts",
    title: "Compiling the contracts",
    inputs: [
      "contracts/src/**/*.sol",
      "foundry.toml",
      "tools/build/contracts.ts",
      "node_modules/solc/package.json",
      "node_modules/@openzeppelin/contracts/package.json",
    ],
    outputs: [...CONTRACTS.map(artifactPath), ABI_MODULE],
    run: async () => {
      const folders = ["--out", RELEASE, "--cache-path", join(RELEASE, "cache")];
      await execa(foundryBinary("forge"), ["build", "contracts/src", ...folders], { cwd: ROOT });
      await writeAbiModule({
        // A token pool has every function, event and error of a native one.
        poolAbi: (await readArtifact("TokenPool")).abi,
        amountPoolAbi: (await readArtifact("TokenAmountPool")).abi,
        accountsAbi: (await readArtifact("TokenAccounts")).abi,
        testTokenAbi: (await readArtifact("TestToken")).abi,
      });
    },
  });
}

/** A contract's ABI and bytecode, which exist once `buildContracts` has run. */
export async function readArtifact(contract: Contract): Promise<{ abi: Abi; bytecode: Hex }> {
  const artifact: { abi: Abi; bytecode: { object: Hex } } = JSON.parse(
    await readFile(artifactPath(contract), "utf8"),
  );
  return { abi: artifact.abi, bytecode: artifact.bytecode.object };
}

/** The compiler's version, the contract's full name, and the standard JSON input that gives its bytecode. */
export async function readCompilation(
  contract: Contract,
): Promise<{ compiler: string; contract: string; input: object }> {
  const { rawMetadata } = JSON.parse(await readFile(artifactPath(contract), "utf8"));
  const { compiler, language, settings, sources } = JSON.parse(rawMetadata);
  const { compilationTarget, ...shared } = settings;
  const read = async (path: string): Promise<[string, object]> => [
    path,
    { content: await readFile(join(ROOT, path), "utf8") },
  ];
  return {
    compiler: `v${compiler.version}`,
    contract: `${Object.keys(compilationTarget)[0]}:${contract}`,
    input: {
      language,
      sources: Object.fromEntries(await Promise.all(Object.keys(sources).map(read))),
      settings: {
        ...shared,
        outputSelection: { "*": { "*": ["abi", "evm.bytecode", "evm.deployedBytecode"] } },
      },
    },
  };
}

function artifactPath(contract: Contract): string {
  return join(RELEASE, `${contract}.sol`, `${contract}.json`);
}

function declareAbi(name: string, abi: Abi): string {
  const items = abi
    .filter((item) => item.type !== "constructor")
    .map((item) => JSON.stringify(item, (key, value) => (key === "internalType" ? undefined : value)));
  return [`export const ${name} = [`, ...items.map((item) => `  ${item},`), "] as const;\n"].join("\n");
}

async function writeAbiModule(abis: Record<string, Abi>): Promise<void> {
  const source = [
    "// Generated from contracts/src by `npm run build`. Do not edit.",
    ...Object.entries(abis).map(([name, abi]) => declareAbi(name, abi)),
  ].join("\n");

  // Rewriting the same text would reload the development server.
  if (existsSync(ABI_MODULE) && (await readFile(ABI_MODULE, "utf8")) === source) return;
  await writeFile(ABI_MODULE, source);
}
