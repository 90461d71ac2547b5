// The source as an npm package, which the site offers to its visitors unless deployment.json names a `sourceUrl`.
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { BUILD, ROOT } from "../paths.ts";
import { findPublished } from "./published.ts";
import { runStep } from "./step.ts";

export const SOURCE_ARCHIVE = join(BUILD, "source.tgz");

/**
 * What the archive holds. It is public, so files are chosen by extension, and ops/, which an operator fills in, is
 * left out.
 */
const SOURCES = [
  "{app,bench,circuits,cli,contracts/src,mpc,protocol,prover,sdk,services,tools,workers}/**/*.{circom,css,html,js,sol,sql,svg,ts,tsx,wasm}",
  "{app/language,services/*/migrations/meta}/*.json",
  "docs/{*.md,images/*.png}",
  "{LICENSE,README.md,foundry.toml,package.json,tsconfig.json,vite.config.ts}",
  "!bench/crates",
];

export async function packSource(): Promise<void> {
  await runStep({
    name: "source",
    title: "Packing the source",
    inputs: SOURCES,
    outputs: [SOURCE_ARCHIVE],
    run: async () => {
      const cwd = await mkdtemp(join(tmpdir(), "slotpool-source-"));
      try {
        const paths = await findPublished(SOURCES);
        await Promise.all(paths.map((path) => cp(join(ROOT, path), join(cwd, path))));
        const { stdout } = await execa("npm", ["pack", "--silent", "--ignore-scripts"], { cwd });
        await cp(join(cwd, stdout), SOURCE_ARCHIVE);
      } finally {
        await rm(cwd, { recursive: true });
      }
    },
  });
}
