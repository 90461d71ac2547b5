import { type KeyboardEvent, type ReactNode, useState, useSyncExternalStore } from "react";
import type { Choices, Plan } from "../../bench/plan.ts";
import { Frame, NAVIGATION_LINK, TEXT_LINK } from "../shell/frame.tsx";
import { defaultPool, mainLinks, offersAccounts, otherLinks, type PageLink } from "../shell/pages.ts";
import { Card } from "../ui/card.tsx";
import { Notice } from "../ui/notice.tsx";
import type { KeptRun, KeptRuns } from "./kept/kept-runs.ts";
import { RunList } from "./kept/run-list.tsx";
import { Launcher } from "./launcher.tsx";
import { useLink } from "./link.ts";
import { OwnLauncher } from "./own-launcher.tsx";
import { Progress } from "./progress.tsx";
import { Results } from "./results/results.tsx";
import type { Runner } from "./runner.ts";
import type { Site } from "./site.ts";
import { OtherDevices } from "./submissions/other-devices.tsx";
import { TABS, type Tab, tabOf } from "./tabs.ts";

type Props = { site: Site; runner: Runner; kept: KeptRuns };

export function BenchmarkPage({ site, runner, kept }: Props): ReactNode {
  const activity = useSyncExternalStore(runner.subscribe, runner.activity);
  const runs = useSyncExternalStore(kept.subscribe, kept.all);
  // What the visitor last asked to see: a kept run or, with no id, the outcome of a new one.
  const [asked, setAsked] = useState<{ id?: string }>();
  const [link, go] = useLink();
  const isBusy =
    activity.state === "starting" || activity.state === "building" || activity.state === "measuring";
  const tab = isBusy ? tabOf(activity.plan.suite) : link.tab;
  const ofTab = runs.filter(({ result }) => result.suite === tab.suite);
  const shown = ofTab.find(({ id }) => id === asked?.id) ?? ofTab.find(({ isImported }) => !isImported);
  const hasApp = defaultPool(site) !== undefined || offersAccounts(site);
  const isOwn = tab.suite === "circuit";
  const launching = {
    tab,
    choices: link.choices,
    isBusy,
    onChoose: (choices: Choices | undefined) => go({ tab, choices }),
    onRun(plan: Plan) {
      setAsked({});
      // The runner shows its own failures.
      runner.run(plan).catch(() => {});
    },
  };

  function open({ id, result }: KeptRun): void {
    if (result.suite !== tab.suite) go({ tab: tabOf(result.suite) });
    setAsked({ id });
  }

  return (
    <Frame
      links={hasApp && <Links links={mainLinks(site)} className={NAVIGATION_LINK} />}
      footerLinks={<Links links={otherLinks(site)} className={TEXT_LINK} />}
      remarks={`After ${tab.source}`}
    >
      <TabList current={tab} locked={isBusy} onChoose={(next) => next !== tab && go({ tab: next })} />
      <div
        key={tab.suite}
        role="tabpanel"
        aria-labelledby={`tab-${tab.suite}`}
        className="flex flex-col gap-4"
      >
        <Card>
          <header>
            <h1 className="font-semibold text-2xl tracking-tight">{tab.question}</h1>
            <p className="mt-1.5 max-w-3xl text-muted">{tab.about}</p>
          </header>
          {link.problem && (
            <Notice tone="warning" title="This link could not be used">
              {link.problem} The page shows the standard run instead.
            </Notice>
          )}
          {activity.state === "failed" && activity.plan.suite === tab.suite && (
            <Notice tone="danger" title="The run could not start">
              {activity.message}
            </Notice>
          )}
          {activity.state === "cancelled" && activity.plan.suite === tab.suite && (
            <Notice tone="info" title="The run was cancelled before its first sample">
              {shown ? "The results below are from an earlier run." : "There is nothing to keep."}
            </Notice>
          )}
          {isBusy && <Progress activity={activity} onCancel={runner.cancel} />}
          {isOwn ? (
            <OwnLauncher {...launching} onFiles={runner.dismiss} />
          ) : (
            <Launcher {...launching} builderUrl={site.builderUrl} />
          )}
        </Card>
        {!isBusy && shown && <Results key={shown.id} tab={tab} run={shown} asked={asked} />}
        {!isBusy && !isOwn && site.resultsUrl && (
          <OtherDevices
            tab={tab}
            resultsUrl={site.resultsUrl}
            result={shown?.isImported ? undefined : shown?.result}
          />
        )}
      </div>
      {!isBusy && <RunList kept={kept} runs={runs} takesDrops={!isOwn} onOpen={open} />}
    </Frame>
  );
}

function Links({ links, className }: { links: PageLink[]; className: string }): ReactNode {
  return links.map(({ title, path }) => (
    <a key={path} href={`./#${path}`} className={className}>
      {title}
    </a>
  ));
}

const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

type TabListProps = { current: Tab; locked: boolean; onChoose: (tab: Tab) => void };

function TabList({ current, locked, onChoose }: TabListProps): ReactNode {
  function move({ key }: KeyboardEvent): void {
    const step = ARROW_STEPS[key];
    if (!step || locked) return;
    const next = TABS.at((TABS.indexOf(current) + step) % TABS.length) as Tab;
    onChoose(next);
    document.getElementById(`tab-${next.suite}`)?.focus();
  }

  return (
    <div
      role="tablist"
      aria-label="Benchmarks"
      onKeyDown={move}
      className="flex flex-wrap gap-x-6 border-line border-b px-2"
    >
      {TABS.map((tab) => (
        <button
          key={tab.suite}
          id={`tab-${tab.suite}`}
          type="button"
          role="tab"
          aria-selected={tab === current}
          tabIndex={tab === current ? 0 : -1}
          disabled={locked && tab !== current}
          onClick={() => onChoose(tab)}
          className="-mb-px border-transparent border-b-2 py-2 font-medium text-muted enabled:cursor-pointer disabled:opacity-50 aria-selected:border-accent aria-selected:text-accent"
        >
          {tab.title}
        </button>
      ))}
    </div>
  );
}
