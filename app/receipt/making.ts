// Making the receipts of some spent notes, all with one claim and for one reader.
import { skipToken, type UseQueryResult, useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import type { Address } from "viem";
import { joinReceipts, MAX_RECEIPT_BYTES, type ReceiptEvidence } from "../../protocol/receipt.ts";
import { t } from "../../protocol/text.ts";
import type { NoteView, ReceiptClaim } from "../../sdk/index.ts";
import type { Owner } from "../runtime/runtime.ts";

/** Without `addresses`, each receipt names where its withdrawal came from. */
export type Subject = { notes: Pick<NoteView, "id" | "kind">[]; addresses?: Address[] };
export type Order = Subject & { addressee: string };

type Narrowing = Pick<ReceiptEvidence, "leaves" | "candidates">;

type Making = {
  start(order: Order): void;
  /** Begins no further proof, and throws away those that were made. */
  cancel(): void;
  /** How many are proved, while it runs. */
  done?: number;
  error?: Error;
  result?: Order & { file: string };
};

/** What a receipt takes in a file at most, and each address of its list. */
const [RECEIPT_BYTES, ADDRESS_BYTES] = [1800, 45];

function claimOf({ kind }: Subject["notes"][number], addresses: Address[] | undefined): ReceiptClaim {
  return addresses ? { kind: "not-listed", addresses } : { kind: kind === "any" ? "origin" : "deposit" };
}

/** The figures of the receipt that leaves the fewest deposits. It fails if any cannot be made, before one is proved. */
export function useNarrowing(owner: Owner, subject: Subject | undefined): UseQueryResult<Narrowing> {
  async function count({ notes, addresses }: Subject, signal: AbortSignal): Promise<Narrowing> {
    const most = Math.floor(MAX_RECEIPT_BYTES / (RECEIPT_BYTES + ADDRESS_BYTES * (addresses?.length ?? 0)));
    if (notes.length > most)
      throw new Error(t`One file holds at most ${most} receipts of this kind. Choose a shorter period.`);
    const all: Narrowing[] = [];
    for (const note of notes) {
      signal.throwIfAborted();
      const claim = claimOf(note, addresses);
      all.push(await owner.ask((remote) => remote.previewReceipt({ note: note.id, claim })));
    }
    return all.reduce((least, each) => (each.candidates < least.candidates ? each : least));
  }
  return useQuery({
    queryKey: ["narrowing", subject],
    queryFn: subject ? ({ signal }) => count(subject, signal) : skipToken,
    gcTime: 0,
  });
}

/** Leaving the page cancels it. */
export function useMaking(owner: Owner): Making {
  const [done, setDone] = useState(0);
  const run = useRef<AbortController>(undefined);
  useEffect(() => () => run.current?.abort(), []);

  const { mutate, reset, data, error, isPending } = useMutation({
    async mutationFn(order: Order) {
      const { notes, addresses, addressee } = order;
      run.current = new AbortController();
      const { signal } = run.current;
      const texts: string[] = [];
      for (const note of notes) {
        signal.throwIfAborted();
        setDone(texts.length);
        const claim = claimOf(note, addresses);
        texts.push(await owner.ask((remote) => remote.makeReceipt({ note: note.id, claim, addressee })));
      }
      return { ...order, file: texts.length === 1 ? (texts[0] as string) : joinReceipts(texts) };
    },
  });
  function cancel(): void {
    run.current?.abort();
    reset();
  }
  return {
    start: mutate,
    cancel,
    done: isPending ? done : undefined,
    error: error ?? undefined,
    result: data,
  };
}
