import { type ComponentProps, type ReactNode, useId } from "react";
import { useInView } from "./in-view.ts";

/** Spell checkers and translators send text to their servers, and autofill stores it. */
export const PRIVATE_INPUT = {
  autoComplete: "off",
  autoCapitalize: "off",
  autoCorrect: "off",
  spellCheck: false,
  translate: "no",
} as const;

type Control = { id: string; "aria-invalid": boolean; "aria-describedby": string | undefined };

type Props = {
  label: string;
  action?: ReactNode;
  problem?: string;
  children: (control: Control) => ReactNode;
};

export function Field({ label, action, problem, children }: Props): ReactNode {
  const id = useId();
  const alert = useInView<HTMLParagraphElement>(problem);
  const problemId = problem && `${id}-problem`;
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center justify-between gap-x-3">
        <label htmlFor={id} className="font-medium text-sm">
          {label}
        </label>
        {action}
      </div>
      {children({ id, "aria-invalid": problem !== undefined, "aria-describedby": problemId })}
      {problem && (
        <p ref={alert} id={problemId} role="alert" className="wrap-anywhere text-danger text-sm">
          {problem}
        </p>
      )}
    </div>
  );
}

type TextFieldProps = Pick<Props, "label" | "action" | "problem"> &
  Pick<ComponentProps<"input">, "type" | "value" | "placeholder"> & { onText(text: string): void };

export function TextField({ label, action, problem, onText, ...rest }: TextFieldProps): ReactNode {
  return (
    <Field label={label} action={action} problem={problem}>
      {(control) => (
        <input
          {...control}
          {...PRIVATE_INPUT}
          {...rest}
          className="field placeholder:font-sans"
          onChange={({ target }) => onText(target.value)}
        />
      )}
    </Field>
  );
}

/** Lets Enter press its submit button. Nothing is sent. */
export function Form({ onSubmit, children }: { onSubmit(): void; children: ReactNode }): ReactNode {
  return (
    <form
      className="flex flex-col gap-5"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      {children}
    </form>
  );
}
