import { concat, numberToHex, parseEther, parseGwei, stringToHex } from "viem";
import { afterAll, expect, test } from "vitest";
import { startAnvil } from "../anvil.ts";
import { adviseOnCommitFee } from "./fee-advice.ts";
import { LOCAL_NETWORK } from "./networks.ts";
import { planPool } from "./pool-plan.ts";

const { client, stop } = await startAnvil(["--base-fee", String(parseGwei("9"))]);
afterAll(stop);
const [from] = await client.getAddresses();

const DAY = 86_400;
const TOKEN = "0x000000000000000000000000000000000006f89a";

async function planWith(bytecode) {
  await client.setCode({ address: TOKEN, bytecode });
  return planPool(`100:0.5:${TOKEN}`, DAY, LOCAL_NETWORK, client);
}

/** Code that answers `symbol()` with one word, and every other call with 18. */
const answering = (word) =>
  concat([
    // PUSH1 18, then jump to the end unless the selector is symbol()'s.
    "0x60125f3560e01c6395d89b411415603257",
    `0x7f${word.slice(2)}`,
    // JUMPDEST, and return the top of the stack.
    "0x5b5f5260205ff3",
  ]);

test("a bytes32 symbol is read, as MKR has it", async () => {
  expect(await planWith(answering(stringToHex("MKR", { size: 32 })))).toMatchObject({
    symbol: "MKR",
    decimals: 18,
    denomination: parseEther("100"),
  });
});

test.each([
  ["no code", "0x", "is not an ERC-20 token"],
  [
    "a symbol of control characters",
    answering(numberToHex(1, { size: 32 })),
    "no symbol that could be shown",
  ],
  [
    "Hedera's proxy",
    `0x6080604052348015600f57600080fd5b506000610167905077618dc65e${TOKEN.slice(2)}`,
    "Token Service",
  ],
  ["Hedera's delegation", concat(["0xef0100", numberToHex(0x167, { size: 20 })]), "Token Service"],
])("a token with %s is refused", async (_, code, message) => {
  await expect(planWith(code)).rejects.toThrow(message);
});

test("a range makes an any-amount pool, up to the most that a note can hold", async () => {
  expect(await planPool("0.001..9903520314.283042199192993791:0", 600, LOCAL_NETWORK, client)).toMatchObject({
    minDeposit: parseEther("0.001"),
    maxDeposit: 2n ** 93n - 1n,
    listLife: 600,
  });
});

test.each([
  ["1..", "is not a range"],
  ["..1", "is not a range"],
  ["1...5", "is not a range"],
  ["1..2..3", "is not a range"],
  ["1-100", "Write it as least..most"],
  ["0..1", "must be above 0"],
  ["2..1", "is above the largest"],
  ["1..1,000", "1,000 is ambiguous"],
  ["1..9903520314.283042199192993792", "at most 9903520314.283042199192993791 ETH"],
])("the range %s is refused", async (range, message) => {
  await expect(planPool(`${range}:0.001`, DAY, LOCAL_NETWORK, client)).rejects.toThrow(message);
});

// At 10 gwei, a commit of about 400,000 gas costs about 0.004 ETH.
test.each([
  ["1:0.01", /a commit costs 0\.00[345]\d* ETH.*one deposit pays for itself.*gas is \d\d\.?\d? times/],
  [
    "1:0.001",
    /pays for itself from [4-6] deposits\..*A --daily-loss of 0\.05 ETH covers 1\d batches.*allows 144\./,
  ],
  ["1:0.00001", /Even a full batch loses money: it needs a fee of 0\.0001\d* ETH/],
  // A batch holds half as many entries, and a list of about 45,000 gas is posted twice a day.
  [
    "1..5:0.00001",
    /^1 to 5 ETH: .*costs each seat 0\.00(0[89]|1[01]?)\d* ETH a day.*needs a fee of 0\.0002\d* ETH/,
  ],
])("the commit fee of %s is weighed against today's gas", async (pool, advice) => {
  const assumptions = { network: LOCAL_NETWORK, from, maxWait: 600, dailyLoss: parseEther("0.05") };
  expect(
    await adviseOnCommitFee(client, await planPool(pool, DAY, LOCAL_NETWORK, client), assumptions),
  ).toMatch(advice);
});
