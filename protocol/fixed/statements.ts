// The statement of the `withdraw` circuit.
import { type Payment, withdrawContext } from "../context.ts";
import type { Statement } from "../proof.ts";
import type { Note } from "./note.ts";

/** A leaf's way up to the root. It says which deposit is whose, so it stays on the device. */
export type Path = { root: bigint; leafIndex: number; siblings: bigint[] };

/** The statement of a withdrawal of `note` with this payment. */
export function withdrawStatement(
  note: Note,
  nullifierHash: bigint,
  path: Path,
  payment: Payment,
): Statement {
  return noteStatement(note, nullifierHash, path, withdrawContext(note, payment));
}

/** The `withdraw` circuit's statement: a note with this nullifier hash is in the tree. `context` says what the proof is for. */
export function noteStatement(
  { nullifier, secret }: Pick<Note, "nullifier" | "secret">,
  nullifierHash: bigint,
  { root, leafIndex, siblings }: Path,
  context: bigint,
): Statement {
  return {
    signals: { root, nullifierHash, context, nullifier, secret, leafIndex: BigInt(leafIndex), siblings },
    publicSignals: [root, nullifierHash, context],
  };
}
