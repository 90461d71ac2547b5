// The result of `slotpool bench accounts`, beside the figures of the paper that the accounts follow: Roman Walch's
// "Verifiable Private Balance Contract".
import { BATCH_ACTIONS } from "../../protocol/accounts/events.ts";
import { type Column, formatTable } from "../table.ts";

export const STAGES = ["without proof", "witness", "proof", "in all"] as const;

export type Kind = "deposit" | "withdrawal" | "transfer";

/** For one batch and one node. `bytes` are those that it sends, without the channel's own. */
export type StageRow = Record<"delayMs" | "ms" | "rounds" | "bytes", number> & {
  kind: Kind;
  stage: (typeof STAGES)[number];
};

/** `processorMs` is that of the busiest node for a batch of transfers, and `processorRatio` compares it with a plain proof. */
export type NetworkRow = Record<"delayMs" | "transfersPerSecond" | "processorMs" | "processorRatio", number>;

export type AccountsResult = {
  batches: number;
  rows: StageRow[];
  networks: NetworkRow[];
  plainProofMs: number;
  paper: typeof PAPER;
};

/** The paper's Tables 1 to 5, by stage. Each of its three parties has a machine of its own, and all are in one place. */
export const PAPER = {
  /** One action alone, on 16 cores: Tables 1, 2 and 3. */
  alone: {
    deposit: {
      ms: [4.4, 5.9, 8.1, 14.0],
      perSecond: [227.3, 169.5, 123.5, 71.4],
      kB: [35.1, 37.8, 0.2, 38.0],
    },
    withdrawal: {
      ms: [4.1, 6.2, 8.6, 14.8],
      perSecond: [243.9, 161.3, 116.3, 67.6],
      kB: [35.1, 41.0, 0.2, 41.2],
    },
    transfer: {
      ms: [4.3, 6.9, 12.3, 19.2],
      perSecond: [232.6, 144.9, 81.3, 52.1],
      kB: [58.1, 64.3, 0.2, 64.5],
    },
  },
  /** A batch of 96 transfers, by the cores of each machine: Tables 4 and 5. */
  batched: {
    16: { ms: [22.9, 197.8, 595.8, 793.6], perSecond: [4192.1, 485.3, 161.1, 121.0] },
    96: { ms: [15.3, 185.9, 273.0, 458.9], perSecond: [6274.5, 516.4, 351.6, 209.2] },
  },
};

const rounded = (value: number): number => Number(value.toPrecision(3));
const perSecond = ({ ms }: StageRow): number => rounded((1000 * BATCH_ACTIONS) / ms);
const atStage =
  (figuresOf: (row: StageRow) => number[]) =>
  (row: StageRow): number | undefined =>
    figuresOf(row)[STAGES.indexOf(row.stage)];

export function formatAccounts({ rows, networks, plainProofMs }: AccountsResult): string {
  const delay: Column<{ delayMs: number }> = ["Delay, ms", ({ delayMs }) => delayMs];
  const stage: Column<StageRow> = ["Stage", ({ stage }) => stage];
  const batches = formatTable(
    rows.filter(({ kind }) => kind === "transfer"),
    [
      delay,
      stage,
      ["ms", ({ ms }) => Math.round(ms)],
      ["A second", perSecond],
      ["Rounds", ({ rounds }) => rounds],
      ["kB", ({ bytes }) => rounded(bytes / 1000)],
      ...Object.entries(PAPER.batched).flatMap(([cores, figures]): Column<StageRow>[] => [
        [`Paper, ${cores} cores: ms`, atStage(() => figures.ms)],
        ["A second", atStage(() => figures.perSecond)],
      ]),
    ],
  );
  const actions = formatTable(rows, [
    delay,
    ["Action", ({ kind }) => kind],
    stage,
    ["ms", ({ ms }) => rounded(ms / BATCH_ACTIONS)],
    ["A second", perSecond],
    ["kB", ({ bytes }) => rounded(bytes / BATCH_ACTIONS / 1000)],
    ["Paper: ms", atStage(({ kind }) => PAPER.alone[kind].ms)],
    ["A second", atStage(({ kind }) => PAPER.alone[kind].perSecond)],
    ["kB", atStage(({ kind }) => PAPER.alone[kind].kB)],
  ]);
  const totals = formatTable(networks, [
    delay,
    ["Transfers a second", ({ transfersPerSecond }) => rounded(transfersPerSecond)],
    ["Busiest node's processor, ms", ({ processorMs }) => Math.round(processorMs)],
    ["Plain proof's, ms", () => Math.round(plainProofMs)],
    ["Ratio", ({ processorRatio }) => rounded(processorRatio)],
  ]);
  return [
    `A batch of ${BATCH_ACTIONS} transfers, beside the paper's of 96 (its Tables 4 and 5). Traffic is what one node sends.`,
    batches,
    "One action's share of a full batch, beside the paper's single action (its Tables 1 to 3).",
    actions,
    "From one settlement on the chain to the last.",
    totals,
    "Here all three nodes share this machine, in JavaScript and wasm. The paper's run Rust, each on a machine of its own,\nwith no added delay. A delay is one way. `slotpool gas` measures gas.",
  ].join("\n\n");
}
