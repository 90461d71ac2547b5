import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { createGroth16Key } from "./development/keys.ts";
import { stopThreads, withKernel } from "./engines.ts";
import { exportVerificationKey } from "./groth16.ts";
import { groth16 } from "./index.ts";
import { product } from "./product.fixture.ts";

const zkey = await createGroth16Key(product.r1cs);
const key = await exportVerificationKey(zkey);
const input = { product: "15", factors: [3, "0x5"] };

afterAll(() => stopThreads());

test("it takes snarkjs's arguments, proves on the kernel, and leaves another snarkjs its curve", async () => {
  const folder = await mkdtemp(join(tmpdir(), "slotpool-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "product.zkey"), zkey);
  const theirs = {};
  vi.stubGlobal("curve_bn128", theirs);
  onTestFinished(() => vi.unstubAllGlobals());
  const msm = await withKernel((kernel) => vi.spyOn(kernel, "msm"));

  const { proof, publicSignals } = await groth16.fullProve(input, product.wasm, join(folder, "product.zkey"));
  expect(msm).toHaveBeenCalled();
  expect([proof.protocol, proof.curve, publicSignals]).toEqual(["groth16", "bn128", ["15"]]);
  expect([await groth16.verify(key, ["15"], proof), await groth16.verify(key, ["16"], proof)]).toEqual([
    true,
    false,
  ]);
  expect(globalThis.curve_bn128).toBe(theirs);
});

test("if the kernel fails, snarkjs proves alone, and names what is wrong with a file", async () => {
  await withKernel((kernel) => vi.spyOn(kernel, "msm").mockRejectedValueOnce(new Error("No threads.")));
  const { proof } = await groth16.fullProve(input, product.wasm, { type: "mem", data: zkey });
  expect(await groth16.verify(key, ["15"], proof)).toBe(true);
  await expect(groth16.fullProve(input, product.wasm, product.r1cs)).rejects.toThrow("Invalid File format");
});
