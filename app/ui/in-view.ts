// Scrolls to what has just appeared. On a phone, a result is seldom beside the button that led to it.
import { type RefObject, useEffect, useRef } from "react";

const TEXT_FIELD = "textarea, input:not([type=radio], [type=checkbox])";

/** What has appeared in this render, the topmost first. */
let messages: Element[] = [];
let newHeading: Element | undefined;
let hasClickedOnScreen = false;

addEventListener("click", () => (hasClickedOnScreen = true), { capture: true });

/** The text field that has the focus. One that took it on arrival may be far down the page, and does not count. */
function fieldInView(): Element | undefined {
  const field = document.activeElement?.closest(TEXT_FIELD);
  if (!field) return undefined;
  const { top, bottom } = field.getBoundingClientRect();
  return bottom > 0 && top < innerHeight ? field : undefined;
}

/** A new screen shows from its top. Otherwise the first message wins, unless it would hide what is being typed. */
function scroll(): void {
  const field = fieldInView();
  if (newHeading) scrollTo(0, 0);
  const targets = newHeading ? [newHeading] : [...messages.toReversed(), messages[0] && field];
  for (const target of targets) target?.scrollIntoView({ block: "nearest" });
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
