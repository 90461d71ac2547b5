import { type MemoryFile, powersOfTau } from "snarkjs";
import { afterAll, expect, test } from "vitest";
import { stopThreads, withSnarkjsCurve } from "../engines.ts";
import { createPtau } from "./ptau.ts";

afterAll(() => stopThreads());

test("a full file is, byte for byte, what snarkjs prepares from its powers", async () => {
  const ptau = await createPtau(6, "full");
  // snarkjs reads only the powers, and derives the Lagrange sections anew on the curve.
  const prepared: MemoryFile = { type: "mem" };
  await withSnarkjsCurve("stock", () => powersOfTau.preparePhase2(ptau, prepared));
  expect(Buffer.compare(ptau, prepared.data as Uint8Array)).toBe(0);
});
