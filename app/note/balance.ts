// What the notes of the any-amount pools add up to.
import type { NoteView, Sum } from "../../sdk/index.ts";

export const amountNotesOf = (notes: readonly NoteView[], token: Sum["token"]): NoteView[] =>
  notes.filter((note) => note.kind === "any" && note.token === token);

/** Nobody can refuse change, so it counts towards the balance while it waits to be committed. */
export const isWaitingChange = ({ state, isChange }: NoteView): boolean =>
  isChange && (state === "queued" || state === "overdue");

export const isInBalance = (note: NoteView): boolean => note.state === "spendable" || isWaitingChange(note);

/** The notes that make up the balance, the largest first. */
export const largestFirst = (notes: readonly NoteView[]): NoteView[] =>
  notes.filter(isInBalance).sort((a, b) => Number(b.amount - a.amount));

export const isBeingScreened = ({ state, isChange }: NoteView): boolean => state === "queued" && !isChange;

export const isPast = ({ state }: NoteView): boolean => state === "spent" || state === "reclaimed";
