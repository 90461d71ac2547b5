import type { Command } from "commander";
import { type KeyOptions, openSigner } from "../account.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { findHolding, openHoldings, orExplain } from "../holdings.ts";
import { type Output, print, withSendOptions } from "../options.ts";
import { describePaid } from "../paying.ts";
import { PHRASE_FILE, readSpendingFile } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";

type Options = ClientOptions & KeyOptions & SendOptions & Output & { note?: string; link?: boolean };

export function addExitCommand(program: Command): void {
  withSendOptions(program.command("exit"))
    .description("send any-amount notes back to the addresses that deposited them, in public")
    .argument("<file>", PHRASE_FILE)
    .option("--note <name>", "only this note, as `status` names it")
    .option("--link", "go on although the notes have several origins, which this links")
    .action(exit);
}

async function exit(file: string, options: Options): Promise<void> {
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) => {
    const { from, signer } = await openSigner(client, options);
    const { owner, holdings } = await openHoldings(client, secret);
    const notes = options.note === undefined ? undefined : [findHolding(client, holdings, options.note).id];
    const plan = await orExplain(client, holdings, owner.planExit({ from, notes }));
    const origins = new Set(plan.steps.map(({ to }) => to));
    if (origins.size > 1 && !options.link) {
      throw new Error(
        `The notes have ${origins.size} origins, and one sender would link them. Choose with --note, or give --link.`,
      );
    }
    // That an exit is public is what the command asks for.
    const steps = await send(owner, plan, {
      ...options,
      signer,
      finish: "The same command goes on with it.",
      consent: () => true,
    });
    print(options, { transactions: transactionsOf(steps) }, describePaid(client, steps));
  });
}
