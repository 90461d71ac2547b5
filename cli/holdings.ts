// A file's notes as the chain shows them, numbered and put in words.
import type { Address } from "viem";
import {
  type Client,
  type NoteView,
  type Operation,
  type Owner,
  type Plan,
  type Secret,
  type Signer,
  SlotpoolError,
} from "../sdk/index.ts";
import { describeSum } from "./assets.ts";
import { withClient } from "./client.ts";
import { warn } from "./output.ts";
import { readSpendingFile } from "./secret-file.ts";
import type { SendOptions } from "./send.ts";
import { openSigner } from "./signer.ts";

/** A note, with its `number` from 1. A phrase's numbers move when it deposits in another pool, so its notes get a `name` that stays. */
export type Holding = NoteView & { number: number; name: string };

type Opened = { owner: Owner; holdings: Holding[]; operations: Operation[] };

const NAME_LENGTH = 8;

export const NO_NOTES =
  "This phrase has no notes in the pools that were read. Check every word, and the deployment.";

/** Runs `work` with the file's notes and the key's account, for a command that sends from that account. */
export async function withHoldings(
  file: string,
  options: SendOptions,
  work: (opened: Opened & { client: Client; from: Address; signer: Signer }) => Promise<void>,
): Promise<void> {
  const secret = await readSpendingFile(file);
  await withClient(options, async (client) =>
    work({ client, ...(await openSigner(client, options)), ...(await openHoldings(client, secret)) }),
  );
}

/** Opens a secret. It reports each damaged note and unreadable pool, and throws only if no pool that matters can be read. */
export async function openHoldings(client: Client, secret: Secret): Promise<Opened> {
  const owner = await client.open(secret);
  const holdings = (await owner.notes()).map((note, at) => ({
    ...note,
    number: at + 1,
    name: "notes" in secret ? String(at + 1) : note.id.slice(0, NAME_LENGTH),
  }));
  for (const problem of owner.problems) warn(problem);

  const { pools } = client.status();
  const unread = pools.filter((each) => each.state !== "current");
  const needed = "notes" in secret ? holdings.map(({ pool }) => pool) : pools.map(({ pool }) => pool.address);
  const problems = needed.map((address) => unread.find(({ pool }) => pool.address === address)?.problem);
  if (problems.every(Boolean)) throw new SlotpoolError("unreadable", problems[0] as string);
  for (const { pool, problem } of unread) warn(`Leaving out the pool ${pool.address}. ${problem}`);
  return { owner, holdings, operations: await owner.operations() };
}

/** Finds a note by its name, or by its number if all notes are of one pool and none can be missing. */
export function findHolding(client: Client, holdings: readonly Holding[], name: string): Holding {
  const isNumberSafe =
    new Set(holdings.map(({ pool }) => pool)).size === 1 &&
    client.status().pools.every(({ state }) => state === "current");
  const found = holdings.find((each) => each.name === name || (isNumberSafe && String(each.number) === name));
  if (!found) throw new Error(`--note must be one of ${holdings.map((each) => each.name).join(", ")}.`);
  return found;
}

/** Whether a withdrawal can be sent for the note. One that is on its way can be sent again, since a note pays once. */
export function isWithdrawable({ state }: NoteView): boolean {
  return state === "spendable" || state === "withdrawing";
}

/** Where there is nothing to plan, the error also says what state each note is in. */
export function orExplain(
  client: Client,
  holdings: readonly Holding[],
  planning: Promise<Plan>,
): Promise<Plan> {
  return planning.catch((error: unknown) => {
    if (!(error instanceof SlotpoolError && error.code === "invalid-input")) throw error;
    throw new Error(
      [error.message, ...(holdings.length > 0 ? describeNotes(client, holdings) : [NO_NOTES])].join(" "),
    );
  });
}

export function describeNotes(client: Client, holdings: readonly Holding[]): string[] {
  return holdings.map((note) => {
    const hasRepeat = note.reclaims.length > 0 && note.state !== "refused" && note.state !== "expired";
    const repeat = hasRepeat ? ` A repeat of it can be reclaimed for ${depositorsOf(note)}.` : "";
    return `Note ${note.name}, ${describeSum(client, note)}: ${note.state}. ${describeState(client, note)}${repeat}`;
  });
}

function depositorsOf({ reclaims }: NoteView): string {
  return [...new Set<Address>(reclaims.map(({ depositor }) => depositor))].join(" and ");
}

function describeState(client: Client, note: NoteView): string {
  const at = (seconds: number): string => new Date(seconds * 1000).toISOString();
  switch (note.state) {
    case "unreadable":
      return note.problem;
    case "unknown":
      return "The pool has no deposit for it.";
    case "queued":
      if (note.isChange) {
        return note.sealed
          ? `If no sequencer commits this change, \`commit\` does so from ${at(note.expiresAt)}.`
          : `If no sequencer seals the batch of this change, \`commit\` does so from ${at(note.sealableAt)}.`;
      }
      return note.sealed
        ? `It is spendable or reclaimable by ${at(note.expiresAt)}.`
        : `If no sequencer seals its batch, \`reclaim\` does so from ${at(note.sealableAt)}.`;
    case "refused":
    case "expired":
      return `\`reclaim\` sends it back to ${note.depositor}.`;
    case "overdue":
      return "No sequencer has committed this change. `commit` does so.";
    case "shut-out": {
      const seats = note.seats.map(({ seat, sequencer }) => `seat ${seat} (${sequencer})`).join(" and ");
      return `Its origin, ${note.depositor}, is on the list of ${seats}. \`exit\` sends it there, in public.`;
    }
    case "delivered":
      return "It has reached the payee.";
    case "reclaimed":
      return "It went back to its depositor.";
    case "spendable":
      return `\`withdraw\` pays ${note.kind === "any" ? "any part of it" : "it"} to any address.`;
    case "withdrawing":
      return `A withdrawal to ${note.to} was sent, and may still arrive.`;
    case "spent": {
      const { token, received, to, change } = note;
      const rest = change ? `, and left ${describeSum(client, { token, amount: change })} as change` : "";
      return `It paid ${describeSum(client, { token, amount: received })} to ${to}${rest}.`;
    }
  }
}
