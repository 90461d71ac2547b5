import type { ReactNode } from "react";
import { SYSTEMS } from "../../bench/cell.ts";
import { type Choices, type Plan, planOf, STAGE_CHOICES } from "../../bench/plan.ts";
import { DEPTHS, FIELDS, type Field } from "./choices.ts";
import { Options } from "./options.tsx";
import type { Tab } from "./tabs.ts";

type Props = {
  tab: Tab;
  choices: Choices;
  onChange: (choices: Choices) => void;
  /** Whether the site has, or can build, any cell of a plan. */
  isOffered: (plan: Plan) => boolean;
};

export function CustomChoices({ tab, choices, onChange, isOffered }: Props): ReactNode {
  const standard = planOf(tab.suite);
  const isAnyOffered = (narrowed: Choices): boolean =>
    FIELDS.opt.values.some((opt) =>
      STAGE_CHOICES.some((stage) =>
        isOffered(planOf(tab.suite, { systems: SYSTEMS, depths: DEPTHS, opt, stages: [stage], ...narrowed })),
      ),
    );

  return (
    <div className="grid gap-x-8 gap-y-5 lg:grid-cols-[auto_auto]">
      {tab.choices.map((name) => {
        const { legend, hint, type, values, titleOf, isStandard, narrow }: Field = FIELDS[name];
        const chosen = choices[name] ?? values.filter((value) => isStandard(value, standard));
        return (
          <div key={name}>
            <Options
              legend={legend}
              hint={hint}
              type={type}
              options={values.map((value) => ({
                value,
                title: titleOf(value),
                disabled: narrow && !isAnyOffered(narrow(value)),
              }))}
              chosen={[chosen].flat()}
              onChange={(next) => onChange({ ...choices, [name]: type === "radio" ? next[0] : next })}
            />
          </div>
        );
      })}
    </div>
  );
}
