import { type ReactNode, useState } from "react";
import type { Address } from "viem";
import { ListError, MAX_LIST_BYTES, parseAddressList } from "../../protocol/address-list.ts";
import { MAX_LISTED } from "../../protocol/receipt.ts";
import { t } from "../../protocol/text.ts";
import { formatCount } from "../ui/format.ts";
import { TextOrFile } from "../ui/text-or-file.tsx";

/** The addresses that a receipt rules out. */
export function ListField({ onList }: { onList(addresses: Address[] | undefined): void }): ReactNode {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const [counts, setCounts] = useState<{ read: number; skipped: number }>();

  function change(next: string): void {
    setText(next);
    setCounts(undefined);
    try {
      const { addresses, skipped = 0 } = next.trim() ? parseAddressList(next) : {};
      if (addresses && addresses.length > MAX_LISTED) {
        throw new ListError(t`It has more than ${formatCount(MAX_LISTED)} addresses.`);
      }
      onList(addresses);
      setCounts(addresses && { read: addresses.length, skipped });
      setProblem(undefined);
    } catch (error) {
      onList(undefined);
      setProblem(t`This list cannot be used. ${(error as Error).message}`);
    }
  }

  return (
    <>
      <TextOrFile
        label={t`The list`}
        kind="list"
        text={text}
        placeholder={t`Addresses as text, CSV or JSON`}
        problem={problem}
        onType={change}
        file={{ maxLength: MAX_LIST_BYTES, onText: change, onProblem: setProblem }}
      />
      {counts && (
        <p className="text-muted text-sm">
          {counts.skipped > 0
            ? t`Addresses read: ${formatCount(counts.read)}. Addresses of other chains, left out: ${formatCount(counts.skipped)}.`
            : t`Addresses read: ${formatCount(counts.read)}.`}
        </p>
      )}
    </>
  );
}
