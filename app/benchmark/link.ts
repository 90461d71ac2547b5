// A set-up as the URL's fragment, which no server sees: `#/hashes?hashes=mimc,poseidon&depths=0,1&runs=15`.
import { useHashLocation } from "wouter/use-hash-location";
import {
  ENGINES,
  EXECUTORS,
  HASHES,
  MAX_DEPTH,
  PREIMAGE_SYSTEMS,
  ROUNDS,
  SYSTEMS,
  WITHDRAW_CIRCUITS,
} from "../../bench/cell.ts";
import { type Choices, DEFAULT_RUNS, STAGE_CHOICES } from "../../bench/plan.ts";
import { PATH_SYSTEMS, PATHS } from "../../bench/suites/path-subjects.ts";
import { TABS, type Tab } from "./tabs.ts";

export const DEPTHS = Array.from({ length: MAX_DEPTH + 1 }, (_, depth) => depth);
export const RUNS = [1, 3, DEFAULT_RUNS, 15, 30];

type Values<T> = [T] extends [readonly unknown[]] ? { anyOf: T } : { oneOf: readonly T[] };

/** What a link may ask for, which is what the page offers. */
const VALUES: { [Key in Tab["choices"][number]]: Values<NonNullable<Choices[Key]>> } = {
  hashes: { anyOf: HASHES },
  systems: { anyOf: SYSTEMS },
  depths: { anyOf: DEPTHS },
  opt: { oneOf: [1, 2] },
  engines: { anyOf: ENGINES },
  circuits: { anyOf: WITHDRAW_CIRCUITS },
  paths: { anyOf: PATHS },
  pathSystems: { anyOf: PATH_SYSTEMS },
  whole: { oneOf: [false, true] },
  provers: { anyOf: PREIMAGE_SYSTEMS },
  rounds: { anyOf: ROUNDS },
  executors: { anyOf: EXECUTORS },
  stages: { anyOf: STAGE_CHOICES },
  runs: { oneOf: RUNS },
};

/** Stands for a custom run in which nothing is changed yet. */
const UNCHANGED = "custom";

/** A tab, with no choices for its standard run. */
export type Link = { tab: Tab; choices?: Choices };

/** A link that is wrong anywhere gives the defaults, and a problem that quotes none of it. */
export function parseLink(path: string): Link & { problem?: string } {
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
    const values = VALUES[key];
    const isList = "anyOf" in values;
    const offered: readonly unknown[] = isList ? values.anyOf : values.oneOf;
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
