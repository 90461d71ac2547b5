// Scrolls to what has just appeared. On a phone, a result is seldom beside the button that led to it.
import { type RefObject, useEffect, useRef } from "react";

const TEXT_FIELD = "textarea, input:not([type=radio], [type=checkbox])";

/** What has appeared in this render, the topmost first. */
let messages: Element[] = [];
let newHeading: Element | undefined;
let hasClickedOnScreen = false;

/** The first message since the user last did anything, which is likely its result. */
let result: Element | undefined;

addEventListener("click", () => (hasClickedOnScreen = true), { capture: true });
for (const action of ["click", "keydown", "input"])
  addEventListener(action, () => (result = undefined), { capture: true });

function ifInView(element: Element | null | undefined): Element | undefined {
  const { top = 0, bottom = 0 } = element?.getBoundingClientRect() ?? {};
  return element && bottom > 0 && top < innerHeight ? element : undefined;
}

/** A new screen shows from its top. Otherwise the first message wins, unless it would hide a result or what is being typed. */
function scroll(): void {
  // A field that took the focus on arrival may be far down the page, and does not count.
  const kept = [ifInView(result), ifInView(document.activeElement?.closest(TEXT_FIELD))];
  if (newHeading) scrollTo(0, 0);
  const targets = newHeading ? [newHeading] : [...messages.toReversed(), ...(messages[0] ? kept : [])];
  for (const target of targets) target?.scrollIntoView({ block: "nearest" });
  result = kept[0] ?? messages[0] ?? result;
  messages = [];
  newHeading = undefined;
}

/** The button that led to a screen is gone, so its heading takes the focus that it left. `screen` names the screen. */
export function useFocusOnArrival(screen: string): RefObject<HTMLHeadingElement | null> {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    if (document.activeElement?.matches("body, footer a")) heading.current?.focus({ preventScroll: true });
    newHeading = heading.current ?? undefined;
    hasClickedOnScreen = false;
    queueMicrotask(scroll);
  }, [screen]);
  return heading;
}

/** Brings an element into view with each new `message`. Unless it `isUrgent`, that takes a click on this screen. */
export function useInView<Target extends Element>(
  message: string | undefined,
  isUrgent = true,
): RefObject<Target | null> {
  const target = useRef<Target>(null);
  useEffect(() => {
    if (!target.current || !(isUrgent || hasClickedOnScreen)) return;
    messages.push(target.current);
    queueMicrotask(scroll);
  }, [message, isUrgent]);
  return target;
}
