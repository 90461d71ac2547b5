import { expect, test } from "vitest";
import { formatReport } from "./format.ts";
import { createReport } from "./report.ts";
import type { PoolGas } from "./steps.ts";

// Round figures: a deposit costs 30,000 and its entry in a commit 1,000, on top of 302,000 for the commit.
const pool: PoolGas = {
  approve: 0,
  deposit: 30_000,
  sealingDeposit: 48_000,
  seal: 50_000,
  firstCommit: 400_000,
  refusingCommit: 348_000,
  keepingSeal: 70_000,
  reclaim: 90_000,
  full: { fill: 32, queue: 978_000, commit: 334_000 },
  partial: [
    { fill: 1, queue: 80_000, commit: 303_000 },
    { fill: 16, queue: 530_000, commit: 318_000 },
  ],
  unrelayed: { existing: 270_000, fresh: 295_000 },
  relayed: [
    { count: 1, existing: 280_000, fresh: 305_000 },
    { count: 16, existing: 1_600_000, fresh: 2_000_000 },
  ],
};
// Here a seal adds 16,000 to the transaction that fills a batch, so also to a `withdrawMany` of 16.
const amountPool = {
  ...pool,
  full: { fill: 16, queue: 496_000, commit: 320_000 },
  partial: [pool.partial[0]],
  sealingWithdrawal: 296_000,
  exit: 260_000,
  lateCommit: 350_000,
  lists: [{ added: 1, gas: 40_000 }],
};
const pools = { fixed: { native: pool, token: pool }, amount: { native: amountPool, token: amountPool } };
const report = createReport(pools);

test("a transfer pays its share of the batch and of the withdrawals", () => {
  expect(report.transfers.native).toContainEqual({
    recipient: "existing",
    fill: 32,
    withdrawals: 16,
    gas: 141_000,
  });
  expect(report.transfers.native).toContainEqual({
    recipient: "fresh",
    fill: 1,
    withdrawals: 1,
    gas: 688_000,
  });
  expect(report.unrelayedTransfers.native).toEqual({ existing: 311_000, fresh: 336_000 });
  expect(formatReport(report)).toMatch(/existing +\| By 16 +\| 141,000 \| +57\.4% \| +88\.3% \|/);
});

test("in an any-amount pool it also pays for the batch of its change, and for each seal once", () => {
  const gasOf = (fill, withdrawals) =>
    report.amountPool.transfers.native.find(
      (one) => one.recipient === "existing" && one.fill === fill && one.withdrawals === withdrawals,
    ).gas;
  expect(gasOf(16, 16)).toBe(51_000 + 100_000 + 20_000);
  expect(gasOf(16, 1)).toBe(51_000 + 280_000 + 1000 + 20_000);
  expect(gasOf(1, 1)).toBe(383_000 + 280_000 + 50_000 + 303_000);
  // The change of 16 fills a batch, however few deposits come.
  expect(gasOf(1, 16)).toBe(383_000 + 100_000 + 20_000);
  expect(formatReport(report)).toMatch(/\| +16 \| +352,000 \| +171,000 \|/);
});

test("a transfer between accounts pays its share of the queueing, the seal and the settlement", () => {
  const full = { actions: 16, queue: 560_000, seal: 8000, settle: 720_000 };
  const list = { actions: 16, queue: 160_000, settle: 640_000 };
  const gas = {
    opens: full,
    deposits: full,
    transfers: full,
    list,
    loneTransfer: full,
    withdrawals: full,
    settleOwn: 1,
  };
  const text = formatReport(createReport(pools, { native: gas, token: gas }));
  expect(text).toMatch(/Transfer +\| +16 \| +35,000 \| +500 \| +45,000 \| 80,500 \|/);
  expect(text).toMatch(/`transferMany` \| +16 \| +10,000 \| +\| +40,000 \| 50,000 \|/);
  expect(text).toContain("80.0% below the paper's 403,087");
  expect(formatReport(report)).not.toContain("accounts");
});

test("the break-even is the smallest batch that beats the paper, measured or not", () => {
  // Alone: 311,000 + 352,000 / fill falls below 331,331 at 18.
  expect(report.computed.breakEvens.native.map(({ fill }) => fill)).toEqual([18, 2, null, 3]);
});

test("at the pool's own depths the computed figures are the real ones", () => {
  const { slot, withdraw, gas } = report.computed.depths.rows.find(({ slotDepth }) => slotDepth === 5) ?? {};
  expect([slot?.[0], withdraw?.[0], gas]).toEqual([17_131, 7862, [321_000, 141_000]]);
  expect(report.computed.depths).toMatchObject({ perDeposit: 31_000, perBatch: 320_000 });
});
