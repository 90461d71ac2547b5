// Each suite's answer, in plain sentences, from one run's own figures. A sentence calls one time shorter than another,
// or than a budget, only where the intervals are apart.
import { type CellOf, isOf, type SuiteName } from "./cell.ts";
import { BUDGET_MS_PER_GAS } from "./paper.ts";
import type { Row } from "./result.ts";
import { isClearlyBelow, type Summary, summarise } from "./statistics.ts";
import { scaleOf, settingOf, subjectOf, TITLES, wholeSubjectOf } from "./titles.ts";

type Ranked = Summary & { title: string };

const list = new Intl.ListFormat("en");
const figure = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 }).format;

const ANSWERS: Record<SuiteName, (rows: Row[]) => string[]> = {
  hashes: byCircuitAndEngine,
  withdraw: byCircuitAndEngine,
  circuit: (rows) =>
    rank(
      rows,
      () => "For your circuit",
      (row) => `the ${subjectOf(row)}`,
    ),
  paths: byTreeAndSystem,
  systems: (rows) => [...rank(rows, ({ rounds }) => `At ${rounds} rounds`, subjectOf), ...tradeOffs(rows)],
  engines: (rows) =>
    groupBy(rows, settingOf).flatMap(([operation, group]) => againstBudget(operation, group)),
};

export function conclusions({ suite, rows }: { suite: SuiteName; rows: readonly Row[] }): string[] {
  const timed = rows.filter(({ verified, proveMs }) => verified && proveMs.length > 0);
  const answers = ANSWERS[suite](timed);
  if (answers.length === 0) return [];
  if (timed.some((row) => scaleOf(row) > 1))
    answers.push("A computed time is one level's, multiplied by the path's levels. That overstates it.");
  const untimed = rows.length - timed.length;
  if (untimed > 0)
    answers.push(`This leaves out ${untimed} of the ${rows.length} rows, which gave no verified time.`);
  return answers;
}

/** A sentence for each set of rows that differ only in their circuit, or only in their engine. */
function byCircuitAndEngine(rows: Row[]): string[] {
  const under = (row: Row): string =>
    `Under ${TITLES[(row as CellOf<"hashes">).system]}${isOf("hashes", row) ? ` at depth ${row.depth}` : ""}`;
  return [
    ...rank(rows, (row) => `${under(row)} on the ${row.engine} engine`, subjectOf),
    ...rank(
      rows,
      (row) => `${under(row)} for ${subjectOf(row)}`,
      ({ engine }) => `the ${engine} engine`,
    ),
  ];
}

/** Trees are compared under one system and engine, and systems on one tree. */
function byTreeAndSystem(rows: Row[]): string[] {
  const prover = (row: Row): string =>
    row.system === "bulletproofs"
      ? "Bulletproofs in its own field"
      : `${TITLES[(row as CellOf<"paths">).system]} on the ${row.engine} engine`;
  const inSeveralSystems = rows.filter((row) =>
    rows.some(({ name, system }) => name === row.name && system !== row.system),
  );
  return [
    ...rank(rows, (row) => `For a path among a billion leaves under ${prover(row)}`, wholeSubjectOf),
    ...rank(inSeveralSystems, (row) => `Among proof systems for ${subjectOf(row)}`, prover),
  ];
}

function tradeOffs(rows: Row[]): string[] {
  const rounds = Math.max(...rows.map((row) => row.rounds ?? 0));
  const largest = rows.filter((row) => row.rounds === rounds);
  if (largest.length < 2) return [];
  const having = (trait: (row: Row) => boolean | undefined, one: string, many: string): string[] => {
    const names = [...new Set(largest.filter(trait).map((row) => TITLES[(row as CellOf<"systems">).system]))];
    return names.length > 0 ? [`${list.format(names)} ${names.length > 1 ? many : one}.`] : [];
  };
  const beatsAll = (beats: (row: Row, other: Row) => boolean): Row | undefined =>
    largest.find((row) => largest.every((other) => other === row || beats(row, other)));
  const verifying = (row: Row): Partial<Summary> => summarise(row.verifyMs) ?? {};
  const smallest = beatsAll((row, other) => (row.proofBytes ?? Infinity) < (other.proofBytes ?? 0));
  const quickest = beatsAll((row, other) => isClearlyBelow(verifying(row), verifying(other)));
  const size = smallest
    ? `${subjectOf(smallest)} has the smallest proof (${smallest.proofBytes} bytes)`
    : "no one proof is the smallest";
  const speed = quickest
    ? `${subjectOf(quickest)} verifies fastest (${figure(verifying(quickest).median as number)} ms)`
    : "these runs do not show which verifies fastest";
  return [
    [
      `At ${rounds} rounds, ${size}, and ${speed}.`,
      ...having((row) => row.trustedSetup, "needs a trusted set-up", "need a trusted set-up"),
      ...having(
        (row) => row.zeroKnowledge === false,
        "is not zero-knowledge here, so it could not hide a note",
        "are not zero-knowledge here, so they could not hide a note",
      ),
    ].join(" "),
  ];
}

const STANDINGS = ["Within that", "Over it", "Too close to tell", "Too few runs to tell"] as const;

function standingOf(time: Summary, budgetMs: number): (typeof STANDINGS)[number] {
  const budget: Pick<Summary, "interval"> = { interval: [budgetMs, budgetMs] };
  if (!time.interval) return "Too few runs to tell";
  if (isClearlyBelow(time, budget)) return "Within that";
  return isClearlyBelow(budget, time) ? "Over it" : "Too close to tell";
}

/** Compares each executor with the budget: the time that the operation's gas would buy. */
function againstBudget(operation: string, rows: Row[]): string[] {
  const gas = rows.find((row) => row.gas)?.gas;
  const others = rows
    .filter((row) => !row.gas)
    .map((row): Ranked => ({ ...(summarise(row.proveMs) as Summary), title: subjectOf(row) }));
  const times = (some: Ranked[]): string =>
    some.map(({ title, median }) => `${title}, ${figure(median)} ms`).join("; ");
  if (!gas) return [`${operation}: ${times(others)}.`];
  const budget = gas * BUDGET_MS_PER_GAS;
  const verdicts = STANDINGS.flatMap((standing) => {
    const some = others.filter((other) => standingOf(other, budget) === standing);
    return some.length > 0 ? [` ${standing}: ${times(some)}.`] : [];
  });
  return [
    `${operation} costs ${gas.toLocaleString("en")} gas, which the article's budget makes ${figure(budget)} ms.${verdicts.join("")}`,
  ];
}

function groupBy(rows: Row[], keyOf: (row: Row) => string): [string, Row[]][] {
  return [...new Set(rows.map(keyOf))].map((key) => [key, rows.filter((row) => keyOf(row) === key)]);
}

/** Gives a sentence for each set of two or more rows that `openingOf` gives the same opening words. */
function rank(rows: Row[], openingOf: (row: Row) => string, titleOf: (row: Row) => string): string[] {
  const ranked = (row: Row): Ranked => ({
    ...(summarise(row.proveMs.map((ms) => ms * scaleOf(row))) as Summary),
    title: titleOf(row),
  });
  return groupBy(rows, openingOf)
    .filter(([, group]) => group.length > 1)
    .map(
      ([opening, group]) => `${opening}, ${compare(group.map(ranked).sort((a, b) => a.median - b.median))}`,
    );
}

function compare(ranked: Ranked[]): string {
  const titles = (some: Ranked[]): string => list.format(some.map(({ title }) => title));
  if (ranked.some(({ interval }) => !interval)) {
    const unranked = ranked.toSorted((a, b) => a.title.localeCompare(b.title));
    return `these are too few runs to rank ${titles(unranked)}. It takes six of each.`;
  }
  const [best, ...others] = ranked as [Ranked, ...Ranked[]];
  const slower = others.filter((other) => isClearlyBelow(best, other));
  const tied = others.filter((other) => !slower.includes(other));
  const ratios = list.format(
    slower.map(({ title, median }) => {
      const ratio = median / best.median;
      return `${ratio.toFixed(ratio < 1.1 ? 2 : 1)} times as fast as ${title}`;
    }),
  );
  if (tied.length === 0) return `${best.title} proves fastest here: ${ratios}.`;
  const rest = slower.length > 0 ? ` It proves ${ratios}.` : "";
  return `${best.title} shows no clear difference from ${titles(tied)}.${rest}`;
}
