import type { Command } from "commander";
import { type ClientOptions, withClient } from "../client.ts";
import { describeNotes, findHolding, type Holding, openHoldings, orExplain } from "../holdings.ts";
import { type Output, print, warn, withSendOptions } from "../options.ts";
import { changeWaitOf, describePaid } from "../paying.ts";
import { PHRASE_FILE, readSpendingFile } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";
import { type KeyOptions, openSigner } from "../signer.ts";

type Options = ClientOptions & KeyOptions & SendOptions & Output & { note?: string; link?: boolean };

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
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) => {
    const { from, signer } = await openSigner(client, options);
    const { owner, holdings } = await openHoldings(client, secret);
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
    // That an exit is public is what the command asks for.
    const steps = await send(owner, plan, {
      ...options,
      signer,
      finish: "The same command goes on with it.",
      consent: () => true,
      changeWait: changeWaitOf(client, plan),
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
