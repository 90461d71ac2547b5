import type { Command } from "commander";
import { poolAt } from "../../sdk/plan.ts";
import { type Holding, NO_NOTES, orExplain, withHoldings } from "../holdings.ts";
import { withSendOptions } from "../options.ts";
import { print, warn } from "../output.ts";
import { SECRET_FILE } from "../secret-file.ts";
import { type SendOptions, send, transactionsOf } from "../send.ts";

type Options = SendOptions & { link?: boolean };

export function addReclaimCommand(program: Command): void {
  withSendOptions(program.command("reclaim"))
    .description(
      "send refused and expired deposits back, and seal a batch that the sequencers have left open",
    )
    .argument("<file>", SECRET_FILE)
    .option("--link", "also reclaim deposits that other addresses made, which links this account to them")
    .action(reclaim);
}

async function reclaim(file: string, options: Options): Promise<void> {
  await withHoldings(file, options, async ({ client, from, signer, owner, holdings }) => {
    if (holdings.length === 0) throw new Error(NO_NOTES);
    const plan = await orExplain(client, holdings, owner.planReclaim({ from, everyDepositor: options.link }));
    const steps = await send(client, owner, plan, {
      ...options,
      signer,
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
