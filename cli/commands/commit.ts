import type { Command } from "commander";
import { poolAt } from "../../sdk/plan.ts";
import { orExplain, withHoldings } from "../holdings.ts";
import { withSendOptions } from "../options.ts";
import { print } from "../output.ts";
import { PHRASE_FILE } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";

type Options = SendOptions & { alone?: boolean; link?: boolean };

export function addCommitCommand(program: Command): void {
  withSendOptions(program.command("commit"))
    .description(
      "free change that the sequencers have left queued: seal its batch or, after the deadline, commit it",
    )
    .argument("<file>", PHRASE_FILE)
    .option("--alone", "as a last resort, commit it into a tree of its own, which no sequencer can race")
    .option("--link", "go on although this ties the account to the withdrawals of that batch")
    .action(commit);
}

async function commit(file: string, options: Options): Promise<void> {
  await withHoldings(file, options, async ({ client, from, signer, owner, holdings }) => {
    const plan = await orExplain(client, holdings, owner.planCommit({ from, alone: options.alone }));
    const steps = await send(client, owner, plan, {
      ...options,
      signer,
      consent: () => options.link || "To go on all the same, give --link.",
    });
    const lines = steps.map(({ kind, pool }) =>
      kind === "seal"
        ? `A batch is sealed. Unless a sequencer commits it, run this again in ${poolAt(client.deployment, pool).commitDeadline} seconds.`
        : "A batch's change is committed, and can be withdrawn.",
    );
    print(options, { transactions: transactionsOf(steps) }, lines.join("\n"));
  });
}
