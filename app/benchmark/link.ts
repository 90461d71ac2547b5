// A tab and its choices as the URL's fragment, which no server sees: `#/hashes?hashes=mimc,poseidon&depths=0,1&runs=15`.
import { useHashLocation } from "wouter/use-hash-location";
import type { Choices } from "../../bench/plan.ts";
import { FIELDS, type Field } from "./choices.ts";
import { TABS, type Tab } from "./tabs.ts";

/** The query of a custom run in which nothing is changed yet. */
const UNCHANGED = "custom";

/** A tab, with no choices for its standard run. */
export type Link = { tab: Tab; choices?: Choices };

/** Reads a link. If any part is wrong, it gives the standard run and a `problem`, which never quotes the link. */
function parseLink(path: string): Link & { problem?: string } {
  const [, suite, query] = path.match(/^\/([^?]*?)\/?(?:\?(.*))?$/s) ?? [];
  const tab = suite === "" ? TABS[0] : TABS.find((tab) => tab.suite === suite);
  if (!tab) return { tab: TABS[0], problem: "It names a benchmark that this page does not have." };
  if (!query) return { tab };

  const choices: Record<string, unknown> = {};
  for (const [name, text] of new URLSearchParams(query)) {
    if (name === UNCHANGED) continue;
    const key = tab.choices.find((key) => key === name);
    if (!key) return { tab, problem: `It makes a choice that ${tab.title} does not have.` };
    if (key in choices) return { tab, problem: `It gives “${key}” twice.` };
    const { type, values }: Field = FIELDS[key];
    const isList = type === "checkbox";
    const offered = values.filter((value) => value !== undefined);
    const words = isList ? text.split(",").filter(Boolean) : [text];
    const chosen = offered.filter((value) => words.includes(String(value)));
    if (chosen.length < new Set(words).size)
      return { tab, problem: `Its “${key}” must be ${isList ? "among" : "one of"} ${offered.join(", ")}.` };
    choices[key] = isList ? chosen : chosen[0];
  }
  return { tab, choices };
}

export function formatLink({ tab, choices }: Link): string {
  if (!choices) return `#/${tab.suite}`;
  const made = tab.choices.filter((key) => choices[key] !== undefined).map((key) => `${key}=${choices[key]}`);
  return `#/${tab.suite}?${made.join("&") || UNCHANGED}`;
}

/** The page's link, and how to change it. Back undoes a change of tab or of the kind of run, and not each choice. */
export function useLink(): [ReturnType<typeof parseLink>, (next: Link) => void] {
  const link = parseLink(useHashLocation()[0]);

  function go(next: Link): void {
    const isSameView = next.tab === link.tab && !next.choices === !link.choices;
    // wouter's `navigate` would move the choices out of the fragment.
    history[isSameView ? "replaceState" : "pushState"](null, "", formatLink(next));
    window.dispatchEvent(new HashChangeEvent("hashchange"));
  }

  return [link, go];
}
