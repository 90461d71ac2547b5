import { randomBytes } from "node:crypto";
import solc from "solc";
import { bytesToHex, parseEther, parseGwei, serializeTransaction, size } from "viem";
import { afterAll, expect, test } from "vitest";
import { encodeWithdrawals } from "../../protocol/calls.ts";
import { startAnvil } from "../../tools/anvil.ts";
import { COMMIT, findDataFee, SEAL, withdrawalWork } from "./gas.ts";

const { client, stop } = await startAnvil();
afterAll(stop);

const POOLS = [{ denomination: 1n }, { maxDeposit: 1n }];

const ORACLE = "0x420000000000000000000000000000000000000F";

/** The OP Stack's GasPriceOracle under Ecotone's formula. It takes an unsigned transaction, and adds 68 bytes. */
const SOURCE = `contract Oracle {
  function getL1Fee(bytes memory data) external pure returns (uint256) {
    uint256 gas = 68 * 16;
    for (uint256 i; i < data.length; ++i) gas += data[i] == 0 ? 4 : 16;
    (uint256 baseFee, uint256 baseScalar, uint256 blobFee, uint256 blobScalar) = (10 gwei, 1368, 1 gwei, 810949);
    return gas * (16 * baseScalar * baseFee + blobScalar * blobFee) / 16e6;
  }
}`;

test("a withdrawal's stand-in has the calldata of the real call, in either kind of pool", () => {
  const to = bytesToHex(randomBytes(20));
  const proof = { a: [0n, 0n], b: Array(2).fill([0n, 0n]), c: [0n, 0n] };
  const withdrawal = { proof, root: 0n, nullifierHash: 0n, recipient: to, fee: 0n, refund: 0n };
  const spend = { ...withdrawal, change: 0n, listRoot: 0n, seat: 0n, amount: 0n, isExit: false };
  for (const pool of POOLS) {
    const data = encodeWithdrawals(pool, Array(16).fill(spend), to);
    expect(withdrawalWork(pool, 16, false).bytes).toBe(size(data));
  }
});

test("the data fee is 0 without an oracle, and otherwise covers what the oracle asks for a real transaction", async () => {
  expect(await (await findDataFee(client))(COMMIT.bytes)).toBe(0n);

  const settings = { outputSelection: { "*": { "*": ["abi", "evm.deployedBytecode.object"] } } };
  const input = { language: "Solidity", sources: { oracle: { content: SOURCE } }, settings };
  const { abi, evm } = JSON.parse(solc.compile(JSON.stringify(input))).contracts.oracle.Oracle;
  await client.setCode({ address: ORACLE, bytecode: `0x${evm.deployedBytecode.object}` });
  const dataFee = await findDataFee(client);

  const withdrawals = POOLS.flatMap((pool) => [1, 16].map((count) => withdrawalWork(pool, count, true)));
  for (const { bytes } of [SEAL, COMMIT, ...withdrawals]) {
    const transaction = serializeTransaction({
      chainId: 8453,
      nonce: 70_000,
      maxPriorityFeePerGas: parseGwei("1"),
      maxFeePerGas: parseGwei("30"),
      gas: 5_000_000n,
      to: bytesToHex(randomBytes(20)),
      value: parseEther("0.002"),
      data: bytesToHex(randomBytes(bytes)),
    });
    const real = await client.readContract({
      address: ORACLE,
      abi,
      functionName: "getL1Fee",
      args: [transaction],
    });
    // Random bytes differ in how many are zero, which moves a fee by far less than a hundredth.
    const ratio = Number(await dataFee(bytes)) / Number(real);
    expect(ratio).toBeGreaterThan(0.99);
    expect(ratio).toBeLessThan(1.1);
  }
});
