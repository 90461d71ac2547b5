// Takes the focus from a payment's last field to the first thing that it still needs. It never sends.
import { type KeyboardEvent, type RefObject, useEffect, useRef, useState } from "react";
import type { Plan } from "../../sdk/index.ts";
import type { Answer } from "../runtime/owner.ts";

/** The focus goes to the first of these that the form has. The last one finds the choice of a wallet. */
const TARGETS = [
  "[aria-invalid=true]",
  "textarea:placeholder-shown",
  "[data-send] input:not(:checked)",
  "[data-send] button[name=pay]:enabled",
  "[data-send] fieldset button",
];

/** `onKeyDown` is for what holds the last field. Enter may come before the plan of what was typed, and waits for it. */
export function useMoveOn({ isOutdated }: Answer<Plan | undefined>): {
  form: RefObject<HTMLDivElement | null>;
  onKeyDown(event: KeyboardEvent): void;
} {
  const form = useRef<HTMLDivElement>(null);
  const [field, setField] = useState<Element>();

  useEffect(() => {
    if (!field || isOutdated) return;
    setField(undefined);
    if (document.activeElement !== field) return;
    const target = TARGETS.map((selector) => form.current?.querySelector<HTMLElement>(selector)).find(
      Boolean,
    );
    target?.focus();
    target?.closest("label")?.scrollIntoView({ block: "nearest" });
  }, [field, isOutdated]);

  return {
    form,
    onKeyDown(event) {
      const { key, target } = event;
      if (key !== "Enter" || !(target instanceof HTMLInputElement)) return setField(undefined);
      // If the plan is ready the focus moves at once, and this same press would go on to press the button that pays.
      event.preventDefault();
      setField(target);
    },
  };
}
