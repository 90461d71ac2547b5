import type { Command } from "commander";
import { describeNotes, findHolding, type Holding, orExplain, withHoldings } from "../holdings.ts";
import { withSendOptions } from "../options.ts";
import { print, warn } from "../output.ts";
import { describePaid } from "../paying.ts";
import { PHRASE_FILE } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";

type Options = SendOptions & { note?: string; link?: boolean };

export function addExitCommand(program: Command): void {
  withSendOptions(program.command("exit"))
    .description("send any-amount notes back to the addresses that deposited them, in public")
    .argument("<file>", PHRASE_FILE)
    .option(
      "--note <name>",
      "only this note, as `status` names it (default: those that are shut out or, if none is, all)",
    )
    .option("--link", "go on although the notes have several origins, which this links")
    .action(exit);
}

async function exit(file: string, options: Options): Promise<void> {
  await withHoldings(file, options, async ({ client, from, signer, owner, holdings }) => {
    // A clean note may be someone's payment, which an exit would give back to them.
    const shutOut = holdings.filter(({ state }) => state === "shut-out");
    const origins = shutOut.flatMap((note) => ("depositor" in note ? [note.depositor] : []));
    const isLeaving = (note: Holding): boolean =>
      shutOut.includes(note) ||
      (note.isChange && note.state === "queued" && origins.includes(note.depositor));
    const chosen =
      options.note === undefined ? holdings.filter(isLeaving) : [findHolding(client, holdings, options.note)];
    const notes = chosen.length > 0 ? chosen.map(({ id }) => id) : undefined;
    const plan = await orExplain(client, holdings, owner.planExit({ from, notes }));
    const recipients = new Set(plan.steps.map(({ to }) => to));
    if (recipients.size > 1 && !options.link) {
      throw new Error(
        `The notes would go back to ${recipients.size} addresses (${[...recipients].join(", ")}), and one sender would link them. Choose with --note, or give --link.`,
      );
    }
    // The command asks for an exit in public, so its warnings need no flag.
    const steps = await send(client, owner, plan, {
      ...options,
      signer,
      consent: () => true,
    });
    const left = holdings.filter(
      ({ id, kind, state }) =>
        kind === "any" &&
        state !== "spent" &&
        state !== "reclaimed" &&
        !steps.some(({ note }) => note === id),
    );
    for (const line of describeNotes(client, left)) warn(`Still in the pool: ${line}`);
    print(options, { transactions: transactionsOf(steps) }, describePaid(client, steps));
  });
}
