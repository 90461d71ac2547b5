import type { Command } from "commander";
import { getAddress, numberToHex } from "viem";
import { MAX_BACKUP_LENGTH, readNotes } from "../../protocol/fixed/note.ts";
import { hashNote } from "../../protocol/hashes/pedersen.ts";
import { type Output, print, warn } from "../output.ts";
import { readTextFile } from "../text-file.ts";

export function addNoteCommand(program: Command): void {
  program
    .command("note")
    .description("read a note offline, without showing its secret")
    .argument("<file>", "a file with notes, or - for standard input")
    .option("--json", "print JSON")
    .action(note);
}

/** Shows only what the note's deposit made public: the nullifier hash would link it to its withdrawal. */
async function note(file: string, output: Output): Promise<void> {
  const read = readNotes(await readTextFile(file, "The note's file", MAX_BACKUP_LENGTH));
  for (const problem of read.problems) warn(problem);
  const notes = read.notes.map((note) => ({
    chainId: note.chainId,
    pool: getAddress(note.pool),
    commitment: numberToHex(hashNote(note).commitment, { size: 32 }),
  }));
  const texts = notes.map(
    ({ chainId, pool, commitment }) =>
      `Chain       ${chainId}\nPool        ${pool}\nCommitment  ${commitment}`,
  );
  print(output, notes.length === 1 ? notes[0] : { notes }, texts.join("\n\n"));
}
