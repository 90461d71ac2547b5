import { expect, test } from "vitest";
import { allPools } from "../../protocol/deployment.ts";
import { labelOf } from "./label.ts";

test("two pools never share a label, and one that is alone of its size needs no address", () => {
  const pool = (digit, fields) => ({
    address: `0x${digit.repeat(40)}`,
    symbol: "USD",
    decimals: 0,
    ...fields,
  });
  const deployment = {
    pools: [
      pool("1", { denomination: 5n }),
      pool("2", { denomination: 5n }),
      pool("3", { denomination: 7n }),
    ],
    amountPools: [pool("4", { maxDeposit: 9n }), pool("5", { maxDeposit: 99n })],
  };
  expect(allPools(deployment).map((each) => labelOf(deployment, each))).toEqual([
    "5\u00a0USD (0x1111…1111)",
    "5\u00a0USD (0x2222…2222)",
    "7\u00a0USD",
    "any-amount USD (0x4444…4444)",
    "any-amount USD (0x5555…5555)",
  ]);
});
