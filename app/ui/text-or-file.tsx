import type { ComponentProps, ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { Field, PRIVATE_INPUT } from "./field.tsx";
import { FilePicker } from "./file-picker.tsx";

/** The button's label, for each kind of file. */
const CHOOSE_FILE = {
  CSV: () => t`Choose CSV file`,
  key: () => t`Choose key file`,
  list: () => t`Choose list file`,
  note: () => t`Choose note file`,
  phrase: () => t`Choose phrase file`,
  receipt: () => t`Choose receipt file`,
  "view key": () => t`Choose view key file`,
};

type Props = {
  label: string;
  kind: keyof typeof CHOOSE_FILE;
  text: string;
  placeholder?: string;
  problem?: string;
  className?: string;
  onType(text: string): void;
  file: Omit<ComponentProps<typeof FilePicker>, "children">;
};

/** A text that can be typed, pasted, chosen as a file, or dropped on the page. */
export function TextOrFile({
  label,
  kind,
  text,
  placeholder,
  problem,
  className = "",
  onType,
  file,
}: Props): ReactNode {
  return (
    <Field label={label} problem={problem} action={<FilePicker {...file}>{CHOOSE_FILE[kind]()}</FilePicker>}>
      {(control) => (
        <textarea
          {...control}
          {...PRIVATE_INPUT}
          rows={3}
          className={`field min-h-22 placeholder:break-normal placeholder:font-sans ${className}`}
          placeholder={placeholder}
          value={text}
          onChange={({ target }) => onType(target.value)}
        />
      )}
    </Field>
  );
}
