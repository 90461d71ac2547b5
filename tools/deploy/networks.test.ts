import { expect, test } from "vitest";
import { startAnvil } from "../anvil.ts";
import { maxLagOf, networkOf } from "./networks.ts";

test.each([
  ["sepolia", 11155111, "ETH", 12_000],
  ["bnb", 56, "BNB", 450],
  ["56", 56, "BNB", 450],
  ["bnb-testnet", 97, "tBNB", 450],
  ["hedera", 295, "HBAR", 2000],
  ["hedera-testnet", 296, "HBAR", 2000],
  ["local", 31337, "ETH", 2000],
  ["137", 137, "POL", 2000],
  ["999", 999, "HYPE", undefined],
  ["123456789012", 123456789012, "ETH", undefined],
])("--network %s is chain %i, whose coin is %s", async (name, chainId, symbol, blockMs) => {
  const network = await networkOf(name);
  expect([network.chainId, network.nativeCurrency.symbol, network.blockMs]).toEqual([
    chainId,
    symbol,
    blockMs,
  ]);
});

test("an unknown name, and a chain whose coin is not counted in wei, are refused", async () => {
  await expect(networkOf("constructor")).rejects.toThrow("There is no network constructor");
  await expect(networkOf("4217")).rejects.toThrow("has 6 decimals");
});

test("an indexer may trail by two minutes, on a chain whose block time has to be measured too", async ({
  onTestFinished,
}) => {
  const { client, stop } = await startAnvil();
  onTestFinished(stop);
  expect(await maxLagOf(await networkOf("bnb"), client)).toBe(267);
  await client.mine({ blocks: 1001, interval: 3 });
  expect(await maxLagOf(await networkOf("123456789012"), client)).toBe(40);
});

test("a deployment names the explorer that viem knows, and none on a local chain", async () => {
  expect((await networkOf("sepolia")).explorerUrl).toBe("https://sepolia.etherscan.io");
  expect((await networkOf("local")).explorerUrl).toBeUndefined();
});
