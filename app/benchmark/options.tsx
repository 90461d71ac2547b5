import { type ReactNode, useId } from "react";

type Option<T> = { value: T; title: string; disabled?: boolean };

type Props<T> = {
  legend: string;
  hint?: string;
  type: "checkbox" | "radio";
  options: Option<T>[];
  chosen: readonly T[];
  /** Gives the chosen values in the order of the options. */
  onChange: (chosen: T[]) => void;
};

export function Options<T>({ legend, hint, type, options, chosen, onChange }: Props<T>): ReactNode {
  const name = useId();
  const toggle = (toggled: T): T[] =>
    type === "radio"
      ? [toggled]
      : options.map(({ value }) => value).filter((value) => chosen.includes(value) !== (value === toggled));
  return (
    <fieldset className="flex min-w-0 flex-wrap gap-2">
      <legend className="mb-2 font-medium text-sm">
        {legend} {hint && <span className="font-normal text-muted">{hint}</span>}
      </legend>
      {options.map(({ value, title, disabled }) => (
        <label
          key={title}
          className="flex items-center gap-2 rounded-lg border border-line px-3 py-1.5 text-sm has-enabled:cursor-pointer has-checked:border-accent has-disabled:text-muted"
        >
          <input
            type={type}
            name={name}
            className="size-4 shrink-0"
            checked={chosen.includes(value)}
            disabled={disabled && !chosen.includes(value)}
            onChange={() => onChange(toggle(value))}
          />
          {title}
        </label>
      ))}
    </fieldset>
  );
}
