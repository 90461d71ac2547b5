import { useQuery } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { buildRequestsOf, type Catalog, isBuilt } from "../../bench/catalog.ts";
import { type Choices, type Plan, planOf } from "../../bench/plan.ts";
import { plural } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { type Building, buildAhead } from "./builder.ts";
import { CopyLink } from "./copy-link.tsx";
import { CustomChoices } from "./custom-choices.tsx";
import { Expectation, splitByDevice } from "./expectation.tsx";
import { BuildProgress } from "./progress.tsx";
import { loadCatalog } from "./site.ts";
import { TABS, type Tab } from "./tabs.ts";

type Props = {
  tab: Tab;
  /** Absent for the standard run. */
  choices: Choices | undefined;
  builderUrl: string | undefined;
  isBusy: boolean;
  onChoose: (choices: Choices | undefined) => void;
  onRun: (plan: Plan) => void;
};

export function Launcher({ tab, choices, builderUrl, isBusy, onChoose, onRun }: Props): ReactNode {
  const headStart = builderUrl !== undefined && tab === TABS[0] && !choices;
  const { catalog, building, error, retry } = useCatalog(builderUrl, headStart, isBusy);
  if (isBusy) return null;

  const offered = (plan: Plan): Plan => (builderUrl ? plan : onlyBuilt(plan, catalog));
  const wanted = planOf(tab.suite, choices);
  const plan = offered(wanted);
  const unbuilt = wanted.cells.length - plan.cells.length;
  const canRun = plan.stages.length > 0 && splitByDevice(plan).fitting.cells.length > 0;
  if (!builderUrl && !catalog && !error) return <Waiting>Loading…</Waiting>;

  return (
    <>
      {error && (
        <Notice
          tone="danger"
          title="The circuits are not ready"
          action={
            <Button look="link" onClick={retry}>
              Try again
            </Button>
          }
        >
          {error.message}
        </Notice>
      )}
      {choices && (
        <CustomChoices
          tab={tab}
          choices={choices}
          onChange={onChoose}
          isOffered={(plan) => offered(plan).cells.length > 0}
        />
      )}
      {unbuilt > 0 && !error && (
        <Notice
          tone="info"
          title={`This site lacks ${unbuilt} of this run's ${plural(wanted.cells.length, "# circuit", "# circuits")}`}
        >
          Only what is built can run. Whoever hosts the site can make more with{" "}
          <code>slotpool bench build</code>.
        </Notice>
      )}
      {building && <BuildProgress building={building} />}
      <Expectation plan={plan} catalog={catalog} summary={choices ? undefined : tab.standard} />
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        <div className="w-full sm:w-64">
          <Button icon={Play} disabled={!canRun} onClick={() => onRun(offered(planOf(tab.suite, choices)))}>
            {choices ? "Start the custom run" : "Run the benchmark"}
          </Button>
        </div>
        <Button look="link" onClick={() => onChoose(choices ? undefined : {})}>
          {choices ? "Back to the standard run" : "Set up a custom run"}
        </Button>
        <CopyLink link={{ tab, choices }} />
      </div>
    </>
  );
}

function onlyBuilt(plan: Plan, catalog: Catalog | undefined): Plan {
  const cells = plan.cells.filter(
    (cell) => catalog && buildRequestsOf({ ...plan, cells: [cell] }).every((need) => isBuilt(catalog, need)),
  );
  return { ...plan, cells };
}

type CatalogState = { catalog?: Catalog; building?: Building; error: Error | null; retry: () => void };

/** With `headStart`, a builder begins on the standard run while the visitor still reads. */
function useCatalog(builderUrl: string | undefined, headStart: boolean, isBusy: boolean): CatalogState {
  const [building, setBuilding] = useState<Building>();
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ["catalog", headStart],
    // Read again after each run, which may have had more built.
    enabled: !isBusy,
    queryFn: ({ signal }) =>
      builderUrl && headStart
        ? buildAhead(builderUrl, planOf(TABS[0].suite), signal, setBuilding)
        : loadCatalog(),
  });
  return { catalog: data, building: isFetching ? building : undefined, error, retry: () => refetch() };
}
