import { expect, test } from "vitest";
import { describeSum } from "./assets.ts";

test("a fee in the chain's coin is shown as the contracts count it, which on Hedera is with 8 decimals", () => {
  const deployment = { chainId: 296, nativeCurrency: { symbol: "HBAR", decimals: 18 }, pools: [] };
  expect(describeSum({ deployment }, { token: null, amount: 50_000_000n })).toBe("0.5 HBAR");
});
