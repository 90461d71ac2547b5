import { existsSync } from "node:fs";
import type { Command } from "commander";
import { createPhrase } from "../../sdk/index.ts";
import { type Output, print, warn } from "../output.ts";
import { readSecretFile, writeSecretFile } from "../secret-file.ts";

export function addPhraseCommand(program: Command): void {
  program
    .command("phrase")
    .description("write a new recovery phrase to a new file")
    .argument("<file>", "where the phrase is kept")
    .option("--show", "print the phrase; if the file exists, the one that it holds")
    .option("--json", "print JSON")
    .action(phrase);
}

async function phrase(file: string, options: Output & { show?: boolean }): Promise<void> {
  if (options.show && existsSync(file)) {
    const secret = await readSecretFile(file);
    if (!("phrase" in secret)) throw new Error(`${file} holds no phrase.`);
    return print(options, { file, ...secret }, secret.phrase);
  }

  const words = createPhrase();
  await writeSecretFile(file, `${words}\n`);
  const advice = `Wrote a new phrase to ${file}. Keep it private, and back it up: nobody can replace it.`;
  if (!options.show) return print(options, { file }, advice);
  warn(advice);
  print(options, { file, phrase: words }, words);
}
