/** What went wrong. */
export type ErrorCode =
  /** An argument is wrong, and the message says how. */
  | "invalid-input"
  /** A pool cannot be read or checked now. Try again later. */
  | "unreadable"
  /** The key files cannot be fetched, or are not the pool's. */
  | "keys"
  /** A key file does not match its hash. Try again, or use another mirror. */
  | "damaged-keys"
  /** The store failed, or is of a newer version. */
  | "store"
  /** The device's records were deleted while they were in use, so it cannot tell what was sent. */
  | "records-deleted"
  /** The plan has a warning that `accept` lacks. */
  | "not-accepted"
  /** No valid proof could be made. */
  | "proof"
  /** The user declined the wallet's request. */
  | "declined"
  /** The signer failed, or is on another chain or account. */
  | "wallet"
  /** The account or the notes hold too little. */
  | "funds"
  /** No relayer takes the note now. An own account still can. */
  | "no-relayer"
  /** The address has no private account, or a receiver has none. */
  | "no-account"
  /** The phrase or the key is not that of the private account. */
  | "wrong-key"
  /** A node does not answer, or refuses. */
  | "node"
  /** A note's origin is on every usable list, so the note can only exit. */
  | "shut-out"
  /** No sequencer's list is safe to withdraw under now. Try again later. */
  | "no-list"
  /** Likewise, but a list that shuts out most of the crowd would serve. `wideList` allows it. */
  | "wide-list"
  /** Something was sent, and the chain does not show it yet. It may still arrive. */
  | "unconfirmed"
  /** The step can no longer happen. */
  | "void"
  /** The signal was aborted, or the client stopped. */
  | "aborted"
  /** A receipt is malformed or false, or cannot be made. */
  | "receipt"
  /** A fault in the SDK. */
  | "internal";

/** Every error that the SDK throws. No message quotes a secret, or names a page or a flag. */
export class SlotpoolError extends Error {
  override name = "SlotpoolError";
  readonly code: ErrorCode;
  /** Whether any payment of the operation has left the device. If so, only the chain can say what became of it. */
  readonly sent: boolean;

  constructor(
    code: ErrorCode,
    message: string,
    { sent = false, cause }: { sent?: boolean; cause?: unknown } = {},
  ) {
    super(message, { cause });
    this.code = code;
    this.sent = sent;
  }
}

export const invalidInput = (message: string): SlotpoolError => new SlotpoolError("invalid-input", message);

/** The codes of the protocol's errors. They go by name, since importing them would put the word list on a site's first page. */
const CODES: Record<string, ErrorCode> = {
  NoteError: "invalid-input",
  PhraseError: "invalid-input",
  RecipientError: "invalid-input",
  SharingError: "invalid-input",
  ReceiptError: "receipt",
  DamagedKeyError: "damaged-keys",
};

/** Makes any error a `SlotpoolError`. It gets `code` unless it is one of the protocol's. */
export function toSlotpoolError(error: unknown, code: ErrorCode = "internal"): SlotpoolError {
  if (error instanceof SlotpoolError) return error;
  const { name, message } = error as Error;
  return new SlotpoolError(CODES[name] ?? code, message, { cause: error });
}

/** For `catch`: throws the error again, as a `SlotpoolError`. */
export function rethrow(error: unknown): never {
  throw toSlotpoolError(error);
}

type TransferHandler = {
  canHandle(value: unknown): boolean;
  serialize(value: never): [unknown, unknown[]];
  deserialize(value: never): unknown;
};

/**
 * Makes comlink carry an error's `code` and `sent`, which it would drop. Call it with comlink's `transferHandlers`,
 * in the worker and in the page.
 */
export function keepErrorsWhole(transferHandlers: Map<string, TransferHandler>): void {
  type Carried = { slotpoolError?: Pick<SlotpoolError, "code" | "message" | "sent"> };
  const stock = transferHandlers.get("throw") as TransferHandler;
  transferHandlers.set("throw", {
    canHandle: stock.canHandle,
    serialize(thrown: { value: unknown }) {
      if (!(thrown.value instanceof SlotpoolError)) return stock.serialize(thrown as never);
      const { code, message, sent } = thrown.value;
      return [{ slotpoolError: { code, message, sent } } satisfies Carried, []];
    },
    deserialize(carried: Carried) {
      const error = carried.slotpoolError;
      if (error) throw new SlotpoolError(error.code, error.message, error);
      return stock.deserialize(carried as never);
    },
  });
}
