import type { Command } from "commander";
import type { Operation } from "../../sdk/index.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { describeNotes, type Holding, isWithdrawable, NO_NOTES, openHoldings } from "../holdings.ts";
import { withClientOptions } from "../options.ts";
import { print } from "../output.ts";
import { readSecretFile } from "../secret-file.ts";

export function addStatusCommand(program: Command): void {
  withClientOptions(program.command("status"))
    .description("show the state of notes, and what is unfinished")
    .argument(
      "<file>",
      "a file with a recovery phrase, notes, a view key or a payment request, or - for standard input",
    )
    .action(status);
}

async function status(file: string, options: ClientOptions): Promise<void> {
  const secret = await readSecretFile(file);
  await withClient(options, async (client) => {
    const { holdings, operations } = await openHoldings(client, secret);
    const unfinished = operations.filter((each) => canBeFinished(each, holdings)).map(summarise);
    if (holdings.length + unfinished.length === 0) throw new Error(NO_NOTES);

    const notes = holdings.map((note) => {
      const { number, name, pool, amount, state, reclaims } = note;
      const entry = note.kind === "any" &&
        "index" in note && { index: note.index, origin: note.depositor, isChange: note.isChange };
      return { number, name, pool, amount: String(amount), state, reclaims: reclaims.length, ...entry };
    });
    const unreadable = client
      .status()
      .pools.flatMap(({ pool, state }) => (state === "current" ? [] : [pool.address]));
    print(
      options,
      { ...(notes.length === 1 ? notes[0] : { notes }), unfinished, unreadable },
      [...describeNotes(client, holdings), ...unfinished.map(describeUnfinished)].join("\n"),
    );
  });
}

/** Whether an operation can go on. The notes that a withdrawal has yet to send may have been spent on another device. */
function canBeFinished({ isUnfinished, kind, steps }: Operation, holdings: readonly Holding[]): boolean {
  const isOpen = (note: Holding): boolean => note.state === "unreadable" || isWithdrawable(note);
  const hasOpenNote = holdings.some((note) => isOpen(note) && steps.some((step) => step.note === note.id));
  return isUnfinished && ((kind !== "withdrawal" && kind !== "exit") || hasOpenNote);
}

/** `steps`, `done` and `pending` count transactions. */
type Summary = Pick<Operation, "kind" | "from" | "to"> & Record<"steps" | "done" | "pending", number>;

function summarise({ kind, from, to, steps }: Operation): Summary {
  const count = (state: string): number => steps.filter((step) => step.state === state).length;
  return { kind, from, to, steps: steps.length, done: count("done"), pending: count("pending") };
}

function describeUnfinished({ kind, to, steps, done, pending }: Summary): string {
  const resume = { deposit: "deposit --resume", withdrawal: `withdraw --to ${to}`, payment: "pay --resume" };
  const command = kind in resume ? resume[kind as keyof typeof resume] : kind;
  const more = pending > 0 ? `, and ${pending} may still arrive` : "";
  return `${kind === "exit" ? "An" : "A"} ${kind} is unfinished: the chain shows ${done} of ${steps}${more}. \`${command}\` goes on with it.`;
}
