import type { Command } from "commander";
import { poolAt } from "../../sdk/plan.ts";
import { type ClientOptions, withClient } from "../client.ts";
import { type Holding, NO_NOTES, openHoldings, orExplain } from "../holdings.ts";
import { type Output, print, warn, withSendOptions } from "../options.ts";
import { readSpendingFile, SECRET_FILE } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";
import { type KeyOptions, openSigner } from "../signer.ts";

type Options = ClientOptions & KeyOptions & SendOptions & Output & { link?: boolean };

export function addReclaimCommand(program: Command): void {
  withSendOptions(program.command("reclaim"))
    .description("send refused and expired deposits back, and seal a batch that no sequencer has")
    .argument("<file>", SECRET_FILE)
    .option("--link", "also for deposits that other addresses made, which links this account to them")
    .action(reclaim);
}

async function reclaim(file: string, options: Options): Promise<void> {
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) => {
    const { from, signer } = await openSigner(client, options);
    const { owner, holdings } = await openHoldings(client, secret);
    if (holdings.length === 0) throw new Error(NO_NOTES);
    const plan = await orExplain(client, holdings, owner.planReclaim({ from, everyDepositor: options.link }));
    const steps = await send(owner, plan, {
      ...options,
      signer,
      finish: "The same command goes on with it.",
      consent: () => options.link || "Use the depositor's key, or go on all the same with --link.",
    });

    for (const { id, name, reclaims } of holdings) {
      for (const { index, depositor } of reclaims) {
        if (steps.some((step) => step.note === id && step.index === index)) continue;
        warn(`${depositor} has a deposit of note ${name} to reclaim. That takes its own key, or --link.`);
      }
    }
    const lines = steps.map(({ kind, note, pool, index }) => {
      const { name, reclaims } = holdings.find(({ id }) => id === note) as Holding;
      const { commitDeadline } = poolAt(client.deployment, pool);
      return kind === "seal"
        ? `Note ${name}'s batch is sealed. Unless it is committed, reclaim it in ${commitDeadline} seconds.`
        : `Note ${name} went back to ${reclaims.find((each) => each.index === index)?.depositor ?? "its depositor"}.`;
    });
    const transactions = (kind: string): string[] =>
      transactionsOf(steps.filter((step) => step.kind === kind));
    print(options, { reclaimed: transactions("reclaim"), sealed: transactions("seal") }, lines.join("\n"));
  });
}
