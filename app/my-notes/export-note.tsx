// Hands out one fixed note as a file, and says what that file is worth.
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import type { NoteView } from "../../sdk/index.ts";
import { poolAt } from "../../sdk/plan.ts";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { formatAmount } from "../ui/format.ts";
import { Notice } from "../ui/notice.tsx";
import { saveFile } from "../ui/save-file.ts";

/** `inFile` stays English, like the rest of the file. */
type Worth = { title: string; detail: string; inFile: string };

function worthOf(state: NoteView["state"]): Worth {
  switch (state) {
    case "spent":
      return {
        title: t`The file holds no money`,
        detail: t`This note is spent. Whoever has the file can see which deposit paid whom, and make a receipt of it.`,
        inFile:
          "This note is spent, and holds no money. It shows which deposit paid whom, so keep this file private.",
      };
    case "reclaimed":
      return {
        title: t`The file holds no money`,
        detail: t`This note's deposit went back to the address that made it.`,
        inFile: "This note's deposit was reclaimed, so it holds no money.",
      };
    case "refused":
    case "expired":
      return {
        title: t`The file can pay nobody`,
        detail: t`This note's deposit was not accepted. It can only go back to the address that made it.`,
        inFile: "This note's deposit was not accepted. It can only go back to the address that made it.",
      };
    default:
      return {
        title:
          state === "spendable"
            ? t`The file is as good as the money`
            : t`Guard the file as if it were the money`,
        detail: t`While this one note can be withdrawn, whoever has the file can do so, and so can you. If you give it away, tell them that you will see where it is paid.`,
        inFile: `Whoever has this note can withdraw its deposit. Keep this file private.
To withdraw, give it to the Withdraw page.
If someone gave it to you, they can withdraw it until you do, and will see where it is paid.`,
      };
  }
}

export function ExportNote({ owner, note }: { owner: Owner; note: NoteView }): ReactNode {
  const { deployment } = useRuntime();
  const pool = poolAt(deployment, note.pool);
  const { title, detail, inFile } = worthOf(note.state);
  const exporting = useMutation({
    async mutationFn() {
      const text = `Slotpool note

${inFile}

Amount: ${formatAmount(note.amount, pool)}
Chain:  ${deployment.chainName} (${deployment.chainId})
Pool:   ${pool.address}

${await owner.ask((remote) => remote.exportNote(note.id))}
`;
      saveFile("slotpool-note.txt", "text/plain", text);
    },
  });
  return (
    <>
      <Button look="link" icon={Download} onClick={() => exporting.mutate()}>{t`Export this note`}</Button>
      {exporting.isSuccess && (
        <Notice tone="info" title={title}>
          {detail}
        </Notice>
      )}
      {exporting.error && (
        <Notice tone="danger" title={t`The note was not exported`}>
          {exporting.error.message} {t`No money is affected.`}
        </Notice>
      )}
    </>
  );
}
