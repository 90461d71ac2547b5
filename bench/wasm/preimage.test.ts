import { describe, expect, test } from "vitest";
import { loadBulletproofs, loadStark } from "./preimage.ts";
import { read } from "./read.fixture.ts";

const [stark, bulletproofs] = [await read("stark"), await read("bulletproofs")];
const options = { queries: 42, blowup: 8, grinding: 4 };

function flip(bytes: Uint8Array, at: number): Uint8Array {
  return bytes.map((byte, index) => (index === at ? byte ^ 1 : byte));
}

describe.each([
  ["the STARK", (rounds: number) => loadStark(stark, rounds, options)],
  ["the Bulletproof", (rounds: number) => loadBulletproofs(bulletproofs, rounds)],
])("%s", async (_, load) => {
  const system = await load(63);
  const { image, proof } = system.prove();

  test("verifies in an instance that did not make it", async () => {
    expect((await load(63)).verify(image, proof)).toBe(true);
  });

  test("holds for its own image alone, which is new each time", () => {
    for (const other of [system.prove().image, flip(image, 0), image.map(() => 255), image.slice(1)])
      expect(system.verify(other, proof)).toBe(false);
  });

  test("fails when changed, cut or extended, and leaves the verifier working", () => {
    // The first bytes are sizes and options, on some of which winterfell panics.
    const header = Array.from({ length: 32 }, (_, at) => at);
    const body = Array.from({ length: 8 }, (_, at) => Math.floor(((at + 1) * proof.length) / 9));
    for (const at of [...header, ...body]) {
      expect(system.verify(image, flip(proof, at)), `byte ${at} changed`).toBe(false);
      expect(system.verify(image, proof.slice(0, at)), `cut at ${at}`).toBe(false);
    }
    expect(system.verify(image, Uint8Array.of(...proof, 0))).toBe(false);
    expect(system.verify(image, proof)).toBe(true);
  });

  test("of fewer rounds does not pass for one of more", async () => {
    const shorter = (await load(15)).prove();
    expect(system.verify(shorter.image, shorter.proof)).toBe(false);
  });

  test.each([7, 16, 8191, Number.NaN])("refuses %d rounds", async (rounds) => {
    await expect(load(rounds)).rejects.toThrow(RangeError);
  });
});

test("a STARK of a trace with other round constants is rejected", async () => {
  const other = await loadStark(stark, 63, options, 1);
  const { image, proof } = other.prove();

  expect(other.verify(image, proof)).toBe(true);
  expect((await loadStark(stark, 63, options)).verify(image, proof)).toBe(false);
});

test.each([{ queries: 41 }, { queries: 43 }, { blowup: 4 }, { grinding: 0 }])(
  "a STARK's prover cannot choose %o",
  async (change) => {
    const { image, proof } = (await loadStark(stark, 63, { ...options, ...change })).prove();
    expect((await loadStark(stark, 63, options)).verify(image, proof)).toBe(false);
  },
);

test.each([
  [{ queries: 42, blowup: 8, grinding: 16 }, 127],
  [{ queries: 28, blowup: 8, grinding: 16 }, 99],
  [{ queries: 20, blowup: 4, grinding: 16 }, 39],
])("%o is conjectured to give %d bits", async (options, bits) => {
  expect((await loadStark(stark, 15, options)).securityBits).toBe(bits);
});

test.each([
  [15, { queries: 63, blowup: 4, grinding: 0 }],
  [15, { queries: 1, blowup: 128, grinding: 0 }],
  [4095, { queries: 254, blowup: 16, grinding: 0 }],
])("a STARK works at the limits: %d rounds, %o", async (rounds, options) => {
  const system = await loadStark(stark, rounds, options);
  const { image, proof } = system.prove();
  expect(system.verify(image, proof)).toBe(true);
});

test.each([
  [{ queries: 0 }, /queries must/],
  [{ queries: 255 }, /queries must/],
  [{ queries: 128 }, /128 points, too few/],
  [{ blowup: 2 }, /blow-up must/],
  [{ blowup: 12 }, /blow-up must/],
  [{ grinding: 33 }, /grinding must/],
])("%o is refused with its reason", async (change, reason) => {
  const loading = loadStark(stark, 15, { ...options, ...change });
  await expect(loading).rejects.toThrow(RangeError);
  await expect(loading).rejects.toThrow(reason);
});
