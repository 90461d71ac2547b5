import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { execa } from "execa";
import { BUILD, ROOT } from "../paths.ts";
import { packSource, SOURCE_ARCHIVE } from "./source.ts";
import { runStep } from "./step.ts";

export const SITE = join(BUILD, "site");

export async function buildSite(): Promise<void> {
  await Promise.all([buildApp(), packSource()]);
  await copyFile(SOURCE_ARCHIVE, join(SITE, basename(SOURCE_ARCHIVE)));
}

async function buildApp(): Promise<void> {
  await runStep({
    name: "site",
    title: "Building the app",
    inputs: [
      "{app,bench,docs,protocol,prover,sdk,workers}/**",
      "!bench/crates",
      "public/circuits/manifest.json",
      "vite.config.ts",
      "tools/build/{content-policy,docs}.ts",
      "package*.json",
    ],
    outputs: [join(SITE, "index.html")],
    run: async () => {
      // A test runner's NODE_ENV would otherwise choose React's development build.
      const env = { NODE_ENV: "production" };
      await execa("vite", ["build", "--logLevel", "error"], {
        cwd: ROOT,
        preferLocal: true,
        env,
        stderr: "inherit",
      });
    },
  });
}
