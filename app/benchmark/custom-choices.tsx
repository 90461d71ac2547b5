import type { ReactNode } from "react";
import {
  ENGINES,
  EXECUTORS,
  HASHES,
  PREIMAGE_SYSTEMS,
  ROUNDS,
  SYSTEMS,
  WITHDRAW_CIRCUITS,
} from "../../bench/cell.ts";
import { type Choices, type Plan, planOf, STAGE_CHOICES, type StageChoice } from "../../bench/plan.ts";
import { PATH_SUBJECTS, PATH_SYSTEMS, PATHS } from "../../bench/suites/path-subjects.ts";
import { TITLES } from "../../bench/titles.ts";
import { DEPTHS, RUNS } from "./link.ts";
import { type Option, Options } from "./options.tsx";
import type { Tab } from "./tabs.ts";

const LEVELS = [undefined, 1, 2] as const;
const STAGE_TITLES: Record<StageChoice, string> = {
  setup: "Set-up",
  witness: "Witness",
  prove: "Prove and verify",
};

type Props = {
  tab: Tab;
  choices: Choices;
  onChange: (choices: Choices) => void;
  /** Whether the site has, or can build, any cell of a plan. */
  isOffered: (plan: Plan) => boolean;
};

export function CustomChoices({ tab, choices, onChange, isOffered }: Props): ReactNode {
  const standard = planOf(tab.suite);
  const usual = <T,>(key: "system" | "depth" | "engine" | "rounds", values: readonly T[]): T[] =>
    values.filter((value) => standard.cells.some((cell) => cell[key] === value));
  const change = (changes: Choices): void => onChange({ ...choices, ...changes });
  const isAnyOffered = (narrowed: Choices): boolean =>
    LEVELS.some((opt) =>
      STAGE_CHOICES.some((stage) =>
        isOffered(planOf(tab.suite, { systems: SYSTEMS, depths: DEPTHS, opt, stages: [stage], ...narrowed })),
      ),
    );
  const optionsOf = <T,>(
    values: readonly T[],
    title: (value: T) => string,
    narrow: (value: T) => Choices,
  ): Option<T>[] =>
    values.map((value) => ({ value, title: title(value), disabled: !isAnyOffered(narrow(value)) }));

  const fields: Record<Tab["choices"][number], ReactNode> = {
    hashes: (
      <Options
        legend="Hashes"
        type="checkbox"
        options={optionsOf(
          HASHES,
          (name) => TITLES[name],
          (name) => ({ hashes: [name] }),
        )}
        chosen={choices.hashes ?? HASHES}
        onChange={(hashes) => change({ hashes })}
      />
    ),
    systems: (
      <Options
        legend="Proof systems"
        type="checkbox"
        options={optionsOf(
          SYSTEMS,
          (system) => TITLES[system],
          (system) => ({ systems: [system] }),
        )}
        chosen={choices.systems ?? usual("system", SYSTEMS)}
        onChange={(systems) => change({ systems })}
      />
    ),
    depths: (
      <Options
        legend="Depths"
        hint="(from 1 hash to 255)"
        type="checkbox"
        options={optionsOf(DEPTHS, String, (depth) => ({ depths: [depth] }))}
        chosen={choices.depths ?? usual("depth", DEPTHS)}
        onChange={(depths) => change({ depths })}
      />
    ),
    opt: (
      <Options
        legend="Optimisation"
        hint="(usually O2 for Groth16, O1 for the others)"
        type="radio"
        options={optionsOf(
          LEVELS,
          (opt) => (opt ? `O${opt}` : "Usual"),
          (opt) => ({ opt }),
        )}
        chosen={[choices.opt]}
        onChange={([opt]) => change({ opt })}
      />
    ),
    engines: (
      <Options
        legend="Engines"
        type="checkbox"
        options={ENGINES.map((value) => ({ value, title: value }))}
        chosen={choices.engines ?? usual("engine", ENGINES)}
        onChange={(engines) => change({ engines })}
      />
    ),
    circuits: (
      <Options
        legend="Circuits"
        type="checkbox"
        options={WITHDRAW_CIRCUITS.map((value) => ({ value, title: TITLES[value] }))}
        chosen={choices.circuits ?? WITHDRAW_CIRCUITS}
        onChange={(circuits) => change({ circuits })}
      />
    ),
    paths: (
      <Options
        legend="Trees"
        type="checkbox"
        options={PATHS.map((value) => ({ value, title: PATH_SUBJECTS[value].title }))}
        chosen={choices.paths ?? PATHS}
        onChange={(paths) => change({ paths })}
      />
    ),
    pathSystems: (
      <Options
        legend="Proof systems"
        hint="(Plonk and Bulletproofs prove the three Poseidon trees only)"
        type="checkbox"
        options={optionsOf(
          PATH_SYSTEMS,
          (system) => TITLES[system],
          (system) => ({ pathSystems: [system] }),
        )}
        chosen={choices.pathSystems ?? usual("system", PATH_SYSTEMS)}
        onChange={(pathSystems) => change({ pathSystems })}
      />
    ),
    whole: (
      <Options
        legend="MiMC and Pedersen"
        type="radio"
        options={optionsOf(
          [false, true],
          (whole) => (whole ? "The whole path" : "One level"),
          (whole) => ({ whole, paths: ["mimc-2to1", "pedersen"] }),
        )}
        chosen={[choices.whole ?? false]}
        onChange={([whole]) => change({ whole })}
      />
    ),
    provers: (
      <Options
        legend="Proof systems"
        type="checkbox"
        options={PREIMAGE_SYSTEMS.map((value) => ({ value, title: TITLES[value] }))}
        chosen={choices.provers ?? PREIMAGE_SYSTEMS}
        onChange={(provers) => change({ provers })}
      />
    ),
    rounds: (
      <Options
        legend="Rounds"
        type="checkbox"
        options={ROUNDS.map((value) => ({ value, title: String(value) }))}
        chosen={choices.rounds ?? usual("rounds", ROUNDS)}
        onChange={(rounds) => change({ rounds })}
      />
    ),
    executors: (
      <Options
        legend="Engines"
        type="checkbox"
        options={EXECUTORS.map((value) => ({ value, title: TITLES[value] }))}
        chosen={choices.executors ?? EXECUTORS}
        onChange={(executors) => change({ executors })}
      />
    ),
    stages: (
      <Options
        legend="Stages"
        hint="(a proof always needs its witness)"
        type="checkbox"
        options={optionsOf(
          STAGE_CHOICES,
          (stage) => STAGE_TITLES[stage],
          (stage) => (stage === "setup" ? { stages: [stage] } : {}),
        )}
        chosen={choices.stages ?? standard.stages}
        onChange={(stages) => change({ stages })}
      />
    ),
    runs: (
      <Options
        legend="Warm runs"
        hint="(an interval takes at least 6)"
        type="radio"
        options={RUNS.map((value) => ({ value, title: String(value) }))}
        chosen={[choices.runs ?? standard.runs]}
        onChange={([runs]) => change({ runs })}
      />
    ),
  };
  return (
    <div className="grid gap-x-8 gap-y-5 lg:grid-cols-[auto_auto]">
      {tab.choices.map((key) => (
        <div key={key}>{fields[key]}</div>
      ))}
    </div>
  );
}
