import { writeFile } from "node:fs/promises";
import { expect, test } from "@playwright/test";
import { zeroAddress } from "viem";
import { generatePrivateKey, privateKeyToAddress } from "viem/accounts";
import { PROOF_SYSTEMS } from "../../prover/proof-systems.ts";
import { measureGas } from "../../sdk/chain/gas.ts";
import { connect, startAnvil } from "../../tools/anvil.ts";
import { compileText } from "../../tools/build/circom.fixture.ts";
import { settleWork } from "../../tools/deploy/fee-advice.ts";
import { slotConstraints, withdrawConstraints } from "../../tools/gas/depths.ts";
import type { GasReport } from "../../tools/gas/report.ts";
import { startGeth } from "../../tools/geth.ts";
import { outputOf, slotpool } from "../stack.ts";

/** Under Amsterdam's rules. */
const NEW_WORD_GAS = 97_920;

test("one transfer of coin stays within its limits, alone and in a batch of 16, in both kinds of pool and between accounts", async () => {
  const stdout = await outputOf(slotpool(["gas", "--json"]));
  await writeFile(test.info().outputPath("gas.json"), stdout);
  const { transfers, unrelayedTransfers, amountPool, accounts }: Required<GasReport> = JSON.parse(stdout);
  const gasOf = ({ native }: GasReport["transfers"], fill: number, withdrawals: number) =>
    native.find((one) => one.recipient === "existing" && one.fill === fill && one.withdrawals === withdrawals)
      ?.gas;

  expect(gasOf(transfers, 32, 16)).toBeLessThanOrEqual(145_500);
  expect(unrelayedTransfers.native.existing).toBeLessThanOrEqual(315_000);

  expect(amountPool.receipts.native.deposit).toBeLessThanOrEqual(32_000);
  expect(gasOf(amountPool.transfers, 16, 16)).toBeLessThanOrEqual(190_000);
  expect(gasOf(amountPool.transfers, 16, 1)).toBeLessThanOrEqual(410_000);

  expect(accounts.transfer.native).toBeLessThanOrEqual(82_000);
  expect(accounts.transfer.token).toBeLessThanOrEqual(82_000);

  await test.step("the advice of `deploy` counts a settlement's gas, and at most a fifth more", async () => {
    const { client, stop } = await startAnvil();
    try {
      const [from] = await client.getAddresses();
      const sender = { chainId: 1, pool: { address: zeroAddress, token: null }, from };
      for (const { actions, settle } of [
        accounts.receipts.native.transfers,
        accounts.receipts.native.loneTransfer,
      ]) {
        const ratio = Number(await measureGas(client, sender, settleWork(actions))) / settle;
        expect([ratio > 1, ratio < 1.2], String(ratio)).toEqual([true, true]);
      }
    } finally {
      await stop();
    }
  });
});

test("`gas --rpc` measures geth under Amsterdam's rules, for less than it said, and a seal creates no word", async () => {
  const key = generatePrivateKey();
  const address = privateKeyToAddress(key);
  const { url, stop } = await startGeth({ rules: "amsterdam", funded: [address] });
  try {
    const client = connect(url);
    const { stdout, stderr, exitCode } = await slotpool(["gas", "--rpc", url, "--json"], {
      env: { SLOTPOOL_KEY: key },
    });
    expect(exitCode, stderr).toBe(0);
    const { receipts, amountPool }: GasReport = JSON.parse(stdout);
    for (const { native } of [receipts, amountPool.receipts]) {
      expect(native.keepingSeal - native.seal).toBeGreaterThan(NEW_WORD_GAS);
      expect(native.sealingDeposit).toBeLessThan(NEW_WORD_GAS);
    }

    let used = 0n;
    for (let blockNumber = await client.getBlockNumber(); blockNumber > 0n; blockNumber--) {
      for (const receipt of await client.getBlockReceipts({ blockNumber })) used += receipt.gasUsed;
    }
    const said = Number(/about ([\d,]+) gas/.exec(stderr)?.[1]?.replaceAll(",", ""));
    test.info().annotations.push({ type: "gas", description: `said ${said}, used ${used}` });
    expect(said).toBeGreaterThan(used);
    expect(said).toBeLessThan(2n * used);
  } finally {
    await stop();
  }
});

test("the formulas for constraints hold at other depths", async () => {
  async function constraintsOf(template: string, main: string): Promise<number> {
    const source = `include "pool-node.circom"; include "templates/${template}.circom"; component main ${main};`;
    return (await PROOF_SYSTEMS.groth16.measure((await compileText(source)).r1cs)).constraints;
  }
  const slot = "{public [oldRoot, newRoot, slotIndex, challenge, evaluation]} = InsertSlot(2, 25)";
  expect(await constraintsOf("slot", slot)).toBe(slotConstraints(2, 25));
  const withdraw = "{public [root, nullifierHash, context]} = Withdraw(27)";
  expect(await constraintsOf("withdraw", withdraw)).toBe(withdrawConstraints(2, 25));
});
