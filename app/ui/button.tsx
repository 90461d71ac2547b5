import type { LucideIcon } from "lucide-react";
import { type ComponentProps, type ReactNode, useEffect, useState } from "react";
import { Spinner } from "./spinner.tsx";

const BOX = "min-h-12 rounded-xl px-4 py-2 disabled:border-transparent disabled:bg-well disabled:text-muted";

const LOOKS = {
  primary: `${BOX} w-full bg-accent text-on-accent enabled:hover:brightness-110`,
  secondary: `${BOX} w-full border border-line bg-card enabled:hover:bg-well`,
  link: "min-h-6 rounded text-accent text-sm underline-offset-4 hover:underline",
};

/** The longest time between the taps of a double tap. */
const DOUBLE_TAP_MS = 500;

type Props = ComponentProps<"button"> & { look?: keyof typeof LOOKS; icon?: LucideIcon; busy?: boolean };

export function Button({
  look = "primary",
  icon: Icon,
  busy,
  disabled,
  children,
  onClick,
  ...rest
}: Props): ReactNode {
  // A touch screen may count both taps as first clicks, so a button that has just appeared takes none.
  const [isNew, setNew] = useState(true);
  useEffect(() => {
    const timer = setTimeout(() => setNew(false), DOUBLE_TAP_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={`inline-flex items-center justify-center gap-2 font-medium enabled:cursor-pointer ${LOOKS[look]} ${isNew ? "any-pointer-coarse:pointer-events-none" : ""}`}
      // The second click of a double click would land on the next screen, where a button may pay or cancel.
      onClick={(event) => (event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      // A key that is still held from the field or the button before is no press of this one.
      onKeyDown={(event) => event.repeat && event.key === "Enter" && event.preventDefault()}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon aria-hidden className="size-4 shrink-0" />}
      {children}
    </button>
  );
}

/** A button that looks like a link, for where it is passed as a value. */
export const linkButton = (label: string, onClick: () => void): ReactNode => (
  <Button look="link" onClick={onClick}>
    {label}
  </Button>
);
