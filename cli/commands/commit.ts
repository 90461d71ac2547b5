import type { Command } from "commander";
import { poolAt } from "../../sdk/plan.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { openHoldings, orExplain } from "../holdings.ts";
import { type Output, print, withSendOptions } from "../options.ts";
import { PHRASE_FILE, readSpendingFile } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";
import { type KeyOptions, openSigner } from "../signer.ts";

type Options = ClientOptions & KeyOptions & SendOptions & Output & { alone?: boolean; link?: boolean };

export function addCommitCommand(program: Command): void {
  withSendOptions(program.command("commit"))
    .description("seal, and after the deadline commit, change that no sequencer has")
    .argument("<file>", PHRASE_FILE)
    .option("--alone", "into a tree of its own, which no sequencer can race: the last resort")
    .option("--link", "go on although this ties the account to the withdrawals of that batch")
    .action(commit);
}

async function commit(file: string, options: Options): Promise<void> {
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) => {
    const { from, signer } = await openSigner(client, options);
    const { owner, holdings } = await openHoldings(client, secret);
    const plan = await orExplain(client, holdings, owner.planCommit({ from, alone: options.alone }));
    const steps = await send(owner, plan, {
      ...options,
      signer,
      finish: "The same command goes on with it.",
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
