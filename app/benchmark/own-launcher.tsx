import { Play } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { ENGINES } from "../../bench/cell.ts";
import { isComplete, type OwnFiles, ROLE_TITLES, ROLES, sortFiles } from "../../bench/own/files.ts";
import { type OwnCircuit, openOwnCircuit, planOwnCircuit } from "../../bench/own/plan.ts";
import type { Choices, Plan } from "../../bench/plan.ts";
import { TITLES } from "../../bench/titles.ts";
import { Button } from "../ui/button.tsx";
import { FileChooser } from "../ui/file-picker.tsx";
import { Notice } from "../ui/notice.tsx";
import { CopyLink } from "./copy-link.tsx";
import { CustomChoices } from "./custom-choices.tsx";
import { spareBytes } from "./device.ts";
import { Expectation, splitByDevice } from "./expectation.tsx";
import { formatBytes } from "./figures.ts";
import type { Tab } from "./tabs.ts";

const PROBLEMS_SHOWN = 5;

type Props = {
  tab: Tab;
  choices: Choices | undefined;
  isBusy: boolean;
  onChoose: (choices: Choices) => void;
  /** Called when a file is given. */
  onFiles: () => void;
  onRun: (plan: Plan) => void;
};

/** Takes the files of a visitor's own circuit. It stays mounted during a run, to keep them. */
export function OwnLauncher({ tab, choices, isBusy, onChoose, onFiles, onRun }: Props): ReactNode {
  const [files, setFiles] = useState<Partial<OwnFiles>>({});
  // Why the latest files that were given could not be taken.
  const [refusals, setRefusals] = useState<string[]>([]);
  const { circuit, problem } = useOwnCircuit(files);
  const problems = [...new Set(problem ? [problem, ...refusals] : refusals)].slice(0, PROBLEMS_SHOWN);
  const plan = circuit && planOwnCircuit(circuit, choices);

  async function take(given: File[]): Promise<void> {
    const { sorted, problems } = await sortFiles(given);
    onFiles();
    setFiles((files) => ({ ...files, ...sorted }));
    setRefusals(problems);
  }

  return (
    <div className={isBusy ? "hidden" : "contents"}>
      <div className="flex flex-col items-start gap-3 rounded-xl border border-edge border-dashed p-4 text-sm">
        <p>Drop the three files anywhere on this page, together or one by one.</p>
        <dl aria-label="Your files" className="grid w-full gap-3 sm:grid-cols-3">
          {ROLES.map((role) => (
            <div key={role} className="wrap-anywhere min-w-0">
              <dt className="text-muted first-letter:uppercase">{ROLE_TITLES[role]}</dt>
              {files[role] ? (
                <dd className="font-medium">
                  <bdi>{files[role].name}</bdi>{" "}
                  <span className="font-normal text-muted">{formatBytes(files[role].size)}</span>
                </dd>
              ) : (
                <dd>Still needed</dd>
              )}
            </div>
          ))}
        </dl>
        <FileChooser onFiles={take}>Choose files</FileChooser>
      </div>
      {problems.length > 0 && (
        <Notice tone="danger" title="Declined">
          {problems.map((problem) => (
            <span key={problem} className="block">
              {problem}
            </span>
          ))}
        </Notice>
      )}
      <CustomChoices
        tab={tab}
        choices={{ engines: ENGINES, ...choices }}
        onChange={onChoose}
        isOffered={() => true}
      />
      {plan && (
        <Expectation
          plan={plan}
          catalog={undefined}
          summary={`Your circuit under ${TITLES[circuit.key.system]}, on the chosen engines.`}
        />
      )}
      <div className="flex flex-wrap items-center gap-x-6 gap-y-3">
        <div className="w-full sm:w-64">
          <Button
            icon={Play}
            disabled={!plan || splitByDevice(plan).fitting.cells.length === 0}
            onClick={() => circuit && onRun(planOwnCircuit(circuit, choices))}
          >
            Run the benchmark
          </Button>
        </div>
        <CopyLink link={{ tab, choices }} />
      </div>
    </div>
  );
}

type Opened = { circuit?: OwnCircuit; problem?: string };

/** The circuit once all three files are there, or why they are declined. */
function useOwnCircuit(files: Partial<OwnFiles>): Opened {
  const [opened, setOpened] = useState<Opened>({});
  useEffect(() => {
    setOpened({});
    if (!isComplete(files)) return;
    let isCurrent = true;
    openOwnCircuit(files, spareBytes()).then(
      (circuit) => isCurrent && setOpened({ circuit }),
      ({ message }: Error) => isCurrent && setOpened({ problem: message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [files]);
  return opened;
}
