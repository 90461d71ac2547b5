// What a custom run may choose. The form shows these fields, and a link may ask for the same values.
import {
  type Cell,
  ENGINES,
  EXECUTORS,
  HASHES,
  MAX_DEPTH,
  PREIMAGE_SYSTEMS,
  ROUNDS,
  SYSTEMS,
  WITHDRAW_CIRCUITS,
} from "../../bench/cell.ts";
import { type Choices, DEFAULT_RUNS, type Plan, STAGE_CHOICES } from "../../bench/plan.ts";
import { PATH_SUBJECTS, PATH_SYSTEMS, PATHS } from "../../bench/suites/path-subjects.ts";
import { TITLES } from "../../bench/titles.ts";

export type ChoiceName = Exclude<keyof Choices, "stark">;

export type Field<Value = unknown> = {
  legend: string;
  hint?: string;
  /** Checkboxes choose a list of values, and radio buttons one value. */
  type: "checkbox" | "radio";
  values: readonly Value[];
  titleOf(value: Value): string;
  /** Whether a value is chosen until the visitor changes the field. */
  isStandard(value: Value, standard: Plan): boolean;
  /** The choices that need a value. It is disabled on a site that has built nothing for them. */
  narrow?(value: Value): Choices;
};

/** One value of a choice. `opt` also has `undefined`, for each system's usual level. */
type ValueOf<Name extends ChoiceName> = Name extends "opt"
  ? Choices["opt"]
  : FlatArray<Required<Choices>[Name], 1>;

export const DEPTHS = Array.from({ length: MAX_DEPTH + 1 }, (_, depth) => depth);

const STAGE_TITLES = { setup: "Set-up", witness: "Witness", prove: "Prove and verify" };

const titleOf = (name: keyof typeof TITLES): string => TITLES[name];

/** Checkboxes for one property of the cells. They start with the values that the standard run has. */
function checkboxes<Value>(
  legend: string,
  property: keyof Cell,
  values: readonly Value[],
  titleOf: (value: Value) => string = String,
): Field<Value> {
  const isStandard = (value: Value, { cells }: Plan): boolean =>
    cells.some((cell) => cell[property] === value);
  return { legend, type: "checkbox", values, titleOf, isStandard };
}

export const FIELDS: { [Name in ChoiceName]: Field<ValueOf<Name>> } = {
  hashes: { ...checkboxes("Hashes", "name", HASHES, titleOf), narrow: (name) => ({ hashes: [name] }) },
  systems: {
    ...checkboxes("Proof systems", "system", SYSTEMS, titleOf),
    narrow: (system) => ({ systems: [system] }),
  },
  depths: {
    ...checkboxes("Depths", "depth", DEPTHS),
    hint: "(from 1 hash to 255)",
    narrow: (depth) => ({ depths: [depth] }),
  },
  opt: {
    legend: "Optimisation",
    hint: "(usually O2 for Groth16, O1 for the others)",
    type: "radio",
    values: [undefined, 1, 2],
    titleOf: (opt) => (opt ? `O${opt}` : "Usual"),
    isStandard: (opt) => opt === undefined,
    narrow: (opt) => ({ opt }),
  },
  engines: checkboxes("Engines", "engine", ENGINES),
  circuits: checkboxes("Circuits", "name", WITHDRAW_CIRCUITS, titleOf),
  paths: checkboxes("Trees", "name", PATHS, (name) => PATH_SUBJECTS[name].title),
  pathSystems: {
    ...checkboxes("Proof systems", "system", PATH_SYSTEMS, titleOf),
    hint: "(Plonk and Bulletproofs prove the three Poseidon trees only)",
    narrow: (system) => ({ pathSystems: [system] }),
  },
  whole: {
    legend: "MiMC and Pedersen",
    type: "radio",
    values: [false, true],
    titleOf: (whole) => (whole ? "The whole path" : "One level"),
    isStandard: (whole) => !whole,
    narrow: (whole) => ({ whole, paths: ["mimc-2to1", "pedersen"] }),
  },
  provers: checkboxes("Proof systems", "system", PREIMAGE_SYSTEMS, titleOf),
  rounds: checkboxes("Rounds", "rounds", ROUNDS),
  executors: checkboxes("Engines", "engine", EXECUTORS, titleOf),
  stages: {
    legend: "Stages",
    hint: "(a proof always needs its witness)",
    type: "checkbox",
    values: STAGE_CHOICES,
    titleOf: (stage) => STAGE_TITLES[stage],
    isStandard: (stage, { stages }) => stages.includes(stage),
    narrow: (stage) => (stage === "setup" ? { stages: [stage] } : {}),
  },
  runs: {
    legend: "Warm runs",
    hint: "(an interval takes at least 6)",
    type: "radio",
    values: [1, 3, DEFAULT_RUNS, 15, 30],
    titleOf: String,
    isStandard: (runs, standard) => runs === standard.runs,
  },
};
