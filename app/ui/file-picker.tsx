import { FileUp } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { MAX_BACKUP_LENGTH } from "../../protocol/fixed/note.ts";
import { t } from "../../protocol/text.ts";
import { Button } from "./button.tsx";

/** `maxLength` is the longest text that the caller's parser takes. */
type Props = {
  maxLength?: number;
  children: ReactNode;
  onText(text: string): void;
  onProblem(problem: string): void;
};

/** Gives the text of the files that are chosen, or dropped anywhere on the page. */
export function FilePicker({ maxLength = MAX_BACKUP_LENGTH, children, onText, onProblem }: Props): ReactNode {
  function open(files: File[]): void {
    if (files.length === 0) return;
    Promise.all(files.map((file) => readText(file, maxLength))).then(
      (texts) => onText(texts.join("\n")),
      () => onProblem(t`This file could not be read. Choose it again.`),
    );
  }

  return <FileChooser onFiles={open}>{children}</FileChooser>;
}

/** Of two choosers on one page, only one can take the dropped files. */
type ChooserProps = { children: ReactNode; takesDrops?: boolean; onFiles(files: File[]): void };

/** Gives the files that are chosen or dropped, without reading them. */
export function FileChooser({ children, takesDrops = true, onFiles }: ChooserProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  useDroppedFiles((files) => takesDrops && onFiles(files));

  return (
    <>
      <Button look="link" icon={FileUp} onClick={() => picker.current?.click()}>
        {children}
      </Button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Otherwise choosing the same file again would do nothing.
          target.value = "";
        }}
      />
    </>
  );
}

/** Reads just enough of a huge file to refuse it: a character takes at most four bytes. */
export function readText(file: File, maxLength: number): Promise<string> {
  // Unlike `text()`, a FileReader honours a byte order mark.
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = reject;
    reader.readAsText(file.slice(0, 4 * maxLength + 4));
  });
}

/** Listens on the whole window, since the browser would open a file that misses the field in place of the page. */
function useDroppedFiles(onFiles: (files: File[]) => void): void {
  const take = useEffectEvent(onFiles);
  useEffect(() => {
    function accept(event: DragEvent): void {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      if (event.type === "drop") take([...event.dataTransfer.files]);
    }
    const listening = new AbortController();
    window.addEventListener("dragover", accept, { signal: listening.signal });
    window.addEventListener("drop", accept, { signal: listening.signal });
    return () => listening.abort();
  }, []);
}
