import type { ReactNode } from "react";

type ChoiceProps = {
  group: string;
  title: string;
  detail?: ReactNode;
  aside?: ReactNode;
  checked: boolean;
  onChoose(): void;
};

/** One of a group of radio buttons. */
export function Choice({ group, title, detail, aside, checked, onChoose }: ChoiceProps): ReactNode {
  return (
    <label className="flex grow cursor-pointer items-center gap-3 rounded-xl border border-line px-3.5 py-3 text-sm has-checked:border-accent">
      <input type="radio" name={group} className="size-4 shrink-0" checked={checked} onChange={onChoose} />
      <span className="wrap-anywhere flex grow flex-wrap justify-between gap-x-3">
        <span className="font-medium">{title}</span>
        {aside && <span className="tabular-nums">{aside}</span>}
        {detail && <span className="w-full text-muted">{detail}</span>}
      </span>
    </label>
  );
}

type CheckboxProps = {
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
  children: ReactNode;
};

export function Checkbox({ checked, disabled, onChange, children }: CheckboxProps): ReactNode {
  return (
    <label className="flex cursor-pointer items-center gap-3 has-disabled:cursor-default has-disabled:text-muted">
      <input
        type="checkbox"
        className="size-5 shrink-0"
        disabled={disabled}
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span className="min-w-0">{children}</span>
    </label>
  );
}
