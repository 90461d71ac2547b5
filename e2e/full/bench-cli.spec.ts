import { expect, test } from "@playwright/test";
import { jsonOf, slotpool } from "../stack.ts";

const bench = (command) => jsonOf(slotpool(["bench", ...command.split(" "), "--json"]));
const rowsOf = async (command) => (await bench(command)).rows;

test("all 15 pairs of hash and proof system prove and verify", async () => {
  const rows = await rowsOf("hashes --system groth16,plonk,fflonk --depth 0 --runs 1 --no-memory");
  expect(rows.map(({ verified, proveMs }) => [verified, proveMs.length])).toEqual(Array(15).fill([true, 1]));
  expect(rows.slice(0, 5).map(({ constraints }) => constraints)).toEqual([1320, 678, 228, 240, 240]);
});

test("a run with set-up reports each stage's memory, and the verifier's gas", async () => {
  const [row] = await rowsOf("hashes --hash poseidon2 --system plonk --depth 0 --runs 1 --setup --gas");
  expect(row.setupMs).toBeGreaterThan(0);
  expect(Object.keys(row.peakBytes)).toEqual(["setup", "witness", "prove", "verify"]);
  // Two pairings alone cost this much.
  expect(row.verifierGas.call).toBeGreaterThan(113_000);
});

test("both pools' circuits prove in the app's own worker", async () => {
  expect(await rowsOf("withdraw --circuit slotpool,spend --browser --runs 1 --no-memory")).toMatchObject([
    { name: "slotpool", engine: "stock", verified: true, constraints: 7862 },
    { name: "slotpool", engine: "fast", verified: true },
    { name: "spend", engine: "stock", verified: true },
    { name: "spend", engine: "fast", verified: true },
  ]);
});

test("a synthetic pool of several pages opens from either source, and again from the cache, and a phrase is restored", async () => {
  expect(await rowsOf("sync --deposits 9600 --source indexer,rpc")).toMatchObject([
    { deposits: 9600, source: "indexer", amountRestoreMs: expect.any(Number) },
    { deposits: 9600, source: "rpc", amountRestoreMs: expect.any(Number) },
  ]);
});

test("three nodes are timed through a delaying network, in stages whose traffic adds up", async () => {
  const { rows, networks } = await bench("accounts --batches 1 --delay 1");
  expect(rows).toHaveLength(12);
  const [outcome, witness, proof, all] = rows.filter(({ kind }) => kind === "transfer");
  for (const figure of ["rounds", "bytes"]) {
    expect(outcome[figure]).toBeLessThan(witness[figure]);
    expect(witness[figure] + proof[figure]).toBe(all[figure]);
  }
  // The paper sends 64.5 kB for a transfer.
  expect(all.bytes / 16).toBeLessThan(64_500);
  expect(networks).toMatchObject([
    { delayMs: 1, transfersPerSecond: expect.any(Number), processorRatio: expect.any(Number) },
  ]);
});
