import { inspect } from "node:util";
import { bn254 } from "@noble/curves/bn254.js";
import { groth16 } from "snarkjs";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { FIELD_PRIME } from "../protocol/field.ts";
import { toG1, toG2 } from "../protocol/proof.ts";
import { compileText } from "../tools/build/circom.fixture.ts";
import { readSection } from "./binary-file.ts";
import { loadBn254 } from "./bn254.ts";
import { createGroth16Key } from "./development/keys.ts";
import { loadStockCurve, stopThreads, threadCount, withKernel, withSnarkjsCurve } from "./engines.ts";
import { exportVerificationKey, InvalidProofError, prove, type Stage, verify } from "./groth16.ts";
import { proveOnKernel } from "./kernel-prover.ts";
import { product, productStatement } from "./product.fixture.ts";
import { readProvingKey } from "./proving-key.ts";
import { calculateWitness, WitnessError } from "./witness.ts";

// A module's exports are frozen, but a copy of them can be watched. An earlier file may have loaded the real ones.
vi.hoisted(() => vi.resetModules());
vi.mock("snarkjs", async (original) => {
  const snarkjs = await original();
  return { ...snarkjs, groth16: { ...snarkjs.groth16 } };
});

const zkey = await createGroth16Key(product.r1cs);
const circuit = { wasm: product.wasm, zkey, verificationKey: await exportVerificationKey(zkey) };
const key = circuit.verificationKey;

afterEach(() => vi.restoreAllMocks());
afterAll(() => stopThreads());

test("proving reports its stages, and the proof holds for its public signals alone", async () => {
  const stages: Stage[] = [];
  const { proof } = await prove(circuit, productStatement, (stage) => stages.push(stage));

  expect(stages).toEqual(["witness", "prove", "verify"]);
  expect(await verify(key, [15n], proof)).toBe(true);
  expect(await verify(key, [16n], proof)).toBe(false);
});

test("what the EVM would reject does not verify", async () => {
  const { proof } = await prove(circuit, {
    signals: { product: 0n, factors: [0n, 5n] },
    publicSignals: [0n],
  });
  const { q } = await loadStockCurve();

  expect(await verify(key, [], proof)).toBe(false);
  expect(await verify(key, [FIELD_PRIME], proof)).toBe(false);
  expect(await verify(key, [0n], { ...proof, a: [proof.a[0] + q, proof.a[1]] })).toBe(false);
  expect(await verify(key, [0n], { ...proof, a: [proof.a[0], 1n] })).toBe(false);
});

test("points are ordered as in snarkjs's Solidity calldata", async () => {
  const witness = await calculateWitness(circuit.wasm, productStatement.signals);
  const { proof } = await withSnarkjsCurve("stock", () => groth16.prove(circuit.zkey, witness));
  const calldata: string = await groth16.exportSolidityCallData(proof, []);
  expect([toG1(proof.pi_a), toG2(proof.pi_b), toG1(proof.pi_c)].flat(2)).toEqual(
    calldata.match(/0x\w+/g)?.map(BigInt),
  );
});

test("a proof from keys that do not belong together is never returned", async () => {
  const verificationKey = await exportVerificationKey(await createGroth16Key(product.r1cs));
  await expect(prove({ ...circuit, verificationKey }, productStatement)).rejects.toThrow(InvalidProofError);
});

test("a witness program that computes other public signals gives an error, and no proof", async () => {
  // It takes the same inputs and has the same wires, but adds 2 to a factor and proves the product 21.
  const { wasm } = await compileText(`
    template Altered() {
      signal output wires[3];
      signal input product;
      signal input factors[2];
      wires <-- [product + 2 * factors[0], factors[0], factors[1] + 2];
      wires[0] === wires[1] * wires[2];
    }
    component main = Altered();`);
  const altered = { ...circuit, wasm };
  const { proof } = await prove(altered, { ...productStatement, publicSignals: [21n] });
  expect(await verify(key, [21n], proof)).toBe(true);

  await expect(prove(altered, productStatement)).rejects.toThrow(InvalidProofError);
});

test("a proof shares no point with what the prover made", async () => {
  const snarkjs = vi.spyOn(groth16, "prove");
  const { proof } = await prove(circuit, productStatement, undefined, "stock");
  const { pi_a, pi_b, pi_c } = snarkjs.mock.settledResults[0].value.proof;
  const made = { a: toG1(pi_a), b: toG2(pi_b), c: toG1(pi_c) };

  expect([await verify(key, [15n], made), await verify(key, [15n], proof)]).toEqual([true, true]);
  const coordinates = Object.values(made).flat(2);
  expect(
    Object.values(proof)
      .flat(2)
      .filter((each) => coordinates.includes(each)),
  ).toEqual([]);
});

test("a proof on the kernel is re-randomised too: an A that the proving key fixes does not show", async () => {
  const fixing = zkey.slice();
  readProvingKey(fixing).delta1.fill(0);
  const witness = await calculateWitness(circuit.wasm, productStatement.signals);
  const made = await withKernel((kernel) => proveOnKernel(kernel, fixing, witness));
  // The altered key's proofs are invalid, and only the verifier stands in their way.
  vi.spyOn(await loadBn254(), "pairingEq").mockResolvedValue(true);
  const { proof, engine } = await prove({ ...circuit, zkey: fixing }, productStatement);

  expect((await withKernel((kernel) => proveOnKernel(kernel, fixing, witness))).proof.pi_a).toEqual(
    made.proof.pi_a,
  );
  expect(engine).toBe("fast");
  expect(proof.a).not.toEqual(toG1(made.proof.pi_a));
});

test("a proving key that puts B outside its group is refused before any pairing", async () => {
  const { Fp2 } = bn254.fields;
  const x = Fp2.fromBigTuple([1n, 0n]);
  const y = Fp2.sqrt(Fp2.add(Fp2.pow(x, 3n), bn254.G2.Point.CURVE().b));
  const { G2 } = await loadStockCurve();
  const outside = G2.fromObject([
    [x.c0, x.c1],
    [y.c0, y.c1],
  ]);
  expect([G2.isValid(outside), G2.isZero(G2.timesScalar(outside, FIELD_PRIME))]).toEqual([true, false]);
  const altered = zkey.slice();
  altered.set(outside, readSection(altered, 7).byteOffset);

  const pairings = [await loadBn254(), await loadStockCurve()].map((curve) => vi.spyOn(curve, "pairingEq"));
  await expect(prove({ ...circuit, zkey: altered }, productStatement)).rejects.toThrow(InvalidProofError);
  for (const pairing of pairings) expect(pairing).not.toHaveBeenCalled();
});

test("a proof runs to its end while another waits for the kernel", async () => {
  const kernel = await withKernel((kernel) => kernel);
  const { msm } = kernel;
  let release;
  const gate = new Promise((resolve) => {
    release = resolve;
  });
  const held = vi.spyOn(kernel, "msm").mockImplementationOnce((...input) => gate.then(() => msm(...input)));
  const first = prove(circuit, productStatement);
  await vi.waitUntil(() => held.mock.calls.length > 0, 60_000);

  const other = { signals: { product: 77n, factors: [7n, 11n] }, publicSignals: [77n] };
  const second = await prove(circuit, other).finally(release);
  expect([second.engine, await verify(key, [77n], second.proof)]).toEqual(["fast", true]);
  const { engine, proof } = await first;
  expect([engine, await verify(key, [15n], proof)]).toEqual(["fast", true]);
});

test("on the kernel too it is snarkjs that blinds and makes the proof, and no MSM waits for its turn", async () => {
  const snarkjs = vi.spyOn(groth16, "prove");
  const msm = await withKernel((kernel) => vi.spyOn(kernel, "msm"));
  const witness = await calculateWitness(circuit.wasm, productStatement.signals);
  const proveOnce = () => withKernel((kernel) => proveOnKernel(kernel, zkey, witness));
  const isSummed = () => msm.mock.settledResults.filter(({ type }) => type === "fulfilled").length === 4;
  const [, first] = await Promise.all([
    withSnarkjsCurve("stock", () => vi.waitUntil(isSummed, 60_000)),
    proveOnce(),
  ]);

  expect(first).toBe(snarkjs.mock.settledResults[0].value);
  expect(first.publicSignals).toEqual(["15"]);
  expect(await withSnarkjsCurve("stock", () => groth16.verify(key, first.publicSignals, first.proof))).toBe(
    true,
  );
  expect((await proveOnce()).proof.pi_a).not.toEqual(first.proof.pi_a);
});

test("stopping the threads lets a proof that is under way finish", async () => {
  let stopping;
  const stop = (stage) => {
    if (stage === "prove") stopping = stopThreads();
  };
  expect(await prove(circuit, productStatement, stop)).toMatchObject({ engine: "fast" });
  await stopping;
});

test("if the kernel's proof is wrong, the stock prover takes over, until its threads are stopped", async () => {
  await withKernel((kernel) => vi.spyOn(kernel, "msm").mockResolvedValueOnce(new Uint8Array(128)));
  const { proof, engine } = await prove(circuit, productStatement);
  expect([engine, await verify(key, [15n], proof)]).toEqual(["stock", true]);
  expect(await prove(circuit, productStatement)).toMatchObject({ engine: "stock" });
  await stopThreads();
  expect(await prove(circuit, productStatement)).toMatchObject({ engine: "fast" });
});

test("a failed witness shows no private input, in the error or on the console", async () => {
  const printed = (["log", "warn", "error"] as const).map((level) =>
    vi.spyOn(console, level).mockImplementation(() => {}),
  );
  const secret = 987654321987654321n;
  const error = await prove(circuit, {
    signals: { product: 15n, factors: [secret, 1n] },
    publicSignals: [15n],
  }).catch((error: unknown) => error);
  const shown = inspect([error, printed.map((spy) => spy.mock.calls)], { depth: null });
  vi.restoreAllMocks();

  expect(error).toBeInstanceOf(WitnessError);
  expect(shown).not.toContain(secret.toString());
  expect(shown).not.toContain(secret.toString(16));
});

test("proofs that start together share one set of threads, and all of them stop", async () => {
  await stopThreads();
  const threads = [];
  const count = (thread) => threads.push(thread);
  process.on("worker", count);
  await Promise.all([prove(circuit, productStatement), prove(circuit, productStatement)]);
  process.off("worker", count);
  expect(threads).toHaveLength(threadCount("fast"));

  await stopThreads();
  expect(threads.filter(({ threadId }) => threadId !== -1)).toEqual([]);
});
