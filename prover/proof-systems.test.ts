import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { createPtau } from "./development/ptau.ts";
import { stopThreads, withKernel } from "./engines.ts";
import { product, productStatement } from "./product.fixture.ts";
import { PROOF_SYSTEMS } from "./proof-systems.ts";
import { calculateWitness } from "./witness.ts";

afterEach(() => vi.restoreAllMocks());
afterAll(() => stopThreads());

describe.each(Object.entries(PROOF_SYSTEMS))("%s", (name, system) => {
  test.each(["stock", "fast"])(
    "accepts its proof from the %s engine, and not for another signal",
    async (engine) => {
      const { power } = await system.measure(product.r1cs);
      const zkey = await system.setUp(product.r1cs, await createPtau(power, name));
      const key = await system.verificationKey(zkey);
      // Groth16's FFTs are inside its quotient.
      const methods = name === "groth16" ? ["msm", "quotient"] : ["msm", "fft", "ifft"];
      const spies = await withKernel((kernel) =>
        ["msm", "quotient", "fft", "ifft"].map((method) => [method, vi.spyOn(kernel, method)]),
      );
      const proof = await system.prove(
        zkey,
        await calculateWitness(product.wasm, productStatement.signals),
        engine,
      );

      const called = spies.filter(([, { mock }]) => mock.calls.length > 0).map(([method]) => method);
      expect(called).toEqual(engine === "fast" ? methods : []);
      expect(await system.verify(key, proof)).toBe(true);
      expect(await system.verify(key, { ...proof, publicSignals: ["16"] })).toBe(false);
    },
  );
});

test("powers of tau that are one size too small are refused", async () => {
  const { measure, setUp } = PROOF_SYSTEMS.groth16;
  const { power } = await measure(product.r1cs);
  await expect(setUp(product.r1cs, await createPtau(power - 1, "full"))).rejects.toThrow("too few");
});
