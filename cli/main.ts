import { Command } from "commander";
import { describeFailure } from "../services/failure.ts";
import { addAccountCommand } from "./commands/account.ts";
import { addBenchCommand } from "./commands/bench.ts";
import { addBuildCommand } from "./commands/build.ts";
import { addCommitCommand } from "./commands/commit.ts";
import { addDeployCommand } from "./commands/deploy.ts";
import { addDepositCommand } from "./commands/deposit.ts";
import { addExitCommand } from "./commands/exit.ts";
import { addFaultsCommand } from "./commands/faults.ts";
import { addGasCommand } from "./commands/gas.ts";
import { addHistoryCommand } from "./commands/history.ts";
import { addKeysCommand } from "./commands/keys.ts";
import { addListCommand } from "./commands/list.ts";
import { addLocalCommand } from "./commands/local.ts";
import { addNodeCommand } from "./commands/node.ts";
import { addNoteCommand } from "./commands/note.ts";
import { addPackSdkCommand } from "./commands/pack-sdk.ts";
import { addPayCommand } from "./commands/pay.ts";
import { addPhraseCommand } from "./commands/phrase.ts";
import { addReceiptCommand } from "./commands/receipt.ts";
import { addReclaimCommand } from "./commands/reclaim.ts";
import { addReplaceSequencerCommand } from "./commands/replace-sequencer.ts";
import { addRequestCommand } from "./commands/request.ts";
import { addResultsCommand } from "./commands/results.ts";
import { addSequencerCommand } from "./commands/sequencer.ts";
import { addSiteCommand } from "./commands/site.ts";
import { addStatusCommand } from "./commands/status.ts";
import { addViewKeyCommand } from "./commands/view-key.ts";
import { addWithdrawCommand } from "./commands/withdraw.ts";
import { warn } from "./output.ts";

// A command imports a service or a tool only when it runs, so that `note` does not wait for a database to load.
const program = new Command("slotpool").description("Private payments on EVM chains");

program.commandsGroup("To run it on this machine:");
addLocalCommand(program);
addBuildCommand(program);

program.commandsGroup("To deposit and pay:");
addPhraseCommand(program);
addDepositCommand(program);
addStatusCommand(program);
addHistoryCommand(program);
addWithdrawCommand(program);
addPayCommand(program);
addExitCommand(program);
addReclaimCommand(program);
addCommitCommand(program);
addRequestCommand(program);
addViewKeyCommand(program);
addReceiptCommand(program);
addNoteCommand(program);
addAccountCommand(program);

program.commandsGroup("To deploy and operate:");
addKeysCommand(program);
addDeployCommand(program);
addSiteCommand(program);
addSequencerCommand(program);
addReplaceSequencerCommand(program);
addNodeCommand(program);
addListCommand(program);
addResultsCommand(program);

program.commandsGroup("To measure and test:");
addGasCommand(program);
addBenchCommand(program);
addFaultsCommand(program);
addPackSdkCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  warn(`slotpool: ${describeFailure(error)}`);
  // The process exits only once a long result has left the pipe.
  process.stdout.write("", () => process.exit(1));
}
