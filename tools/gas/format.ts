// A gas report as Markdown.
import { type Column, formatTable } from "../table.ts";
import { type AccountsGas, gasPerAction } from "./accounts.ts";
import type { AmountPoolGas } from "./any-amount.ts";
import type { Asset } from "./pool.ts";
import type { DepthRow, GasReport } from "./report.ts";
import type { PoolGas, Recipient } from "./steps.ts";
import { RECIPIENTS, type Transfer } from "./transfers.ts";

const ASSETS: readonly Asset[] = ["native", "token"];
const NAMES: Record<Asset, string> = { native: "Native", token: "Token" };

const figure = (value: number): string => value.toLocaleString("en");
const saving = (gas: number, other: number): string => `${(100 * (1 - gas / other)).toFixed(1)}%`;
const byCount = (count: number): string => (count === 1 ? "Alone" : `By ${count}`);

/** What both kinds of pool report. */
type Measured<Gas = PoolGas> = { receipts: Record<Asset, Gas>; transfers: Record<Asset, Transfer[]> };

type Operation<Gas> = [name: string, gas: (pool: Gas) => number | undefined];

export function formatReport(report: GasReport): string {
  const { perDeposit, perBatch, eraDepths, withdrawalCounts } = report.computed.depths;
  const eras = eraDepths.map((depth) => `Era ${depth}`);
  const { amountPool } = report;
  return [
    "# A fixed pool",
    ...receiptTables(report, []),
    "The saving of one native transfer, with full deposit batches",
    savingTable(report),
    "Computed: the smallest deposit batch that beats the paper",
    breakEvenTable(report),
    "Computed: constraints of the slot circuit",
    depthTable(report, "slot", eras),
    "Computed: constraints of the withdraw circuit",
    depthTable(report, "withdraw", eras),
    `Computed: one native transfer at any era depth, ${figure(perDeposit)} + ${figure(perBatch)} / 2^slot + withdrawal`,
    depthTable(report, "gas", withdrawalCounts.map(byCount)),
    "# An any-amount pool",
    "Each withdrawal keeps change, and a transfer includes its share in the seal and commit of that change.",
    ...receiptTables(amountPool, amountOperations(amountPool.receipts.native)),
    ...(report.accounts ? accountsTables(report.accounts) : []),
  ].join("\n\n");
}

function accountsTables({ paper, receipts, transfer }: NonNullable<GasReport["accounts"]>): string[] {
  type Row = [name: string, batch: Exclude<keyof AccountsGas, "settleOwn">];
  const rows: Row[] = [
    ["Transfer", "transfers"],
    ["Transfer in a `transferMany`", "list"],
    ["Transfer alone in its batch", "loneTransfer"],
    ["Open, with a deposit", "opens"],
    ["Deposit", "deposits"],
    ["Withdrawal", "withdrawals"],
  ];
  function shareOf(asset: Asset, part: "queue" | "seal" | "settle"): Column<Row>[1] {
    return ([, batch]) => {
      const { actions, [part]: gas } = receipts[asset][batch];
      return gas && Math.round(gas / actions);
    };
  }
  return [
    "# Private accounts",
    ...ASSETS.flatMap((asset) => [
      `Gas for each ${asset} action, from receipts. \`settleOwn\` takes ${figure(receipts[asset].settleOwn)}.`,
      formatTable(rows, [
        ["Action", ([name]) => name],
        ["In the batch", ([, batch]) => receipts[asset][batch].actions],
        ["Queueing", shareOf(asset, "queue")],
        ["Seal", shareOf(asset, "seal")],
        ["Settlement", shareOf(asset, "settle")],
        ["In all", ([, batch]) => gasPerAction(receipts[asset][batch])],
      ]),
    ]),
    `A native transfer in a full batch is ${saving(transfer.native, paper)} below the paper's ${figure(paper)}.`,
  ];
}

/** `others` are the operations that only this kind of pool has. */
function receiptTables<Gas extends PoolGas>(measured: Measured<Gas>, others: Operation<Gas>[]): string[] {
  const { receipts } = measured;
  return [
    "Operations, from receipts",
    formatTable<Operation<Gas>>(
      [...queueOperations(receipts.native), ...others],
      [
        ["Operation", ([name]) => name],
        ...ASSETS.map((asset): Column<Operation<Gas>> => [NAMES[asset], ([, gas]) => gas(receipts[asset])]),
      ],
    ),
    "Withdrawals, from receipts: gas for each",
    withdrawalTable(measured),
    ...ASSETS.flatMap((asset) =>
      RECIPIENTS.flatMap((recipient) => [
        `One ${asset} transfer to ${recipient === "fresh" ? "a" : "an"} ${recipient} address`,
        transferTable(measured, asset, recipient),
      ]),
    ),
  ];
}

function queueOperations({ partial, full }: PoolGas): Operation<PoolGas>[] {
  return [
    ["Approve", (pool) => pool.approve || undefined],
    ["Deposit", (pool) => pool.deposit],
    ["Deposit that fills a batch", (pool) => pool.sealingDeposit],
    ["Seal", (pool) => pool.seal],
    ["Seal that keeps an older batch", (pool) => pool.keepingSeal],
    ...partial.map(
      ({ fill }, at): Operation<PoolGas> => [`Commit of ${fill}`, (pool) => pool.partial[at]?.commit],
    ),
    [`Commit of ${full.fill}`, (pool) => pool.full.commit],
    [`Commit of ${full.fill}, with a refusal`, (pool) => pool.refusingCommit],
    [`Commit of ${full.fill}, a pool's first`, (pool) => pool.firstCommit],
    [`Reclaim from a batch of ${full.fill}`, (pool) => pool.reclaim],
  ];
}

function amountOperations({ full, lists }: AmountPoolGas): Operation<AmountPoolGas>[] {
  return [
    [`Late commit from a batch of ${full.fill}`, (pool) => pool.lateCommit],
    ["`withdraw` whose change fills a batch", (pool) => pool.sealingWithdrawal],
    ["Exit", (pool) => pool.exit],
    ...lists.map(
      ({ added }, at): Operation<AmountPoolGas> => [
        `\`postList\` that adds ${added}`,
        (pool) => pool.lists[at]?.gas,
      ],
    ),
  ];
}

function withdrawalTable({ receipts }: Measured): string {
  type Row = [name: string, gas: (pool: PoolGas, recipient: Recipient) => number];
  const rows: Row[] = [
    ["`withdraw`, no fee or refund", (pool, recipient) => pool.unrelayed[recipient]],
    ...receipts.native.relayed.map(
      ({ count }, at): Row => [
        count === 1 ? "`withdraw`" : `\`withdrawMany\` of ${count}`,
        (pool, recipient) => Math.round((pool.relayed[at] as Record<Recipient, number>)[recipient] / count),
      ],
    ),
  ];
  return formatTable(rows, [
    ["Operation", ([name]) => name],
    ...byAssetAndRecipient<Row>(([, gas], asset, recipient) => gas(receipts[asset], recipient)),
  ]);
}

function transferTable({ transfers, receipts }: Measured, asset: Asset, recipient: Recipient): string {
  const { partial, full, relayed } = receipts[asset];
  return formatTable(
    [...partial, full].map(({ fill }) => fill),
    [
      ["Deposits in the batch", (fill) => fill],
      ...relayed.map(
        ({ count }): Column<number> => [
          byCount(count),
          (fill) =>
            transfers[asset].find(
              (one) => one.recipient === recipient && one.fill === fill && one.withdrawals === count,
            )?.gas,
        ],
      ),
    ],
  );
}

function savingTable({ transfers, receipts, unrelayedTransfers, paper, tornado }: GasReport): string {
  type Row = { recipient: Recipient; name: string; gas: number };
  const rows = RECIPIENTS.flatMap((recipient): Row[] => [
    { recipient, name: "Alone, no fee", gas: unrelayedTransfers.native[recipient] },
    ...transfers.native
      .filter((one) => one.recipient === recipient && one.fill === receipts.native.full.fill)
      .map(({ withdrawals, gas }) => ({ recipient, name: byCount(withdrawals), gas })),
  ]);
  return formatTable(rows, [
    ["Recipient", ({ recipient }) => recipient],
    ["Withdrawals", ({ name }) => name],
    ["Gas", ({ gas }) => gas],
    [`Below the paper's ${figure(paper)}`, ({ gas }) => saving(gas, paper)],
    [`Below Tornado Cash's ${figure(tornado)}`, ({ gas }) => saving(gas, tornado)],
  ]);
}

function breakEvenTable({ computed: { breakEvens, depths } }: GasReport): string {
  return formatTable(depths.withdrawalCounts, [
    ["Withdrawals", byCount],
    ...byAssetAndRecipient<number>(
      (count, asset, recipient) =>
        breakEvens[asset].find((one) => one.recipient === recipient && one.withdrawals === count)?.fill ??
        "none",
    ),
  ]);
}

function depthTable({ computed }: GasReport, field: "slot" | "withdraw" | "gas", titles: string[]): string {
  return formatTable(computed.depths.rows, [
    ["Slot depth", ({ slotDepth }) => slotDepth],
    ...titles.map((title, at): Column<DepthRow> => [title, (row) => row[field][at]]),
  ]);
}

function byAssetAndRecipient<Row>(
  cell: (row: Row, asset: Asset, recipient: Recipient) => string | number,
): Column<Row>[] {
  return ASSETS.flatMap((asset) =>
    RECIPIENTS.map(
      (recipient): Column<Row> => [`${NAMES[asset]}, ${recipient}`, (row) => cell(row, asset, recipient)],
    ),
  );
}
