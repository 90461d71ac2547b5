import { type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { ITEM_KINDS } from "../../sdk/history/item.ts";
import type { HistoryFilter, HistoryItem } from "../../sdk/index.ts";
import { unitOf } from "../../sdk/plan.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Field, TextField } from "../ui/field.tsx";
import { kindNames } from "./words.ts";

type Props = { items: readonly HistoryItem[]; filter: HistoryFilter; onChange(filter: HistoryFilter): void };

export const isFiltering = (filter: HistoryFilter): boolean =>
  Object.values(filter).some((value) => value !== undefined && value !== "");

/** The history's filters, which offer the assets and the kinds that `items` have. */
export function Filters({ items, filter, onChange }: Props): ReactNode {
  const { deployment } = useRuntime();
  const [startsOpen] = useState(isFiltering(filter));
  const { token, kind, from = "", until = "", text = "" } = filter;
  const change = (some: HistoryFilter): void => onChange({ ...filter, ...some });
  const tokens = [...new Set(items.map((item) => item.token))];
  const kinds = ITEM_KINDS.filter((each) => items.some((item) => item.kind === each));
  return (
    <details open={startsOpen}>
      <summary className="cursor-pointer rounded font-medium text-accent text-sm">{t`Filter`}</summary>
      <div className="mt-3 grid grid-cols-1 gap-3 sm:grid-cols-2">
        <Select
          label={t`Asset`}
          options={tokens.map((each) => [each, unitOf(deployment, each).symbol])}
          chosen={token}
          onChoose={(each) => change({ token: each })}
        />
        <Select
          label={t`Kind`}
          options={kinds.map((each) => [each, kindNames()[each]])}
          chosen={kind}
          onChoose={(each) => change({ kind: each })}
        />
        <TextField type="date" label={t`First day`} value={from} onText={(day) => change({ from: day })} />
        <TextField
          type="date"
          label={t`Last day`}
          value={until}
          problem={from && until && from > until ? t`This is before the first day.` : undefined}
          onText={(day) => change({ until: day })}
        />
        <div className="sm:col-span-2">
          <TextField
            type="search"
            label={t`Search`}
            placeholder={t`A label, an address or a reference`}
            value={text}
            onText={(typed) => change({ text: typed })}
          />
        </div>
      </div>
    </details>
  );
}

type SelectProps<T> = {
  label: string;
  options: [value: T, name: string][];
  chosen: T | undefined;
  onChoose(value: T | undefined): void;
};

function Select<T>({ label, options, chosen, onChoose }: SelectProps<T>): ReactNode {
  return (
    <Field label={label}>
      {(control) => (
        <select
          {...control}
          className="field font-sans"
          value={options.findIndex(([value]) => value === chosen)}
          onChange={({ target }) => onChoose(options[Number(target.value)]?.[0])}
        >
          <option value={-1}>{t`All`}</option>
          {options.map(([value, name], at) => (
            <option key={String(value)} value={at}>
              {name}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
